"""Faults of the NATS cluster, and of the servers' links to it."""

import random
import time
from functools import partial
from typing import Callable

from harness import NatsCluster

from .stage import Fault, Stage


def of_nodes(nats: NatsCluster) -> dict[str, Fault]:
    def strike(begin: Callable[[int], None], end: Callable[[int], None], chance: random.Random) -> bool:
        number = chance.randrange(len(nats.nodes))
        begin(number)
        time.sleep(chance.uniform(0.2, 4))
        end(number)
        return True

    nodes = nats.nodes
    return {
        "NATS node killed": partial(strike, lambda number: nodes[number].kill(), lambda number: nodes[number].start()),
        "NATS node frozen": partial(strike, lambda number: nodes[number].freeze(), lambda number: nodes[number].thaw()),
        "NATS node cut off": partial(strike, nats.cut_off, nats.rejoin),
    }


def of_links(stage: Stage) -> dict[str, Fault]:
    def silence(chance: random.Random) -> bool:
        proxies = chance.choice(stage.bus_proxies)
        for proxy in proxies:
            proxy.cut()
        time.sleep(chance.uniform(0.2, 4))
        for proxy in proxies:
            proxy.mend()
        return True

    def meddle(chance: random.Random) -> bool:
        proxies = [proxy for of_one_server in stage.bus_proxies for proxy in of_one_server]
        for proxy in proxies:
            proxy.faults.clear()
            proxy.fault_rate = 0.1
        time.sleep(chance.uniform(0.5, 2))
        for proxy in proxies:
            proxy.fault_rate = 0
            proxy.payloads.clear()
        return any(proxy.faults for proxy in proxies)

    return {"NATS out of a server's reach": silence, "NATS messages lost, late and repeated": meddle}
