"""A short run of tests/faults, and proof that its checker can fail."""

import pickle
import subprocess
import sys

import pytest

from faults.checker import RULES, check
from faults.forgeries import FORGERIES
from faults.run import run
from harness import BINARY, ROOT
from harness.program import environment


@pytest.mark.timeout(450)
def test_no_fault_breaks_a_rule_and_each_rule_catches_its_forgeries():
    """The suite runs twice, so one of its runs has edges and NATS, and the other has neither."""
    is_sanitized = b"__asan_init" in BINARY.read_bytes()
    evidence = run(seed=1, fault_count=30, edge_count=2 if is_sanitized else 0)
    assert check(evidence) == {}
    assert min(map(min, evidence.takeover_seconds().values())) > 0

    assert len(FORGERIES) == len(RULES)
    original = pickle.dumps(evidence)
    for rule in RULES:
        for number, forge in enumerate(FORGERIES[rule]):
            forged = pickle.loads(original)
            forge(forged)
            assert any(rule(forged)), f"{rule.__name__} missed its forgery {number}"


@pytest.mark.timeout(300)
def test_checker_fails_a_build_that_emits_before_it_commits(tmp_path):
    patched = BINARY.parent / "tests" / "faults" / "emits_early"
    assert patched.exists(), '"make check-e2e" builds it'
    result = subprocess.run(
        [sys.executable, "-m", "faults", "--seed=1", "--faults=10", "--edges=0", "--only=cut before commit"],
        cwd=ROOT / "tests",
        env=environment({"WAYSTONE": str(patched), "TMPDIR": str(tmp_path)}),
        capture_output=True,
        text=True,
    )
    assert result.returncode == 1 and "FAIL nothing_told_is_missing" in result.stdout, result.stdout + result.stderr
