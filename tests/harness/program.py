"""Running the built binary, which $WAYSTONE names."""

import os
import re
import signal
import socket
import subprocess
import tempfile
from pathlib import Path
from typing import Any, Sequence

from .waiting import PATIENCE_SECONDS, wait_until

ROOT = Path(__file__).resolve().parents[2]
SHARED_MAPS = ROOT.parent / "shared" / "maps"  # Optional: skip a test that needs it when it is absent.
BINARY = Path(os.environ.get("WAYSTONE", ROOT / ".build" / "release" / "waystone")).resolve()
LEAK_OPTIONS = {"LSAN_OPTIONS": f"print_suppressions=0:suppressions='{Path(__file__).with_name('leaks.supp')}'"}
SANITIZER_REPORT = re.compile(r"(ERROR|WARNING): \w+Sanitizer|: runtime error: ")


def environment(extra: dict[str, str] | None = None) -> dict[str, str]:
    """Ours, less whatever could point the program at a developer's own database."""
    prefixes = ("PG", "DATABASE_URL", "WAYSTONE_ADMIN_KEY", "WAYSTONE_NATS_URL")
    ours = {name: value for name, value in os.environ.items() if not name.startswith(prefixes)}
    return LEAK_OPTIONS | ours | (extra or {})


def as_flags(settings: dict[str, Any]) -> list[str]:
    """tick_ms=20 gives --tick-ms=20. A list repeats its flag, and None leaves it out."""
    return [
        f"--{name.replace('_', '-')}={str(item).lower() if isinstance(item, bool) else item}"
        for name, value in settings.items()
        for item in (value if isinstance(value, list) else [value])
        if item is not None
    ]


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


_reservations: list[socket.socket] = []


def reserved_port() -> int:
    """For a program that restarts and binds with SO_REUSEADDR: nobody else is given the port while it is down."""
    holder = socket.socket()
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind(("127.0.0.1", 0))
    _reservations.append(holder)
    return int(holder.getsockname()[1])


def waystone(
    *arguments: object, status: int | None = 0, env: dict[str, str] | None = None, **options: Any
) -> subprocess.CompletedProcess[str]:
    """Runs a command to its end and checks its exit status, unless that is None."""
    options.setdefault("timeout", 4 * PATIENCE_SECONDS)
    result = subprocess.run(
        [str(BINARY), *map(str, arguments)],
        env=environment(env),
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        **options,
    )
    assert not SANITIZER_REPORT.search(result.stderr), result.stderr
    assert status in (None, result.returncode), f"exit status {result.returncode}\n{result.stderr}"
    return result


class Process:
    """A program in the background whose output is kept. It must end cleanly, unless kill() ended it."""

    def __init__(self, command: Sequence[object], env: dict[str, str] | None = None, **options: Any) -> None:
        self._output, self._log = tempfile.TemporaryFile("a+b"), tempfile.TemporaryFile("a+b")
        self._ended = False
        self.popen = subprocess.Popen(
            list(map(str, command)),
            env=environment(env),
            stdin=subprocess.DEVNULL,
            stdout=self._output,
            stderr=self._log,
            **options,
        )

    @staticmethod
    def _read(descriptor: int) -> str:
        return os.pread(descriptor, os.fstat(descriptor).st_size, 0).decode(errors="replace")

    @property
    def output(self) -> str:
        return self._read(self._output.fileno())

    @property
    def log(self) -> str:
        return self._read(self._log.fileno())

    def wait_for_output(self, pattern: str, timeout: float = PATIENCE_SECONDS) -> re.Match[str]:
        def search() -> re.Match[str] | None:
            status = self.popen.poll()
            match = re.search(pattern, self.output)
            assert match or status is None, f"exit status {status}\n{self.log}"
            return match

        return wait_until(search, f"the output {pattern!r}", timeout)

    def wait(self, status: int = 0) -> None:
        """Waits for an end that is under way, and checks its exit status and the log."""
        self._ended = True
        try:
            self.popen.wait(PATIENCE_SECONDS)
        finally:
            self.popen.kill()
        assert not SANITIZER_REPORT.search(self.log), self.log
        assert self.popen.returncode == status, f"exit status {self.popen.returncode}\n{self.log}"

    def kill(self) -> None:
        self.popen.kill()
        self.wait(-signal.SIGKILL)

    def terminate(self) -> None:
        """Does nothing after wait(), kill() or an earlier terminate()."""
        if not self._ended:
            self.popen.send_signal(signal.SIGCONT)
            self.popen.terminate()
            self.wait()

    def __enter__(self) -> "Process":
        return self

    def __exit__(self, *_: object) -> None:
        self.terminate()
