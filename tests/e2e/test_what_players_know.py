"""Private state, hidden characters, kicks, mutes and the chat setting, through real clients."""

import pytest
from logic import SLOW_TICK_MS, error_of, fresh, settle, shared_server
from town import call, event

from harness import wait_until


@pytest.fixture(scope="module")
def shared(cluster):
    with shared_server(cluster, {"main": 10, "still": SLOW_TICK_MS}) as pair:
        yield pair


@pytest.fixture
def db(shared):
    return shared[0]


@pytest.fixture
def server(shared):
    return shared[1]


class Spies:
    """A watcher on each transport, detail and encoding."""

    def __init__(self, db, server):
        self.db = db
        self.clients = [server.join(fresh("spy"), (5, 5), detail=detail) for detail in (None, "records") * 2]
        self.binary = server.join(fresh("spy"), (5, 5), detail="records").socket(encoding="binary")
        self.readers = self.clients[:2] + [client.socket() for client in self.clients[2:]]

    def news(self):
        """All that each was sent since the last call. A message to the world marks the end."""
        mark = fresh("mark")
        call(self.db, f"""send_to_world('main', '"{mark}"')""")
        news = []
        for reader in self.readers:
            reader.expect("game_message", data=mark)
            news += [message for message in reader.messages if message["payload"] != {"data": mark}]
            reader.messages.clear()
            reader._expected = 0
        binary = self.binary

        def sent():
            return b"".join(binary.binary_frames) + str(binary.messages).encode()

        binary.poll_until(lambda: mark.encode() in sent())
        raw, binary.binary_frames, binary.messages = sent(), [], []
        return news, raw

    def fetched(self):
        paths = ("/v1/character", "/v1/worlds/main", "/v1/worlds", "/metrics")
        return str([client.snapshot() for client in self.clients] + [self.clients[0].http.get(p).body for p in paths])


def test_private_state_reaches_its_owner_between_steps_and_follows_it(db, server):
    name = fresh("ada")
    call(db, f"create_character('{name}', 'still')")
    call(db, f"""set_private_state('{name}', 'bag', '["rope"]')""")
    ada = server.join(name)
    assert ada.model.private_state == {"bag": ["rope"]}
    with db.connect() as connection:
        call(connection, f"set_private_state('{name}', 'lie', '1')")
        connection.rollback()
        call(connection, f"set_private_state('{name}', 'gold', '5')")
        call(connection, f"set_private_state('{name}', 'bag', NULL)")
    ada.expect("private_state", key="gold", value=5)
    assert ada.model.private_state == {"gold": 5}
    call(db, f"teleport('{name}', 1, 1, 'main')")
    assert ada.expect("world_snapshot", world="main")["private_state"] == {"gold": 5}
    stored = f"SELECT key, value FROM waystone.private_states WHERE character_id = '{name}'"
    assert db.rows(stored) == [("gold", 5)]
    server.admin.post("/v1/admin/set_private_state", {"character_id": name, "key": "gold"}).error(400)
    server.admin.post("/v1/admin/set_private_state", {"character_id": name, "key": "gold", "value": None}).ok()
    ada.expect("private_state", key="gold", value=None)
    assert db.rows(stored) == [] and "private_state" not in ada.snapshot()
    assert len([who for who, _ in db.events("command_done") if who == name]) == 1


def test_private_state_has_limits_and_goes_with_its_character(db):
    name = fresh("ada")
    call(db, f"create_character('{name}')")
    fill = f"SELECT waystone.set_private_state('{name}', 'k' || n, '1') FROM generate_series(1, %s::integer) n"
    assert error_of(db, fill, 257)[0] == "55000"
    db.execute(fill, 256)
    call(db, f"set_private_state('{name}', 'k1', '2')")
    assert (
        error_of(db, f"SELECT waystone.set_private_state('{name}', 'k1', to_jsonb(repeat('x', 20000)))")[0] == "22023"
    )
    assert error_of(db, f"SELECT waystone.set_private_state('{name}', '', '1')")[0] == "22023"
    assert error_of(db, "SELECT waystone.set_private_state('nobody', 'k', '1')")[0] == "P0002"
    assert db.command(f"delete_character('{name}')") == "done"
    assert db.value("SELECT count(*) FROM waystone.private_values WHERE key = 'k1'") == 0


