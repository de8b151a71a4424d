"""The README's commands, run as written but for the database and the port."""

import re
import subprocess
import textwrap

from harness import BINARY, ROOT, Process, wait_until
from harness.program import environment

(README,) = ROOT.glob("README*")
TEXT = README.read_text()
BLOCKS = [textwrap.dedent(block) for block in re.findall(r"(?<=\n\n)(?:    .+\n)+", TEXT)]


def block_with(words):
    (block,) = (block for block in BLOCKS if words in block)
    return block


def test_readme_serves_walks_and_queries_as_written(database):
    start = re.sub(r"postgresql://\S+", database.url, block_with("waystone serve"))
    start = re.sub(r"^(waystone serve .*)", r"exec \1 --listen 127.0.0.1:0", start, flags=re.M)
    path = {"PATH": f"{BINARY.parent}:{environment()['PATH']}"}
    with Process(["sh", "-ec", start], path) as server:
        url = server.wait_for_output(r"listening on (\S+)\n")[1]
        assert "http://127.0.0.1:8080" in block_with("curl")
        play = block_with("curl").replace("http://127.0.0.1:8080", url)
        env = environment({"DATABASE_URL": database.url})
        played = subprocess.run(["sh", "-ec", play], env=env, capture_output=True, text=True)
        assert played.returncode == 0, played.stderr
        assert '"started"' in played.stdout and '"error"' not in played.stdout
        assert played.stdout.count('"type":"movement_applied"') >= 2, "the answer, and a step"
        assert "(1 row)" in played.stdout

        database.execute("CREATE TABLE purses AS SELECT 'ada' AS character_id, 60 AS gold")
        database.execute("SELECT waystone.create_character('ada')")
        before = database.tile_of("ada")
        database.execute(re.search(r"```sql\n(BEGIN.*?)```", TEXT, re.S)[1])
        wait_until(lambda: database.tile_of("ada") != before, "the teleport")
        assert database.rows("SELECT character_id, allowed FROM waystone.character_access") == [("ada", True)]


def test_readme_names_only_jobs_that_bootstrap_has():
    usage = subprocess.check_output([ROOT / "bootstrap", "--help"], text=True)
    named = set(re.findall(r"\./bootstrap (\w+)", TEXT))
    assert {"run", "check"} <= named <= set(re.findall(r"^  (\w+) ", usage, re.M))
