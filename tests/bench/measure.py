"""What the benchmarks share: the rows that they report, and CPU time and memory from /proc."""

import os
import statistics
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Iterable, Sequence


@dataclass
class Row:
    """One measure of one piece of work. Each list holds a sample for each window; `beside` may be empty.

    The figure that is judged is the ratio ours / beside if there is a `beside`, else ours.
    """

    work: str
    measure: str  # With its unit.
    ours: Sequence[float]
    beside_name: str = ""
    beside: Sequence[float] = ()
    at_most: float | None = None
    at_least: float | None = None

    @property
    def figures(self) -> list[float]:
        if not self.beside:
            return list(self.ours)
        if len(self.beside) != len(self.ours):
            return [value / statistics.median(self.beside) for value in self.ours]
        return [value / other for value, other in zip(self.ours, self.beside, strict=True)]

    @property
    def verdict(self) -> str:
        figure, unit = statistics.median(self.figures), " ×" if self.beside else ""
        if self.at_most is not None:
            return f"≤ {number(self.at_most)}{unit}: {'met' if figure <= self.at_most else '**missed**'}"
        if self.at_least is not None:
            return f"≥ {number(self.at_least)}{unit}: {'met' if figure >= self.at_least else '**missed**'}"
        return ""


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def with_spread(values: Sequence[float]) -> str:
    """The median, then the least and the greatest if they differ."""
    middle, least, most = (number(pick) for pick in (statistics.median(values), min(values), max(values)))
    return middle if least == most else f"{middle} ({least}–{most})"


def print_rows(rows: Iterable[Row]) -> None:
    """As a Markdown table."""
    print("| Work | Measure | Waystone | Beside | Ratio | Target |\n|---|---|---|---|---|---|")
    last_work = ""
    for row in rows:
        ours = number(statistics.median(row.ours)) if row.beside else with_spread(row.ours)
        beside = f"{row.beside_name}: {number(statistics.median(row.beside))}" if row.beside else ""
        ratio = with_spread(row.figures) if row.beside else ""
        work, last_work = "" if row.work == last_work else row.work, row.work
        print(f"| {work} | {row.measure} | {ours} | {beside} | {ratio} | {row.verdict} |", flush=True)


def _stat(pid: int | str) -> list[str]:
    """The fields after the name; none if the process has ended."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except OSError:
        return []


def _own_cpu_seconds(pid: int) -> float:
    """The count behind /proc's, which rounds it down to 10 ms. The clock's id is clock_getcpuclockid's."""
    try:
        return time.clock_gettime(~pid << 3 | 2)
    except OSError:
        return 0


def cpu_seconds(pid: int) -> float:
    """User and system time of a process and its children, ended ones too: give a postmaster for all of PostgreSQL."""
    stats = {int(path.name): stat for path in Path("/proc").glob("[0-9]*") if (stat := _stat(path.name))}
    family = {member: stat for member, stat in stats.items() if pid in (member, int(stat[1]))}
    ended = sum(int(ticks) for stat in family.values() for ticks in stat[13:15]) / os.sysconf("SC_CLK_TCK")
    return ended + sum(map(_own_cpu_seconds, family))


def system_seconds(pid: int) -> float:
    """The part of one process's time that it spent in the kernel."""
    return int(_stat(pid)[12]) / os.sysconf("SC_CLK_TCK")


def resident_bytes(pid: int) -> int:
    return int(_stat(pid)[21]) * os.sysconf("SC_PAGE_SIZE")


def peak_resident_bytes(pid: int) -> int:
    return 1024 * int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0])


def require(condition: object, failure: str) -> None:
    """For the checks that a side really did the work."""
    if not condition:
        raise SystemExit(failure)