def test_nothing_about_a_hidden_character_or_its_private_state_reaches_anyone_else(db, server):
    ghost = server.join("ghost", (0, 0))
    spies = Spies(db, server)
    assert db.command("set_hidden('ghost', true)") == "done"
    spies.news()
    assert all("ghost" not in reader.model.characters for reader in spies.readers)
    revisions = [entry["map_revision"] for entry in spies.clients[0].snapshot()["maps"]]

    assert ghost.walk_to(6, 3)["movement_status"] == "reached"
    ghost.send("chat", text="ghost says boo")
    ghost.expect("chat", text="ghost says boo")
    for text in (
        "set_metadata('ghost', '{\"ghost\": 1}')",
        "set_display_name('ghost', 'ghost 2')",
        "teleport('ghost', 9, 2)",
    ):
        db.command(text)
    call(db, """set_private_state('ghost', 'ghost', '"ghost"')""")
    ghost.expect("private_state", key="ghost")
    assert ghost.model.tile_of("ghost") == (9, 2)

    news, raw = spies.news()
    assert news == [] and b"ghost" not in raw and "ghost" not in spies.fetched()
    assert [entry["map_revision"] for entry in spies.clients[0].snapshot()["maps"]] == revisions
    spy, answers = spies.clients[0], set()
    for name in ("ghost", "nobody"):
        refusals = spy.post("follow", character_id=name), spy.post("action", name="hit", target={"character_id": name})
        answers.add(tuple(refusal.error(404).replace(name, "") for refusal in refusals))
    assert len(answers) == 1
    assert db.row("SELECT hidden, world_tile_x FROM waystone.map_presence WHERE character_id = 'ghost'") == (True, 9)

    db.command("set_hidden('ghost', false)")
    assert spies.readers[0].expect("character_entered", character_id="ghost")["display_name"] == "ghost 2"
    assert b"ghost" in spies.news()[1]


def test_a_kick_ends_the_token_at_once_and_then_the_walk_and_the_presence(db, server):
    name = fresh("ada")
    ada, bob = server.join(name, world="still"), server.join(fresh("bob"), world="still")
    socket = ada.socket()
    assert ada.intend(20, 5)["movement_status"] == "started"
    assert db.command(f"kick('{name}', now() + interval '1 hour')") == "done"
    assert socket.wait_closed() == (4401, "token_revoked")
    ada.http.get("/v1/messages", wait=0).error(401, "token_revoked")
    bob.expect("character_left", character_id=name)
    assert name not in db.present()
    assert db.value("SELECT destination_tile_x FROM waystone.characters WHERE character_id = %s", name) is None
    assert server.join(name).model.tile_of(name)


def test_a_muted_character_cannot_chat_until_that_ends(db, server):
    name = fresh("ada")
    ada = server.join(name, world="still")
    db.command(f"mute('{name}', 'infinity')")
    ada.post("chat", text="spam").error(403, "muted")
    call(db, f"teleport('{name}', 1, 1, 'main')")
    ada.expect("world_snapshot", world="main")
    ada.post("chat", text="spam").error(403, "muted")
    server.admin.post("/v1/admin/mute", {"character_id": name, "until": None}).ok()
    wait_until(lambda: ada.post("chat", text="sorry").status == 200, "the end of the mute")
    assert ada.expect("chat")["text"] == "sorry"
    db.command(f"mute('{name}', now() + interval '0.2 s')")
    wait_until(lambda: ada.post("chat", text="again").status == 200, "the mute to run out")


def test_a_worlds_chat_can_be_logged_or_off(db, server):
    ada = server.join(fresh("ada"), world="main")

    def configure(chat):
        call(db, f"""configure_world('main', '{{"chat": "{chat}"}}')""")
        settle(db)

    ada.send("chat", text="not logged")
    ada.expect("chat")
    configure("logged")
    wait_until(lambda: ada.post("chat", text="logged").status == 200 and db.events("chat"), "a logged chat")
    event(db, "chat", ada.character_id, text="logged")
    configure("off")
    wait_until(lambda: ada.post("chat", text="logged").status == 403, "the chat to be off")
    assert {data["text"] for _, data in db.events("chat")} == {"logged"}
