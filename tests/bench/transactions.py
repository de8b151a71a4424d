"""Game transactions of one command, when every flush of a commit is slow, beside those of one plain INSERT.

commit_delay adds the time to each flush, as a slow disk or a standby would. pgbench drives both sides.
"""

import re
import subprocess
from pathlib import Path

from harness import BINARY, Cluster, Database, Server, field, wait_until
from harness.cluster import postgres_program
from measure import Row, print_rows, require
from population import populate

CHARACTERS = 1000
SECONDS = 2
WINDOWS = 3
PICK = f"\\set n random(1, {CHARACTERS})\n"
COMMAND = PICK + "SELECT waystone.set_metadata('c' || :n::integer, jsonb_build_object('n', :n::integer));"
PLAIN = PICK + "INSERT INTO queue (data) VALUES (jsonb_build_object('n', :n::integer));"
OUTCOMES = "SELECT count(*) FROM waystone.events WHERE type = 'command_done'"


def drive(database: Database, script: str, connections: int) -> tuple[int, float]:
    """Returns how many transactions committed, and how many a second."""
    flags = ["--no-vacuum", "--protocol=prepared", "--file=-", f"--client={connections}", f"--time={SECONDS}"]
    report = subprocess.check_output([postgres_program("pgbench"), *flags, database.url], input=script, text=True)
    [(count, rate)] = re.findall(r"actually processed: (\d+).*tps = ([\d.]+)", report, re.DOTALL)
    return int(count), float(rate)


def compare(database: Database, connections: int, at_least: float | None) -> Row:
    ours, plain = [], []
    for _ in range(WINDOWS):
        plain.append(drive(database, PLAIN, connections)[1])
        before = database.value(OUTCOMES)
        count, rate = drive(database, COMMAND, connections)
        wait_until(lambda: not database.value("SELECT count(*) FROM waystone.commands"), "the commands", 2)
        require(database.value(OUTCOMES) - before == count, "the commands did not each end once")
        ours.append(rate)
    work = f"One command from each of {connections} connections, 5 ms a flush"
    return Row(work, "transactions a second", ours, "a plain INSERT", plain, at_least=at_least)


def run(build_dir: Path) -> list[Row]:
    with Cluster(commit_delay=5000, commit_siblings=0) as cluster, cluster.create_database() as database:
        database.import_grid(field(128, 32))
        database.execute("CREATE TABLE queue (command_id bigserial PRIMARY KEY, data jsonb)")
        populate(database, [(n % 100, n // 100) for n in range(CHARACTERS)])
        with Server(database):
            return [compare(database, 3, None), compare(database, 32, 0.7)]


if __name__ == "__main__":
    print_rows(run(BINARY.parent))
