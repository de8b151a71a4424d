"""A short run of tests/faults, and proof that its checker can fail."""

import copy
import json
import subprocess
import sys

import pytest

from faults import checker
from faults.run import run
from harness import BINARY, ROOT
from harness.program import environment


def first_step(evidence):
    """Of those that a client was told: the history that holds it, its server, and the message."""
    for history in evidence.histories:
        for url, message in checker.messages_of(history):
            if checker.is_step(message) and not message["payload"].get("teleported"):
                return history, url, message


def retell(evidence, url=None, **changes):
    history, told_by, message = first_step(evidence)
    message["payload"] |= changes
    history.batches.append((url or told_by, json.dumps([message])))


def forget_a_told_step(evidence):
    told = first_step(evidence)[2]["payload"]
    key = told["character_id"], checker.world_of(told), told["tick"]
    evidence.steps = [step for step in evidence.steps if (step["character_id"], step["world"], step["tick"]) != key]


def double(rows, **fields):
    place = next(place for place, row in enumerate(rows) if fields.items() <= row.items())
    rows.insert(place, rows[place])


def replay_the_first_batches(evidence):
    evidence.histories[0].batches *= 2


FORGERIES = [
    (checker.nothing_told_is_missing, forget_a_told_step),
    (checker.no_step_is_doubled_or_jumps, lambda evidence: double(evidence.steps, kind="step")),
    (checker.no_client_sees_a_gap_or_goes_back, replay_the_first_batches),
    (checker.no_revision_means_two_things, lambda evidence: retell(evidence, world_tile_x=-1)),
    (checker.each_command_is_applied_once, lambda evidence: double(evidence.events, type="command_done")),
    (checker.each_command_is_applied_once, lambda evidence: double(evidence.steps, kind="teleport")),
    (checker.each_command_is_applied_once, lambda evidence: evidence.confirmed_commands.append(-1)),
    (checker.each_action_is_applied_once, lambda evidence: double(evidence.events, type="action")),
    (checker.no_world_had_two_owners, lambda evidence: retell(evidence, url="another server")),
    (checker.no_world_had_two_owners, lambda evidence: double(evidence.commits)),
    (checker.each_character_is_in_one_world, lambda evidence: double(evidence.events, type="present")),
    (checker.each_character_is_in_one_world, lambda evidence: evidence.characters[0].update(world="atlantis")),
    (checker.no_server_cries_loss, lambda evidence: setattr(evidence, "server_log", "THE DATABASE HAS LOST COMMITS")),
    (checker.enough_happened, lambda evidence: evidence.histories.clear()),
]


@pytest.mark.timeout(300)
def test_no_fault_breaks_a_rule_and_each_rule_catches_a_forgery():
    evidence = run(seed=1, fault_count=30)
    assert checker.check(evidence) == {}
    assert min(map(min, evidence.takeover_seconds().values())) > 0

    assert {rule for rule, _ in FORGERIES} == set(checker.RULES)
    for rule, forge in FORGERIES:
        forged = copy.deepcopy(evidence)
        forge(forged)
        assert any(rule(forged)), rule.__name__


@pytest.mark.timeout(300)
def test_checker_fails_a_build_that_emits_before_it_commits(tmp_path):
    patched = BINARY.parent / "tests" / "faults" / "emits_early"
    assert patched.exists(), '"make check-e2e" builds it'
    result = subprocess.run(
        [sys.executable, "-m", "faults", "--seed=1", "--faults=10", "--only=cut before commit"],
        cwd=ROOT / "tests",
        env=environment({"WAYSTONE": str(patched), "TMPDIR": str(tmp_path)}),
        capture_output=True,
        text=True,
    )
    assert result.returncode == 1 and "FAIL nothing_told_is_missing" in result.stdout, result.stdout + result.stderr
