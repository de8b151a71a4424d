"""Lends the harness to Node: a call a line on standard input, an answer a line on standard output.

A call is [object, method, arguments, keywords]. Object 0 is the stage. All is stopped when the input ends.
"""

import contextlib
import json
import signal
import sys
import traceback
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from harness import Cluster, Server  # noqa: E402


class Stage:
    def __init__(self, stack: contextlib.ExitStack) -> None:
        self.stack = stack
        self.cluster = stack.enter_context(Cluster())
        self.objects: list[Any] = [self]

    def keep(self, made: Any) -> dict[str, Any]:
        self.objects.append(self.stack.enter_context(made))
        return {"number": len(self.objects) - 1, "url": made.url}

    def database(self) -> dict[str, Any]:
        return self.keep(self.cluster.create_database())

    def server(self, database_url: str, **settings: Any) -> dict[str, Any]:
        return self.keep(Server(database_url, **settings))

    def hold(self, number: int, statement: str) -> int:
        connection = self.objects[number].connect(autocommit=False)
        connection.execute(statement)
        self.objects.append(connection)
        return len(self.objects) - 1

    def signal(self, number: int, name: str) -> None:
        self.objects[number].process.popen.send_signal(signal.Signals[name])


def main() -> None:
    with contextlib.ExitStack() as stack:
        stage = Stage(stack)
        for line in sys.stdin:
            number, method, arguments, keywords = json.loads(line)
            try:
                answer = {"result": getattr(stage.objects[number], method)(*arguments, **keywords)}
            except Exception:
                answer = {"error": traceback.format_exc()}
            print(json.dumps(answer, default=str), flush=True)


if __name__ == "__main__":
    main()
