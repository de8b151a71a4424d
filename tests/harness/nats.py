"""Private NATS servers, alone or as a cluster, that a test can kill, freeze and cut off."""

import shutil
import signal
import tempfile
from pathlib import Path

from .nats_proxy import NatsProxy
from .program import Process, reserved_port
from .waiting import wait_until


class Nats:
    """One nats-server; returns once it is ready. `config` is more of its configuration file."""

    process: Process

    def __init__(self, config: str = "") -> None:
        self.port = reserved_port()
        self.url = f"nats://127.0.0.1:{self.port}"
        self._folder = tempfile.TemporaryDirectory(prefix="waystone-nats-")
        self._config = Path(self._folder.name, "nats.conf")
        self._config.write_text(f"listen: 127.0.0.1:{self.port}\n{config}\n")
        self.start()

    def start(self) -> None:
        """After kill(), on the same port."""
        self.process = Process([shutil.which("nats-server") or "/usr/sbin/nats-server", "--config", self._config])
        self.wait_for_log("Server is ready")

    def wait_for_log(self, text: str, times: int = 1) -> None:
        wait_until(lambda: self.process.log.count(text) >= times or not self.is_running, text)
        assert self.is_running, self.process.log

    @property
    def is_running(self) -> bool:
        return self.process.popen.poll() is None

    def kill(self) -> None:
        if self.is_running:
            self.process.kill()

    def freeze(self) -> None:
        self.process.popen.send_signal(signal.SIGSTOP)

    def thaw(self) -> None:
        self.process.popen.send_signal(signal.SIGCONT)

    def close(self) -> None:
        self.kill()
        self._folder.cleanup()

    def __enter__(self) -> "Nats":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class NatsCluster:
    """Nodes that reach each other only through proxies. Give a server `url`, or one node's to choose for it.

    cut_off(number) parts a node from the other nodes, but not from its clients, until rejoin(number).
    """

    def __init__(self, count: int = 3) -> None:
        ports = [reserved_port() for _ in range(count)]
        nowhere = reserved_port()  # What the nodes tell each other of their addresses, so that none goes round.
        self._routes = {(a, b): NatsProxy(ports[b]) for a in range(count) for b in range(count) if a < b}
        self.nodes = []
        for number, port in enumerate(ports):
            routes = ", ".join(f'"{proxy.url}"' for (a, _), proxy in self._routes.items() if a == number)
            self.nodes.append(
                Nats(
                    f'ping_interval: "1s"\ncluster {{\nname: test\nlisten: 127.0.0.1:{port}\nno_advertise: true\n'
                    f'advertise: "127.0.0.1:{nowhere}"\nroutes: [{routes}]\n}}'
                )
            )
        for node in self.nodes:
            node.wait_for_log("Route connection created", count - 1)
        self.url = ",".join(node.url for node in self.nodes)

    def _routes_of(self, number: int) -> list[NatsProxy]:
        return [proxy for pair, proxy in self._routes.items() if number in pair]

    def cut_off(self, number: int) -> None:
        for proxy in self._routes_of(number):
            proxy.cut()

    def rejoin(self, number: int) -> None:
        for proxy in self._routes_of(number):
            proxy.mend()

    def close(self) -> None:
        for node in self.nodes:
            node.close()
        for proxy in self._routes.values():
            proxy.close()

    def __enter__(self) -> "NatsCluster":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
