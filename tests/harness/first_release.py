"""The first release's program, for tests of upgrades. It is built from git history, or named by a variable."""

import fcntl
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any
from .database import TEST_TICK_MS, Database
from .program import ROOT, Process, as_flags, environment
from .server import Server

COMMIT = "99f96c7"
FIXTURES = ROOT / "tests" / "releases" / "0.1.0"
BINARY_VARIABLE = "WAYSTONE_FIRST_RELEASE"


class NoHistory(Exception):
    """The first release cannot be built here, as in a tarball or a shallow clone."""


def git(*arguments: str) -> bytes:
    return subprocess.run(["git", "-C", ROOT, *arguments], capture_output=True, check=True).stdout


def _has_history() -> bool:
    # A tarball may be unpacked inside a checkout, which git would then find.
    if not (ROOT / ".git").exists():
        return False
    try:
        git("cat-file", "-e", f"{COMMIT}^{{commit}}")
    except (FileNotFoundError, subprocess.CalledProcessError):
        return False
    return True


def _build(folder: Path, optimization: str) -> None:
    env = {name: value for name, value in environment().items() if not name.startswith(("MAKE", "MFLAGS"))}
    subprocess.run(["tar", "-x"], input=git("archive", COMMIT), cwd=folder, check=True)
    configure = ["./configure", f"CFLAGS={optimization}"]
    for command in (["autoreconf", "--install"], configure, ["make", f"-j{os.cpu_count()}"]):
        result = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
        assert result.returncode == 0, f"could not build the first release: {command[0]} failed\n{result.stderr}"


def find_or_build(optimization: str = "-O0") -> Path:
    """The path of the first release's `waystone`. Processes that ask at the same time share one build.

    The default is the quickest to build. A benchmark must ask for -O2, which today's program is built with.
    """
    if named := os.environ.get(BINARY_VARIABLE):
        return Path(named).resolve(strict=True)
    if not _has_history():
        raise NoHistory(f"commit {COMMIT} is not in git history here, and ${BINARY_VARIABLE} names no binary of it")
    cache = ROOT / ".build" / f"release-{COMMIT}{optimization}"
    cache.mkdir(parents=True, exist_ok=True)
    with open(cache / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (cache / "waystone").exists():
            with tempfile.TemporaryDirectory(dir=cache) as folder:
                _build(Path(folder), optimization)
                for program in ("waystone-load", "waystone"):  # The last one marks the build as complete.
                    Path(folder, program).rename(cache / program)
    return cache / "waystone"


class FirstReleaseDatabase(Database):
    """A database whose worlds the first release imports, so that it has that release's schema."""

    def import_file(self, path: Path, world: str = "main", **flags: Any) -> None:
        flags = {"database": self.url, "world": world, "tick_ms": TEST_TICK_MS, **flags}
        Process([find_or_build(), "import", path, *as_flags(flags)]).wait()


class FirstReleaseServer(Server):
    def _program(self) -> Path:
        return find_or_build()
