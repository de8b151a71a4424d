"""Commands, actions and chat commit at once, and steps keep their rhythm."""

from harness import field, wait_until

MINUTE = 60_000


def clock(database):
    return database.row("SELECT tick, commit_no FROM waystone.world_clocks")


def test_nothing_but_a_step_waits_for_the_next_step(database, serve):
    server = serve(field(8, 8), tick_ms=MINUTE)
    ada, bob = server.join("ada", at=(0, 0)), server.join("bob", at=(0, 1))
    tick, commit_no = clock(database)
    ada.intend(7, 0)
    ada.send("chat", text="hello")
    bob.expect("chat", text="hello")
    assert ada.send("action", 1, name="wave")["type"] == "ack"
    for x in (3, 5, 2):
        assert database.command("teleport('bob', %s, 4)", x) == "reached"
        assert ada.expect("movement_applied", character_id="bob", world_tile_x=x)["tick"] == tick
    assert clock(database)[0] == tick and clock(database)[1] >= commit_no + 5
    assert database.tile_of("ada") == (0, 0)

    history = """SELECT world_tile_x FROM waystone.steps WHERE character_id = 'bob' AND kind = 'teleport'
                 ORDER BY tick, committed_at, step_index"""
    assert database.rows(history) == [(3,), (5,), (2,)]
    at = "SELECT world_tile_x FROM waystone.positions_at('main', {}) WHERE character_id = 'bob'"
    assert database.value(at.format("now()")) == 2
    middle = "(SELECT committed_at FROM waystone.steps WHERE kind = 'teleport' AND world_tile_x = 5)"
    assert database.value(at.format(middle)) == 5


def test_a_walker_takes_one_step_a_tick_among_many_commits(database, serve):
    server = serve(field(30, 2), tick_ms=40)
    ada, bob = server.join("ada", at=(0, 0)), server.join("bob", at=(0, 1))
    ada.intend(29, 0)
    while database.tile_of("ada") != (29, 0):
        database.command("send_to_world('main', '0')")
    ticks = [tick for tick, in database.rows("SELECT tick FROM waystone.steps WHERE kind = 'step' ORDER BY 1")]
    assert ticks == list(range(ticks[0], ticks[0] + 29))
    bob.poll_until(lambda: bob.model.tile_of("ada") == (29, 0))


def test_a_replaced_owner_cannot_commit_between_steps(database, serve):
    server = serve(field(8, 8), tick_ms=MINUTE)
    ada, bob = server.join("ada"), server.join("bob")
    holder = database.connect()
    holder.execute("UPDATE waystone.world_clocks SET epoch = epoch + 1, commit_no = commit_no + 5, committed_by = 1")
    ada.send("chat", text="lost")
    wait_until(lambda: "locked by another transaction" in server.log, "the commit to meet the lock")
    holder.commit()
    wait_until(lambda: "was taken by another server" in server.log, "the fence")
    server.wait_ready()
    bob.expect("world_snapshot")
    bob.expect("world_snapshot")
    assert not bob.payloads("chat")
