"""A world has one owner at a time, and only what an owner committed is told."""

from ..evidence import Breaches, Evidence, Row, grouped
from .positions import positions_in


def no_world_had_two_owners(evidence: Evidence) -> Breaches:
    latest: dict[str, Row] = {}
    for commit in evidence["commits"]:
        last = latest.get(commit["world"])
        if last and (commit["commit_no"] <= last["commit_no"] or any(commit[n] < last[n] for n in ("tick", "epoch"))):
            yield f"{commit} came after {last}"
        if last and commit["epoch"] == last["epoch"] and commit["url"] != last["url"]:
            yield f"{commit} shares its epoch with {last}"
        latest[commit["world"]] = commit


def no_server_tells_of_an_uncommitted_tick(evidence: Evidence) -> Breaches:
    """Without a bus, it must also have made that commit itself."""
    committers = grouped(evidence["commits"], "world", "tick")
    for url, message in evidence.told():
        for _, world, tick, _ in positions_in(message):
            urls = {commit["url"] for commit in committers[world, tick]}
            if tick is not None and not (urls if evidence.has_bus else url in urls):
                yield f"{url} spoke for tick {tick} of {world}, which was committed by {urls or 'nobody'}"


def no_server_cries_loss(evidence: Evidence) -> Breaches:
    yield from (line for line in evidence.server_log.splitlines() if "LOST COMMITS" in line)


RULES = no_world_had_two_owners, no_server_tells_of_an_uncommitted_tick, no_server_cries_loss
