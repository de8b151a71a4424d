-- A rock that is mined leaves a coin. Soon the coin is swept up, and the rock grows back under whoever stands there.

SELECT waystone.define_terrain('rock', solid => true);

CREATE TABLE sites (world text PRIMARY KEY REFERENCES waystone.worlds ON DELETE CASCADE);
CREATE TABLE coins (prop_id text, world text, dropped_at timestamptz DEFAULT clock_timestamp());
CREATE TABLE pickups (prop_id text, character_id text);
CREATE TABLE scenes (scene_no bigserial, world text, rocks jsonb, props jsonb);

-- Ends every change of a world's rocks or props. It records them all, and writes the record's number on the world's
-- sign, so a client's sign says what else that client must hold. The site's lock puts the numbers in commit order.
CREATE FUNCTION note_scene(site text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    number bigint;
BEGIN
    PERFORM FROM sites WHERE world = site FOR UPDATE;
    INSERT INTO scenes (world, rocks, props)
    VALUES (site,
        to_jsonb(ARRAY(SELECT ARRAY[world_tile_x, world_tile_y] FROM waystone.changed_tiles WHERE world = site)),
        (SELECT jsonb_object_agg(prop_id, ARRAY[world_tile_x, world_tile_y]) FROM waystone.props WHERE world = site))
    RETURNING scene_no INTO number;
    PERFORM waystone.set_prop_metadata(site, 'sign', jsonb_build_object('scene_no', number));
END $$;

CREATE FUNCTION open_site(site text) RETURNS void LANGUAGE sql AS $$
    INSERT INTO sites VALUES (site);
    SELECT waystone.set_tiles(site, 5, 1, 'rock', width => 2, height => 4), waystone.place_prop(site, 'sign', 0, 5);
    SELECT note_scene(site)
$$;

CREATE FUNCTION break_rock(site text, x int, y int) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    coin text := 'coin ' || gen_random_uuid();
BEGIN
    IF waystone.set_tiles(site, x, y, 'open', only_terrain => 'rock') = 0 THEN
        RETURN false;
    END IF;
    PERFORM waystone.place_prop(site, coin, x, y, 'coin');
    INSERT INTO coins VALUES (coin, site);
    PERFORM set_alarm(site, 1 + 2 * random(), jsonb_build_object('coin', coin, 'x', x, 'y', y)), note_scene(site);
    RETURN true;
END $$;

CREATE FUNCTION pick_up(site text, coin text, taker text DEFAULT NULL) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    IF waystone.take_prop(site, coin) IS NULL THEN
        RETURN false;
    END IF;
    INSERT INTO pickups VALUES (coin, taker);
    PERFORM note_scene(site);
    RETURN true;
END $$;

CREATE FUNCTION mine(event waystone.event) RETURNS jsonb LANGUAGE plpgsql AS $$
BEGIN
    IF NOT break_rock(event.world, (event.data ->> 'target_tile_x')::int, (event.data ->> 'target_tile_y')::int) THEN
        PERFORM waystone.refuse('no_rock', 'There is no rock there.');
    END IF;
    RETURN deal(event, 0, 0);
END $$;
SELECT waystone.define_action('mine', 'mine', reach => 3);

CREATE FUNCTION take(event waystone.event) RETURNS jsonb LANGUAGE plpgsql AS $$
BEGIN
    IF NOT pick_up(event.world, event.data #>> '{target,prop_id}', event.character_id) THEN
        PERFORM waystone.refuse('no_coin', 'Someone else was quicker.');
    END IF;
    RETURN deal(event, 1, 0);
END $$;
SELECT waystone.define_action('take', 'take', reach => 3);

CREATE FUNCTION regrow(event waystone.event) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    rock jsonb := event.data -> 'data';
BEGIN
    IF rock ? 'coin' THEN
        PERFORM pick_up(event.world, rock ->> 'coin');
        PERFORM waystone.set_tiles(event.world, (rock ->> 'x')::int, (rock ->> 'y')::int, 'rock');
        PERFORM note_scene(event.world);
    END IF;
END $$;
SELECT waystone.on_event('timer', 'regrow');
