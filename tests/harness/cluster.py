"""A private PostgreSQL, from $WAYSTONE_PG_BIN or else the installed one. It keeps fsync on."""

import contextlib
import functools
import itertools
import os
import pwd
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import psycopg

from .database import Database
from .program import environment, reserved_port
from .waiting import PATIENCE_SECONDS, wait_until


@functools.cache
def postgres_program(name: str) -> Path:
    if folder := os.environ.get("WAYSTONE_PG_BIN"):
        return Path(folder, name)
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda path: float(path.parts[-3]))
    if debian:
        return debian[-1].with_name(name)
    return Path(subprocess.check_output(["pg_config", "--bindir"], text=True).strip(), name)


def _running_children(parent: int) -> list[int]:
    return [int(path.name) for path in Path("/proc").glob("[0-9]*") if _parent_of(int(path.name)) == parent]


def _parent_of(pid: int) -> int | None:
    """None once the process has ended."""
    with contextlib.suppress(OSError):
        state, parent = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[:2]
        return None if state == "Z" else int(parent)
    return None


class Cluster:
    """Starts at once. Keywords are PostgreSQL's settings. With standby_of it is a replica of that cluster."""

    def __init__(self, standby_of: "Cluster | None" = None, **settings: object) -> None:
        # Under /tmp, because a socket's path is short and the user postgres must reach it.
        self.folder = Path(tempfile.mkdtemp(prefix="waystone-pg-", dir="/tmp"))
        self.data = self.folder / "data"
        self.port = reserved_port()
        self.settings = settings
        self.process: subprocess.Popen[bytes] | None = None
        self._numbers = itertools.count(1)
        self._as_owner: dict[str, Any] = {"cwd": self.folder, "env": environment()}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            users = {user.pw_name: user for user in pwd.getpwall()}
            user = users.get("postgres") or users["nobody"]
            os.chown(self.folder, user.pw_uid, user.pw_gid)
            self._as_owner |= {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}
        if standby_of:
            self.run("pg_basebackup", "-D", self.data, "-d", standby_of.url(), "-R", "-N", "--checkpoint=fast")
        else:
            self.run("initdb", "-D", self.data, "-U", "postgres", "-A", "trust", "-N", "-E", "UTF8", "--no-locale")
        self.start()

    def run(self, program: str, *arguments: object) -> None:
        """Runs one of PostgreSQL's programs as the cluster's owner."""
        command = [str(postgres_program(program)), *map(str, arguments)]
        result = subprocess.run(command, capture_output=True, text=True, **self._as_owner)
        assert result.returncode == 0, result.stderr

    def url(self, database: str = "postgres", user: str = "postgres") -> str:
        """Over TCP. The socket is in self.folder."""
        return f"postgresql://{user}@127.0.0.1:{self.port}/{database}"

    @property
    def log(self) -> str:
        return (self.folder / "log").read_text(errors="replace")

    def start(self) -> None:
        settings = {
            "port": self.port,
            "listen_addresses": "127.0.0.1",
            "unix_socket_directories": self.folder,
            **self.settings,
        }
        command = [str(postgres_program("postgres")), "-D", str(self.data)]
        with open(self.folder / "log", "ab") as log:
            self.process = subprocess.Popen(
                command + [f"--{name}={value}" for name, value in settings.items()],
                stdout=log,
                stderr=log,
                **self._as_owner,
            )
        wait_until(self._answers, "PostgreSQL to start", 2 * PATIENCE_SECONDS)

    def _answers(self) -> bool:
        assert self.process and self.process.poll() is None, self.log
        with contextlib.suppress(psycopg.OperationalError), psycopg.connect(self.url()):
            return True
        return False

    def stop(self, how: signal.Signals = signal.SIGINT) -> None:
        """SIGINT is a fast shutdown, SIGQUIT an immediate one."""
        if self.process:
            self.process.send_signal(how)
            self.process.wait(PATIENCE_SECONDS)
            self.process = None

    def kill(self) -> None:
        """kill -9 for the postmaster and all its children."""
        assert self.process
        self.process.send_signal(signal.SIGSTOP)  # So that it starts no more of them.
        os.waitpid(self.process.pid, os.WUNTRACED)
        children = _running_children(self.process.pid)
        for child in children:
            os.kill(child, signal.SIGKILL)
        self.stop(signal.SIGKILL)
        wait_until(lambda: all(_parent_of(child) is None for child in children), "the backends to end")

    def execute(self, statement: str, database: str = "postgres") -> None:
        """As the superuser."""
        with psycopg.connect(self.url(database), autocommit=True) as connection:
            connection.execute(statement)

    def create_database(self, migrated: bool = False) -> Database:
        """A database, owned by a role of the same name that has no special rights. It is empty unless migrated."""
        name = f"game_{next(self._numbers)}"
        self.execute(f"CREATE ROLE {name} LOGIN")
        self.execute(f"CREATE DATABASE {name} OWNER {name} TEMPLATE {self._migrated if migrated else 'DEFAULT'}")
        if migrated:
            self.execute(f"REASSIGN OWNED BY {self._migrated} TO {name}", name)
        return Database(self.url(name, name), name)

    @functools.cached_property
    def _migrated(self) -> str:
        """The name of a template with the schema, and of the schema's owner."""
        with self.create_database() as template:
            template.migrate()
        self.execute(f"ALTER DATABASE {template.name} OWNER TO postgres")  # Or REASSIGN would give it away too.
        return template.name

    def close(self) -> None:
        self.stop(signal.SIGQUIT)
        shutil.rmtree(self.folder)

    def __enter__(self) -> "Cluster":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
