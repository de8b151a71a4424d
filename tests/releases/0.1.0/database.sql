-- A database of the first release, dumped by ../record.py.


SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

CREATE SCHEMA game;

ALTER SCHEMA game OWNER TO first_owner;

CREATE SCHEMA waystone;

ALTER SCHEMA waystone OWNER TO first_owner;

SET default_tablespace = '';

SET default_table_access_method = heap;

CREATE TABLE waystone.streams (
    world text NOT NULL,
    stream text NOT NULL,
    index smallint NOT NULL,
    rate double precision NOT NULL,
    fast double precision,
    keepalive double precision NOT NULL,
    epsilon double precision NOT NULL,
    per_character boolean NOT NULL,
    schema jsonb,
    stream_no bigint NOT NULL,
    CONSTRAINT stream_index_is_0_to_254 CHECK (((index >= 0) AND (index <= 254)))
);

ALTER TABLE waystone.streams OWNER TO first_owner;

COMMENT ON TABLE waystone.streams IS 'Each stream''s definition. Its state is only in the server''s memory.';

COMMENT ON COLUMN waystone.streams.stream_no IS 'Internal: tells a stream from a removed one of the same name.';

CREATE FUNCTION waystone.add_stream_call(target waystone.streams, character_id text, part text, value jsonb) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    AS $$
BEGIN
    IF character_id IS NOT NULL THEN
        PERFORM waystone.refuse_if(CASE WHEN NOT target.per_character
            THEN format('stream "%s" is not per character: give no character_id', target.stream) END);
        PERFORM waystone.find_character(character_id, 'stream to');
    ELSIF target.per_character AND part = 'state' THEN
        PERFORM waystone.refuse_if(format('stream "%s" is per character: give a character_id', target.stream));
    END IF;
    -- With nobody to take them, calls replace each other. Passing over locked ones, no caller waits for another.
    IF NOT waystone.world_has_lease(target.world) THEN
        DELETE FROM waystone.stream_calls
        WHERE ctid = ANY (ARRAY(
            SELECT c.ctid
            FROM waystone.stream_calls c
            WHERE c.world = target.world AND c.stream_no = target.stream_no
                AND c.character_id = coalesce(add_stream_call.character_id, '') AND c.part = add_stream_call.part
            FOR UPDATE SKIP LOCKED));
    END IF;
    INSERT INTO waystone.stream_calls (world, stream_no, character_id, part, value)
    VALUES (target.world, target.stream_no, coalesce(character_id, ''), part, value);
    PERFORM pg_notify('waystone', 's' || target.world);
END
$$;

ALTER FUNCTION waystone.add_stream_call(target waystone.streams, character_id text, part text, value jsonb) OWNER TO first_owner;

CREATE FUNCTION waystone.admin_call(function_name text, arguments jsonb) RETURNS jsonb
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET lock_timeout TO '2s'
    AS $$
DECLARE
    listed waystone.public_functions;
    callee pg_proc;
    invocation text;
    result jsonb;
BEGIN
    SELECT f.* INTO listed FROM waystone.public_functions f WHERE f.name = function_name;
    IF NOT FOUND THEN
        RAISE undefined_function USING MESSAGE = format(
            'there is no admin function %s; there are %s', waystone.quoted(function_name),
            (SELECT string_agg(f.name, ', ' ORDER BY f.name) FROM waystone.public_functions f));
    END IF;
    SELECT p.* INTO callee FROM pg_proc p WHERE p.oid = listed.function_oid;
    invocation := waystone.call_text(callee, waystone.read_json('the body', arguments, 'object'));

    IF callee.proretset THEN
        EXECUTE format('SELECT coalesce(jsonb_agg(r), ''[]'') FROM (SELECT %s FROM %s) r',
                       waystone.result_columns(callee), invocation) INTO result;
        RETURN jsonb_build_object('rows', result);
    ELSIF callee.prorettype = 'void'::regtype THEN
        EXECUTE 'SELECT ' || invocation;
        RETURN '{}';
    END IF;
    EXECUTE format('SELECT to_jsonb(%s)', invocation) INTO result;
    RETURN jsonb_build_object(
        CASE
            WHEN listed.kind = 'command' THEN 'command_id'
            WHEN listed.name = 'issue_token' THEN 'token'
            ELSE 'result'
        END,
        result);
END
$$;

ALTER FUNCTION waystone.admin_call(function_name text, arguments jsonb) OWNER TO first_owner;

COMMENT ON FUNCTION waystone.admin_call(function_name text, arguments jsonb) IS 'Internal: POST /v1/admin/{function}.';

CREATE FUNCTION waystone.advance_tick(world_name text, lock_no integer, claimant bigint, own_epoch bigint, previous_tick bigint, new_tick bigint, new_highest_revision bigint, new_placed_version bigint) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    PERFORM pg_advisory_xact_lock_shared(2002876787, lock_no);
    UPDATE waystone.world_clocks
    SET tick = new_tick, highest_revision = new_highest_revision, placed_version = new_placed_version,
        committed_by = claimant, shared_since = NULL
    WHERE world = world_name AND server_id = claimant AND epoch = own_epoch AND tick = previous_tick;
    IF NOT FOUND THEN
        RAISE SQLSTATE 'WS001' USING MESSAGE = 'the world''s epoch or tick is not what this server last committed';
    END IF;
END
$$;

ALTER FUNCTION waystone.advance_tick(world_name text, lock_no integer, claimant bigint, own_epoch bigint, previous_tick bigint, new_tick bigint, new_highest_revision bigint, new_placed_version bigint) OWNER TO first_owner;

CREATE FUNCTION waystone.announce_world_change() RETURNS trigger
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    NEW.catalog_version := OLD.catalog_version + 1;
    PERFORM pg_notify('waystone', 'w');
    RETURN NEW;
END
$$;

ALTER FUNCTION waystone.announce_world_change() OWNER TO first_owner;

CREATE FUNCTION waystone.argument_literal(name text, type regtype, value jsonb) RETURNS text
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    RETURN quote_literal(CASE type
        WHEN 'text'::regtype THEN waystone.read_text(name, value)
        WHEN 'integer'::regtype THEN waystone.read_integer(name, value)::text
        WHEN 'double precision'::regtype THEN waystone.read_json(name, value, 'number')::text
        WHEN 'boolean'::regtype THEN waystone.read_json(name, value, 'boolean')::text
        WHEN 'timestamptz'::regtype THEN to_jsonb(waystone.read_time(name, value)) #>> '{}'
        ELSE nullif(value, 'null')::text
    END) || '::' || type;
END
$$;

ALTER FUNCTION waystone.argument_literal(name text, type regtype, value jsonb) OWNER TO first_owner;

CREATE FUNCTION waystone.begin_import(world_name text, new_origin_x integer, new_origin_y integer, new_width integer, new_height integer, spawn_x integer, spawn_y integer, new_motion text, new_tick_ms double precision, new_speed_px double precision, new_run_factor double precision, new_view_distance integer, new_tile_px integer, new_hitbox_width integer, new_hitbox_height integer, new_guests boolean, only_if_absent boolean) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    INSERT INTO waystone.worlds (world, origin_x, origin_y, width, height, spawn_tile_x, spawn_tile_y, motion, tick_ms)
    VALUES (world_name, new_origin_x, new_origin_y, new_width, new_height, spawn_x, spawn_y, 'tile', 600)
    ON CONFLICT DO NOTHING;
    IF NOT FOUND AND only_if_absent THEN
        RAISE duplicate_object USING MESSAGE = format('world "%s" exists', world_name);
    END IF;

    UPDATE waystone.worlds
    SET origin_x = new_origin_x, origin_y = new_origin_y, width = new_width, height = new_height,
        spawn_tile_x = spawn_x, spawn_tile_y = spawn_y,
        motion = coalesce(new_motion, motion),
        tick_ms = coalesce(new_tick_ms, CASE nullif(new_motion, motion)
            WHEN 'tile' THEN 600 WHEN 'free' THEN 1000 / 15::float8 ELSE tick_ms END),
        speed_px = coalesce(new_speed_px, speed_px),
        run_factor = coalesce(new_run_factor, run_factor),
        view_distance = coalesce(new_view_distance, view_distance),
        tile_px = coalesce(new_tile_px, tile_px),
        hitbox_width = coalesce(new_hitbox_width, hitbox_width),
        hitbox_height = coalesce(new_hitbox_height, hitbox_height),
        guests = coalesce(new_guests, guests),
        catalog_version = catalog_version + 1
    WHERE world = world_name;

    DELETE FROM waystone.maps WHERE world = world_name;
    DELETE FROM waystone.objects WHERE world = world_name;
    DELETE FROM waystone.assets WHERE world = world_name;
END
$$;

ALTER FUNCTION waystone.begin_import(world_name text, new_origin_x integer, new_origin_y integer, new_width integer, new_height integer, spawn_x integer, spawn_y integer, new_motion text, new_tick_ms double precision, new_speed_px double precision, new_run_factor double precision, new_view_distance integer, new_tile_px integer, new_hitbox_width integer, new_hitbox_height integer, new_guests boolean, only_if_absent boolean) OWNER TO first_owner;

CREATE FUNCTION waystone.begin_stream_change(world text) RETURNS void
    LANGUAGE sql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
    SELECT pg_advisory_xact_lock('waystone.streams'::regclass::integer, (waystone.find_world(world)).world_no);
    SELECT pg_notify('waystone', 's' || world);
$$;

ALTER FUNCTION waystone.begin_stream_change(world text) OWNER TO first_owner;

CREATE FUNCTION waystone.call_text(callee pg_proc, arguments jsonb) RETURNS text
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    name text;
    literal text;
    named text[] := '{}';
BEGIN
    FOR i IN 1..callee.pronargs LOOP
        name := callee.proargnames[i];
        literal := waystone.argument_literal(name, callee.proargtypes[i - 1], arguments -> name);
        IF literal IS NOT NULL THEN
            named := named || format('%I => %s', name, literal);
        ELSIF i <= callee.pronargs - callee.pronargdefaults THEN
            RAISE null_value_not_allowed USING MESSAGE = format(
                '%s is required; %s takes %s',
                name, callee.proname, array_to_string(callee.proargnames[:callee.pronargs], ', '));
        END IF;
    END LOOP;
    RETURN format('waystone.%I(%s)', callee.proname, array_to_string(named, ', '));
END
$$;

ALTER FUNCTION waystone.call_text(callee pg_proc, arguments jsonb) OWNER TO first_owner;

CREATE FUNCTION waystone.characters_in_area(world text, name text) RETURNS TABLE(character_id text, display_name text, world_tile_x integer, world_tile_y integer)
    LANGUAGE plpgsql STABLE SECURITY DEFINER ROWS 50
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    area waystone.objects := waystone.find_gate(world, name);
BEGIN
    RETURN QUERY
    SELECT p.character_id, p.display_name, p.world_tile_x, p.world_tile_y
    FROM waystone.present_in_box(world, area.world_tile_x, area.world_tile_y,
                                 area.world_tile_x + area.width - 1, area.world_tile_y + area.height - 1) p
    WHERE waystone.mask_holds(
        area.mask, area.width, area.height, p.world_tile_x - area.world_tile_x, p.world_tile_y - area.world_tile_y);
END
$$;

ALTER FUNCTION waystone.characters_in_area(world text, name text) OWNER TO first_owner;

COMMENT ON FUNCTION waystone.characters_in_area(world text, name text) IS 'Who is present in an area, or in a doorway.';

CREATE FUNCTION waystone.characters_near(world text, x integer, y integer, radius integer) RETURNS TABLE(character_id text, display_name text, world_tile_x integer, world_tile_y integer, distance integer)
    LANGUAGE plpgsql STABLE SECURITY DEFINER ROWS 50
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    PERFORM waystone.find_world(world), waystone.require_coordinate('x', x), waystone.require_coordinate('y', y),
        waystone.require_between('radius', radius, 0, 1000000000);
    RETURN QUERY
    SELECT p.character_id, p.display_name, p.world_tile_x, p.world_tile_y,
        greatest(abs(p.world_tile_x - x), abs(p.world_tile_y - y)) AS tiles_away
    FROM waystone.present_in_box(world, x - radius, y - radius, x + radius, y + radius) p
    ORDER BY tiles_away, p.character_id COLLATE "C";
END
$$;

ALTER FUNCTION waystone.characters_near(world text, x integer, y integer, radius integer) OWNER TO first_owner;

COMMENT ON FUNCTION waystone.characters_near(world text, x integer, y integer, radius integer) IS 'Who is present within radius tiles along both axes, the nearest first.';

CREATE TABLE waystone.world_clocks (
    world text NOT NULL,
    server_id bigint,
    epoch bigint DEFAULT 0 NOT NULL,
    tick bigint DEFAULT 0 NOT NULL,
    highest_revision bigint DEFAULT 0 NOT NULL,
    placed_version bigint DEFAULT 1 NOT NULL,
    committed_by bigint,
    shared_since timestamp with time zone
)
WITH (fillfactor='20');

ALTER TABLE waystone.world_clocks OWNER TO first_owner;

COMMENT ON TABLE waystone.world_clocks IS 'Internal: who may commit a world''s next tick, and its last one.';

COMMENT ON COLUMN waystone.world_clocks.placed_version IS 'The catalog_version that all characters and NPCs fit.';

COMMENT ON COLUMN waystone.world_clocks.shared_since IS 'When the last tick began, if other transactions had rows of it.';

CREATE FUNCTION waystone.claim_world(world_name text, claimant bigint, only_if_mine boolean) RETURNS SETOF waystone.world_clocks
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET lock_timeout TO '2s'
    AS $$
DECLARE
    lock_no integer := (SELECT world_no FROM waystone.worlds WHERE world = world_name);
    owner bigint := (SELECT server_id FROM waystone.world_clocks WHERE world = world_name);
BEGIN
    IF owner IS DISTINCT FROM claimant
        AND (only_if_mine OR EXISTS (SELECT FROM waystone.live_servers WHERE server_id = owner)) THEN
        RETURN QUERY SELECT * FROM waystone.world_clocks WHERE world = world_name;
        RETURN;
    END IF;
    -- A server that froze or was cut off in mid-tick would hold its locks for ever.
    BEGIN
        PERFORM pg_terminate_backend(pid)
        FROM pg_locks
        WHERE locktype = 'advisory' AND classid = 2002876787 AND objid = lock_no AND objsubid = 2 AND granted
            AND database = (SELECT oid FROM pg_database WHERE datname = current_database());
    EXCEPTION WHEN insufficient_privilege THEN
        NULL; -- Another role's: all we can do is wait.
    END;
    PERFORM pg_advisory_xact_lock(2002876787, lock_no);
    UPDATE waystone.world_clocks
    SET server_id = claimant, epoch = epoch + 1
    WHERE world = world_name AND server_id IS NOT DISTINCT FROM owner;
    RETURN QUERY SELECT * FROM waystone.world_clocks WHERE world = world_name;
END
$$;

ALTER FUNCTION waystone.claim_world(world_name text, claimant bigint, only_if_mine boolean) OWNER TO first_owner;

CREATE FUNCTION waystone.clear_stream_state(world text, stream text, character_id text DEFAULT NULL::text) RETURNS void
    LANGUAGE sql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
    SELECT waystone.add_stream_call(waystone.find_stream(world, stream), character_id, 'state', NULL)
$$;

ALTER FUNCTION waystone.clear_stream_state(world text, stream text, character_id text) OWNER TO first_owner;

COMMENT ON FUNCTION waystone.clear_stream_state(world text, stream text, character_id text) IS 'Ends a stream''s state: clients get null, once.';

CREATE FUNCTION waystone.coming_world(character_id text, purpose text) RETURNS text
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    AS $$
DECLARE
    result text;
BEGIN
    SELECT c.coming_world INTO result FROM waystone.coming_worlds c WHERE c.character_id = coming_world.character_id;
    IF NOT FOUND THEN
        PERFORM waystone.refuse_character(character_id, purpose);
    END IF;
    RETURN result;
END
$$;

ALTER FUNCTION waystone.coming_world(character_id text, purpose text) OWNER TO first_owner;

CREATE FUNCTION waystone.create_character(character_id text, world text DEFAULT NULL::text, world_tile_x integer DEFAULT NULL::integer, world_tile_y integer DEFAULT NULL::integer, display_name text DEFAULT NULL::text) RETURNS boolean
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    AS $$
DECLARE
    new_id text := waystone.require_name('character_id', character_id);
    new_name text := waystone.require_name('display_name', coalesce(display_name, character_id));
    home waystone.worlds := waystone.find_world(coalesce(world, waystone.default_world()));
    x integer := coalesce(world_tile_x, home.spawn_tile_x);
    y integer := coalesce(world_tile_y, home.spawn_tile_y);
    being_deleted boolean;
BEGIN
    IF (world_tile_x IS NULL) <> (world_tile_y IS NULL) THEN
        RAISE null_value_not_allowed USING MESSAGE = 'give both world_tile_x and world_tile_y, or neither';
    END IF;
    SELECT EXISTS (SELECT FROM waystone.deletions d WHERE d.character_no = c.character_no) INTO being_deleted
    FROM waystone.characters c
    WHERE c.character_id = new_id;
    IF being_deleted THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = format(
            'could not create character %s: one of that id is being deleted; try again in a moment',
            waystone.quoted(new_id));
    ELSIF FOUND THEN
        RETURN false;
    END IF;
    RETURN waystone.insert_character(new_id, new_name, false, waystone.find_open_tile(home.world, x, y), x, y);
END
$$;

ALTER FUNCTION waystone.create_character(character_id text, world text, world_tile_x integer, world_tile_y integer, display_name text) OWNER TO first_owner;

COMMENT ON FUNCTION waystone.create_character(character_id text, world text, world_tile_x integer, world_tile_y integer, display_name text) IS 'Creates a character at a tile, or at the spawn. False if it exists already, and then it stays as it is.';

CREATE FUNCTION waystone.create_guest(world text, display_name text) RETURNS text
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    first_world text := waystone.default_world();
    suffix text := left(encode(sha256(uuid_send(gen_random_uuid())), 'hex'), 20);
    new_name text := waystone.require_name('display_name', coalesce(display_name, 'Guest ' || left(suffix, 4)));
    home waystone.worlds;
BEGIN
    SELECT w.* INTO home
    FROM waystone.worlds w
    WHERE coalesce(w.guests, w.world = first_world) AND w.world = coalesce(create_guest.world, w.world)
    ORDER BY w.world_no
    LIMIT 1;
    IF NOT FOUND THEN
        RAISE insufficient_privilege USING MESSAGE = format(
            'world %s is not open to guests',
            waystone.quoted((waystone.find_world(coalesce(world, first_world))).world));
    END IF;
    IF NOT waystone.insert_character(
        'guest-' || suffix, new_name, true,
        waystone.find_open_tile(home.world, home.spawn_tile_x, home.spawn_tile_y), home.spawn_tile_x, home.spawn_tile_y
    ) THEN
        RAISE unique_violation USING MESSAGE = 'could not create a guest: its random id is taken; try again';
    END IF;
    RETURN 'guest-' || suffix;
END
$$;

ALTER FUNCTION waystone.create_guest(world text, display_name text) OWNER TO first_owner;

CREATE FUNCTION waystone.default_world() RETURNS text
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    first_world text := (SELECT world FROM waystone.worlds ORDER BY world_no LIMIT 1);
BEGIN
    IF first_world IS NULL THEN
        RAISE no_data_found USING MESSAGE = 'there is no world yet; run "waystone import FILE --world NAME"';
    END IF;
    RETURN first_world;
END
$$;

ALTER FUNCTION waystone.default_world() OWNER TO first_owner;

CREATE FUNCTION waystone.define_stream(world text, stream text, rate double precision, fast double precision DEFAULT NULL::double precision, keepalive double precision DEFAULT 1, epsilon double precision DEFAULT 0, per_character boolean DEFAULT false, schema jsonb DEFAULT NULL::jsonb) RETURNS integer
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    given waystone.streams := ROW(
        world, waystone.require_name('stream', stream), NULL, rate, fast, coalesce(keepalive, 1), coalesce(epsilon, 0),
        coalesce(per_character, false), nullif(schema, 'null'), NULL);
BEGIN
    PERFORM waystone.refuse_if(waystone.settings_fault(given));
    PERFORM waystone.begin_stream_change(world);
    UPDATE waystone.streams s
    SET rate = given.rate, fast = given.fast, keepalive = given.keepalive, epsilon = given.epsilon,
        per_character = given.per_character, schema = given.schema
    WHERE s.world = given.world AND s.stream = given.stream
    RETURNING s.index INTO given.index;
    IF NOT FOUND THEN
        given.index := waystone.free_stream_index(world);
        INSERT INTO waystone.streams (world, stream, index, rate, fast, keepalive, epsilon, per_character, schema)
        VALUES (given.world, given.stream, given.index, given.rate, given.fast, given.keepalive, given.epsilon,
                given.per_character, given.schema);
    END IF;
    RETURN given.index;
END
$$;

ALTER FUNCTION waystone.define_stream(world text, stream text, rate double precision, fast double precision, keepalive double precision, epsilon double precision, per_character boolean, schema jsonb) OWNER TO first_owner;

COMMENT ON FUNCTION waystone.define_stream(world text, stream text, rate double precision, fast double precision, keepalive double precision, epsilon double precision, per_character boolean, schema jsonb) IS 'Defines a stream or replaces its settings, and returns its index.';

CREATE FUNCTION waystone.delete_character(character_id text) RETURNS bigint
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    RETURN waystone.enqueue(character_id, 'delete', 'delete', '{}');
END
$$;

ALTER FUNCTION waystone.delete_character(character_id text) OWNER TO first_owner;

COMMENT ON FUNCTION waystone.delete_character(character_id text) IS 'Command: takes a character out of play and deletes its row.';

CREATE TABLE waystone.worlds (
    world text NOT NULL,
    world_no integer NOT NULL,
    catalog_version bigint DEFAULT 1 NOT NULL,
    origin_x integer NOT NULL,
    origin_y integer NOT NULL,
    width integer NOT NULL,
    height integer NOT NULL,
    spawn_tile_x integer NOT NULL,
    spawn_tile_y integer NOT NULL,
    motion text NOT NULL,
    tick_ms double precision NOT NULL,
    view_distance integer DEFAULT 16 NOT NULL,
    guests boolean,
    tile_px integer DEFAULT 16 NOT NULL,
    speed_px double precision DEFAULT 72 NOT NULL,
    run_factor double precision DEFAULT 2 NOT NULL,
    hitbox_width integer DEFAULT 10 NOT NULL,
    hitbox_height integer DEFAULT 6 NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT free_motion_ticks_at_least_once_a_second CHECK (((motion = 'tile'::text) OR (tick_ms <= (1000)::double precision))),
    CONSTRAINT hitbox_fits_in_a_tile CHECK ((((hitbox_width >= 1) AND (hitbox_width <= tile_px)) AND ((hitbox_height >= 1) AND (hitbox_height <= tile_px)))),
    CONSTRAINT motion_is_tile_or_free CHECK ((motion = ANY (ARRAY['tile'::text, 'free'::text]))),
    CONSTRAINT run_factor_is_1_to_10 CHECK (((run_factor >= (1)::double precision) AND (run_factor <= (10)::double precision))),
    CONSTRAINT speed_px_is_1_to_10000 CHECK (((speed_px >= (1)::double precision) AND (speed_px <= (10000)::double precision))),
    CONSTRAINT tick_ms_is_5_to_60000 CHECK (((tick_ms >= (5)::double precision) AND (tick_ms <= (60000)::double precision))),
    CONSTRAINT tile_px_is_4_to_256 CHECK (((tile_px >= 4) AND (tile_px <= 256))),
    CONSTRAINT view_distance_is_0_to_256 CHECK (((view_distance >= 0) AND (view_distance <= 256))),
    CONSTRAINT world_name_is_short_and_printable CHECK ((((octet_length(world) >= 1) AND (octet_length(world) <= 200)) AND (world !~ '[[:cntrl:]]'::text)))
);

ALTER TABLE waystone.worlds OWNER TO first_owner;

COMMENT ON TABLE waystone.worlds IS 'Each world and its settings. An update takes effect between two ticks.';

COMMENT ON COLUMN waystone.worlds.guests IS 'Open to guests; null means only if it is the first world.';

CREATE FUNCTION waystone.describe_world(w waystone.worlds) RETURNS text
    LANGUAGE sql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
    SELECT row_to_json(description)::text
    FROM (
        SELECT w.world, w.catalog_version, w.motion, w.tick_ms, w.view_distance, w.origin_x, w.origin_y, w.width,
            w.height, w.spawn_tile_x, w.spawn_tile_y,
            CASE w.motion WHEN 'free' THEN json_build_object('tile_px', w.tile_px, 'hitbox_width', w.hitbox_width,
                'hitbox_height', w.hitbox_height, 'steps', waystone.motion_steps(w)) END AS free_motion,
            ARRAY(SELECT map FROM (
                SELECT map_id, origin_x, origin_y, width, height
                FROM waystone.maps WHERE world = w.world ORDER BY map_index) AS map) AS maps,
            ARRAY(SELECT object FROM (
                SELECT name, kind, type, world_tile_x, world_tile_y, width, height,
                    replace(encode(mask, 'base64'), E'\n', '') AS mask, properties
                FROM waystone.objects WHERE world = w.world ORDER BY object_index) AS object) AS objects,
            ARRAY(SELECT name FROM waystone.assets WHERE world = w.world ORDER BY name) AS assets
    ) AS description
$$;

ALTER FUNCTION waystone.describe_world(w waystone.worlds) OWNER TO first_owner;

CREATE FUNCTION waystone.end_token(character_no bigint, reason text) RETURNS boolean
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    AS $$
DECLARE
    ended_token_no bigint;
BEGIN
    UPDATE waystone.tokens t
    SET ended = reason
    WHERE t.character_no = end_token.character_no AND t.ended IS NULL
    RETURNING t.token_no INTO ended_token_no;
    IF FOUND THEN
        PERFORM pg_notify('waystone', 't' || ended_token_no);
    END IF;
    RETURN ended_token_no IS NOT NULL;
END
$$;

ALTER FUNCTION waystone.end_token(character_no bigint, reason text) OWNER TO first_owner;

CREATE FUNCTION waystone.enqueue(character_id text, purpose text, kind text, arguments jsonb) RETURNS bigint
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    AS $$
DECLARE
    queued_id bigint;
    notified text;
BEGIN
    INSERT INTO waystone.commands AS q (world, character_no, kind, arguments)
    SELECT c.world, c.character_no, kind, arguments
    FROM waystone.living_characters c
    WHERE c.character_id = enqueue.character_id
    RETURNING q.command_id, pg_notify('waystone', 'c' || q.world) INTO queued_id, notified;
    IF NOT FOUND THEN
        PERFORM waystone.refuse_character(character_id, purpose);
    END IF;
    RETURN queued_id;
END
$$;

ALTER FUNCTION waystone.enqueue(character_id text, purpose text, kind text, arguments jsonb) OWNER TO first_owner;

CREATE FUNCTION waystone.enqueue_access(character_id text, name text, world text, allowed boolean) RETURNS bigint
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    purpose CONSTANT text := 'change the access of';
    gate waystone.objects := waystone.find_gate(coalesce(world, waystone.coming_world(character_id, purpose)), name);
BEGIN
    RETURN waystone.enqueue(character_id, purpose, 'set_access', jsonb_build_object(
        'world', gate.world, 'name', gate.name, 'allowed', allowed));
END
$$;

ALTER FUNCTION waystone.enqueue_access(character_id text, name text, world text, allowed boolean) OWNER TO first_owner;

CREATE FUNCTION waystone.enqueue_for_world(world text, kind text, arguments jsonb) RETURNS bigint
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    queued_id bigint;
    notified text;
BEGIN
    INSERT INTO waystone.commands AS q (world, kind, arguments)
    VALUES (world, kind, arguments)
    RETURNING q.command_id, pg_notify('waystone', 'c' || q.world) INTO queued_id, notified;
    RETURN queued_id;
END
$$;

ALTER FUNCTION waystone.enqueue_for_world(world text, kind text, arguments jsonb) OWNER TO first_owner;

CREATE TABLE waystone.characters (
    character_no bigint NOT NULL,
    present boolean DEFAULT false NOT NULL,
    frozen boolean DEFAULT false NOT NULL,
    guest boolean DEFAULT false NOT NULL,
    character_id text NOT NULL,
    world text NOT NULL,
    map_id text NOT NULL,
    local_tile_x integer NOT NULL,
    local_tile_y integer NOT NULL,
    world_tile_x integer NOT NULL,
    world_tile_y integer NOT NULL,
    pixel_x double precision,
    pixel_y double precision,
    facing text DEFAULT 'south'::text NOT NULL,
    display_name text NOT NULL,
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    destination_tile_x integer,
    destination_tile_y integer,
    errand jsonb,
    sequence_token_no bigint,
    last_sequence bigint
)
WITH (fillfactor='40');
ALTER TABLE ONLY waystone.characters ALTER COLUMN character_no SET STATISTICS 10;
ALTER TABLE ONLY waystone.characters ALTER COLUMN present SET STATISTICS 10;
ALTER TABLE ONLY waystone.characters ALTER COLUMN frozen SET STATISTICS 10;
ALTER TABLE ONLY waystone.characters ALTER COLUMN guest SET STATISTICS 10;
ALTER TABLE ONLY waystone.characters ALTER COLUMN character_id SET STATISTICS 10;
ALTER TABLE ONLY waystone.characters ALTER COLUMN world SET STATISTICS 10;
ALTER TABLE ONLY waystone.characters ALTER COLUMN map_id SET STATISTICS 10;
ALTER TABLE ONLY waystone.characters ALTER COLUMN local_tile_x SET STATISTICS 10;
ALTER TABLE ONLY waystone.characters ALTER COLUMN local_tile_y SET STATISTICS 10;
ALTER TABLE ONLY waystone.characters ALTER COLUMN world_tile_x SET STATISTICS 10;
ALTER TABLE ONLY waystone.characters ALTER COLUMN world_tile_y SET STATISTICS 10;
ALTER TABLE ONLY waystone.characters ALTER COLUMN pixel_x SET STATISTICS 10;
ALTER TABLE ONLY waystone.characters ALTER COLUMN pixel_y SET STATISTICS 10;
ALTER TABLE ONLY waystone.characters ALTER COLUMN facing SET STATISTICS 10;
ALTER TABLE ONLY waystone.characters ALTER COLUMN display_name SET STATISTICS 10;
ALTER TABLE ONLY waystone.characters ALTER COLUMN metadata SET STATISTICS 10;
ALTER TABLE ONLY waystone.characters ALTER COLUMN destination_tile_x SET STATISTICS 10;
ALTER TABLE ONLY waystone.characters ALTER COLUMN destination_tile_y SET STATISTICS 10;
ALTER TABLE ONLY waystone.characters ALTER COLUMN errand SET STATISTICS 10;
ALTER TABLE ONLY waystone.characters ALTER COLUMN sequence_token_no SET STATISTICS 10;
ALTER TABLE ONLY waystone.characters ALTER COLUMN last_sequence SET STATISTICS 10;

ALTER TABLE waystone.characters OWNER TO first_owner;

COMMENT ON TABLE waystone.characters IS 'Every character, where its last committed step put it.';

COMMENT ON COLUMN waystone.characters.pixel_x IS 'In a free-motion world, at the last record or change of tile.';

COMMENT ON COLUMN waystone.characters.errand IS 'Internal: why it walks, so that a restart carries on.';

COMMENT ON COLUMN waystone.characters.last_sequence IS 'Internal: here, since game code may lock a token''s row.';

CREATE TABLE waystone.deletions (
    character_no bigint NOT NULL,
    world text NOT NULL,
    command_id bigint NOT NULL
);

ALTER TABLE waystone.deletions OWNER TO first_owner;

COMMENT ON TABLE waystone.deletions IS 'Internal: characters that a tick took out of play, until their rows go.';

CREATE VIEW waystone.living_characters AS
 SELECT c.character_id,
    c.character_no,
    c.world,
    c.display_name
   FROM waystone.characters c
  WHERE ((EXISTS ( SELECT
           FROM waystone.deletions d
          WHERE (d.character_no = c.character_no))) IS FALSE);

ALTER TABLE waystone.living_characters OWNER TO first_owner;

COMMENT ON VIEW waystone.living_characters IS 'Internal: the characters that are not being deleted.';

CREATE FUNCTION waystone.find_character(character_id text, purpose text) RETURNS waystone.living_characters
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    AS $$
DECLARE
    result waystone.living_characters;
BEGIN
    SELECT c.* INTO result FROM waystone.living_characters c WHERE c.character_id = find_character.character_id;
    IF NOT FOUND THEN
        PERFORM waystone.refuse_character(character_id, purpose);
    END IF;
    RETURN result;
END
$$;

ALTER FUNCTION waystone.find_character(character_id text, purpose text) OWNER TO first_owner;

CREATE TABLE waystone.objects (
    world text NOT NULL,
    name text NOT NULL,
    object_index integer NOT NULL,
    kind text NOT NULL,
    type text NOT NULL,
    world_tile_x integer NOT NULL,
    world_tile_y integer NOT NULL,
    width integer NOT NULL,
    height integer NOT NULL,
    mask bytea,
    properties jsonb NOT NULL,
    settings jsonb NOT NULL
);

ALTER TABLE waystone.objects OWNER TO first_owner;

COMMENT ON TABLE waystone.objects IS 'What the designer placed. kind is spawn, npc, area, portal, door or other.';

COMMENT ON COLUMN waystone.objects.mask IS 'Null for the whole rectangle; else a bit a tile, like maps.open_tiles.';

CREATE FUNCTION waystone.find_gate(world text, name text) RETURNS waystone.objects
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    gate waystone.objects;
BEGIN
    SELECT o.* INTO gate
    FROM waystone.objects o
    WHERE o.world = find_gate.world AND o.name = find_gate.name AND o.kind IN ('door', 'area');
    IF NOT FOUND THEN
        PERFORM waystone.find_world(world);
        RAISE no_data_found USING MESSAGE = format(
            'world %s has no door or area named %s; see waystone.gates',
            waystone.quoted(world), waystone.quoted(waystone.require_given('name', name)));
    END IF;
    RETURN gate;
END
$$;

ALTER FUNCTION waystone.find_gate(world text, name text) OWNER TO first_owner;

CREATE TABLE waystone.maps (
    world text NOT NULL,
    map_id text NOT NULL,
    map_index integer NOT NULL,
    origin_x integer NOT NULL,
    origin_y integer NOT NULL,
    width integer NOT NULL,
    height integer NOT NULL,
    open_tiles bytea NOT NULL
);

ALTER TABLE waystone.maps OWNER TO first_owner;

COMMENT ON TABLE waystone.maps IS 'The catalog. Where maps overlap, a tile belongs to the higher map_index.';

COMMENT ON COLUMN waystone.maps.open_tiles IS 'get_bit(open_tiles, local_tile_y * width + local_tile_x) is 1 if open.';

CREATE FUNCTION waystone.find_open_tile(world text, x integer, y integer) RETURNS waystone.maps
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    map waystone.maps;
BEGIN
    SELECT m.* INTO map FROM waystone.map_at(world, x, y) m;
    IF NOT FOUND
        OR NOT waystone.mask_holds(map.open_tiles, map.width, map.height, x - map.origin_x, y - map.origin_y)
    THEN
        PERFORM waystone.require_in_bounds(world, x, y);
        RAISE invalid_parameter_value USING MESSAGE = format(
            'tile %s,%s of world %s is solid', x, y, waystone.quoted(world));
    END IF;
    RETURN map;
END
$$;

ALTER FUNCTION waystone.find_open_tile(world text, x integer, y integer) OWNER TO first_owner;

CREATE FUNCTION waystone.find_stream(world text, stream text) RETURNS waystone.streams
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    result waystone.streams;
BEGIN
    SELECT s.* INTO result FROM waystone.streams s WHERE s.world = find_stream.world AND s.stream = find_stream.stream;
    IF NOT FOUND THEN
        PERFORM waystone.find_world(world);
        RAISE no_data_found USING MESSAGE = format(
            'stream %s is not defined', waystone.quoted(waystone.require_given('stream', stream)));
    END IF;
    RETURN result;
END
$$;

ALTER FUNCTION waystone.find_stream(world text, stream text) OWNER TO first_owner;

CREATE FUNCTION waystone.find_world(world text) RETURNS waystone.worlds
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    result waystone.worlds;
BEGIN
    SELECT w.* INTO result FROM waystone.worlds w WHERE w.world = find_world.world;
    IF NOT FOUND THEN
        RAISE no_data_found USING MESSAGE = format(
            'world %s does not exist', waystone.quoted(waystone.require_given('world', world)));
    END IF;
    RETURN result;
END
$$;

ALTER FUNCTION waystone.find_world(world text) OWNER TO first_owner;

CREATE FUNCTION waystone.finish_commands(world_name text, command_ids bigint[], accepted boolean[]) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    taken_count integer;
BEGIN
    WITH taken AS (
        DELETE FROM waystone.commands AS command
        USING unnest(command_ids, accepted) WITH ORDINALITY AS applied (command_id, is_accepted, turn)
        WHERE command.command_id = applied.command_id
        RETURNING command.command_id, character_no, kind, arguments, is_accepted, turn
    ), locks AS (
        INSERT INTO waystone.gate_locks (world, name, locked)
        SELECT DISTINCT ON (2) world_name, arguments ->> 'name', (arguments -> 'locked')::boolean
        FROM taken
        WHERE kind = 'lock' AND is_accepted
        ORDER BY 2, turn DESC
        ON CONFLICT (world, name) DO UPDATE SET locked = excluded.locked
    ), access AS (
        SELECT DISTINCT ON (1, 2, 3) character_no, coalesce(arguments ->> 'world', world_name) AS world,
            arguments ->> 'name' AS name, (arguments ->> 'allowed')::boolean AS allowed
        FROM taken
        WHERE kind = 'set_access' AND is_accepted
        ORDER BY 1, 2, 3, turn DESC
    ), access_set AS (
        INSERT INTO waystone.gate_access (character_no, world, name, allowed)
        SELECT character_no, world, name, allowed FROM access WHERE allowed IS NOT NULL
        ON CONFLICT (character_no, world, name) DO UPDATE SET allowed = excluded.allowed
    ), access_reset AS (
        DELETE FROM waystone.gate_access AS stored
        USING access
        WHERE access.allowed IS NULL
            AND (stored.character_no, stored.world, stored.name) = (access.character_no, access.world, access.name)
    ), deletions AS (
        INSERT INTO waystone.deletions (character_no, world, command_id)
        SELECT character_no, world_name, command_id FROM taken WHERE kind = 'delete' AND is_accepted
        ON CONFLICT DO NOTHING
    )
    SELECT count(*) INTO taken_count FROM taken;
    -- A read can see a commit that no standby has yet, and a failover then takes it away.
    IF taken_count < cardinality(command_ids) THEN
        RAISE SQLSTATE 'WS002' USING MESSAGE = 'a command that the tick applied is no longer in the database';
    END IF;
END
$$;

ALTER FUNCTION waystone.finish_commands(world_name text, command_ids bigint[], accepted boolean[]) OWNER TO first_owner;

CREATE FUNCTION waystone.finish_deletions() RETURNS boolean
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET lock_timeout TO '100ms'
    AS $$
DECLARE
    batch constant integer := 50; -- Each takes a subtransaction, and more than 64 slow every snapshot.
    deletion record;
    outcome text;
    finished integer := 0;
BEGIN
    FOR deletion IN
        SELECT d.character_no, d.command_id, d.world, c.character_id, c.world_tile_x, c.world_tile_y
        FROM waystone.deletions AS d
        JOIN waystone.characters AS c USING (character_no)
        LIMIT batch
        FOR UPDATE SKIP LOCKED
    LOOP
        BEGIN
            DELETE FROM waystone.characters WHERE character_no = deletion.character_no;
            SET CONSTRAINTS ALL IMMEDIATE;
            DELETE FROM waystone.gate_access WHERE character_no = deletion.character_no;
            PERFORM waystone.end_token(deletion.character_no, 'token_revoked');
            INSERT INTO waystone.deleted_characters (character_no, character_id, world, world_tile_x, world_tile_y)
            VALUES (deletion.character_no, deletion.character_id, deletion.world, deletion.world_tile_x,
                    deletion.world_tile_y);
            outcome := 'done';
        EXCEPTION
            WHEN lock_not_available OR deadlock_detected THEN
                CONTINUE;
            WHEN OTHERS THEN -- A game's foreign key or trigger refused. It has adopted a guest, then.
                UPDATE waystone.characters SET guest = false WHERE character_no = deletion.character_no AND guest;
                outcome := 'referenced';
        END;
        DELETE FROM waystone.deletions WHERE character_no = deletion.character_no;
        INSERT INTO waystone.commands (world, kind, arguments)
        VALUES (deletion.world, 'report', jsonb_build_object(
            'command_id', deletion.command_id, 'character_id', deletion.character_id, 'outcome', outcome));
        PERFORM pg_notify('waystone', 'c' || deletion.world);
        finished := finished + 1;
    END LOOP;
    RETURN finished = batch;
END
$$;

ALTER FUNCTION waystone.finish_deletions() OWNER TO first_owner;

CREATE FUNCTION waystone.finish_import(world_name text) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    INSERT INTO waystone.map_names (world, map_id)
    SELECT world, map_id FROM waystone.maps WHERE world = world_name
    EXCEPT ALL
    SELECT world, map_id FROM waystone.map_names WHERE world = world_name;

    IF NOT EXISTS (SELECT FROM waystone.world_clocks WHERE world = world_name) THEN
        INSERT INTO waystone.world_clocks (world, placed_version)
        SELECT world, catalog_version FROM waystone.worlds WHERE world = world_name;
        PERFORM waystone.place_npcs(world_name);
    END IF;
    PERFORM pg_notify('waystone', 'w');
END
$$;

ALTER FUNCTION waystone.finish_import(world_name text) OWNER TO first_owner;

CREATE FUNCTION waystone.finish_shared_tick(world_name text) RETURNS boolean
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    clock waystone.world_clocks := (SELECT stored FROM waystone.world_clocks AS stored WHERE world = world_name);
BEGIN
    -- A batch of one is a new character's spawn.
    PERFORM FROM waystone.step_batches
    WHERE world = world_name AND committed_at >= clock.shared_since AND tick = clock.tick AND cardinality(details) > 1
    LIMIT 1;
    IF NOT FOUND THEN
        RETURN false;
    END IF;
    UPDATE waystone.world_clocks SET shared_since = NULL WHERE world = world_name;
    UPDATE waystone.characters AS c
    SET world_tile_x = s.x, world_tile_y = s.y, local_tile_x = local_tile_x + s.dx, local_tile_y = local_tile_y + s.dy,
        facing = CASE WHEN s.dx > 0 THEN 'east' WHEN s.dx < 0 THEN 'west' WHEN s.dy > 0 THEN 'south' ELSE 'north' END
    FROM (
        SELECT character_no, min(x) AS x, min(y) AS y, min(dx) AS dx, min(dy) AS dy
        FROM waystone.step_rows
        WHERE world = world_name AND committed_at >= clock.shared_since AND tick = clock.tick
        GROUP BY character_no
        HAVING count(*) = 1 AND min(flags) = 0
    ) AS s
    WHERE c.character_no = s.character_no AND c.world = world_name
        AND c.world_tile_x = s.x - s.dx AND c.world_tile_y = s.y - s.dy;
    RETURN true;
END
$$;

ALTER FUNCTION waystone.finish_shared_tick(world_name text) OWNER TO first_owner;

CREATE FUNCTION waystone.follow(character_id text, target_character_id text) RETURNS bigint
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    IF character_id = waystone.require_given('target_character_id', target_character_id) THEN
        RAISE invalid_parameter_value USING MESSAGE = format(
            'character %s cannot follow itself', waystone.quoted(character_id));
    ELSIF waystone.coming_world(character_id, 'move') <> waystone.coming_world(target_character_id, 'follow') THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = format(
            'character %s cannot follow %s, who is in another world; call waystone.teleport first',
            waystone.quoted(character_id), waystone.quoted(target_character_id));
    END IF;
    RETURN waystone.enqueue(character_id, 'move', 'follow', jsonb_build_object('character_id', target_character_id));
END
$$;

ALTER FUNCTION waystone.follow(character_id text, target_character_id text) OWNER TO first_owner;

COMMENT ON FUNCTION waystone.follow(character_id text, target_character_id text) IS 'Command: keeps a character next to another.';

CREATE FUNCTION waystone.follow_npc(character_id text, npc_id text) RETURNS bigint
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    RETURN waystone.enqueue(character_id, 'move', 'follow', jsonb_build_object(
        'npc_id', waystone.require_npc(waystone.coming_world(character_id, 'move'), npc_id, 'follow')));
END
$$;

ALTER FUNCTION waystone.follow_npc(character_id text, npc_id text) OWNER TO first_owner;

COMMENT ON FUNCTION waystone.follow_npc(character_id text, npc_id text) IS 'Command: keeps a character next to an NPC.';

CREATE FUNCTION waystone.forget_aged(token_lifetime interval, step_retention interval) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET lock_timeout TO '100ms'
    AS $$
BEGIN
    IF NOT pg_try_advisory_xact_lock(2002876787, -2) THEN
        RETURN;
    END IF;
    PERFORM waystone.delete_character(character_id)
    FROM (
        SELECT character_id
        FROM waystone.characters AS c
        WHERE guest AND NOT present
            AND NOT EXISTS (SELECT FROM waystone.tokens AS t
                            WHERE t.character_no = c.character_no AND ended IS NULL AND used_at > now() - token_lifetime)
            AND NOT EXISTS (SELECT FROM waystone.deletions AS d WHERE d.character_no = c.character_no)
            AND NOT EXISTS (SELECT FROM waystone.commands AS k WHERE k.character_no = c.character_no)
        LIMIT 10000
    ) AS gone;
    DELETE FROM waystone.tokens
    WHERE token_no IN (
        SELECT token_no FROM waystone.tokens
        WHERE used_at < now() - 2 * token_lifetime - interval '1 minute'
        LIMIT 100000
        FOR UPDATE SKIP LOCKED);
    DELETE FROM waystone.deleted_characters WHERE deleted_at < now() - 2 * step_retention - interval '1 minute';
    DELETE FROM waystone.servers WHERE expires_at < now() - interval '1 hour';
END
$$;

ALTER FUNCTION waystone.forget_aged(token_lifetime interval, step_retention interval) OWNER TO first_owner;

CREATE FUNCTION waystone.free_stream_index(world text) RETURNS integer
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    result integer;
BEGIN
    SELECT min(candidate) INTO result
    FROM generate_series(0, 254) candidate
    WHERE candidate NOT IN (SELECT s.index FROM waystone.streams s WHERE s.world = free_stream_index.world);
    IF result IS NULL THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = format(
            'world %s already has 255 streams; remove one first', waystone.quoted(world));
    END IF;
    RETURN result;
END
$$;

ALTER FUNCTION waystone.free_stream_index(world text) OWNER TO first_owner;

CREATE FUNCTION waystone."freeze"(character_id text) RETURNS bigint
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    RETURN waystone.enqueue(character_id, 'freeze', 'freeze', '{"frozen": true}');
END
$$;

ALTER FUNCTION waystone."freeze"(character_id text) OWNER TO first_owner;

COMMENT ON FUNCTION waystone."freeze"(character_id text) IS 'Command: stops a character, and lets only teleports move it.';

CREATE FUNCTION waystone.game_role_mark() RETURNS void
    LANGUAGE sql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$$$;

ALTER FUNCTION waystone.game_role_mark() OWNER TO first_owner;

CREATE FUNCTION waystone.grant_access(character_id text, name text, world text DEFAULT NULL::text) RETURNS bigint
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    RETURN waystone.enqueue_access(character_id, name, world, true);
END
$$;

ALTER FUNCTION waystone.grant_access(character_id text, name text, world text) OWNER TO first_owner;

COMMENT ON FUNCTION waystone.grant_access(character_id text, name text, world text) IS 'Command: opens a door or an area to one character, even while it is locked.';

CREATE FUNCTION waystone.grant_functions(role text, VARIADIC kinds text[]) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    EXECUTE format('GRANT EXECUTE ON FUNCTION %s TO %I', (
        SELECT string_agg(f.function_oid::regprocedure::text, ', ')
        FROM waystone.public_functions f
        WHERE f.kind = ANY (kinds)
    ), role);
END
$$;

ALTER FUNCTION waystone.grant_functions(role text, VARIADIC kinds text[]) OWNER TO first_owner;

CREATE FUNCTION waystone.grant_game_role(role text) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    PERFORM waystone.grant_reader_role(role);
    PERFORM waystone.grant_functions(role, 'command', 'change');
    EXECUTE format('GRANT REFERENCES (world) ON waystone.worlds TO %I', role);
    -- The guard still refuses every update, but with its hint in place of a bare "permission denied".
    EXECUTE format(
        'GRANT REFERENCES (character_id), UPDATE (world, map_id, local_tile_x, local_tile_y, '
        'world_tile_x, world_tile_y, display_name, metadata, frozen) ON waystone.characters TO %I', role);
    EXECUTE format('GRANT EXECUTE ON FUNCTION waystone.game_role_mark TO %I', role);
END
$$;

ALTER FUNCTION waystone.grant_game_role(role text) OWNER TO first_owner;

COMMENT ON FUNCTION waystone.grant_game_role(role text) IS 'Lets a role read, reference characters and worlds, and call every public function.';

CREATE FUNCTION waystone.grant_reader_role(role text) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM pg_roles WHERE rolname = role) THEN
        RAISE undefined_object USING MESSAGE = format(
            'role %s does not exist; run CREATE ROLE first', waystone.quoted(role));
    END IF;
    EXECUTE format('GRANT USAGE ON SCHEMA waystone TO %I', role);
    EXECUTE format(
        'GRANT SELECT ON waystone.characters, waystone.map_presence, waystone.steps, waystone.worlds, waystone.maps, '
        'waystone.objects, waystone.npcs, waystone.gates, waystone.character_access, waystone.events, '
        'waystone.consumers, waystone.streams, waystone.world_owners TO %I', role);
    PERFORM waystone.grant_functions(role, 'query');
    EXECUTE format('GRANT EXECUTE ON FUNCTION waystone.reader_role_mark TO %I', role);
END
$$;

ALTER FUNCTION waystone.grant_reader_role(role text) OWNER TO first_owner;

COMMENT ON FUNCTION waystone.grant_reader_role(role text) IS 'Lets a role read the public relations and call the queries.';

CREATE FUNCTION waystone.heat_map(world text, "from" timestamp with time zone DEFAULT '-infinity'::timestamp with time zone, "to" timestamp with time zone DEFAULT 'infinity'::timestamp with time zone, cell_size integer DEFAULT 1) RETURNS TABLE(world_tile_x integer, world_tile_y integer, steps bigint)
    LANGUAGE plpgsql STABLE SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET plan_cache_mode TO 'force_custom_plan'
    SET jit TO 'off'
    AS $$
BEGIN
    PERFORM waystone.find_world(world), waystone.require_given('from', "from"), waystone.require_given('to', "to"),
        waystone.require_between('cell_size', cell_size, 1, 16384);
    RETURN QUERY
    SELECT floor(s.x::double precision / cell_size)::integer * cell_size AS west,
        floor(s.y::double precision / cell_size)::integer * cell_size AS north,
        count(*)
    FROM waystone.step_rows s
    WHERE s.world = heat_map.world AND s.committed_at > "from" AND s.committed_at <= "to" AND s.flags & 7 = 0
    GROUP BY west, north
    ORDER BY north, west;
END
$$;

ALTER FUNCTION waystone.heat_map(world text, "from" timestamp with time zone, "to" timestamp with time zone, cell_size integer) OWNER TO first_owner;

COMMENT ON FUNCTION waystone.heat_map(world text, "from" timestamp with time zone, "to" timestamp with time zone, cell_size integer) IS 'How many steps ended in each square of cell_size tiles, named by its top left tile.';

CREATE FUNCTION waystone.insert_character(character_id text, display_name text, guest boolean, map waystone.maps, x integer, y integer) RETURNS boolean
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    -- Only a superuser may put this setting in a function's SET clause.
    was_writer text := current_setting('waystone.writer', true);
    new_character_no bigint;
BEGIN
    PERFORM set_config('waystone.writer', 'on', true);
    INSERT INTO waystone.characters AS c
        (character_id, world, display_name, guest, map_id, local_tile_x, local_tile_y, world_tile_x, world_tile_y)
    VALUES (character_id, map.world, display_name, guest, map.map_id, x - map.origin_x, y - map.origin_y, x, y)
    ON CONFLICT DO NOTHING
    RETURNING c.character_no INTO new_character_no;
    PERFORM set_config('waystone.writer', coalesce(was_writer, ''), true);
    IF new_character_no IS NULL THEN
        RETURN false;
    END IF;

    INSERT INTO waystone.step_batches (part, world, tick, committed_at, character_nos, tiles, details)
    VALUES (
        (SELECT p.part FROM waystone.open_history_parts p WHERE p.history = 'step_batches'),
        map.world,
        coalesce((SELECT k.tick FROM waystone.world_clocks k WHERE k.world = map.world), 0),
        clock_timestamp(),
        ARRAY[new_character_no],
        ARRAY[(x::bigint << 32) | (y & 4294967295)],
        ARRAY(SELECT (n.map_no::bigint << 34) | 2 FROM waystone.map_names n
              WHERE n.world = map.world AND n.map_id = map.map_id));
    RETURN true;
END
$$;

ALTER FUNCTION waystone.insert_character(character_id text, display_name text, guest boolean, map waystone.maps, x integer, y integer) OWNER TO first_owner;

CREATE FUNCTION waystone.is_open(world text, x integer, y integer, character_id text DEFAULT NULL::text) RETURNS boolean
    LANGUAGE plpgsql STABLE SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    walker_no bigint;
BEGIN
    PERFORM waystone.find_world(world), waystone.require_coordinate('x', x), waystone.require_coordinate('y', y);
    IF character_id IS NOT NULL THEN
        walker_no := (waystone.find_character(character_id, 'check a tile for')).character_no;
    END IF;
    RETURN EXISTS (
        SELECT
        FROM waystone.map_at(world, x, y) m
        WHERE waystone.mask_holds(m.open_tiles, m.width, m.height, x - m.origin_x, y - m.origin_y)
    ) AND NOT EXISTS (
        SELECT
        FROM waystone.gates g
        LEFT JOIN waystone.gate_access a ON (a.character_no, a.world, a.name) = (walker_no, g.world, g.name)
        WHERE g.world = is_open.world
            AND x - g.world_tile_x BETWEEN 0 AND g.width - 1 AND y - g.world_tile_y BETWEEN 0 AND g.height - 1
            AND waystone.mask_holds(g.mask, g.width, g.height, x - g.world_tile_x, y - g.world_tile_y)
            AND NOT coalesce(a.allowed, NOT g.locked));
END
$$;

ALTER FUNCTION waystone.is_open(world text, x integer, y integer, character_id text) OWNER TO first_owner;

COMMENT ON FUNCTION waystone.is_open(world text, x integer, y integer, character_id text) IS 'Whether a world tile is neither solid nor in a door or an area that is locked, or closed to that character.';

CREATE FUNCTION waystone.issue_token(character_id text) RETURNS text
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    holder waystone.living_characters := waystone.find_character(character_id, 'issue a token for');
    -- Random UUIDs are the one strong source that needs no extension: 244 bits in these two.
    secret bytea := uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid());
    token text := translate(encode(secret, 'base64'), '+/=', '-_');
BEGIN
    PERFORM waystone.replace_token(holder.character_no, sha256(convert_to(token, 'UTF8')));
    RETURN token;
END
$$;

ALTER FUNCTION waystone.issue_token(character_id text) OWNER TO first_owner;

COMMENT ON FUNCTION waystone.issue_token(character_id text) IS 'A new token for a character''s client. Ends the earlier one.';

CREATE FUNCTION waystone.join_tick(world_name text, claimant bigint, own_epoch bigint) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    PERFORM pg_advisory_xact_lock_shared(2002876787, world_no) FROM waystone.worlds WHERE world = world_name;
    PERFORM FROM waystone.world_clocks WHERE world = world_name AND server_id = claimant AND epoch = own_epoch;
    IF NOT FOUND THEN
        RAISE SQLSTATE 'WS001' USING MESSAGE = 'the world''s epoch is not what this server last committed';
    END IF;
END
$$;

ALTER FUNCTION waystone.join_tick(world_name text, claimant bigint, own_epoch bigint) OWNER TO first_owner;

CREATE FUNCTION waystone.lock_consumer(consumer text) RETURNS jsonb
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    current_places jsonb;
BEGIN
    LOOP
        SELECT c.places INTO current_places
        FROM waystone.consumers c
        WHERE c.consumer = lock_consumer.consumer
        FOR NO KEY UPDATE;
        EXIT WHEN FOUND;
        -- What was dropped before a consumer existed is not missed.
        INSERT INTO waystone.consumers (consumer, places)
        SELECT consumer, coalesce(jsonb_object_agg(h.world, h.dropped_through), '{}')
        FROM waystone.event_horizons h
        ON CONFLICT DO NOTHING;
    END LOOP;

    LOCK TABLE waystone.events IN ACCESS SHARE MODE;
    -- An old snapshot would see a truncated part as empty, but not the horizon that says so. Locking a row that
    -- retention changed since then makes it a serialization failure instead.
    IF current_setting('transaction_isolation') IN ('repeatable read', 'serializable') THEN
        PERFORM FROM waystone.history_parts p WHERE p.history = 'events' FOR SHARE;
    END IF;
    RETURN current_places;
END
$$;

ALTER FUNCTION waystone.lock_consumer(consumer text) OWNER TO first_owner;

CREATE FUNCTION waystone.lock_door(world text, name text) RETURNS bigint
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    RETURN waystone.enqueue_for_world(world, 'lock', jsonb_build_object(
        'name', (waystone.find_gate(world, name)).name, 'locked', true));
END
$$;

ALTER FUNCTION waystone.lock_door(world text, name text) OWNER TO first_owner;

COMMENT ON FUNCTION waystone.lock_door(world text, name text) IS 'Command: closes a door or an area to all who were not granted access.';

CREATE FUNCTION waystone.login(request jsonb, token_hash bytea, as_guest boolean) RETURNS jsonb
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET lock_timeout TO '1s'
    AS $$
DECLARE
    body jsonb := waystone.read_json('the body', request, 'object');
    character_id text := waystone.read_text('character_id', body -> 'character_id');
    world text := waystone.read_text('world', body -> 'world');
    display_name text := waystone.read_text('display_name', body -> 'display_name');
    x integer := waystone.read_integer('world_tile_x', body -> 'world_tile_x');
    y integer := waystone.read_integer('world_tile_y', body -> 'world_tile_y');
    player waystone.living_characters;
BEGIN
    IF NOT as_guest THEN
        PERFORM waystone.create_character(character_id, world, x, y, display_name);
    ELSIF num_nonnulls(character_id, x, y) = 0 THEN
        character_id := waystone.create_guest(world, display_name);
    ELSE
        RAISE insufficient_privilege USING MESSAGE =
            'a guest cannot choose character_id, world_tile_x or world_tile_y; that needs the admin key';
    END IF;
    player := waystone.find_character(character_id, 'log in');
    IF display_name <> player.display_name THEN
        PERFORM waystone.set_display_name(character_id, display_name);
    END IF;
    PERFORM waystone.replace_token(player.character_no, token_hash);
    RETURN jsonb_build_object('character_id', character_id, 'world', player.world, 'character_no', player.character_no);
END
$$;

ALTER FUNCTION waystone.login(request jsonb, token_hash bytea, as_guest boolean) OWNER TO first_owner;

COMMENT ON FUNCTION waystone.login(request jsonb, token_hash bytea, as_guest boolean) IS 'Internal: POST /v1/login.';

CREATE FUNCTION waystone.map_at(world text, x integer, y integer) RETURNS SETOF waystone.maps
    LANGUAGE plpgsql STABLE SECURITY DEFINER ROWS 1
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    AS $$
BEGIN
    -- IS NOT DISTINCT FROM rules out the primary key, by which a new world without statistics would be read whole.
    RETURN QUERY
    SELECT m.*
    FROM waystone.maps m
    WHERE m.world IS NOT DISTINCT FROM map_at.world
        AND box(point(m.origin_x, m.origin_y), point(m.origin_x + m.width - 1, m.origin_y + m.height - 1))
            @> box(point(x, y))
    ORDER BY m.map_index DESC
    LIMIT 1;
END
$$;

ALTER FUNCTION waystone.map_at(world text, x integer, y integer) OWNER TO first_owner;

COMMENT ON FUNCTION waystone.map_at(world text, x integer, y integer) IS 'The map that a world tile belongs to, if any.';

CREATE FUNCTION waystone.mask_holds(mask bytea, width integer, height integer, x bigint, y bigint) RETURNS boolean
    LANGUAGE plpgsql IMMUTABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    IF x < 0 OR y < 0 OR x >= width OR y >= height THEN
        RETURN false;
    END IF;
    RETURN mask IS NULL OR get_bit(mask, y * width + x) = 1;
END
$$;

ALTER FUNCTION waystone.mask_holds(mask bytea, width integer, height integer, x bigint, y bigint) OWNER TO first_owner;

CREATE FUNCTION waystone.message_arguments(data jsonb) RETURNS jsonb
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    RETURN jsonb_build_object('data', waystone.require_document('data', data, 16384));
END
$$;

ALTER FUNCTION waystone.message_arguments(data jsonb) OWNER TO first_owner;

CREATE FUNCTION waystone.motion_steps(settings waystone.worlds) RETURNS bigint[]
    LANGUAGE sql IMMUTABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
    SELECT array_agg(round(settings.speed_px * settings.tick_ms * factor)::bigint ORDER BY kind)
    FROM unnest(ARRAY[1, 0.7071, settings.run_factor, settings.run_factor * 0.7071]) WITH ORDINALITY AS _ (factor, kind)
$$;

ALTER FUNCTION waystone.motion_steps(settings waystone.worlds) OWNER TO first_owner;

CREATE FUNCTION waystone.move(character_id text, x integer, y integer, nearest boolean DEFAULT false) RETURNS bigint
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    RETURN waystone.enqueue(character_id, 'move', 'move', jsonb_build_object(
        'x', waystone.require_coordinate('x', x),
        'y', waystone.require_coordinate('y', y),
        'nearest', nearest IS TRUE));
END
$$;

ALTER FUNCTION waystone.move(character_id text, x integer, y integer, nearest boolean) OWNER TO first_owner;

COMMENT ON FUNCTION waystone.move(character_id text, x integer, y integer, nearest boolean) IS 'Command: walks a character to a world tile. Done when the walk ends.';

CREATE FUNCTION waystone.npc_is_coming(world text, npc_id text) RETURNS boolean
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    AS $$
BEGIN
    RETURN coalesce(
        (SELECT q.kind = 'spawn_npc'
         FROM waystone.commands q
         WHERE q.world = npc_is_coming.world AND q.arguments ->> 'npc_id' = npc_id
             AND q.kind IN ('spawn_npc', 'remove_npc')
         ORDER BY q.command_id DESC
         LIMIT 1),
        EXISTS (SELECT FROM waystone.npcs n WHERE n.world = npc_is_coming.world AND n.npc_id = npc_is_coming.npc_id));
END
$$;

ALTER FUNCTION waystone.npc_is_coming(world text, npc_id text) OWNER TO first_owner;

CREATE FUNCTION waystone.open_door(world text, name text) RETURNS bigint
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    RETURN waystone.enqueue_for_world(world, 'lock', jsonb_build_object(
        'name', (waystone.find_gate(world, name)).name, 'locked', false));
END
$$;

ALTER FUNCTION waystone.open_door(world text, name text) OWNER TO first_owner;

COMMENT ON FUNCTION waystone.open_door(world text, name text) IS 'Command: opens a door or an area to all whose access was not revoked.';

CREATE FUNCTION waystone.place_npcs(world_name text) RETURNS void
    LANGUAGE sql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $_$
    DELETE FROM waystone.npcs AS npc
    WHERE world = $1 AND origin IS NOT NULL AND NOT EXISTS (
        SELECT FROM waystone.objects AS object
        WHERE object.world = $1 AND object.name = npc.npc_id AND kind = 'npc'
            AND npc.origin = jsonb_build_array(object.world_tile_x, object.world_tile_y, object.settings)
    );
    INSERT INTO waystone.npcs (world, npc_id, world_tile_x, world_tile_y, facing, home_tile_x, home_tile_y,
                               settings, origin, saved_tick)
    SELECT world, name, world_tile_x, world_tile_y, coalesce(settings ->> 'facing', 'south'),
        world_tile_x, world_tile_y, settings, jsonb_build_array(world_tile_x, world_tile_y, settings), tick
    FROM waystone.objects
    JOIN waystone.world_clocks USING (world)
    WHERE world = $1 AND kind = 'npc'
    ON CONFLICT DO NOTHING;
$_$;

ALTER FUNCTION waystone.place_npcs(world_name text) OWNER TO first_owner;

CREATE FUNCTION waystone.positions_at(world text, "time" timestamp with time zone) RETURNS TABLE(character_id text, display_name text, world_tile_x integer, world_tile_y integer)
    LANGUAGE plpgsql STABLE SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET plan_cache_mode TO 'force_custom_plan'
    SET jit TO 'off'
    AS $$
DECLARE
    created_at timestamptz := (waystone.find_world(world)).created_at;
    kept_since timestamptz := (SELECT min(p.opened_at) FROM waystone.history_parts p WHERE p.history = 'step_batches');
BEGIN
    IF waystone.require_given('time', "time") < kept_since AND created_at < kept_since THEN
        RAISE invalid_parameter_value USING MESSAGE = format(
            'time %s is too long ago: steps are kept only since %s', "time", kept_since);
    END IF;
    RETURN QUERY
    WITH next_steps AS (
        -- The least array is the earliest step: a hashed aggregate, where DISTINCT ON would sort every step.
        SELECT s.character_no, min(ARRAY[s.tick, s.step_index, s.flags & 7, s.x - s.dx, s.y - s.dy]) AS step
        FROM waystone.step_rows s
        WHERE s.world = positions_at.world AND s.committed_at > "time"
        GROUP BY s.character_no
    ), everyone AS (
        SELECT c.character_no, c.character_id, c.display_name, c.world, c.world_tile_x, c.world_tile_y
        FROM waystone.characters c
        UNION ALL
        SELECT d.character_no, d.character_id, d.character_id, d.world, d.world_tile_x, d.world_tile_y
        FROM waystone.deleted_characters d
        WHERE d.deleted_at > "time"
    )
    SELECT e.character_id, e.display_name,
        coalesce(n.step[4]::integer, e.world_tile_x), coalesce(n.step[5]::integer, e.world_tile_y)
    FROM everyone e
    LEFT JOIN next_steps n USING (character_no)
    -- Whoever next spawned or arrived was not here yet.
    WHERE coalesce(n.step[3] NOT IN (2, 3), e.world = positions_at.world);
END
$$;

ALTER FUNCTION waystone.positions_at(world text, "time" timestamp with time zone) OWNER TO first_owner;

COMMENT ON FUNCTION waystone.positions_at(world text, "time" timestamp with time zone) IS 'Where every character of a world stood at a time within the retention time.';

CREATE FUNCTION waystone.presence(world text) RETURNS TABLE(character_id text, display_name text, world_tile_x integer, world_tile_y integer)
    LANGUAGE plpgsql STABLE SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    PERFORM waystone.find_world(world);
    RETURN QUERY
    SELECT p.character_id, p.display_name, p.world_tile_x, p.world_tile_y
    FROM waystone.map_presence p
    WHERE p.world = presence.world;
END
$$;

ALTER FUNCTION waystone.presence(world text) OWNER TO first_owner;

COMMENT ON FUNCTION waystone.presence(world text) IS 'Everyone who is present in a world.';

CREATE FUNCTION waystone.present_in_box(world text, west bigint, north bigint, east bigint, south bigint) RETURNS TABLE(character_id text, display_name text, world_tile_x integer, world_tile_y integer)
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
BEGIN
    RETURN QUERY
    SELECT here.*
    FROM waystone.maps m
    CROSS JOIN LATERAL (
        SELECT c.character_id, c.display_name, c.world_tile_x, c.world_tile_y
        FROM waystone.characters c
        WHERE c.present AND c.world = m.world AND c.map_id = m.map_id
            AND c.world_tile_x BETWEEN west AND east AND c.world_tile_y BETWEEN north AND south
        OFFSET 0 -- Keeps it a look-up a map, even if the statistics say that nobody is present.
    ) here
    WHERE m.world IS NOT DISTINCT FROM present_in_box.world -- As in map_at.
        AND box(point(m.origin_x, m.origin_y), point(m.origin_x + m.width - 1, m.origin_y + m.height - 1))
            && box(point(west, north), point(east, south))
        AND EXISTS (SELECT FROM waystone.world_owners o WHERE o.world = present_in_box.world);
END
$$;

ALTER FUNCTION waystone.present_in_box(world text, west bigint, north bigint, east bigint, south bigint) OWNER TO first_owner;

CREATE FUNCTION waystone.quoted(value text) RETURNS text
    LANGUAGE sql IMMUTABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
    SELECT coalesce(to_json(left(value, 200))::text, 'null')
$$;

ALTER FUNCTION waystone.quoted(value text) OWNER TO first_owner;

CREATE FUNCTION waystone.read_choice(name text, value jsonb, VARIADIC choices text[]) RETURNS text
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    IF waystone.read_text(name, value) <> ALL (choices) THEN
        PERFORM waystone.refuse_value(name, 'one of ' || array_to_string(choices, ', '), value);
    END IF;
    RETURN value #>> '{}';
END
$$;

ALTER FUNCTION waystone.read_choice(name text, value jsonb, VARIADIC choices text[]) OWNER TO first_owner;

CREATE FUNCTION waystone.read_integer(name text, value jsonb) RETURNS integer
    LANGUAGE plpgsql IMMUTABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $_$
BEGIN
    IF value IS NULL OR value = 'null' THEN
        RETURN NULL;
    ELSIF NOT value @? 'strict $ ? (@ == @.floor())' THEN
        PERFORM waystone.refuse_value(name, 'a whole number', value);
    ELSIF abs(value::numeric) > 1000000000 THEN
        PERFORM waystone.refuse_value(name, 'between -1000000000 and 1000000000', value);
    END IF;
    RETURN value::integer;
END
$_$;

ALTER FUNCTION waystone.read_integer(name text, value jsonb) OWNER TO first_owner;

CREATE FUNCTION waystone.read_json(name text, value jsonb, json_type text) RETURNS jsonb
    LANGUAGE plpgsql IMMUTABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    IF jsonb_typeof(value) NOT IN (json_type, 'null') THEN
        PERFORM waystone.refuse_value(name, CASE WHEN json_type ~ '^[ao]' THEN 'an ' ELSE 'a ' END || json_type, value);
    END IF;
    RETURN nullif(value, 'null');
END
$$;

ALTER FUNCTION waystone.read_json(name text, value jsonb, json_type text) OWNER TO first_owner;

CREATE FUNCTION waystone.read_npc_setting(world text, name text, value jsonb) RETURNS jsonb
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $_$
BEGIN
    CASE name
    WHEN 'definition_id', 'display_name' THEN
        RETURN to_jsonb(waystone.require_name(name, waystone.read_text(name, value)));
    WHEN 'facing' THEN
        RETURN to_jsonb(waystone.read_choice(name, value, 'north', 'south', 'east', 'west'));
    WHEN 'behavior' THEN
        RETURN to_jsonb(waystone.read_choice(name, value, 'static', 'wander', 'patrol', 'chase'));
    WHEN 'wander_radius' THEN
        RETURN to_jsonb(waystone.require_between(name, waystone.read_integer(name, value), 0, 1024));
    WHEN 'sight_range' THEN
        RETURN to_jsonb(waystone.require_between(name, waystone.read_integer(name, value), 0, 64));
    WHEN 'leash_range' THEN
        RETURN to_jsonb(waystone.require_between(name, waystone.read_integer(name, value), 0, 16384));
    WHEN 'idle_chance' THEN
        IF NOT value @? 'strict $ ? (@ >= 0 && @ <= 1)' THEN
            PERFORM waystone.refuse_value(name, 'a number between 0 and 1', value);
        END IF;
        RETURN to_jsonb(trim_scale(round(value::numeric, 9)));
    WHEN 'patrol' THEN
        RETURN waystone.read_patrol(world, value);
    ELSE
        RAISE invalid_parameter_value USING MESSAGE = format(
            'an NPC has no setting %s; it has behavior, definition_id, display_name, facing, idle_chance, '
            'leash_range, patrol, sight_range and wander_radius', waystone.quoted(name));
    END CASE;
END
$_$;

ALTER FUNCTION waystone.read_npc_setting(world text, name text, value jsonb) OWNER TO first_owner;

CREATE FUNCTION waystone.read_npc_settings(world text, settings jsonb) RETURNS jsonb
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    RETURN (
        SELECT coalesce(jsonb_object_agg(key, waystone.read_npc_setting(world, key, value)), '{}')
        FROM jsonb_each(waystone.read_json('settings', settings, 'object'))
        WHERE value <> 'null');
END
$$;

ALTER FUNCTION waystone.read_npc_settings(world text, settings jsonb) OWNER TO first_owner;

CREATE FUNCTION waystone.read_patrol(world text, patrol jsonb) RETURNS jsonb
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $_$
DECLARE
    waypoint jsonb;
    x integer;
    y integer;
    waypoints jsonb := '[]';
BEGIN
    PERFORM waystone.require_between(
        'the number of patrol points', jsonb_array_length(waystone.read_json('patrol', patrol, 'array')), 0, 256);
    FOR waypoint IN SELECT jsonb_array_elements(patrol) LOOP
        IF NOT waypoint @? 'strict $ ? (@.size() == 2)' THEN
            PERFORM waystone.refuse_value('a patrol point', '[x, y]', waypoint);
        END IF;
        x := waystone.read_integer('a patrol point''s x', waypoint -> 0);
        y := waystone.read_integer('a patrol point''s y', waypoint -> 1);
        PERFORM waystone.require_in_bounds(world, x, y);
        waypoints := waypoints || jsonb_build_array(ARRAY[x, y]);
    END LOOP;
    RETURN waypoints;
END
$_$;

ALTER FUNCTION waystone.read_patrol(world text, patrol jsonb) OWNER TO first_owner;

CREATE FUNCTION waystone.read_text(name text, value jsonb) RETURNS text
    LANGUAGE plpgsql IMMUTABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    RETURN waystone.read_json(name, value, 'string') #>> '{}';
END
$$;

ALTER FUNCTION waystone.read_text(name text, value jsonb) OWNER TO first_owner;

CREATE FUNCTION waystone.read_time(name text, value jsonb) RETURNS timestamp with time zone
    LANGUAGE plpgsql IMMUTABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $_$
BEGIN
    IF value <> 'null' AND NOT value @? 'strict $ ? (@ >= 0 && @ < 100000000000)' THEN
        PERFORM waystone.refuse_value(name, 'a Unix time in seconds', value);
    END IF;
    RETURN to_timestamp(nullif(value, 'null')::double precision);
END
$_$;

ALTER FUNCTION waystone.read_time(name text, value jsonb) OWNER TO first_owner;

CREATE FUNCTION waystone.reader_role_mark() RETURNS void
    LANGUAGE sql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$$$;

ALTER FUNCTION waystone.reader_role_mark() OWNER TO first_owner;

CREATE FUNCTION waystone.refuse_character(character_id text, purpose text) RETURNS void
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    RAISE no_data_found USING MESSAGE = format(
        'cannot %s character %s: it does not exist; call waystone.create_character first',
        purpose, waystone.quoted(waystone.require_given('character_id', character_id)));
END
$$;

ALTER FUNCTION waystone.refuse_character(character_id text, purpose text) OWNER TO first_owner;

CREATE FUNCTION waystone.refuse_direct_write() RETURNS trigger
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    remedy text;
BEGIN
    -- Anyone can change the setting, so it counts only for the tables' owner.
    IF current_setting('waystone.writer', true) = 'on' AND has_table_privilege(TG_RELID, 'TRIGGER') THEN
        RETURN NULL;
    END IF;
    remedy := CASE TG_TABLE_NAME
        WHEN 'characters' THEN CASE TG_OP
            WHEN 'INSERT' THEN 'waystone.create_character'
            WHEN 'UPDATE' THEN 'waystone.teleport, move, set_display_name, set_metadata or freeze'
            ELSE 'waystone.delete_character'
        END
        WHEN 'npcs' THEN 'waystone.spawn_npc, steer_npc or remove_npc'
        WHEN 'gate_locks' THEN 'waystone.lock_door or open_door'
        WHEN 'gate_access' THEN 'waystone.grant_access, revoke_access or reset_access'
    END;
    RAISE insufficient_privilege USING
        MESSAGE = format('cannot write to waystone.%s directly; call %s', TG_TABLE_NAME, remedy),
        HINT = format('Call %s, so that the server and its clients learn of the change.', remedy);
END
$$;

ALTER FUNCTION waystone.refuse_direct_write() OWNER TO first_owner;

CREATE FUNCTION waystone.refuse_if(fault text) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    IF fault IS NOT NULL THEN
        RAISE invalid_parameter_value USING MESSAGE = fault;
    END IF;
END
$$;

ALTER FUNCTION waystone.refuse_if(fault text) OWNER TO first_owner;

CREATE FUNCTION waystone.refuse_value(name text, expected text, value jsonb) RETURNS void
    LANGUAGE plpgsql IMMUTABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    shown text := coalesce(value::text, 'null');
BEGIN
    RAISE invalid_parameter_value USING MESSAGE = format(
        '%s must be %s, got %s', name, expected,
        CASE WHEN length(shown) > 60 THEN left(shown, 60) || '...' ELSE shown END);
END
$$;

ALTER FUNCTION waystone.refuse_value(name text, expected text, value jsonb) OWNER TO first_owner;

CREATE FUNCTION waystone.remove_npc(world text, npc_id text) RETURNS bigint
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    RETURN waystone.enqueue_for_world(world, 'remove_npc', jsonb_build_object(
        'npc_id', waystone.require_npc(world, npc_id, 'remove')));
END
$$;

ALTER FUNCTION waystone.remove_npc(world text, npc_id text) OWNER TO first_owner;

COMMENT ON FUNCTION waystone.remove_npc(world text, npc_id text) IS 'Command: removes an NPC.';

CREATE FUNCTION waystone.remove_stream(world text, stream text) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    removed waystone.streams;
BEGIN
    PERFORM waystone.begin_stream_change(world);
    removed := waystone.find_stream(world, stream);
    DELETE FROM waystone.streams s WHERE s.world = removed.world AND s.stream = removed.stream;
    IF NOT waystone.world_has_lease(world) THEN
        DELETE FROM waystone.stream_calls c WHERE c.world = removed.world AND c.stream_no = removed.stream_no;
    END IF;
END
$$;

ALTER FUNCTION waystone.remove_stream(world text, stream text) OWNER TO first_owner;

COMMENT ON FUNCTION waystone.remove_stream(world text, stream text) IS 'Removes a stream with its states, and frees its index.';

CREATE FUNCTION waystone.replace_token(character_no bigint, token_hash bytea) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
#variable_conflict use_column
BEGIN
    -- A second turn is needed when another login commits a token between the two statements.
    LOOP
        PERFORM waystone.end_token(character_no, 'token_replaced');
        INSERT INTO waystone.tokens (character_no, token_hash)
        VALUES (replace_token.character_no, replace_token.token_hash)
        ON CONFLICT (character_no) WHERE ended IS NULL DO NOTHING;
        EXIT WHEN FOUND;
    END LOOP;
END
$$;

ALTER FUNCTION waystone.replace_token(character_no bigint, token_hash bytea) OWNER TO first_owner;

CREATE FUNCTION waystone.require_between(name text, value integer, low integer, high integer) RETURNS integer
    LANGUAGE plpgsql IMMUTABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    IF (value BETWEEN low AND high) IS NOT TRUE THEN
        PERFORM waystone.refuse_value(name, format('between %s and %s', low, high), to_jsonb(value));
    END IF;
    RETURN value;
END
$$;

ALTER FUNCTION waystone.require_between(name text, value integer, low integer, high integer) OWNER TO first_owner;

CREATE FUNCTION waystone.require_coordinate(name text, value integer) RETURNS integer
    LANGUAGE sql IMMUTABLE
    RETURN CASE WHEN ((value >= '-1000000000'::integer) AND (value <= 1000000000)) THEN value ELSE waystone.require_between(name, value, '-1000000000'::integer, 1000000000) END;

ALTER FUNCTION waystone.require_coordinate(name text, value integer) OWNER TO first_owner;

CREATE FUNCTION waystone.require_document(name text, value jsonb, max_bytes integer) RETURNS jsonb
    LANGUAGE plpgsql IMMUTABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $_$
DECLARE
    bytes integer := octet_length(coalesce(value, waystone.require_given(name, value))::text);
BEGIN
    IF bytes > max_bytes THEN
        RAISE invalid_parameter_value USING MESSAGE = format(
            '%s must be at most %s bytes of JSON, got %s', name, max_bytes, bytes);
    ELSIF value @? 'strict $.**{65}' THEN
        RAISE invalid_parameter_value USING MESSAGE = format('%s must be nested at most 64 levels deep', name);
    ELSIF value @? 'strict $.** ? (@ > 9223372036854775807 || @ < -9223372036854775807)' THEN
        RAISE numeric_value_out_of_range USING MESSAGE = format(
            '%s holds a number that does not fit in 64 bits; send it as a string', name);
    END IF;
    RETURN value;
END
$_$;

ALTER FUNCTION waystone.require_document(name text, value jsonb, max_bytes integer) OWNER TO first_owner;

CREATE FUNCTION waystone.require_given(name text, value anyelement) RETURNS anyelement
    LANGUAGE plpgsql IMMUTABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    IF value IS NULL THEN
        RAISE null_value_not_allowed USING MESSAGE = format('%s is required', name);
    END IF;
    RETURN value;
END
$$;

ALTER FUNCTION waystone.require_given(name text, value anyelement) OWNER TO first_owner;

CREATE FUNCTION waystone.require_in_bounds(world text, x integer, y integer) RETURNS void
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    bounds waystone.worlds := waystone.find_world(world);
    last_x integer := bounds.origin_x + bounds.width - 1;
    last_y integer := bounds.origin_y + bounds.height - 1;
BEGIN
    IF x IS NULL OR y IS NULL THEN
        RAISE null_value_not_allowed USING MESSAGE = 'a tile needs both x and y';
    ELSIF x NOT BETWEEN bounds.origin_x AND last_x OR y NOT BETWEEN bounds.origin_y AND last_y THEN
        RAISE invalid_parameter_value USING MESSAGE = format(
            'tile %s,%s is outside world %s, which spans %s,%s to %s,%s',
            x, y, waystone.quoted(world), bounds.origin_x, bounds.origin_y, last_x, last_y);
    END IF;
END
$$;

ALTER FUNCTION waystone.require_in_bounds(world text, x integer, y integer) OWNER TO first_owner;

CREATE FUNCTION waystone.require_name(name text, value text) RETURNS text
    LANGUAGE plpgsql IMMUTABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    IF octet_length(waystone.require_given(name, value)) NOT BETWEEN 1 AND 200 THEN
        RAISE invalid_parameter_value USING MESSAGE = format(
            '%s must be 1 to 200 bytes long, got %s', name, octet_length(value));
    END IF;
    RETURN value;
END
$$;

ALTER FUNCTION waystone.require_name(name text, value text) OWNER TO first_owner;

CREATE FUNCTION waystone.require_npc(world text, npc_id text, purpose text) RETURNS text
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    IF NOT waystone.npc_is_coming(world, npc_id) THEN
        PERFORM waystone.find_world(world);
        RAISE no_data_found USING MESSAGE = format(
            'cannot %s NPC %s: world %s has none of that id; see waystone.npcs',
            purpose, waystone.quoted(waystone.require_given('npc_id', npc_id)), waystone.quoted(world));
    END IF;
    RETURN npc_id;
END
$$;

ALTER FUNCTION waystone.require_npc(world text, npc_id text, purpose text) OWNER TO first_owner;

CREATE FUNCTION waystone.reset_access(character_id text, name text, world text DEFAULT NULL::text) RETURNS bigint
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    RETURN waystone.enqueue_access(character_id, name, world, NULL);
END
$$;

ALTER FUNCTION waystone.reset_access(character_id text, name text, world text) OWNER TO first_owner;

COMMENT ON FUNCTION waystone.reset_access(character_id text, name text, world text) IS 'Command: lets the lock decide for a character again.';

CREATE FUNCTION waystone.result_columns(callee pg_proc) RETURNS text
    LANGUAGE sql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $_$
    SELECT string_agg(
        format(CASE type WHEN 'timestamptz'::regtype THEN 'extract(epoch FROM %1$I) AS %1$I' ELSE '%I' END, name), ', ')
    FROM (
        SELECT name, type
        FROM unnest(callee.proargnames, callee.proallargtypes, callee.proargmodes) AS parameter (name, type, mode)
        WHERE mode = 't'
        UNION ALL
        SELECT a.attname, a.atttypid
        FROM pg_type t
        JOIN pg_attribute a ON a.attrelid = t.typrelid
        WHERE t.oid = callee.prorettype AND a.attnum > 0 AND NOT a.attisdropped
    ) result
$_$;

ALTER FUNCTION waystone.result_columns(callee pg_proc) OWNER TO first_owner;

CREATE FUNCTION waystone.revoke_access(character_id text, name text, world text DEFAULT NULL::text) RETURNS bigint
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    RETURN waystone.enqueue_access(character_id, name, world, false);
END
$$;

ALTER FUNCTION waystone.revoke_access(character_id text, name text, world text) OWNER TO first_owner;

COMMENT ON FUNCTION waystone.revoke_access(character_id text, name text, world text) IS 'Command: closes a door or an area to one character, even while it is open.';

CREATE FUNCTION waystone.revoke_token(character_id text) RETURNS boolean
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    RETURN waystone.end_token(
        (waystone.find_character(character_id, 'revoke the token of')).character_no, 'token_revoked');
END
$$;

ALTER FUNCTION waystone.revoke_token(character_id text) OWNER TO first_owner;

COMMENT ON FUNCTION waystone.revoke_token(character_id text) IS 'Ends a character''s token, polls and sockets. False if it had no token.';

CREATE FUNCTION waystone.rotate_history(history_name text, retention interval) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET lock_timeout TO '100ms'
    AS $$
DECLARE
    aged_part smallint;
    open_part waystone.history_parts;
    has_rows boolean;
BEGIN
    IF NOT pg_try_advisory_xact_lock(2002876787, -1) THEN
        RETURN;
    END IF;
    SELECT part INTO aged_part
    FROM waystone.history_parts
    WHERE history = history_name AND closed_at < now() - retention
    ORDER BY closed_at
    LIMIT 1;
    IF FOUND THEN
        BEGIN
            IF history_name = 'events' THEN
                INSERT INTO waystone.event_horizons AS horizon (world, dropped_through)
                SELECT world, newest.event_id
                FROM waystone.worlds AS w, LATERAL (
                    SELECT event_id FROM waystone.events AS e
                    WHERE e.world = w.world AND part = aged_part ORDER BY event_id DESC LIMIT 1) AS newest
                ON CONFLICT (world) DO UPDATE
                SET dropped_through = greatest(horizon.dropped_through, excluded.dropped_through);
            END IF;
            EXECUTE format('TRUNCATE waystone.%I', history_name || '_' || aged_part);
            UPDATE waystone.history_parts SET opened_at = NULL, closed_at = NULL
            WHERE history = history_name AND part = aged_part;
        EXCEPTION WHEN lock_not_available OR deadlock_detected THEN
            NULL; -- A report is reading it.
        END;
    END IF;

    SELECT * INTO open_part FROM waystone.history_parts
    WHERE history = history_name AND closed_at IS NULL AND opened_at < now() - retention / 6;
    IF FOUND THEN
        EXECUTE format('SELECT EXISTS (SELECT FROM waystone.%I)', history_name || '_' || open_part.part) INTO has_rows;
        UPDATE waystone.history_parts SET opened_at = now()
        WHERE history = history_name AND part = (open_part.part + 1) % 8 AND opened_at IS NULL AND has_rows;
        IF FOUND THEN
            UPDATE waystone.history_parts SET closed_at = now() WHERE history = history_name AND part = open_part.part;
        END IF;
    END IF;
END
$$;

ALTER FUNCTION waystone.rotate_history(history_name text, retention interval) OWNER TO first_owner;

CREATE FUNCTION waystone.scalar_fault(type text, value jsonb) RETURNS text
    LANGUAGE plpgsql IMMUTABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    span bigint;
BEGIN
    IF type = 'boolean' THEN
        RETURN CASE WHEN jsonb_typeof(value) IS DISTINCT FROM 'boolean'
            THEN waystone.stream_fault(' must be true or false', value) END;
    ELSIF left(type, 1) <> 'f' THEN
        span := 1::bigint << substr(type, 2)::integer;
        RETURN CASE left(type, 1)
            WHEN 'u' THEN waystone.whole_number_fault(value, 0, span - 1)
            ELSE waystone.whole_number_fault(value, -span / 2, span / 2 - 1)
        END;
    ELSIF jsonb_typeof(value) = 'number' THEN
        -- The least numbers that round to infinity.
        IF type = 'f64' OR greatest(abs(value::numeric), 1)::double precision
            < (CASE type WHEN 'f16' THEN 65520 WHEN 'f24' THEN 2 ^ 128 - 2 ^ 111 ELSE 2 ^ 128 - 2 ^ 103 END)
        THEN
            RETURN NULL;
        END IF;
    END IF;
    RETURN waystone.stream_fault(' must be a number that fits ' || type, value);
END
$$;

ALTER FUNCTION waystone.scalar_fault(type text, value jsonb) OWNER TO first_owner;

CREATE FUNCTION waystone.schema_fault(schema jsonb, depth integer, INOUT types integer, OUT fault text) RETURNS record
    LANGUAGE plpgsql IMMUTABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $_$
DECLARE
    numbers CONSTANT jsonb[] := ARRAY[
        '"u8"', '"u16"', '"u32"', '"i8"', '"i16"', '"i32"', '"f16"', '"f24"', '"f32"', '"f64"'];
    keys text[] := CASE
        WHEN schema -> 'array' IS NOT NULL THEN '{array,max}'
        WHEN schema -> 'struct' IS NOT NULL THEN '{struct}'
        WHEN schema -> 'vector' IS NOT NULL THEN '{vector,size}'
        WHEN schema -> 'string' IS NOT NULL THEN '{string}'
    END;
    inside jsonb := schema -> keys[1];
    field text;
BEGIN
    types := types + 1;
    IF depth > 8 THEN
        fault := ' is more than 8 levels deep';
    ELSIF types > 256 THEN
        fault := ' is past the limit of 256 types in a schema';
    ELSIF schema = '"boolean"' OR schema = ANY (numbers) THEN
        fault := NULL;
    ELSIF keys IS NULL THEN
        fault := waystone.stream_fault(
            ' must be boolean, u8, u16, u32, i8, i16, i32, f16, f24, f32, f64, or an object with the key '
            'vector, string, array or struct', schema);
    ELSIF schema - keys <> '{}' THEN
        fault := ' must have no key but ' || array_to_string(keys, ' and ');
    ELSIF keys[1] = 'string' THEN
        fault := '.string' || waystone.whole_number_fault(inside, 1, 65535);
    ELSIF keys[1] = 'vector' THEN
        fault := CASE
            WHEN inside <> ALL (numbers) THEN waystone.stream_fault('.vector must be a number type such as f24', inside)
            ELSE '.size' || waystone.whole_number_fault(coalesce(schema -> 'size', '2'), 2, 4)
        END;
    ELSIF keys[1] = 'array' THEN
        SELECT f.types, coalesce('.max' || waystone.whole_number_fault(schema -> 'max', 1, 65535), '.array' || f.fault)
        INTO types, fault
        FROM waystone.schema_fault(inside, depth + 1, types) f;
    ELSIF jsonb_typeof(inside) <> 'object' OR inside = '{}' THEN
        fault := waystone.stream_fault('.struct must be an object with at least one field', inside);
    ELSE
        FOR field IN SELECT k FROM jsonb_object_keys(inside) k ORDER BY k COLLATE "C" LOOP
            IF field COLLATE "C" !~ '^[A-Za-z][A-Za-z0-9_]{0,63}$' THEN
                fault := waystone.stream_fault(
                    '.struct must have field names of at most 64 letters, digits or _, a letter first', to_jsonb(field));
            ELSE
                SELECT f.types, '.struct.' || field || f.fault INTO types, fault
                FROM waystone.schema_fault(inside -> field, depth + 1, types) f;
            END IF;
            EXIT WHEN fault IS NOT NULL;
        END LOOP;
    END IF;
END
$_$;

ALTER FUNCTION waystone.schema_fault(schema jsonb, depth integer, INOUT types integer, OUT fault text) OWNER TO first_owner;

CREATE FUNCTION waystone.send_to_character(character_id text, data jsonb) RETURNS bigint
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    RETURN waystone.enqueue(character_id, 'send to', 'message', waystone.message_arguments(data));
END
$$;

ALTER FUNCTION waystone.send_to_character(character_id text, data jsonb) OWNER TO first_owner;

COMMENT ON FUNCTION waystone.send_to_character(character_id text, data jsonb) IS 'Command: sends a game_message to one character''s clients.';

CREATE FUNCTION waystone.send_to_map(world text, map_id text, data jsonb) RETURNS bigint
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM waystone.maps m WHERE m.world = send_to_map.world AND m.map_id = send_to_map.map_id) THEN
        PERFORM waystone.find_world(world);
        RAISE no_data_found USING MESSAGE = format(
            'world %s has no map %s; see waystone.maps',
            waystone.quoted(world), waystone.quoted(waystone.require_given('map_id', map_id)));
    END IF;
    RETURN waystone.enqueue_for_world(
        world, 'message', waystone.message_arguments(data) || jsonb_build_object('map_id', map_id));
END
$$;

ALTER FUNCTION waystone.send_to_map(world text, map_id text, data jsonb) OWNER TO first_owner;

COMMENT ON FUNCTION waystone.send_to_map(world text, map_id text, data jsonb) IS 'Command: sends a game_message to all who watch a map.';

CREATE FUNCTION waystone.send_to_world(world text, data jsonb) RETURNS bigint
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    RETURN waystone.enqueue_for_world((waystone.find_world(world)).world, 'message', waystone.message_arguments(data));
END
$$;

ALTER FUNCTION waystone.send_to_world(world text, data jsonb) OWNER TO first_owner;

COMMENT ON FUNCTION waystone.send_to_world(world text, data jsonb) IS 'Command: sends a game_message to everyone in a world.';

CREATE FUNCTION waystone.set_display_name(character_id text, display_name text) RETURNS bigint
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    RETURN waystone.enqueue(character_id, 'rename', 'rename', jsonb_build_object(
        'display_name', waystone.require_name('display_name', display_name)));
END
$$;

ALTER FUNCTION waystone.set_display_name(character_id text, display_name text) OWNER TO first_owner;

COMMENT ON FUNCTION waystone.set_display_name(character_id text, display_name text) IS 'Command: changes the name that clients show.';

CREATE FUNCTION waystone.set_metadata(character_id text, metadata jsonb) RETURNS bigint
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    RETURN waystone.enqueue(character_id, 'set the metadata of', 'set_metadata', jsonb_build_object(
        'metadata', waystone.require_document('metadata', waystone.read_json('metadata', metadata, 'object'), 2000)));
END
$$;

ALTER FUNCTION waystone.set_metadata(character_id text, metadata jsonb) OWNER TO first_owner;

COMMENT ON FUNCTION waystone.set_metadata(character_id text, metadata jsonb) IS 'Command: replaces the JSON object that everyone in view gets with a character.';

CREATE FUNCTION waystone.set_stream_fast(world text, stream text, fast boolean, character_id text DEFAULT NULL::text) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    target waystone.streams := waystone.find_stream(world, stream);
BEGIN
    IF waystone.require_given('fast', fast) AND target.fast IS NULL THEN
        PERFORM waystone.refuse_if(format('stream "%s" was defined with no fast rate', stream));
    END IF;
    PERFORM waystone.add_stream_call(target, character_id, 'fast', to_jsonb(fast));
END
$$;

ALTER FUNCTION waystone.set_stream_fast(world text, stream text, fast boolean, character_id text) OWNER TO first_owner;

COMMENT ON FUNCTION waystone.set_stream_fast(world text, stream text, fast boolean, character_id text) IS 'Switches a stream to its fast rate, or back.';

CREATE FUNCTION waystone.set_stream_state(world text, stream text, state jsonb, character_id text DEFAULT NULL::text) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    target waystone.streams := waystone.find_stream(world, stream);
BEGIN
    PERFORM waystone.refuse_if(waystone.state_fault(target.schema, state));
    PERFORM waystone.add_stream_call(target, character_id, 'state', state);
END
$$;

ALTER FUNCTION waystone.set_stream_state(world text, stream text, state jsonb, character_id text) OWNER TO first_owner;

COMMENT ON FUNCTION waystone.set_stream_state(world text, stream text, state jsonb, character_id text) IS 'Sets a stream''s state, which the server sends when it is due.';

CREATE FUNCTION waystone.settings_fault(given waystone.streams) RETURNS text
    LANGUAGE plpgsql IMMUTABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    -- NaN counts as above every number.
    RETURN CASE
        WHEN given.stream ~ '[[:cntrl:]]' THEN 'stream must have no control character'
        WHEN (given.rate > 0 AND given.rate <= 1000) IS NOT TRUE
            THEN waystone.stream_fault('rate must be a number above 0 and at most 1000', to_jsonb(given.rate))
        WHEN given.fast <= given.rate OR given.fast > 1000
            THEN waystone.stream_fault('fast must be a number above rate and at most 1000', to_jsonb(given.fast))
        WHEN given.keepalive <= 0 OR given.keepalive > 86400
            THEN waystone.stream_fault('keepalive must be a number above 0 and at most 86400', to_jsonb(given.keepalive))
        WHEN given.epsilon < 0 OR given.epsilon >= 'Infinity'
            THEN waystone.stream_fault('epsilon must be a number, 0 or more', to_jsonb(given.epsilon))
        WHEN given.schema IS NOT NULL THEN 'schema' || (waystone.schema_fault(given.schema, 1, 0)).fault
    END;
END
$$;

ALTER FUNCTION waystone.settings_fault(given waystone.streams) OWNER TO first_owner;

CREATE FUNCTION waystone.shape_fault(schema jsonb, value jsonb) RETURNS text
    LANGUAGE plpgsql IMMUTABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    bound integer;
    items integer;
    fault text;
BEGIN
    IF jsonb_typeof(schema) = 'string' THEN
        RETURN waystone.scalar_fault(schema #>> '{}', value);
    ELSIF schema ? 'struct' THEN
        RETURN waystone.struct_fault(schema -> 'struct', value);
    END IF;
    bound := coalesce(schema -> 'string', schema -> 'max', schema -> 'size', '2')::integer;
    items := CASE WHEN jsonb_typeof(value) = 'array' THEN jsonb_array_length(value) END;
    IF schema ? 'string' THEN
        RETURN CASE WHEN (jsonb_typeof(value) = 'string' AND octet_length(value #>> '{}') <= bound) IS NOT TRUE
            THEN waystone.stream_fault(format(' must be a string of at most %s bytes', bound), value) END;
    ELSIF schema ? 'vector' AND items IS DISTINCT FROM bound THEN
        RETURN waystone.stream_fault(format(' must be an array of %s numbers', bound), value);
    ELSIF items IS NULL OR items > bound THEN
        RETURN waystone.stream_fault(format(' must be an array of at most %s', bound), value);
    END IF;
    FOR i IN 0..items - 1 LOOP
        fault := waystone.shape_fault(coalesce(schema -> 'vector', schema -> 'array'), value -> i);
        IF fault IS NOT NULL THEN
            RETURN format('[%s]%s', i, fault);
        END IF;
    END LOOP;
    RETURN NULL;
END
$$;

ALTER FUNCTION waystone.shape_fault(schema jsonb, value jsonb) OWNER TO first_owner;

CREATE FUNCTION waystone.spawn_npc(world text, npc_id text, x integer, y integer, settings jsonb DEFAULT '{}'::jsonb) RETURNS bigint
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    PERFORM waystone.find_open_tile(world, x, y);
    settings := waystone.read_npc_settings(world, settings);
    IF settings ->> 'behavior' = 'patrol' AND settings -> 'patrol' -> 0 IS NULL THEN
        RAISE invalid_parameter_value USING MESSAGE = 'the behavior "patrol" needs the setting patrol: [[x, y], ...]';
    ELSIF waystone.npc_is_coming(world, waystone.require_name('npc_id', npc_id)) THEN
        RAISE unique_violation USING MESSAGE = format(
            'cannot spawn NPC %s: world %s has one of that id; call waystone.steer_npc or waystone.remove_npc',
            waystone.quoted(npc_id), waystone.quoted(world));
    END IF;
    RETURN waystone.enqueue_for_world(world, 'spawn_npc', jsonb_build_object(
        'npc_id', npc_id, 'x', x, 'y', y, 'settings', settings));
END
$$;

ALTER FUNCTION waystone.spawn_npc(world text, npc_id text, x integer, y integer, settings jsonb) OWNER TO first_owner;

COMMENT ON FUNCTION waystone.spawn_npc(world text, npc_id text, x integer, y integer, settings jsonb) IS 'Command: adds an NPC, whose home is that world tile.';

CREATE FUNCTION waystone.state_fault(schema jsonb, state jsonb) RETURNS text
    LANGUAGE plpgsql IMMUTABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $_$
DECLARE
    bytes integer := octet_length(state::text);
BEGIN
    IF bytes BETWEEN 32769 AND 65536 THEN
        -- The spaces that jsonb puts between values do not count.
        bytes := octet_length(regexp_replace(state::text, E'("(?:[^"\\\\]|\\\\.)*")| ', E'\\1', 'g'));
    END IF;
    RETURN CASE
        WHEN state IS NULL OR state = 'null' THEN 'state must not be null: clear the stream instead'
        WHEN bytes > 32768 THEN 'state must be at most 32768 bytes as JSON, got ' || bytes
        WHEN state @? 'strict $.**{33}' THEN 'state is more than 32 levels deep'
        WHEN state @? 'strict $.** ? (@.type() == "number" && @.abs() > 1.7976931348623157e308)'
            THEN 'state holds a number that does not fit f64'
        WHEN schema IS NOT NULL THEN 'state' || waystone.shape_fault(schema, state)
    END;
END
$_$;

ALTER FUNCTION waystone.state_fault(schema jsonb, state jsonb) OWNER TO first_owner;

CREATE FUNCTION waystone.steer_npc(world text, npc_id text, x integer DEFAULT NULL::integer, y integer DEFAULT NULL::integer, settings jsonb DEFAULT NULL::jsonb) RETURNS bigint
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    PERFORM waystone.require_npc(world, npc_id, 'steer');
    IF x IS NOT NULL OR y IS NOT NULL THEN
        PERFORM waystone.find_open_tile(world, x, y);
    ELSIF settings IS NULL THEN
        RAISE null_value_not_allowed USING MESSAGE = 'give x and y, settings, or both';
    END IF;
    RETURN waystone.enqueue_for_world(world, 'steer_npc', jsonb_strip_nulls(jsonb_build_object(
        'npc_id', npc_id, 'x', x, 'y', y, 'settings', nullif(waystone.read_npc_settings(world, settings), '{}'))));
END
$$;

ALTER FUNCTION waystone.steer_npc(world text, npc_id text, x integer, y integer, settings jsonb) OWNER TO first_owner;

COMMENT ON FUNCTION waystone.steer_npc(world text, npc_id text, x integer, y integer, settings jsonb) IS 'Command: gives an NPC a new home to walk to, changes some of its settings, or both.';

CREATE TABLE waystone.deleted_characters (
    character_no bigint NOT NULL,
    character_id text NOT NULL,
    deleted_at timestamp with time zone DEFAULT now() NOT NULL,
    world text,
    world_tile_x integer,
    world_tile_y integer
);

ALTER TABLE waystone.deleted_characters OWNER TO first_owner;

COMMENT ON TABLE waystone.deleted_characters IS 'Internal: ids and last tiles that step history still needs.';

CREATE TABLE waystone.map_names (
    map_no integer NOT NULL,
    world text NOT NULL,
    map_id text NOT NULL
);

ALTER TABLE waystone.map_names OWNER TO first_owner;

COMMENT ON TABLE waystone.map_names IS 'Internal: numbers for step history, which outlive a re-import.';

CREATE TABLE waystone.step_batches (
    part smallint NOT NULL,
    world text NOT NULL,
    tick bigint NOT NULL,
    committed_at timestamp with time zone NOT NULL,
    character_nos bigint[] NOT NULL,
    tiles bigint[] NOT NULL,
    details bigint[] NOT NULL
)
PARTITION BY LIST (part);
ALTER TABLE ONLY waystone.step_batches ALTER COLUMN part SET STATISTICS 10;
ALTER TABLE ONLY waystone.step_batches ALTER COLUMN world SET STATISTICS 10;
ALTER TABLE ONLY waystone.step_batches ALTER COLUMN tick SET STATISTICS 10;
ALTER TABLE ONLY waystone.step_batches ALTER COLUMN committed_at SET STATISTICS 10;
ALTER TABLE ONLY waystone.step_batches ALTER COLUMN character_nos SET STATISTICS 0;
ALTER TABLE ONLY waystone.step_batches ALTER COLUMN character_nos SET STORAGE EXTERNAL;
ALTER TABLE ONLY waystone.step_batches ALTER COLUMN tiles SET STATISTICS 0;
ALTER TABLE ONLY waystone.step_batches ALTER COLUMN tiles SET STORAGE EXTERNAL;
ALTER TABLE ONLY waystone.step_batches ALTER COLUMN details SET STATISTICS 0;
ALTER TABLE ONLY waystone.step_batches ALTER COLUMN details SET STORAGE EXTERNAL;

ALTER TABLE waystone.step_batches OWNER TO first_owner;

COMMENT ON TABLE waystone.step_batches IS 'Internal: a tick''s steps in order, behind the steps view.';

COMMENT ON COLUMN waystone.step_batches.tiles IS 'x << 32 | y, as signed 32-bit halves.';

COMMENT ON COLUMN waystone.step_batches.details IS 'map_no << 34 | dx << 19 | dy << 4 | flags. The previous tile is x - dx, y - dy, which are signed 15-bit numbers. Flags: 0 step, 1 teleport, 2 spawn, 3 arrival from another world, 4 departure to one; plus 8 if the map changed.';

CREATE VIEW waystone.step_rows AS
 SELECT packed.world,
    packed.tick,
    packed.committed_at,
    packed.step_index,
    packed.character_no,
    ((packed.detail >> 34))::integer AS map_no,
    ((packed.tile >> 32))::integer AS x,
    (((packed.tile << 32) >> 32))::integer AS y,
    (((packed.detail << 30) >> 49))::integer AS dx,
    (((packed.detail << 45) >> 49))::integer AS dy,
    ((packed.detail & (15)::bigint))::integer AS flags
   FROM ( SELECT step_batches.world,
            step_batches.tick,
            step_batches.committed_at,
            unnest(ARRAY( SELECT generate_subscripts(step_batches.details, 1) AS generate_subscripts)) AS step_index,
            unnest(step_batches.character_nos) AS character_no,
            unnest(step_batches.tiles) AS tile,
            unnest(step_batches.details) AS detail
           FROM waystone.step_batches) packed;

ALTER TABLE waystone.step_rows OWNER TO first_owner;

COMMENT ON VIEW waystone.step_rows IS 'Internal: step_batches, a row a step.';

CREATE VIEW waystone.steps AS
 SELECT s.world,
    s.tick,
    s.committed_at,
    c.character_id,
        CASE (s.flags & 7)
            WHEN 0 THEN 'step'::text
            WHEN 2 THEN 'spawn'::text
            ELSE 'teleport'::text
        END AS kind,
    m.map_id,
    s.x AS world_tile_x,
    s.y AS world_tile_y,
    ((s.flags & 8) <> 0) AS crossed_map_boundary,
        CASE
            WHEN ((s.flags & 7) < 2) THEN (s.x - s.dx)
            ELSE NULL::integer
        END AS previous_world_tile_x,
        CASE
            WHEN ((s.flags & 7) < 2) THEN (s.y - s.dy)
            ELSE NULL::integer
        END AS previous_world_tile_y,
    s.step_index
   FROM ((waystone.step_rows s
     JOIN ( SELECT characters.character_no,
            characters.character_id
           FROM waystone.characters
        UNION ALL
         SELECT deleted_characters.character_no,
            deleted_characters.character_id
           FROM waystone.deleted_characters) c USING (character_no))
     LEFT JOIN waystone.map_names m USING (map_no))
  WHERE ((s.flags & 7) <> 4);

ALTER TABLE waystone.steps OWNER TO first_owner;

COMMENT ON VIEW waystone.steps IS 'Every step of the retention time. Filter on world and committed_at, which are indexed.';

COMMENT ON COLUMN waystone.steps.previous_world_tile_x IS 'Null for a spawn and for an arrival from another world.';

COMMENT ON COLUMN waystone.steps.step_index IS 'Orders one character''s steps within a tick.';

CREATE FUNCTION waystone.steps_between(world text, "from" timestamp with time zone, "to" timestamp with time zone DEFAULT 'infinity'::timestamp with time zone, max_count integer DEFAULT 50000) RETURNS SETOF waystone.steps
    LANGUAGE plpgsql STABLE SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET plan_cache_mode TO 'force_custom_plan'
    SET jit TO 'off'
    AS $$
DECLARE
    room integer := waystone.require_between('max_count', max_count, 1, 100000);
    batches NO SCROLL CURSOR FOR
        SELECT b.committed_at, (SELECT count(*) FROM unnest(b.details) detail WHERE detail & 7 <> 4) AS step_count
        FROM waystone.step_batches b
        WHERE b.world = steps_between.world AND b.committed_at > "from" AND b.committed_at <= "to"
        ORDER BY b.committed_at;
    last_time timestamptz;
BEGIN
    PERFORM waystone.find_world(world), waystone.require_given('from', "from"), waystone.require_given('to', "to");
    FOR batch IN batches LOOP
        last_time := batch.committed_at;
        room := room - batch.step_count;
        EXIT WHEN room <= 0;
    END LOOP;
    RETURN QUERY
    SELECT s.*
    FROM waystone.steps s
    WHERE s.world = steps_between.world AND s.committed_at > "from" AND s.committed_at <= last_time
    ORDER BY s.committed_at, s.tick, s.step_index;
END
$$;

ALTER FUNCTION waystone.steps_between(world text, "from" timestamp with time zone, "to" timestamp with time zone, max_count integer) OWNER TO first_owner;

COMMENT ON FUNCTION waystone.steps_between(world text, "from" timestamp with time zone, "to" timestamp with time zone, max_count integer) IS 'The steps after one time and up to another, in order. Ends with the tick that brings them to max_count.';

CREATE FUNCTION waystone.stop(character_id text) RETURNS bigint
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    RETURN waystone.enqueue(character_id, 'stop', 'stop', '{}');
END
$$;

ALTER FUNCTION waystone.stop(character_id text) OWNER TO first_owner;

COMMENT ON FUNCTION waystone.stop(character_id text) IS 'Command: ends a character''s walk, following or held direction.';

CREATE FUNCTION waystone.stream_fault(rule text, value jsonb) RETURNS text
    LANGUAGE sql IMMUTABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $_$
    SELECT rule || ', got ' || CASE
        WHEN value IS NULL THEN 'nothing'
        WHEN jsonb_typeof(value) = 'object' THEN 'an object'
        WHEN jsonb_typeof(value) = 'array' THEN 'an array of ' || jsonb_array_length(value)
        WHEN value @? 'strict $ ? (@.abs() > 1e-300 && @.abs() < 1e300)' THEN value::double precision::text
        WHEN jsonb_typeof(value) = 'string' AND octet_length(value #>> '{}') > 40
            THEN format('a string of %s bytes', octet_length(value #>> '{}'))
        ELSE left(value::text, 250)
    END
$_$;

ALTER FUNCTION waystone.stream_fault(rule text, value jsonb) OWNER TO first_owner;

CREATE FUNCTION waystone.stream_urgent(world text, stream text, character_id text DEFAULT NULL::text) RETURNS void
    LANGUAGE sql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
    SELECT waystone.add_stream_call(waystone.find_stream(world, stream), character_id, 'urgent', NULL)
$$;

ALTER FUNCTION waystone.stream_urgent(world text, stream text, character_id text) OWNER TO first_owner;

COMMENT ON FUNCTION waystone.stream_urgent(world text, stream text, character_id text) IS 'Sends a stream''s state at the next step, changed or not.';

CREATE FUNCTION waystone.struct_fault(fields jsonb, value jsonb) RETURNS text
    LANGUAGE plpgsql IMMUTABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    names text[] := ARRAY(SELECT k FROM jsonb_object_keys(fields) k ORDER BY k COLLATE "C");
    field text;
    fault text;
BEGIN
    IF jsonb_typeof(value) IS DISTINCT FROM 'object' THEN
        RETURN waystone.stream_fault(' must be an object', value);
    END IF;
    FOREACH field IN ARRAY names LOOP
        fault := waystone.shape_fault(fields -> field, value -> field);
        IF fault IS NOT NULL THEN
            RETURN '.' || field || fault;
        END IF;
    END LOOP;
    IF value - names = '{}' THEN
        RETURN NULL;
    END IF;
    RETURN waystone.stream_fault(' must have only the schema''s fields',
                                 (SELECT to_jsonb(min(k COLLATE "C")) FROM jsonb_object_keys(value - names) k));
END
$$;

ALTER FUNCTION waystone.struct_fault(fields jsonb, value jsonb) OWNER TO first_owner;

CREATE FUNCTION waystone.take_events(consumer text, max_count integer DEFAULT 100) RETURNS TABLE(event_id bigint, world text, tick bigint, type text, character_id text, data jsonb, committed_at timestamp with time zone)
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    AS $$
#variable_conflict use_variable
DECLARE
    room integer := waystone.require_between('max_count', max_count, 0, 100000);
    places jsonb := waystone.lock_consumer(waystone.require_name('consumer', consumer));
    waiting text[];
    next_world text;
    share integer;
    place bigint;
BEGIN
    FOR world, event_id IN
        SELECT h.world, h.dropped_through
        FROM waystone.event_horizons h
        WHERE h.dropped_through > coalesce((places -> h.world)::bigint, 0)
        ORDER BY h.dropped_through
        LIMIT room
    LOOP
        type := 'events_missed';
        data := jsonb_build_object('after_event_id', coalesce(places -> world, '0'), 'through_event_id', event_id);
        RETURN NEXT;
        places := places || jsonb_build_object(world, event_id);
        room := room - 1;
    END LOOP;

    -- Worlds share the room equally; what one leaves unused goes to the others in the next round.
    WHILE room > 0 LOOP
        waiting := (waystone.worlds_with_events(places))[:room];
        EXIT WHEN waiting = '{}';
        share := room / cardinality(waiting);
        FOREACH next_world IN ARRAY waiting LOOP
            place := coalesce((places -> next_world)::bigint, 0);
            FOR event_id, world, tick, type, character_id, data, committed_at IN
                SELECT e.event_id, e.world, e.tick, e.type, e.character_id, e.data, e.committed_at
                FROM waystone.events e
                WHERE e.world = next_world AND e.event_id > place
                ORDER BY e.event_id
                LIMIT share
            LOOP
                RETURN NEXT;
                place := event_id;
                room := room - 1;
            END LOOP;
            places := places || jsonb_build_object(next_world, place);
        END LOOP;
    END LOOP;

    IF room < max_count THEN
        UPDATE waystone.consumers c SET places = places WHERE c.consumer = consumer;
    END IF;
END
$$;

ALTER FUNCTION waystone.take_events(consumer text, max_count integer) OWNER TO first_owner;

COMMENT ON FUNCTION waystone.take_events(consumer text, max_count integer) IS 'A consumer''s next events, none skipped, in order within each world. Its place moves at commit.';

CREATE FUNCTION waystone.take_stream_news(world text, server_id bigint, known_version text) RETURNS json
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    SET extra_float_digits TO '1'
    AS $$
DECLARE
    batch CONSTANT integer := 2000;
    news json;
BEGIN
    WITH defined AS (
        SELECT s.stream AS name, s.index, s.stream_no, s.rate, s.fast, s.keepalive, s.epsilon, s.per_character,
            s.schema, s.xmin::text AS written_by
        FROM waystone.streams s
        WHERE s.world = take_stream_news.world
    ), version AS (
        SELECT coalesce(string_agg(d.stream_no || '.' || d.written_by, ' ' ORDER BY d.index), '') AS version
        FROM defined d
    ), newest AS (
        SELECT max(c.call_id) AS call_id
        FROM waystone.stream_calls c
        WHERE c.world = take_stream_news.world AND EXISTS (
            SELECT FROM waystone.world_clocks w
            WHERE w.world = take_stream_news.world AND w.server_id = take_stream_news.server_id)
        GROUP BY c.stream_no, c.character_id, c.part
        ORDER BY 1
        LIMIT batch
    ), taken AS (
        DELETE FROM waystone.stream_calls t
        WHERE t.ctid = ANY (ARRAY(
            SELECT c.ctid
            FROM waystone.stream_calls c
            WHERE c.world = take_stream_news.world AND c.call_id <= (SELECT max(n.call_id) FROM newest n)
            FOR UPDATE SKIP LOCKED))
        RETURNING t.call_id, t.stream_no, t.character_id, t.part, t.value
    )
    SELECT json_build_object(
        'version', v.version,
        'definitions', CASE WHEN v.version IS DISTINCT FROM known_version
            THEN (SELECT coalesce(json_agg(d), '[]') FROM defined d) END,
        'more', (SELECT count(*) = batch FROM newest),
        'calls', (
            SELECT json_agg(json_build_object(
                'kind', CASE
                    WHEN t.part = 'fast' THEN 'set_stream_fast'
                    WHEN t.part = 'urgent' THEN 'stream_urgent'
                    WHEN t.value IS NULL THEN 'clear_stream_state'
                    ELSE 'set_stream_state'
                END,
                'stream', d.name, 'character_id', nullif(t.character_id, ''), 'value', t.value::text) ORDER BY t.call_id)
            FROM taken t
            JOIN defined d USING (stream_no)
            WHERE (t.call_id IN (SELECT n.call_id FROM newest n)) IS TRUE)) -- IS TRUE: a hash, never a nested loop.
    INTO news
    FROM version v;
    RETURN news;
END
$$;

ALTER FUNCTION waystone.take_stream_news(world text, server_id bigint, known_version text) OWNER TO first_owner;

COMMENT ON FUNCTION waystone.take_stream_news(world text, server_id bigint, known_version text) IS 'Internal: a world''s definitions if they changed, and for its owner the calls that no later one replaced.';

CREATE FUNCTION waystone.teleport(character_id text, x integer, y integer, world text DEFAULT NULL::text) RETURNS bigint
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    AS $$
DECLARE
    queued_id bigint;
    notified text;
BEGIN
    -- The world is always named, so that the tile keeps its meaning if the character takes a portal first.
    LOOP
        INSERT INTO waystone.commands AS q (world, character_no, kind, arguments)
        SELECT c.world, c.character_no, 'teleport', jsonb_build_object('x', x, 'y', y, 'world', w.world)
        FROM waystone.coming_worlds c
        CROSS JOIN LATERAL (
            SELECT w.world
            FROM waystone.worlds w
            WHERE w.world = coalesce(teleport.world, c.coming_world)
                AND x BETWEEN w.origin_x AND w.origin_x + w.width - 1
                AND y BETWEEN w.origin_y AND w.origin_y + w.height - 1
            OFFSET 0 -- Keeps it one look-up.
        ) w
        WHERE c.character_id = teleport.character_id
        RETURNING q.command_id, pg_notify('waystone', 'c' || q.world) INTO queued_id, notified;
        EXIT WHEN FOUND;
        -- These say what was wrong, unless another transaction has just put it right.
        PERFORM waystone.find_character(character_id, 'teleport');
        PERFORM waystone.require_in_bounds(coalesce(world, waystone.coming_world(character_id, 'teleport')), x, y);
    END LOOP;
    RETURN queued_id;
END
$$;

ALTER FUNCTION waystone.teleport(character_id text, x integer, y integer, world text) OWNER TO first_owner;

COMMENT ON FUNCTION waystone.teleport(character_id text, x integer, y integer, world text) IS 'Command: puts a character on a world tile, or on the closest open one.';

CREATE FUNCTION waystone.transfer_character(traveller_no bigint, world_name text, landing jsonb) RETURNS void
    LANGUAGE plpgsql
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    UPDATE waystone.characters
    SET world = map.world, map_id = map.map_id, world_tile_x = choice.x, world_tile_y = choice.y,
        local_tile_x = choice.x - map.origin_x, local_tile_y = choice.y - map.origin_y, pixel_x = NULL, pixel_y = NULL
    FROM (
        SELECT choice.x, choice.y
        FROM (
            SELECT 1, world_tile_x + width / 2, world_tile_y + height / 2
            FROM waystone.objects WHERE world = world_name AND name = landing ->> 'target'
            UNION ALL
            SELECT 2, (landing ->> 'tile_x')::numeric::integer, (landing ->> 'tile_y')::numeric::integer
            UNION ALL
            SELECT 3, spawn_tile_x, spawn_tile_y FROM waystone.worlds WHERE world = world_name
        ) AS choice (preference, x, y)
        WHERE EXISTS (SELECT FROM waystone.map_at(world_name, choice.x, choice.y))
        ORDER BY preference
        LIMIT 1
    ) AS choice, waystone.map_at(world_name, choice.x, choice.y) AS map
    WHERE character_no = traveller_no;

    INSERT INTO waystone.commands (world, character_no, kind, arguments)
    VALUES (world_name, traveller_no, 'arrive', landing);
END
$$;

ALTER FUNCTION waystone.transfer_character(traveller_no bigint, world_name text, landing jsonb) OWNER TO first_owner;

CREATE FUNCTION waystone.unfreeze(character_id text) RETURNS bigint
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    RETURN waystone.enqueue(character_id, 'unfreeze', 'freeze', '{"frozen": false}');
END
$$;

ALTER FUNCTION waystone.unfreeze(character_id text) OWNER TO first_owner;

COMMENT ON FUNCTION waystone.unfreeze(character_id text) IS 'Command: lets a frozen character walk again.';

CREATE FUNCTION waystone.whole_number_fault(value jsonb, low bigint, high bigint) RETURNS text
    LANGUAGE plpgsql IMMUTABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    IF jsonb_typeof(value) = 'number' THEN
        IF value::numeric BETWEEN low AND high AND value::numeric % 1 = 0 THEN
            RETURN NULL;
        END IF;
    END IF;
    RETURN waystone.stream_fault(format(' must be a whole number from %s to %s', low, high), value);
END
$$;

ALTER FUNCTION waystone.whole_number_fault(value jsonb, low bigint, high bigint) OWNER TO first_owner;

CREATE FUNCTION waystone.world_has_lease(world text) RETURNS boolean
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    RETURN EXISTS (
        SELECT
        FROM waystone.world_clocks w
        JOIN waystone.servers s USING (server_id)
        WHERE w.world = world_has_lease.world AND s.expires_at > now());
END
$$;

ALTER FUNCTION waystone.world_has_lease(world text) OWNER TO first_owner;

CREATE FUNCTION waystone.worlds_with_events(places jsonb) RETURNS text[]
    LANGUAGE plpgsql STABLE
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    RETURN ARRAY(
        SELECT w.world
        FROM waystone.worlds w
        CROSS JOIN LATERAL (
            SELECT e.event_id
            FROM waystone.events e
            WHERE e.world = w.world AND e.event_id > coalesce((places -> w.world)::bigint, 0)
            ORDER BY e.event_id
            LIMIT 1
        ) oldest
        ORDER BY oldest.event_id);
END
$$;

ALTER FUNCTION waystone.worlds_with_events(places jsonb) OWNER TO first_owner;

CREATE TABLE waystone.gate_access (
    character_no bigint NOT NULL,
    world text NOT NULL,
    name text NOT NULL,
    allowed boolean NOT NULL
);

ALTER TABLE waystone.gate_access OWNER TO first_owner;

COMMENT ON TABLE waystone.gate_access IS 'Doors and areas that are open or closed to one character, whatever the lock.';

CREATE VIEW waystone.character_access AS
 SELECT c.character_id,
    a.world,
    a.name,
    a.allowed
   FROM (waystone.gate_access a
     JOIN waystone.characters c USING (character_no));

ALTER TABLE waystone.character_access OWNER TO first_owner;

COMMENT ON VIEW waystone.character_access IS 'Doors and areas that are open or closed to one character, whatever the lock.';

CREATE VIEW game.character_access AS
 SELECT character_access.character_id,
    character_access.world,
    character_access.name,
    character_access.allowed
   FROM waystone.character_access;

ALTER TABLE game.character_access OWNER TO first_owner;

CREATE TABLE game.purses (
    character_id text,
    coins integer
);

ALTER TABLE game.purses OWNER TO first_owner;

CREATE VIEW game.characters AS
 SELECT characters.character_id,
    characters.character_no,
    characters.present,
    characters.frozen,
    characters.guest,
    characters.world,
    characters.map_id,
    characters.local_tile_x,
    characters.local_tile_y,
    characters.world_tile_x,
    characters.world_tile_y,
    characters.pixel_x,
    characters.pixel_y,
    characters.facing,
    characters.display_name,
    characters.metadata,
    characters.destination_tile_x,
    characters.destination_tile_y,
    characters.errand,
    characters.sequence_token_no,
    characters.last_sequence,
    purses.coins
   FROM (waystone.characters
     JOIN game.purses USING (character_id));

ALTER TABLE game.characters OWNER TO first_owner;

CREATE TABLE waystone.consumers (
    consumer text NOT NULL,
    places jsonb DEFAULT '{}'::jsonb NOT NULL
);

ALTER TABLE waystone.consumers OWNER TO first_owner;

COMMENT ON TABLE waystone.consumers IS 'For each caller of take_events, the last event_id it took from each world.';

CREATE VIEW game.consumers AS
 SELECT consumers.consumer,
    consumers.places
   FROM waystone.consumers;

ALTER TABLE game.consumers OWNER TO first_owner;

CREATE TABLE waystone.events (
    event_id bigint NOT NULL,
    world text NOT NULL,
    tick bigint NOT NULL,
    committed_at timestamp with time zone NOT NULL,
    type text NOT NULL,
    character_id text,
    data jsonb NOT NULL,
    part smallint NOT NULL
)
PARTITION BY LIST (part);
ALTER TABLE ONLY waystone.events ALTER COLUMN event_id SET STATISTICS 10;
ALTER TABLE ONLY waystone.events ALTER COLUMN world SET STATISTICS 10;
ALTER TABLE ONLY waystone.events ALTER COLUMN tick SET STATISTICS 10;
ALTER TABLE ONLY waystone.events ALTER COLUMN committed_at SET STATISTICS 10;
ALTER TABLE ONLY waystone.events ALTER COLUMN type SET STATISTICS 10;
ALTER TABLE ONLY waystone.events ALTER COLUMN character_id SET STATISTICS 10;
ALTER TABLE ONLY waystone.events ALTER COLUMN data SET STATISTICS 10;
ALTER TABLE ONLY waystone.events ALTER COLUMN part SET STATISTICS 10;

ALTER TABLE waystone.events OWNER TO first_owner;

COMMENT ON TABLE waystone.events IS 'What happened. Within a world, event_id rises in commit order.';

CREATE VIEW game.events AS
 SELECT events.event_id,
    events.world,
    events.tick,
    events.committed_at,
    events.type,
    events.character_id,
    events.data,
    events.part
   FROM waystone.events;

ALTER TABLE game.events OWNER TO first_owner;

CREATE TABLE waystone.gate_locks (
    world text NOT NULL,
    name text NOT NULL,
    locked boolean NOT NULL
);

ALTER TABLE waystone.gate_locks OWNER TO first_owner;

COMMENT ON TABLE waystone.gate_locks IS 'Doors and areas that a command locked or opened, whatever the map says.';

CREATE VIEW waystone.gates AS
 SELECT o.world,
    o.name,
    o.kind,
    COALESCE(l.locked, ((o.settings -> 'locked'::text) = 'true'::jsonb), false) AS locked,
    o.world_tile_x,
    o.world_tile_y,
    o.width,
    o.height,
    o.mask
   FROM (waystone.objects o
     LEFT JOIN waystone.gate_locks l USING (world, name))
  WHERE (o.kind = ANY (ARRAY['door'::text, 'area'::text]));

ALTER TABLE waystone.gates OWNER TO first_owner;

COMMENT ON VIEW waystone.gates IS 'Doors and areas, and whether each is locked now.';

CREATE VIEW game.gates AS
 SELECT gates.world,
    gates.name,
    gates.kind,
    gates.locked,
    gates.world_tile_x,
    gates.world_tile_y,
    gates.width,
    gates.height,
    gates.mask
   FROM waystone.gates;

ALTER TABLE game.gates OWNER TO first_owner;

CREATE TABLE game.loot (
    world text,
    name text
);

ALTER TABLE game.loot OWNER TO first_owner;

CREATE TABLE waystone.servers (
    server_id bigint NOT NULL,
    url text NOT NULL,
    worlds text[],
    expires_at timestamp with time zone NOT NULL
);

ALTER TABLE waystone.servers OWNER TO first_owner;

COMMENT ON TABLE waystone.servers IS 'Internal: each server''s lease, and the worlds it will take (null for all).';

CREATE VIEW waystone.live_servers AS
 SELECT servers.server_id,
    servers.url,
    servers.worlds
   FROM waystone.servers
  WHERE ((servers.expires_at > statement_timestamp()) AND (servers.server_id IN ( SELECT (((pg_locks.classid)::bigint << 32) | (pg_locks.objid)::bigint)
           FROM pg_locks
          WHERE ((pg_locks.locktype = 'advisory'::text) AND (pg_locks.objsubid = 1) AND pg_locks.granted))));

ALTER TABLE waystone.live_servers OWNER TO first_owner;

COMMENT ON VIEW waystone.live_servers IS 'The servers that are running.';

CREATE VIEW waystone.world_owners AS
 SELECT world_clocks.world,
    world_clocks.server_id,
    live_servers.url
   FROM (waystone.world_clocks
     JOIN waystone.live_servers USING (server_id));

ALTER TABLE waystone.world_owners OWNER TO first_owner;

COMMENT ON VIEW waystone.world_owners IS 'The worlds that are being served, and where.';

CREATE VIEW waystone.map_presence AS
 SELECT characters.character_id,
    characters.world,
    characters.map_id,
    characters.local_tile_x,
    characters.local_tile_y,
    characters.world_tile_x,
    characters.world_tile_y,
    characters.display_name,
    characters.facing
   FROM waystone.characters
  WHERE (characters.present AND (characters.world = ANY (ARRAY( SELECT world_owners.world
           FROM waystone.world_owners))));

ALTER TABLE waystone.map_presence OWNER TO first_owner;

COMMENT ON VIEW waystone.map_presence IS 'The present characters of the worlds that are being served.';

CREATE VIEW game.map_presence AS
 SELECT map_presence.character_id,
    map_presence.world,
    map_presence.map_id,
    map_presence.local_tile_x,
    map_presence.local_tile_y,
    map_presence.world_tile_x,
    map_presence.world_tile_y,
    map_presence.display_name,
    map_presence.facing
   FROM waystone.map_presence;

ALTER TABLE game.map_presence OWNER TO first_owner;

CREATE TABLE game.music (
    world text,
    map_id text
);

ALTER TABLE game.music OWNER TO first_owner;

CREATE VIEW game.maps AS
 SELECT maps.world,
    maps.map_id,
    maps.map_index,
    maps.origin_x,
    maps.origin_y,
    maps.width,
    maps.height,
    maps.open_tiles
   FROM (waystone.maps
     JOIN game.music USING (world, map_id));

ALTER TABLE game.maps OWNER TO first_owner;

CREATE VIEW game.near_the_chest AS
 SELECT characters_near.character_id,
    characters_near.distance
   FROM waystone.characters_near('main'::text, 60, 2, 1) characters_near(character_id, display_name, world_tile_x, world_tile_y, distance);

ALTER TABLE game.near_the_chest OWNER TO first_owner;

CREATE TABLE game.shops (
    world text,
    npc_id text
);

ALTER TABLE game.shops OWNER TO first_owner;

CREATE TABLE waystone.npcs (
    world text NOT NULL,
    npc_id text NOT NULL,
    world_tile_x integer NOT NULL,
    world_tile_y integer NOT NULL,
    facing text NOT NULL,
    current_state text DEFAULT 'idle'::text NOT NULL,
    home_tile_x integer NOT NULL,
    home_tile_y integer NOT NULL,
    settings jsonb NOT NULL,
    display_name text GENERATED ALWAYS AS (COALESCE((settings ->> 'display_name'::text), npc_id)) STORED,
    origin jsonb,
    saved_tick bigint DEFAULT 0 NOT NULL
)
WITH (fillfactor='50');

ALTER TABLE waystone.npcs OWNER TO first_owner;

COMMENT ON TABLE waystone.npcs IS 'Every NPC, as of a few seconds ago at most.';

COMMENT ON COLUMN waystone.npcs.origin IS 'Internal: the map object that made it; null if a command did.';

CREATE VIEW game.npcs AS
 SELECT npcs.world,
    npcs.npc_id,
    npcs.world_tile_x,
    npcs.world_tile_y,
    npcs.facing,
    npcs.current_state,
    npcs.home_tile_x,
    npcs.home_tile_y,
    npcs.settings,
    npcs.display_name,
    npcs.origin,
    npcs.saved_tick
   FROM (waystone.npcs
     JOIN game.shops USING (world, npc_id));

ALTER TABLE game.npcs OWNER TO first_owner;

CREATE VIEW game.objects AS
 SELECT objects.world,
    objects.name,
    objects.object_index,
    objects.kind,
    objects.type,
    objects.world_tile_x,
    objects.world_tile_y,
    objects.width,
    objects.height,
    objects.mask,
    objects.properties,
    objects.settings
   FROM (waystone.objects
     JOIN game.loot USING (world, name));

ALTER TABLE game.objects OWNER TO first_owner;

CREATE VIEW game.steps AS
 SELECT steps.world,
    steps.tick,
    steps.committed_at,
    steps.character_id,
    steps.kind,
    steps.map_id,
    steps.world_tile_x,
    steps.world_tile_y,
    steps.crossed_map_boundary,
    steps.previous_world_tile_x,
    steps.previous_world_tile_y,
    steps.step_index
   FROM waystone.steps;

ALTER TABLE game.steps OWNER TO first_owner;

CREATE VIEW game.streams AS
 SELECT streams.world,
    streams.stream,
    streams.index,
    streams.rate,
    streams.fast,
    streams.keepalive,
    streams.epsilon,
    streams.per_character,
    streams.schema,
    streams.stream_no
   FROM waystone.streams;

ALTER TABLE game.streams OWNER TO first_owner;

CREATE TABLE game.weather (
    world text,
    sky text
);

ALTER TABLE game.weather OWNER TO first_owner;

CREATE VIEW game.world_owners AS
 SELECT world_owners.world,
    world_owners.server_id,
    world_owners.url
   FROM waystone.world_owners;

ALTER TABLE game.world_owners OWNER TO first_owner;

CREATE VIEW game.worlds AS
 SELECT worlds.world,
    worlds.world_no,
    worlds.catalog_version,
    worlds.origin_x,
    worlds.origin_y,
    worlds.width,
    worlds.height,
    worlds.spawn_tile_x,
    worlds.spawn_tile_y,
    worlds.motion,
    worlds.tick_ms,
    worlds.view_distance,
    worlds.guests,
    worlds.tile_px,
    worlds.speed_px,
    worlds.run_factor,
    worlds.hitbox_width,
    worlds.hitbox_height,
    worlds.created_at,
    weather.sky
   FROM (waystone.worlds
     JOIN game.weather USING (world));

ALTER TABLE game.worlds OWNER TO first_owner;

CREATE TABLE waystone.assets (
    world text NOT NULL,
    name text NOT NULL,
    content_type text NOT NULL,
    content bytea NOT NULL
);

ALTER TABLE waystone.assets OWNER TO first_owner;

COMMENT ON TABLE waystone.assets IS 'Tile images and their layout, for drawing a world.';

ALTER TABLE waystone.characters ALTER COLUMN character_no ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME waystone.characters_character_no_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE waystone.commands (
    command_id bigint NOT NULL,
    transaction_id xid8 DEFAULT pg_current_xact_id() NOT NULL,
    world text NOT NULL,
    character_no bigint,
    kind text NOT NULL,
    arguments jsonb DEFAULT '{}'::jsonb NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='1000', vacuum_truncate='false');

ALTER TABLE waystone.commands OWNER TO first_owner;

COMMENT ON TABLE waystone.commands IS 'Internal: commands that no tick has applied. One follows its character.';

CREATE VIEW waystone.coming_worlds AS
 SELECT c.character_id,
    c.character_no,
    c.world,
    COALESCE(( SELECT (COALESCE(( SELECT own.arguments
                   FROM waystone.commands own
                  WHERE ((own.character_no = c.character_no) AND (own.kind = 'teleport'::text) AND (own.transaction_id = pg_current_xact_id_if_assigned()))
                  ORDER BY own.command_id DESC
                 LIMIT 1), q.arguments) ->> 'world'::text)
           FROM waystone.commands q
          WHERE ((q.character_no = c.character_no) AND (q.kind = 'teleport'::text))
          ORDER BY q.command_id DESC
         LIMIT 1), c.world) AS coming_world
   FROM waystone.living_characters c;

ALTER TABLE waystone.coming_worlds OWNER TO first_owner;

COMMENT ON VIEW waystone.coming_worlds IS 'Internal: each character''s world, after the teleports that are waiting.';

ALTER TABLE waystone.commands ALTER COLUMN command_id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME waystone.commands_command_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE waystone.event_horizons (
    world text NOT NULL,
    dropped_through bigint NOT NULL
);

ALTER TABLE waystone.event_horizons OWNER TO first_owner;

COMMENT ON TABLE waystone.event_horizons IS 'Internal: the newest event of each world that retention removed.';

CREATE SEQUENCE waystone.events_event_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;

ALTER TABLE waystone.events_event_id_seq OWNER TO first_owner;

ALTER SEQUENCE waystone.events_event_id_seq OWNED BY waystone.events.event_id;

CREATE TABLE waystone.events_0 (
    event_id bigint DEFAULT nextval('waystone.events_event_id_seq'::regclass) NOT NULL,
    world text NOT NULL,
    tick bigint NOT NULL,
    committed_at timestamp with time zone NOT NULL,
    type text NOT NULL,
    character_id text,
    data jsonb NOT NULL,
    part smallint NOT NULL
);
ALTER TABLE ONLY waystone.events_0 ALTER COLUMN event_id SET STATISTICS 10;
ALTER TABLE ONLY waystone.events_0 ALTER COLUMN world SET STATISTICS 10;
ALTER TABLE ONLY waystone.events_0 ALTER COLUMN tick SET STATISTICS 10;
ALTER TABLE ONLY waystone.events_0 ALTER COLUMN committed_at SET STATISTICS 10;
ALTER TABLE ONLY waystone.events_0 ALTER COLUMN type SET STATISTICS 10;
ALTER TABLE ONLY waystone.events_0 ALTER COLUMN character_id SET STATISTICS 10;
ALTER TABLE ONLY waystone.events_0 ALTER COLUMN data SET STATISTICS 10;
ALTER TABLE ONLY waystone.events_0 ALTER COLUMN part SET STATISTICS 10;

ALTER TABLE waystone.events_0 OWNER TO first_owner;

CREATE TABLE waystone.events_1 (
    event_id bigint DEFAULT nextval('waystone.events_event_id_seq'::regclass) NOT NULL,
    world text NOT NULL,
    tick bigint NOT NULL,
    committed_at timestamp with time zone NOT NULL,
    type text NOT NULL,
    character_id text,
    data jsonb NOT NULL,
    part smallint NOT NULL
);
ALTER TABLE ONLY waystone.events_1 ALTER COLUMN event_id SET STATISTICS 10;
ALTER TABLE ONLY waystone.events_1 ALTER COLUMN world SET STATISTICS 10;
ALTER TABLE ONLY waystone.events_1 ALTER COLUMN tick SET STATISTICS 10;
ALTER TABLE ONLY waystone.events_1 ALTER COLUMN committed_at SET STATISTICS 10;
ALTER TABLE ONLY waystone.events_1 ALTER COLUMN type SET STATISTICS 10;
ALTER TABLE ONLY waystone.events_1 ALTER COLUMN character_id SET STATISTICS 10;
ALTER TABLE ONLY waystone.events_1 ALTER COLUMN data SET STATISTICS 10;
ALTER TABLE ONLY waystone.events_1 ALTER COLUMN part SET STATISTICS 10;

ALTER TABLE waystone.events_1 OWNER TO first_owner;

CREATE TABLE waystone.events_2 (
    event_id bigint DEFAULT nextval('waystone.events_event_id_seq'::regclass) NOT NULL,
    world text NOT NULL,
    tick bigint NOT NULL,
    committed_at timestamp with time zone NOT NULL,
    type text NOT NULL,
    character_id text,
    data jsonb NOT NULL,
    part smallint NOT NULL
);
ALTER TABLE ONLY waystone.events_2 ALTER COLUMN event_id SET STATISTICS 10;
ALTER TABLE ONLY waystone.events_2 ALTER COLUMN world SET STATISTICS 10;
ALTER TABLE ONLY waystone.events_2 ALTER COLUMN tick SET STATISTICS 10;
ALTER TABLE ONLY waystone.events_2 ALTER COLUMN committed_at SET STATISTICS 10;
ALTER TABLE ONLY waystone.events_2 ALTER COLUMN type SET STATISTICS 10;
ALTER TABLE ONLY waystone.events_2 ALTER COLUMN character_id SET STATISTICS 10;
ALTER TABLE ONLY waystone.events_2 ALTER COLUMN data SET STATISTICS 10;
ALTER TABLE ONLY waystone.events_2 ALTER COLUMN part SET STATISTICS 10;

ALTER TABLE waystone.events_2 OWNER TO first_owner;

CREATE TABLE waystone.events_3 (
    event_id bigint DEFAULT nextval('waystone.events_event_id_seq'::regclass) NOT NULL,
    world text NOT NULL,
    tick bigint NOT NULL,
    committed_at timestamp with time zone NOT NULL,
    type text NOT NULL,
    character_id text,
    data jsonb NOT NULL,
    part smallint NOT NULL
);
ALTER TABLE ONLY waystone.events_3 ALTER COLUMN event_id SET STATISTICS 10;
ALTER TABLE ONLY waystone.events_3 ALTER COLUMN world SET STATISTICS 10;
ALTER TABLE ONLY waystone.events_3 ALTER COLUMN tick SET STATISTICS 10;
ALTER TABLE ONLY waystone.events_3 ALTER COLUMN committed_at SET STATISTICS 10;
ALTER TABLE ONLY waystone.events_3 ALTER COLUMN type SET STATISTICS 10;
ALTER TABLE ONLY waystone.events_3 ALTER COLUMN character_id SET STATISTICS 10;
ALTER TABLE ONLY waystone.events_3 ALTER COLUMN data SET STATISTICS 10;
ALTER TABLE ONLY waystone.events_3 ALTER COLUMN part SET STATISTICS 10;

ALTER TABLE waystone.events_3 OWNER TO first_owner;

CREATE TABLE waystone.events_4 (
    event_id bigint DEFAULT nextval('waystone.events_event_id_seq'::regclass) NOT NULL,
    world text NOT NULL,
    tick bigint NOT NULL,
    committed_at timestamp with time zone NOT NULL,
    type text NOT NULL,
    character_id text,
    data jsonb NOT NULL,
    part smallint NOT NULL
);
ALTER TABLE ONLY waystone.events_4 ALTER COLUMN event_id SET STATISTICS 10;
ALTER TABLE ONLY waystone.events_4 ALTER COLUMN world SET STATISTICS 10;
ALTER TABLE ONLY waystone.events_4 ALTER COLUMN tick SET STATISTICS 10;
ALTER TABLE ONLY waystone.events_4 ALTER COLUMN committed_at SET STATISTICS 10;
ALTER TABLE ONLY waystone.events_4 ALTER COLUMN type SET STATISTICS 10;
ALTER TABLE ONLY waystone.events_4 ALTER COLUMN character_id SET STATISTICS 10;
ALTER TABLE ONLY waystone.events_4 ALTER COLUMN data SET STATISTICS 10;
ALTER TABLE ONLY waystone.events_4 ALTER COLUMN part SET STATISTICS 10;

ALTER TABLE waystone.events_4 OWNER TO first_owner;

CREATE TABLE waystone.events_5 (
    event_id bigint DEFAULT nextval('waystone.events_event_id_seq'::regclass) NOT NULL,
    world text NOT NULL,
    tick bigint NOT NULL,
    committed_at timestamp with time zone NOT NULL,
    type text NOT NULL,
    character_id text,
    data jsonb NOT NULL,
    part smallint NOT NULL
);
ALTER TABLE ONLY waystone.events_5 ALTER COLUMN event_id SET STATISTICS 10;
ALTER TABLE ONLY waystone.events_5 ALTER COLUMN world SET STATISTICS 10;
ALTER TABLE ONLY waystone.events_5 ALTER COLUMN tick SET STATISTICS 10;
ALTER TABLE ONLY waystone.events_5 ALTER COLUMN committed_at SET STATISTICS 10;
ALTER TABLE ONLY waystone.events_5 ALTER COLUMN type SET STATISTICS 10;
ALTER TABLE ONLY waystone.events_5 ALTER COLUMN character_id SET STATISTICS 10;
ALTER TABLE ONLY waystone.events_5 ALTER COLUMN data SET STATISTICS 10;
ALTER TABLE ONLY waystone.events_5 ALTER COLUMN part SET STATISTICS 10;

ALTER TABLE waystone.events_5 OWNER TO first_owner;

CREATE TABLE waystone.events_6 (
    event_id bigint DEFAULT nextval('waystone.events_event_id_seq'::regclass) NOT NULL,
    world text NOT NULL,
    tick bigint NOT NULL,
    committed_at timestamp with time zone NOT NULL,
    type text NOT NULL,
    character_id text,
    data jsonb NOT NULL,
    part smallint NOT NULL
);
ALTER TABLE ONLY waystone.events_6 ALTER COLUMN event_id SET STATISTICS 10;
ALTER TABLE ONLY waystone.events_6 ALTER COLUMN world SET STATISTICS 10;
ALTER TABLE ONLY waystone.events_6 ALTER COLUMN tick SET STATISTICS 10;
ALTER TABLE ONLY waystone.events_6 ALTER COLUMN committed_at SET STATISTICS 10;
ALTER TABLE ONLY waystone.events_6 ALTER COLUMN type SET STATISTICS 10;
ALTER TABLE ONLY waystone.events_6 ALTER COLUMN character_id SET STATISTICS 10;
ALTER TABLE ONLY waystone.events_6 ALTER COLUMN data SET STATISTICS 10;
ALTER TABLE ONLY waystone.events_6 ALTER COLUMN part SET STATISTICS 10;

ALTER TABLE waystone.events_6 OWNER TO first_owner;

CREATE TABLE waystone.events_7 (
    event_id bigint DEFAULT nextval('waystone.events_event_id_seq'::regclass) NOT NULL,
    world text NOT NULL,
    tick bigint NOT NULL,
    committed_at timestamp with time zone NOT NULL,
    type text NOT NULL,
    character_id text,
    data jsonb NOT NULL,
    part smallint NOT NULL
);
ALTER TABLE ONLY waystone.events_7 ALTER COLUMN event_id SET STATISTICS 10;
ALTER TABLE ONLY waystone.events_7 ALTER COLUMN world SET STATISTICS 10;
ALTER TABLE ONLY waystone.events_7 ALTER COLUMN tick SET STATISTICS 10;
ALTER TABLE ONLY waystone.events_7 ALTER COLUMN committed_at SET STATISTICS 10;
ALTER TABLE ONLY waystone.events_7 ALTER COLUMN type SET STATISTICS 10;
ALTER TABLE ONLY waystone.events_7 ALTER COLUMN character_id SET STATISTICS 10;
ALTER TABLE ONLY waystone.events_7 ALTER COLUMN data SET STATISTICS 10;
ALTER TABLE ONLY waystone.events_7 ALTER COLUMN part SET STATISTICS 10;

ALTER TABLE waystone.events_7 OWNER TO first_owner;

CREATE TABLE waystone.history_parts (
    history text NOT NULL,
    part smallint NOT NULL,
    opened_at timestamp with time zone,
    closed_at timestamp with time zone
);

ALTER TABLE waystone.history_parts OWNER TO first_owner;

COMMENT ON TABLE waystone.history_parts IS 'Internal: a part is empty, open (exactly one a history) or closed.';

ALTER TABLE waystone.map_names ALTER COLUMN map_no ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME waystone.map_names_map_no_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE VIEW waystone.open_history_parts AS
 SELECT history_parts.history,
    history_parts.part
   FROM waystone.history_parts
  WHERE ((history_parts.opened_at IS NOT NULL) AND (history_parts.closed_at IS NULL));

ALTER TABLE waystone.open_history_parts OWNER TO first_owner;

COMMENT ON VIEW waystone.open_history_parts IS 'Internal: where new history goes.';

CREATE VIEW waystone.public_functions AS
 SELECT (p.proname)::text AS name,
    p.oid AS function_oid,
    listed.kind
   FROM (( VALUES ('command'::text,ARRAY['move'::text, 'stop'::text, 'teleport'::text, 'follow'::text, 'follow_npc'::text, 'set_display_name'::text, 'set_metadata'::text, 'freeze'::text, 'unfreeze'::text, 'delete_character'::text, 'spawn_npc'::text, 'remove_npc'::text, 'steer_npc'::text, 'lock_door'::text, 'open_door'::text, 'grant_access'::text, 'revoke_access'::text, 'reset_access'::text, 'send_to_character'::text, 'send_to_map'::text, 'send_to_world'::text]), ('change'::text,ARRAY['create_character'::text, 'issue_token'::text, 'revoke_token'::text, 'take_events'::text, 'define_stream'::text, 'remove_stream'::text, 'set_stream_state'::text, 'clear_stream_state'::text, 'set_stream_fast'::text, 'stream_urgent'::text]), ('query'::text,ARRAY['characters_near'::text, 'characters_in_area'::text, 'presence'::text, 'is_open'::text, 'map_at'::text, 'positions_at'::text, 'steps_between'::text, 'heat_map'::text])) listed(kind, names)
     JOIN pg_proc p ON ((p.proname = ANY ((listed.names)::name[]))))
  WHERE (p.pronamespace = ( SELECT n.oid
           FROM pg_namespace n
          WHERE (n.nspname = 'waystone'::name)));

ALTER TABLE waystone.public_functions OWNER TO first_owner;

COMMENT ON VIEW waystone.public_functions IS 'Internal: what admin routes and game roles may call. Reader roles may call the queries.';

CREATE TABLE waystone.schema_version (
    migrations integer,
    functions_version integer,
    functions_hash text
);

ALTER TABLE waystone.schema_version OWNER TO first_owner;

COMMENT ON TABLE waystone.schema_version IS 'Internal: what has been applied.';

CREATE TABLE waystone.step_batches_0 (
    part smallint NOT NULL,
    world text NOT NULL,
    tick bigint NOT NULL,
    committed_at timestamp with time zone NOT NULL,
    character_nos bigint[] NOT NULL,
    tiles bigint[] NOT NULL,
    details bigint[] NOT NULL
);
ALTER TABLE ONLY waystone.step_batches_0 ALTER COLUMN part SET STATISTICS 10;
ALTER TABLE ONLY waystone.step_batches_0 ALTER COLUMN world SET STATISTICS 10;
ALTER TABLE ONLY waystone.step_batches_0 ALTER COLUMN tick SET STATISTICS 10;
ALTER TABLE ONLY waystone.step_batches_0 ALTER COLUMN committed_at SET STATISTICS 10;
ALTER TABLE ONLY waystone.step_batches_0 ALTER COLUMN character_nos SET STATISTICS 0;
ALTER TABLE ONLY waystone.step_batches_0 ALTER COLUMN character_nos SET STORAGE EXTERNAL;
ALTER TABLE ONLY waystone.step_batches_0 ALTER COLUMN tiles SET STATISTICS 0;
ALTER TABLE ONLY waystone.step_batches_0 ALTER COLUMN tiles SET STORAGE EXTERNAL;
ALTER TABLE ONLY waystone.step_batches_0 ALTER COLUMN details SET STATISTICS 0;
ALTER TABLE ONLY waystone.step_batches_0 ALTER COLUMN details SET STORAGE EXTERNAL;

ALTER TABLE waystone.step_batches_0 OWNER TO first_owner;

CREATE TABLE waystone.step_batches_1 (
    part smallint NOT NULL,
    world text NOT NULL,
    tick bigint NOT NULL,
    committed_at timestamp with time zone NOT NULL,
    character_nos bigint[] NOT NULL,
    tiles bigint[] NOT NULL,
    details bigint[] NOT NULL
);
ALTER TABLE ONLY waystone.step_batches_1 ALTER COLUMN part SET STATISTICS 10;
ALTER TABLE ONLY waystone.step_batches_1 ALTER COLUMN world SET STATISTICS 10;
ALTER TABLE ONLY waystone.step_batches_1 ALTER COLUMN tick SET STATISTICS 10;
ALTER TABLE ONLY waystone.step_batches_1 ALTER COLUMN committed_at SET STATISTICS 10;
ALTER TABLE ONLY waystone.step_batches_1 ALTER COLUMN character_nos SET STATISTICS 0;
ALTER TABLE ONLY waystone.step_batches_1 ALTER COLUMN character_nos SET STORAGE EXTERNAL;
ALTER TABLE ONLY waystone.step_batches_1 ALTER COLUMN tiles SET STATISTICS 0;
ALTER TABLE ONLY waystone.step_batches_1 ALTER COLUMN tiles SET STORAGE EXTERNAL;
ALTER TABLE ONLY waystone.step_batches_1 ALTER COLUMN details SET STATISTICS 0;
ALTER TABLE ONLY waystone.step_batches_1 ALTER COLUMN details SET STORAGE EXTERNAL;

ALTER TABLE waystone.step_batches_1 OWNER TO first_owner;

CREATE TABLE waystone.step_batches_2 (
    part smallint NOT NULL,
    world text NOT NULL,
    tick bigint NOT NULL,
    committed_at timestamp with time zone NOT NULL,
    character_nos bigint[] NOT NULL,
    tiles bigint[] NOT NULL,
    details bigint[] NOT NULL
);
ALTER TABLE ONLY waystone.step_batches_2 ALTER COLUMN part SET STATISTICS 10;
ALTER TABLE ONLY waystone.step_batches_2 ALTER COLUMN world SET STATISTICS 10;
ALTER TABLE ONLY waystone.step_batches_2 ALTER COLUMN tick SET STATISTICS 10;
ALTER TABLE ONLY waystone.step_batches_2 ALTER COLUMN committed_at SET STATISTICS 10;
ALTER TABLE ONLY waystone.step_batches_2 ALTER COLUMN character_nos SET STATISTICS 0;
ALTER TABLE ONLY waystone.step_batches_2 ALTER COLUMN character_nos SET STORAGE EXTERNAL;
ALTER TABLE ONLY waystone.step_batches_2 ALTER COLUMN tiles SET STATISTICS 0;
ALTER TABLE ONLY waystone.step_batches_2 ALTER COLUMN tiles SET STORAGE EXTERNAL;
ALTER TABLE ONLY waystone.step_batches_2 ALTER COLUMN details SET STATISTICS 0;
ALTER TABLE ONLY waystone.step_batches_2 ALTER COLUMN details SET STORAGE EXTERNAL;

ALTER TABLE waystone.step_batches_2 OWNER TO first_owner;

CREATE TABLE waystone.step_batches_3 (
    part smallint NOT NULL,
    world text NOT NULL,
    tick bigint NOT NULL,
    committed_at timestamp with time zone NOT NULL,
    character_nos bigint[] NOT NULL,
    tiles bigint[] NOT NULL,
    details bigint[] NOT NULL
);
ALTER TABLE ONLY waystone.step_batches_3 ALTER COLUMN part SET STATISTICS 10;
ALTER TABLE ONLY waystone.step_batches_3 ALTER COLUMN world SET STATISTICS 10;
ALTER TABLE ONLY waystone.step_batches_3 ALTER COLUMN tick SET STATISTICS 10;
ALTER TABLE ONLY waystone.step_batches_3 ALTER COLUMN committed_at SET STATISTICS 10;
ALTER TABLE ONLY waystone.step_batches_3 ALTER COLUMN character_nos SET STATISTICS 0;
ALTER TABLE ONLY waystone.step_batches_3 ALTER COLUMN character_nos SET STORAGE EXTERNAL;
ALTER TABLE ONLY waystone.step_batches_3 ALTER COLUMN tiles SET STATISTICS 0;
ALTER TABLE ONLY waystone.step_batches_3 ALTER COLUMN tiles SET STORAGE EXTERNAL;
ALTER TABLE ONLY waystone.step_batches_3 ALTER COLUMN details SET STATISTICS 0;
ALTER TABLE ONLY waystone.step_batches_3 ALTER COLUMN details SET STORAGE EXTERNAL;

ALTER TABLE waystone.step_batches_3 OWNER TO first_owner;

CREATE TABLE waystone.step_batches_4 (
    part smallint NOT NULL,
    world text NOT NULL,
    tick bigint NOT NULL,
    committed_at timestamp with time zone NOT NULL,
    character_nos bigint[] NOT NULL,
    tiles bigint[] NOT NULL,
    details bigint[] NOT NULL
);
ALTER TABLE ONLY waystone.step_batches_4 ALTER COLUMN part SET STATISTICS 10;
ALTER TABLE ONLY waystone.step_batches_4 ALTER COLUMN world SET STATISTICS 10;
ALTER TABLE ONLY waystone.step_batches_4 ALTER COLUMN tick SET STATISTICS 10;
ALTER TABLE ONLY waystone.step_batches_4 ALTER COLUMN committed_at SET STATISTICS 10;
ALTER TABLE ONLY waystone.step_batches_4 ALTER COLUMN character_nos SET STATISTICS 0;
ALTER TABLE ONLY waystone.step_batches_4 ALTER COLUMN character_nos SET STORAGE EXTERNAL;
ALTER TABLE ONLY waystone.step_batches_4 ALTER COLUMN tiles SET STATISTICS 0;
ALTER TABLE ONLY waystone.step_batches_4 ALTER COLUMN tiles SET STORAGE EXTERNAL;
ALTER TABLE ONLY waystone.step_batches_4 ALTER COLUMN details SET STATISTICS 0;
ALTER TABLE ONLY waystone.step_batches_4 ALTER COLUMN details SET STORAGE EXTERNAL;

ALTER TABLE waystone.step_batches_4 OWNER TO first_owner;

CREATE TABLE waystone.step_batches_5 (
    part smallint NOT NULL,
    world text NOT NULL,
    tick bigint NOT NULL,
    committed_at timestamp with time zone NOT NULL,
    character_nos bigint[] NOT NULL,
    tiles bigint[] NOT NULL,
    details bigint[] NOT NULL
);
ALTER TABLE ONLY waystone.step_batches_5 ALTER COLUMN part SET STATISTICS 10;
ALTER TABLE ONLY waystone.step_batches_5 ALTER COLUMN world SET STATISTICS 10;
ALTER TABLE ONLY waystone.step_batches_5 ALTER COLUMN tick SET STATISTICS 10;
ALTER TABLE ONLY waystone.step_batches_5 ALTER COLUMN committed_at SET STATISTICS 10;
ALTER TABLE ONLY waystone.step_batches_5 ALTER COLUMN character_nos SET STATISTICS 0;
ALTER TABLE ONLY waystone.step_batches_5 ALTER COLUMN character_nos SET STORAGE EXTERNAL;
ALTER TABLE ONLY waystone.step_batches_5 ALTER COLUMN tiles SET STATISTICS 0;
ALTER TABLE ONLY waystone.step_batches_5 ALTER COLUMN tiles SET STORAGE EXTERNAL;
ALTER TABLE ONLY waystone.step_batches_5 ALTER COLUMN details SET STATISTICS 0;
ALTER TABLE ONLY waystone.step_batches_5 ALTER COLUMN details SET STORAGE EXTERNAL;

ALTER TABLE waystone.step_batches_5 OWNER TO first_owner;

CREATE TABLE waystone.step_batches_6 (
    part smallint NOT NULL,
    world text NOT NULL,
    tick bigint NOT NULL,
    committed_at timestamp with time zone NOT NULL,
    character_nos bigint[] NOT NULL,
    tiles bigint[] NOT NULL,
    details bigint[] NOT NULL
);
ALTER TABLE ONLY waystone.step_batches_6 ALTER COLUMN part SET STATISTICS 10;
ALTER TABLE ONLY waystone.step_batches_6 ALTER COLUMN world SET STATISTICS 10;
ALTER TABLE ONLY waystone.step_batches_6 ALTER COLUMN tick SET STATISTICS 10;
ALTER TABLE ONLY waystone.step_batches_6 ALTER COLUMN committed_at SET STATISTICS 10;
ALTER TABLE ONLY waystone.step_batches_6 ALTER COLUMN character_nos SET STATISTICS 0;
ALTER TABLE ONLY waystone.step_batches_6 ALTER COLUMN character_nos SET STORAGE EXTERNAL;
ALTER TABLE ONLY waystone.step_batches_6 ALTER COLUMN tiles SET STATISTICS 0;
ALTER TABLE ONLY waystone.step_batches_6 ALTER COLUMN tiles SET STORAGE EXTERNAL;
ALTER TABLE ONLY waystone.step_batches_6 ALTER COLUMN details SET STATISTICS 0;
ALTER TABLE ONLY waystone.step_batches_6 ALTER COLUMN details SET STORAGE EXTERNAL;

ALTER TABLE waystone.step_batches_6 OWNER TO first_owner;

CREATE TABLE waystone.step_batches_7 (
    part smallint NOT NULL,
    world text NOT NULL,
    tick bigint NOT NULL,
    committed_at timestamp with time zone NOT NULL,
    character_nos bigint[] NOT NULL,
    tiles bigint[] NOT NULL,
    details bigint[] NOT NULL
);
ALTER TABLE ONLY waystone.step_batches_7 ALTER COLUMN part SET STATISTICS 10;
ALTER TABLE ONLY waystone.step_batches_7 ALTER COLUMN world SET STATISTICS 10;
ALTER TABLE ONLY waystone.step_batches_7 ALTER COLUMN tick SET STATISTICS 10;
ALTER TABLE ONLY waystone.step_batches_7 ALTER COLUMN committed_at SET STATISTICS 10;
ALTER TABLE ONLY waystone.step_batches_7 ALTER COLUMN character_nos SET STATISTICS 0;
ALTER TABLE ONLY waystone.step_batches_7 ALTER COLUMN character_nos SET STORAGE EXTERNAL;
ALTER TABLE ONLY waystone.step_batches_7 ALTER COLUMN tiles SET STATISTICS 0;
ALTER TABLE ONLY waystone.step_batches_7 ALTER COLUMN tiles SET STORAGE EXTERNAL;
ALTER TABLE ONLY waystone.step_batches_7 ALTER COLUMN details SET STATISTICS 0;
ALTER TABLE ONLY waystone.step_batches_7 ALTER COLUMN details SET STORAGE EXTERNAL;

ALTER TABLE waystone.step_batches_7 OWNER TO first_owner;

CREATE UNLOGGED TABLE waystone.stream_calls (
    call_id bigint NOT NULL,
    world text NOT NULL,
    stream_no bigint NOT NULL,
    character_id text NOT NULL,
    part text NOT NULL,
    value jsonb,
    CONSTRAINT call_sets_a_known_part CHECK ((part = ANY (ARRAY['state'::text, 'fast'::text, 'urgent'::text])))
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='1000', vacuum_truncate='false');

ALTER TABLE waystone.stream_calls OWNER TO first_owner;

COMMENT ON TABLE waystone.stream_calls IS 'Internal: calls from SQL that the world''s server has not taken yet.';

COMMENT ON COLUMN waystone.stream_calls.character_id IS 'Empty if the call names none.';

COMMENT ON COLUMN waystone.stream_calls.value IS 'For the part state, null clears it.';

ALTER TABLE waystone.stream_calls ALTER COLUMN call_id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME waystone.stream_calls_call_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

ALTER TABLE waystone.streams ALTER COLUMN stream_no ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME waystone.streams_stream_no_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE waystone.tokens (
    token_no bigint NOT NULL,
    token_hash bytea NOT NULL,
    character_no bigint NOT NULL,
    used_at timestamp with time zone DEFAULT now() NOT NULL,
    ended text,
    CONSTRAINT token_ends_for_a_known_reason CHECK ((ended = ANY (ARRAY['token_replaced'::text, 'token_revoked'::text])))
);

ALTER TABLE waystone.tokens OWNER TO first_owner;

COMMENT ON TABLE waystone.tokens IS 'Internal: the SHA-256 of each token''s text.';

ALTER TABLE waystone.tokens ALTER COLUMN token_no ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME waystone.tokens_token_no_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

ALTER TABLE waystone.worlds ALTER COLUMN world_no ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME waystone.worlds_world_no_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

ALTER TABLE ONLY waystone.events ATTACH PARTITION waystone.events_0 FOR VALUES IN ('0');

ALTER TABLE ONLY waystone.events ATTACH PARTITION waystone.events_1 FOR VALUES IN ('1');

ALTER TABLE ONLY waystone.events ATTACH PARTITION waystone.events_2 FOR VALUES IN ('2');

ALTER TABLE ONLY waystone.events ATTACH PARTITION waystone.events_3 FOR VALUES IN ('3');

ALTER TABLE ONLY waystone.events ATTACH PARTITION waystone.events_4 FOR VALUES IN ('4');

ALTER TABLE ONLY waystone.events ATTACH PARTITION waystone.events_5 FOR VALUES IN ('5');

ALTER TABLE ONLY waystone.events ATTACH PARTITION waystone.events_6 FOR VALUES IN ('6');

ALTER TABLE ONLY waystone.events ATTACH PARTITION waystone.events_7 FOR VALUES IN ('7');

ALTER TABLE ONLY waystone.step_batches ATTACH PARTITION waystone.step_batches_0 FOR VALUES IN ('0');

ALTER TABLE ONLY waystone.step_batches ATTACH PARTITION waystone.step_batches_1 FOR VALUES IN ('1');

ALTER TABLE ONLY waystone.step_batches ATTACH PARTITION waystone.step_batches_2 FOR VALUES IN ('2');

ALTER TABLE ONLY waystone.step_batches ATTACH PARTITION waystone.step_batches_3 FOR VALUES IN ('3');

ALTER TABLE ONLY waystone.step_batches ATTACH PARTITION waystone.step_batches_4 FOR VALUES IN ('4');

ALTER TABLE ONLY waystone.step_batches ATTACH PARTITION waystone.step_batches_5 FOR VALUES IN ('5');

ALTER TABLE ONLY waystone.step_batches ATTACH PARTITION waystone.step_batches_6 FOR VALUES IN ('6');

ALTER TABLE ONLY waystone.step_batches ATTACH PARTITION waystone.step_batches_7 FOR VALUES IN ('7');

ALTER TABLE ONLY waystone.events ALTER COLUMN event_id SET DEFAULT nextval('waystone.events_event_id_seq'::regclass);

INSERT INTO game.loot VALUES ('main', 'spawn');
INSERT INTO game.loot VALUES ('main', 'chest');
INSERT INTO game.loot VALUES ('main', 'vault_door');
INSERT INTO game.loot VALUES ('main', 'back_door');
INSERT INTO game.loot VALUES ('main', 'well');
INSERT INTO game.loot VALUES ('main', 'keeper');
INSERT INTO game.loot VALUES ('meadow', 'spawn');

INSERT INTO game.music VALUES ('main', 'main@0,0');
INSERT INTO game.music VALUES ('main', 'main@1,0');
INSERT INTO game.music VALUES ('meadow', 'meadow');

INSERT INTO game.purses VALUES ('bob', 10);
INSERT INTO game.purses VALUES ('cy', 10);
INSERT INTO game.purses VALUES ('dee', 10);
INSERT INTO game.purses VALUES ('eve', 10);
INSERT INTO game.purses VALUES ('ada', 10);

INSERT INTO game.shops VALUES ('main', 'keeper');
INSERT INTO game.shops VALUES ('main', 'guard');

INSERT INTO game.weather VALUES ('main', 'rain');
INSERT INTO game.weather VALUES ('meadow', 'rain');

INSERT INTO waystone.characters OVERRIDING SYSTEM VALUE VALUES (5, false, false, false, 'eve', 'main', 'main@0,0', 4, 4, 4, 4, NULL, NULL, 'south', 'Ève "the" Bold', '{}', NULL, NULL, NULL, NULL, 0);
INSERT INTO waystone.characters OVERRIDING SYSTEM VALUE VALUES (4, true, false, false, 'dee', 'meadow', 'meadow', 3, 1, 3, 1, 48, 24, 'east', 'dee', '{}', 31, 1, NULL, NULL, 0);
INSERT INTO waystone.characters OVERRIDING SYSTEM VALUE VALUES (1, true, false, false, 'ada', 'main', 'main@0,0', 9, 0, 9, 0, NULL, NULL, 'east', 'ada', '{"hat": "red"}', 63, 0, NULL, 2, 7);
INSERT INTO waystone.characters OVERRIDING SYSTEM VALUE VALUES (2, true, false, false, 'bob', 'main', 'main@0,0', 9, 1, 9, 1, NULL, NULL, 'east', 'bob', '{}', 63, 1, '{"action": null, "nearest": false, "command_id": 7, "input_number": 0}', NULL, 0);
INSERT INTO waystone.characters OVERRIDING SYSTEM VALUE VALUES (3, true, false, false, 'cy', 'main', 'main@0,0', 9, 2, 9, 2, NULL, NULL, 'east', 'cy', '{}', NULL, NULL, '{"action": "\"name\":\"open\",\"data\":{\"key\":1},\"target\":{\"object\":\"chest\"}", "object": "chest", "nearest": false, "command_id": 0, "input_number": 1798277860585855}', NULL, 0);

INSERT INTO waystone.commands OVERRIDING SYSTEM VALUE VALUES (8, '812', 'main', 5, 'teleport', '{"x": 5, "y": 4, "world": "main"}');
INSERT INTO waystone.commands OVERRIDING SYSTEM VALUE VALUES (9, '813', 'meadow', NULL, 'spawn_npc', '{"x": 9, "y": 0, "npc_id": "cow", "settings": {}}');

INSERT INTO waystone.consumers VALUES ('quests', '{"main": 6, "meadow": 4}');

INSERT INTO waystone.deleted_characters VALUES (6, 'gone', now() - interval '0.389704 seconds', 'main', 2, 3);

INSERT INTO waystone.events_0 VALUES (1, 'main', 5, now() - interval '0.518640 seconds', 'present', 'ada', '{"map_id": "main@0,0", "world_tile_x": 0, "world_tile_y": 0}', 0);
INSERT INTO waystone.events_0 VALUES (2, 'main', 6, now() - interval '0.501431 seconds', 'present', 'bob', '{"map_id": "main@0,0", "world_tile_x": 0, "world_tile_y": 1}', 0);
INSERT INTO waystone.events_0 VALUES (3, 'main', 7, now() - interval '0.481053 seconds', 'present', 'cy', '{"map_id": "main@0,0", "world_tile_x": 0, "world_tile_y": 2}', 0);
INSERT INTO waystone.events_0 VALUES (4, 'meadow', 8, now() - interval '0.471970 seconds', 'present', 'dee', '{"map_id": "meadow", "world_tile_x": 0, "world_tile_y": 0}', 0);
INSERT INTO waystone.events_0 VALUES (5, 'main', 8, now() - interval '0.461337 seconds', 'present', 'gone', '{"map_id": "main@0,0", "world_tile_x": 0, "world_tile_y": 3}', 0);
INSERT INTO waystone.events_0 VALUES (6, 'main', 10, now() - interval '0.421826 seconds', 'walk_ended', 'gone', '{"map_id": "main@0,0", "status": "reached", "world_tile_x": 2, "world_tile_y": 3}', 0);
INSERT INTO waystone.events_0 VALUES (7, 'main', 11, now() - interval '0.401280 seconds', 'left', 'gone', '{"map_id": "main@0,0", "world_tile_x": 2, "world_tile_y": 3}', 0);
INSERT INTO waystone.events_0 VALUES (8, 'main', 12, now() - interval '0.381527 seconds', 'command_done', 'gone', '{"outcome": "done", "command_id": 1}', 0);
INSERT INTO waystone.events_0 VALUES (9, 'main', 13, now() - interval '0.360676 seconds', 'command_done', NULL, '{"outcome": "done", "command_id": 3}', 0);
INSERT INTO waystone.events_0 VALUES (10, 'main', 14, now() - interval '0.341422 seconds', 'command_done', NULL, '{"outcome": "done", "command_id": 4}', 0);
INSERT INTO waystone.events_0 VALUES (11, 'main', 15, now() - interval '0.321366 seconds', 'command_done', 'eve', '{"outcome": "done", "command_id": 5}', 0);
INSERT INTO waystone.events_0 VALUES (12, 'main', 16, now() - interval '0.301329 seconds', 'command_done', 'ada', '{"outcome": "done", "command_id": 6}', 0);

INSERT INTO waystone.gate_access VALUES (5, 'main', 'vault_door', true);

INSERT INTO waystone.gate_locks VALUES ('main', 'back_door', false);

INSERT INTO waystone.history_parts VALUES ('step_batches', 0, now() - interval '1.042520 seconds', NULL);
INSERT INTO waystone.history_parts VALUES ('step_batches', 1, NULL, NULL);
INSERT INTO waystone.history_parts VALUES ('step_batches', 2, NULL, NULL);
INSERT INTO waystone.history_parts VALUES ('step_batches', 3, NULL, NULL);
INSERT INTO waystone.history_parts VALUES ('step_batches', 4, NULL, NULL);
INSERT INTO waystone.history_parts VALUES ('step_batches', 5, NULL, NULL);
INSERT INTO waystone.history_parts VALUES ('step_batches', 6, NULL, NULL);
INSERT INTO waystone.history_parts VALUES ('step_batches', 7, NULL, NULL);
INSERT INTO waystone.history_parts VALUES ('events', 0, now() - interval '1.042520 seconds', NULL);
INSERT INTO waystone.history_parts VALUES ('events', 1, NULL, NULL);
INSERT INTO waystone.history_parts VALUES ('events', 2, NULL, NULL);
INSERT INTO waystone.history_parts VALUES ('events', 3, NULL, NULL);
INSERT INTO waystone.history_parts VALUES ('events', 4, NULL, NULL);
INSERT INTO waystone.history_parts VALUES ('events', 5, NULL, NULL);
INSERT INTO waystone.history_parts VALUES ('events', 6, NULL, NULL);
INSERT INTO waystone.history_parts VALUES ('events', 7, NULL, NULL);

INSERT INTO waystone.map_names OVERRIDING SYSTEM VALUE VALUES (1, 'main', 'main@0,0');
INSERT INTO waystone.map_names OVERRIDING SYSTEM VALUE VALUES (2, 'main', 'main@1,0');
INSERT INTO waystone.map_names OVERRIDING SYSTEM VALUE VALUES (3, 'meadow', 'meadow');

INSERT INTO waystone.maps VALUES ('main', 'main@0,0', 0, 0, 0, 32, 5, '\xffffffffffffffffffffffffffffffffffffffff');
INSERT INTO waystone.maps VALUES ('main', 'main@1,0', 1, 32, 0, 32, 5, '\xffffffffffffffffffffffffffffffffffffffff');
INSERT INTO waystone.maps VALUES ('meadow', 'meadow', 0, 0, 0, 32, 2, '\xffffffffffffffff');

INSERT INTO waystone.npcs VALUES ('main', 'keeper', 10, 4, 'south', 'idle', 10, 4, '{"facing": "south", "patrol": [], "behavior": "static", "idle_chance": 0.5, "leash_range": 12, "sight_range": 6, "display_name": "keeper", "definition_id": null, "wander_radius": 3}', DEFAULT, '[10, 4, {"facing": "south", "patrol": [], "behavior": "static", "idle_chance": 0.5, "leash_range": 12, "sight_range": 6, "display_name": "keeper", "definition_id": null, "wander_radius": 3}]', 0);
INSERT INTO waystone.npcs VALUES ('main', 'guard', 30, 3, 'south', 'patrolling', 30, 3, '{"patrol": [[30, 3], [34, 3]], "behavior": "patrol"}', DEFAULT, NULL, 13);

INSERT INTO waystone.objects VALUES ('main', 'spawn', 0, 'spawn', 'Spawn', 0, 0, 1, 1, NULL, '{}', '{}');
INSERT INTO waystone.objects VALUES ('main', 'chest', 1, 'other', 'chest', 60, 2, 1, 1, NULL, '{"gold": 5}', '{}');
INSERT INTO waystone.objects VALUES ('main', 'vault_door', 2, 'door', 'door', 6, 4, 1, 1, NULL, '{"locked": true}', '{"locked": true}');
INSERT INTO waystone.objects VALUES ('main', 'back_door', 3, 'door', 'door', 20, 4, 1, 1, NULL, '{"locked": true}', '{"locked": true}');
INSERT INTO waystone.objects VALUES ('main', 'well', 4, 'portal', 'portal', 2, 4, 1, 1, NULL, '{"world": "meadow"}', '{"world": "meadow"}');
INSERT INTO waystone.objects VALUES ('main', 'keeper', 5, 'npc', 'npc', 10, 4, 1, 1, NULL, '{"behavior": "static"}', '{"facing": "south", "patrol": [], "behavior": "static", "idle_chance": 0.5, "leash_range": 12, "sight_range": 6, "display_name": "keeper", "definition_id": null, "wander_radius": 3}');
INSERT INTO waystone.objects VALUES ('meadow', 'spawn', 0, 'spawn', '', 0, 0, 1, 1, NULL, '{}', '{}');

INSERT INTO waystone.schema_version VALUES (2, 1, '577dbb37dd95e6df52d4317878c424ebd755593c26ef842e1dc1ba8f169359c0');

INSERT INTO waystone.servers VALUES (3152345243723960299, 'http://127.0.0.1:45315', NULL, now() - interval '-2.898969 seconds');

INSERT INTO waystone.step_batches_0 VALUES (0, 'main', 1, now() - interval '0.550723 seconds', '{1}', '{0}', '{17179869186}');
INSERT INTO waystone.step_batches_0 VALUES (0, 'main', 5, now() - interval '0.514867 seconds', '{2}', '{1}', '{17179869186}');
INSERT INTO waystone.step_batches_0 VALUES (0, 'main', 6, now() - interval '0.496920 seconds', '{3}', '{2}', '{17179869186}');
INSERT INTO waystone.step_batches_0 VALUES (0, 'meadow', 1, now() - interval '0.477535 seconds', '{4}', '{0}', '{51539607554}');
INSERT INTO waystone.step_batches_0 VALUES (0, 'main', 7, now() - interval '0.469088 seconds', '{5}', '{17179869188}', '{17179869186}');
INSERT INTO waystone.step_batches_0 VALUES (0, 'main', 7, now() - interval '0.466257 seconds', '{6}', '{3}', '{17179869186}');
INSERT INTO waystone.step_batches_0 VALUES (0, 'main', 9, now() - interval '0.441123 seconds', '{6}', '{4294967299}', '{17180393472}');
INSERT INTO waystone.step_batches_0 VALUES (0, 'main', 10, now() - interval '0.421873 seconds', '{6}', '{8589934595}', '{17180393472}');
INSERT INTO waystone.step_batches_0 VALUES (0, 'main', 19, now() - interval '0.240661 seconds', '{1,2,3}', '{4294967296,4294967297,4294967298}', '{17180393472,17180393472,17180393472}');
INSERT INTO waystone.step_batches_0 VALUES (0, 'main', 20, now() - interval '0.220186 seconds', '{1,2,3}', '{8589934592,8589934593,8589934594}', '{17180393472,17180393472,17180393472}');
INSERT INTO waystone.step_batches_0 VALUES (0, 'meadow', 21, now() - interval '0.210834 seconds', '{4}', '{1}', '{51539607568}');
INSERT INTO waystone.step_batches_0 VALUES (0, 'main', 21, now() - interval '0.201369 seconds', '{1,2,3}', '{12884901888,12884901889,12884901890}', '{17180393472,17180393472,17180393472}');
INSERT INTO waystone.step_batches_0 VALUES (0, 'main', 22, now() - interval '0.181501 seconds', '{1,2,3}', '{17179869184,17179869185,17179869186}', '{17180393472,17180393472,17180393472}');
INSERT INTO waystone.step_batches_0 VALUES (0, 'meadow', 23, now() - interval '0.172283 seconds', '{4}', '{4294967297}', '{51540131840}');
INSERT INTO waystone.step_batches_0 VALUES (0, 'main', 23, now() - interval '0.161744 seconds', '{1,2,3}', '{21474836480,21474836481,21474836482}', '{17180393472,17180393472,17180393472}');
INSERT INTO waystone.step_batches_0 VALUES (0, 'main', 24, now() - interval '0.141813 seconds', '{1,2,3}', '{25769803776,25769803777,25769803778}', '{17180393472,17180393472,17180393472}');
INSERT INTO waystone.step_batches_0 VALUES (0, 'meadow', 25, now() - interval '0.131773 seconds', '{4}', '{8589934593}', '{51540131840}');
INSERT INTO waystone.step_batches_0 VALUES (0, 'main', 25, now() - interval '0.121900 seconds', '{1,2,3}', '{30064771072,30064771073,30064771074}', '{17180393472,17180393472,17180393472}');
INSERT INTO waystone.step_batches_0 VALUES (0, 'main', 26, now() - interval '0.101886 seconds', '{1,2,3}', '{34359738368,34359738369,34359738370}', '{17180393472,17180393472,17180393472}');
INSERT INTO waystone.step_batches_0 VALUES (0, 'meadow', 27, now() - interval '0.092472 seconds', '{4}', '{12884901889}', '{51540131840}');
INSERT INTO waystone.step_batches_0 VALUES (0, 'main', 27, now() - interval '0.081978 seconds', '{1,2,3}', '{38654705664,38654705665,38654705666}', '{17180393472,17180393472,17180393472}');

INSERT INTO waystone.streams OVERRIDING SYSTEM VALUE VALUES ('main', 'lift', 0, 30, NULL, 1, 0, false, '{"struct": {"at": "u8"}}', 1);

INSERT INTO waystone.tokens OVERRIDING SYSTEM VALUE VALUES (1, '\x2741458cf970bcbc107ef2c20c2ebc1654aeed0c2664e891fec86a132dc9492a', 1, now() - interval '0.565114 seconds', 'token_replaced');
INSERT INTO waystone.tokens OVERRIDING SYSTEM VALUE VALUES (2, '\x707bbd25ad051a10489b146ab8300e3b3fd80e3b8f1952db361809685f5559e2', 1, now() - interval '0.540604 seconds', NULL);
INSERT INTO waystone.tokens OVERRIDING SYSTEM VALUE VALUES (3, '\x29c27c1765329eaa571712899cd3fc50ac30c6da06c4500fed13562f33aac232', 2, now() - interval '0.516617 seconds', NULL);
INSERT INTO waystone.tokens OVERRIDING SYSTEM VALUE VALUES (4, '\x84233f344caaeb16c58b0dab97a288c2fd6db81955d1c74af8d925107437dea4', 3, now() - interval '0.499869 seconds', NULL);
INSERT INTO waystone.tokens OVERRIDING SYSTEM VALUE VALUES (5, '\xd292351e1b81d3928c9c721e21e597312f030b13e6e941bee79951ec0dd8190c', 4, now() - interval '0.478943 seconds', NULL);
INSERT INTO waystone.tokens OVERRIDING SYSTEM VALUE VALUES (6, '\xcbf97906f23ad774bcdf0989f9a21ce7ac9fc62bbf11628c25a64ce7a69d43f2', 5, now() - interval '0.470229 seconds', NULL);
INSERT INTO waystone.tokens OVERRIDING SYSTEM VALUE VALUES (7, '\xe130ef572f0da20721119e4b9080e7c5d45c0d421a27460e95e471843c3f1f8d', 6, now() - interval '0.467303 seconds', 'token_revoked');

INSERT INTO waystone.world_clocks VALUES ('meadow', 3152345243723960299, 1, 27, 8, 2, 3152345243723960299, NULL);
INSERT INTO waystone.world_clocks VALUES ('main', 3152345243723960299, 1, 27, 45, 2, 3152345243723960299, NULL);

INSERT INTO waystone.worlds OVERRIDING SYSTEM VALUE VALUES ('main', 1, 2, 0, 0, 64, 5, 0, 0, 'tile', 20, 16, NULL, 16, 72, 2, 10, 6, now() - interval '0.792298 seconds');
INSERT INTO waystone.worlds OVERRIDING SYSTEM VALUE VALUES ('meadow', 2, 2, 0, 0, 32, 2, 0, 0, 'free', 20, 16, NULL, 16, 400, 2, 10, 6, now() - interval '0.713049 seconds');

SELECT pg_catalog.setval('waystone.characters_character_no_seq', 6, true);

SELECT pg_catalog.setval('waystone.commands_command_id_seq', 9, true);

SELECT pg_catalog.setval('waystone.events_event_id_seq', 12, true);

SELECT pg_catalog.setval('waystone.map_names_map_no_seq', 3, true);

SELECT pg_catalog.setval('waystone.stream_calls_call_id_seq', 1, false);

SELECT pg_catalog.setval('waystone.streams_stream_no_seq', 1, true);

SELECT pg_catalog.setval('waystone.tokens_token_no_seq', 7, true);

SELECT pg_catalog.setval('waystone.worlds_world_no_seq', 2, true);

ALTER TABLE ONLY waystone.assets
    ADD CONSTRAINT assets_pkey PRIMARY KEY (world, name);

ALTER TABLE ONLY waystone.characters
    ADD CONSTRAINT characters_character_no_key UNIQUE (character_no);

ALTER TABLE ONLY waystone.characters
    ADD CONSTRAINT characters_pkey PRIMARY KEY (character_id);

ALTER TABLE ONLY waystone.commands
    ADD CONSTRAINT commands_pkey PRIMARY KEY (command_id);

ALTER TABLE ONLY waystone.consumers
    ADD CONSTRAINT consumers_pkey PRIMARY KEY (consumer);

ALTER TABLE ONLY waystone.deleted_characters
    ADD CONSTRAINT deleted_characters_pkey PRIMARY KEY (character_no);

ALTER TABLE ONLY waystone.deletions
    ADD CONSTRAINT deletions_pkey PRIMARY KEY (character_no);

ALTER TABLE ONLY waystone.event_horizons
    ADD CONSTRAINT event_horizons_pkey PRIMARY KEY (world);

ALTER TABLE ONLY waystone.gate_access
    ADD CONSTRAINT gate_access_pkey PRIMARY KEY (character_no, world, name);

ALTER TABLE ONLY waystone.gate_locks
    ADD CONSTRAINT gate_locks_pkey PRIMARY KEY (world, name);

ALTER TABLE ONLY waystone.history_parts
    ADD CONSTRAINT history_parts_pkey PRIMARY KEY (history, part);

ALTER TABLE ONLY waystone.map_names
    ADD CONSTRAINT map_is_numbered_once UNIQUE (world, map_id);

ALTER TABLE ONLY waystone.map_names
    ADD CONSTRAINT map_names_pkey PRIMARY KEY (map_no);

ALTER TABLE ONLY waystone.maps
    ADD CONSTRAINT maps_pkey PRIMARY KEY (world, map_id);

ALTER TABLE ONLY waystone.npcs
    ADD CONSTRAINT npcs_pkey PRIMARY KEY (world, npc_id);

ALTER TABLE ONLY waystone.objects
    ADD CONSTRAINT objects_pkey PRIMARY KEY (world, name);

ALTER TABLE ONLY waystone.servers
    ADD CONSTRAINT servers_pkey PRIMARY KEY (server_id);

ALTER TABLE ONLY waystone.streams
    ADD CONSTRAINT stream_index_is_used_once UNIQUE (world, index);

ALTER TABLE ONLY waystone.streams
    ADD CONSTRAINT streams_pkey PRIMARY KEY (world, stream);

ALTER TABLE ONLY waystone.tokens
    ADD CONSTRAINT tokens_pkey PRIMARY KEY (token_no);

ALTER TABLE ONLY waystone.tokens
    ADD CONSTRAINT tokens_token_hash_key UNIQUE (token_hash);

ALTER TABLE ONLY waystone.world_clocks
    ADD CONSTRAINT world_clocks_pkey PRIMARY KEY (world);

ALTER TABLE ONLY waystone.worlds
    ADD CONSTRAINT worlds_pkey PRIMARY KEY (world);

ALTER TABLE ONLY waystone.worlds
    ADD CONSTRAINT worlds_world_no_key UNIQUE (world_no);

CREATE UNIQUE INDEX character_has_one_live_token ON waystone.tokens USING btree (character_no) WHERE (ended IS NULL);

CREATE INDEX characters_present_by_map ON waystone.characters USING btree (world, map_id) WHERE present;

CREATE INDEX characters_that_are_guests ON waystone.characters USING btree (character_no) WHERE guest;

CREATE INDEX commands_that_add_or_remove_npcs ON waystone.commands USING btree (world, ((arguments ->> 'npc_id'::text)), command_id) WHERE (kind = ANY (ARRAY['spawn_npc'::text, 'remove_npc'::text]));

CREATE INDEX commands_that_teleport ON waystone.commands USING btree (character_no, command_id) WHERE (kind = 'teleport'::text);

CREATE INDEX events_in_order ON ONLY waystone.events USING btree (world, event_id);

CREATE INDEX events_0_world_event_id_idx ON waystone.events_0 USING btree (world, event_id);

CREATE INDEX events_1_world_event_id_idx ON waystone.events_1 USING btree (world, event_id);

CREATE INDEX events_2_world_event_id_idx ON waystone.events_2 USING btree (world, event_id);

CREATE INDEX events_3_world_event_id_idx ON waystone.events_3 USING btree (world, event_id);

CREATE INDEX events_4_world_event_id_idx ON waystone.events_4 USING btree (world, event_id);

CREATE INDEX events_5_world_event_id_idx ON waystone.events_5 USING btree (world, event_id);

CREATE INDEX events_6_world_event_id_idx ON waystone.events_6 USING btree (world, event_id);

CREATE INDEX events_7_world_event_id_idx ON waystone.events_7 USING btree (world, event_id);

CREATE INDEX maps_by_extent ON waystone.maps USING gist (box(point((origin_x)::double precision, (origin_y)::double precision), point((((origin_x + width) - 1))::double precision, (((origin_y + height) - 1))::double precision)));

CREATE INDEX step_batches_by_time ON ONLY waystone.step_batches USING btree (world, committed_at);

CREATE INDEX step_batches_0_world_committed_at_idx ON waystone.step_batches_0 USING btree (world, committed_at);

CREATE INDEX step_batches_1_world_committed_at_idx ON waystone.step_batches_1 USING btree (world, committed_at);

CREATE INDEX step_batches_2_world_committed_at_idx ON waystone.step_batches_2 USING btree (world, committed_at);

CREATE INDEX step_batches_3_world_committed_at_idx ON waystone.step_batches_3 USING btree (world, committed_at);

CREATE INDEX step_batches_4_world_committed_at_idx ON waystone.step_batches_4 USING btree (world, committed_at);

CREATE INDEX step_batches_5_world_committed_at_idx ON waystone.step_batches_5 USING btree (world, committed_at);

CREATE INDEX step_batches_6_world_committed_at_idx ON waystone.step_batches_6 USING btree (world, committed_at);

CREATE INDEX step_batches_7_world_committed_at_idx ON waystone.step_batches_7 USING btree (world, committed_at);

CREATE INDEX stream_calls_by_subject ON waystone.stream_calls USING btree (world, stream_no, character_id, part);

CREATE INDEX tokens_by_character ON waystone.tokens USING btree (character_no);

ALTER INDEX waystone.events_in_order ATTACH PARTITION waystone.events_0_world_event_id_idx;

ALTER INDEX waystone.events_in_order ATTACH PARTITION waystone.events_1_world_event_id_idx;

ALTER INDEX waystone.events_in_order ATTACH PARTITION waystone.events_2_world_event_id_idx;

ALTER INDEX waystone.events_in_order ATTACH PARTITION waystone.events_3_world_event_id_idx;

ALTER INDEX waystone.events_in_order ATTACH PARTITION waystone.events_4_world_event_id_idx;

ALTER INDEX waystone.events_in_order ATTACH PARTITION waystone.events_5_world_event_id_idx;

ALTER INDEX waystone.events_in_order ATTACH PARTITION waystone.events_6_world_event_id_idx;

ALTER INDEX waystone.events_in_order ATTACH PARTITION waystone.events_7_world_event_id_idx;

ALTER INDEX waystone.step_batches_by_time ATTACH PARTITION waystone.step_batches_0_world_committed_at_idx;

ALTER INDEX waystone.step_batches_by_time ATTACH PARTITION waystone.step_batches_1_world_committed_at_idx;

ALTER INDEX waystone.step_batches_by_time ATTACH PARTITION waystone.step_batches_2_world_committed_at_idx;

ALTER INDEX waystone.step_batches_by_time ATTACH PARTITION waystone.step_batches_3_world_committed_at_idx;

ALTER INDEX waystone.step_batches_by_time ATTACH PARTITION waystone.step_batches_4_world_committed_at_idx;

ALTER INDEX waystone.step_batches_by_time ATTACH PARTITION waystone.step_batches_5_world_committed_at_idx;

ALTER INDEX waystone.step_batches_by_time ATTACH PARTITION waystone.step_batches_6_world_committed_at_idx;

ALTER INDEX waystone.step_batches_by_time ATTACH PARTITION waystone.step_batches_7_world_committed_at_idx;

CREATE TRIGGER announce_world_change BEFORE UPDATE ON waystone.worlds FOR EACH ROW EXECUTE FUNCTION waystone.announce_world_change();

CREATE TRIGGER refuse_direct_write BEFORE INSERT OR DELETE OR UPDATE OR TRUNCATE ON waystone.characters FOR EACH STATEMENT EXECUTE FUNCTION waystone.refuse_direct_write();

CREATE TRIGGER refuse_direct_write BEFORE INSERT OR DELETE OR UPDATE OR TRUNCATE ON waystone.gate_access FOR EACH STATEMENT EXECUTE FUNCTION waystone.refuse_direct_write();

CREATE TRIGGER refuse_direct_write BEFORE INSERT OR DELETE OR UPDATE OR TRUNCATE ON waystone.gate_locks FOR EACH STATEMENT EXECUTE FUNCTION waystone.refuse_direct_write();

CREATE TRIGGER refuse_direct_write BEFORE INSERT OR DELETE OR UPDATE OR TRUNCATE ON waystone.npcs FOR EACH STATEMENT EXECUTE FUNCTION waystone.refuse_direct_write();

ALTER TABLE ONLY game.loot
    ADD CONSTRAINT loot_world_name_fkey FOREIGN KEY (world, name) REFERENCES waystone.objects(world, name) ON DELETE CASCADE;

ALTER TABLE ONLY game.music
    ADD CONSTRAINT music_world_map_id_fkey FOREIGN KEY (world, map_id) REFERENCES waystone.maps(world, map_id) ON DELETE CASCADE;

ALTER TABLE ONLY game.purses
    ADD CONSTRAINT purses_character_id_fkey FOREIGN KEY (character_id) REFERENCES waystone.characters(character_id);

ALTER TABLE ONLY game.shops
    ADD CONSTRAINT shops_world_npc_id_fkey FOREIGN KEY (world, npc_id) REFERENCES waystone.npcs(world, npc_id) ON DELETE CASCADE;

ALTER TABLE ONLY game.weather
    ADD CONSTRAINT weather_world_fkey FOREIGN KEY (world) REFERENCES waystone.worlds(world) ON DELETE CASCADE;

ALTER TABLE ONLY waystone.assets
    ADD CONSTRAINT assets_world_fkey FOREIGN KEY (world) REFERENCES waystone.worlds(world);

ALTER TABLE ONLY waystone.maps
    ADD CONSTRAINT maps_world_fkey FOREIGN KEY (world) REFERENCES waystone.worlds(world);

ALTER TABLE ONLY waystone.objects
    ADD CONSTRAINT objects_world_fkey FOREIGN KEY (world) REFERENCES waystone.worlds(world);

ALTER TABLE ONLY waystone.streams
    ADD CONSTRAINT streams_world_fkey FOREIGN KEY (world) REFERENCES waystone.worlds(world) ON DELETE CASCADE;

GRANT USAGE ON SCHEMA game TO first_game;
GRANT USAGE ON SCHEMA game TO first_designer;

GRANT USAGE ON SCHEMA waystone TO first_game;
GRANT USAGE ON SCHEMA waystone TO first_reader;
GRANT USAGE ON SCHEMA waystone TO first_designer;

GRANT SELECT ON TABLE waystone.streams TO first_game;
GRANT SELECT ON TABLE waystone.streams TO first_reader;

REVOKE ALL ON FUNCTION waystone.add_stream_call(target waystone.streams, character_id text, part text, value jsonb) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.admin_call(function_name text, arguments jsonb) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.advance_tick(world_name text, lock_no integer, claimant bigint, own_epoch bigint, previous_tick bigint, new_tick bigint, new_highest_revision bigint, new_placed_version bigint) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.announce_world_change() FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.argument_literal(name text, type regtype, value jsonb) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.begin_import(world_name text, new_origin_x integer, new_origin_y integer, new_width integer, new_height integer, spawn_x integer, spawn_y integer, new_motion text, new_tick_ms double precision, new_speed_px double precision, new_run_factor double precision, new_view_distance integer, new_tile_px integer, new_hitbox_width integer, new_hitbox_height integer, new_guests boolean, only_if_absent boolean) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.begin_stream_change(world text) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.call_text(callee pg_proc, arguments jsonb) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.characters_in_area(world text, name text) FROM PUBLIC;
GRANT ALL ON FUNCTION waystone.characters_in_area(world text, name text) TO first_game;
GRANT ALL ON FUNCTION waystone.characters_in_area(world text, name text) TO first_reader;

REVOKE ALL ON FUNCTION waystone.characters_near(world text, x integer, y integer, radius integer) FROM PUBLIC;
GRANT ALL ON FUNCTION waystone.characters_near(world text, x integer, y integer, radius integer) TO first_game;
GRANT ALL ON FUNCTION waystone.characters_near(world text, x integer, y integer, radius integer) TO first_reader;

REVOKE ALL ON FUNCTION waystone.claim_world(world_name text, claimant bigint, only_if_mine boolean) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.clear_stream_state(world text, stream text, character_id text) FROM PUBLIC;
GRANT ALL ON FUNCTION waystone.clear_stream_state(world text, stream text, character_id text) TO first_game;

REVOKE ALL ON FUNCTION waystone.coming_world(character_id text, purpose text) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.create_character(character_id text, world text, world_tile_x integer, world_tile_y integer, display_name text) FROM PUBLIC;
GRANT ALL ON FUNCTION waystone.create_character(character_id text, world text, world_tile_x integer, world_tile_y integer, display_name text) TO first_game;

REVOKE ALL ON FUNCTION waystone.create_guest(world text, display_name text) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.default_world() FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.define_stream(world text, stream text, rate double precision, fast double precision, keepalive double precision, epsilon double precision, per_character boolean, schema jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION waystone.define_stream(world text, stream text, rate double precision, fast double precision, keepalive double precision, epsilon double precision, per_character boolean, schema jsonb) TO first_game;

REVOKE ALL ON FUNCTION waystone.delete_character(character_id text) FROM PUBLIC;
GRANT ALL ON FUNCTION waystone.delete_character(character_id text) TO first_game;

GRANT SELECT ON TABLE waystone.worlds TO first_game;
GRANT SELECT ON TABLE waystone.worlds TO first_reader;
GRANT SELECT ON TABLE waystone.worlds TO first_designer;

GRANT REFERENCES(world) ON TABLE waystone.worlds TO first_game;

GRANT UPDATE(tick_ms) ON TABLE waystone.worlds TO first_designer;

REVOKE ALL ON FUNCTION waystone.describe_world(w waystone.worlds) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.end_token(character_no bigint, reason text) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.enqueue(character_id text, purpose text, kind text, arguments jsonb) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.enqueue_access(character_id text, name text, world text, allowed boolean) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.enqueue_for_world(world text, kind text, arguments jsonb) FROM PUBLIC;

GRANT SELECT ON TABLE waystone.characters TO first_game;
GRANT SELECT ON TABLE waystone.characters TO first_reader;

GRANT UPDATE(frozen) ON TABLE waystone.characters TO first_game;

GRANT REFERENCES(character_id) ON TABLE waystone.characters TO first_game;
GRANT SELECT(character_id),REFERENCES(character_id) ON TABLE waystone.characters TO first_designer;

GRANT UPDATE(world) ON TABLE waystone.characters TO first_game;

GRANT UPDATE(map_id) ON TABLE waystone.characters TO first_game;

GRANT UPDATE(local_tile_x) ON TABLE waystone.characters TO first_game;

GRANT UPDATE(local_tile_y) ON TABLE waystone.characters TO first_game;

GRANT UPDATE(world_tile_x) ON TABLE waystone.characters TO first_game;
GRANT SELECT(world_tile_x) ON TABLE waystone.characters TO first_designer;

GRANT UPDATE(world_tile_y) ON TABLE waystone.characters TO first_game;

GRANT UPDATE(display_name) ON TABLE waystone.characters TO first_game;

GRANT UPDATE(metadata) ON TABLE waystone.characters TO first_game;

REVOKE ALL ON FUNCTION waystone.find_character(character_id text, purpose text) FROM PUBLIC;

GRANT SELECT ON TABLE waystone.objects TO first_game;
GRANT SELECT ON TABLE waystone.objects TO first_reader;
GRANT SELECT ON TABLE waystone.objects TO first_designer;

REVOKE ALL ON FUNCTION waystone.find_gate(world text, name text) FROM PUBLIC;

GRANT SELECT ON TABLE waystone.maps TO first_game;
GRANT SELECT ON TABLE waystone.maps TO first_reader;
GRANT SELECT ON TABLE waystone.maps TO first_designer;

REVOKE ALL ON FUNCTION waystone.find_open_tile(world text, x integer, y integer) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.find_stream(world text, stream text) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.find_world(world text) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.finish_commands(world_name text, command_ids bigint[], accepted boolean[]) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.finish_deletions() FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.finish_import(world_name text) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.finish_shared_tick(world_name text) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.follow(character_id text, target_character_id text) FROM PUBLIC;
GRANT ALL ON FUNCTION waystone.follow(character_id text, target_character_id text) TO first_game;

REVOKE ALL ON FUNCTION waystone.follow_npc(character_id text, npc_id text) FROM PUBLIC;
GRANT ALL ON FUNCTION waystone.follow_npc(character_id text, npc_id text) TO first_game;

REVOKE ALL ON FUNCTION waystone.forget_aged(token_lifetime interval, step_retention interval) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.free_stream_index(world text) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone."freeze"(character_id text) FROM PUBLIC;
GRANT ALL ON FUNCTION waystone."freeze"(character_id text) TO first_game;

REVOKE ALL ON FUNCTION waystone.game_role_mark() FROM PUBLIC;
GRANT ALL ON FUNCTION waystone.game_role_mark() TO first_game;

REVOKE ALL ON FUNCTION waystone.grant_access(character_id text, name text, world text) FROM PUBLIC;
GRANT ALL ON FUNCTION waystone.grant_access(character_id text, name text, world text) TO first_game;

REVOKE ALL ON FUNCTION waystone.grant_functions(role text, VARIADIC kinds text[]) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.grant_game_role(role text) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.grant_reader_role(role text) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.heat_map(world text, "from" timestamp with time zone, "to" timestamp with time zone, cell_size integer) FROM PUBLIC;
GRANT ALL ON FUNCTION waystone.heat_map(world text, "from" timestamp with time zone, "to" timestamp with time zone, cell_size integer) TO first_game;
GRANT ALL ON FUNCTION waystone.heat_map(world text, "from" timestamp with time zone, "to" timestamp with time zone, cell_size integer) TO first_reader;

REVOKE ALL ON FUNCTION waystone.insert_character(character_id text, display_name text, guest boolean, map waystone.maps, x integer, y integer) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.is_open(world text, x integer, y integer, character_id text) FROM PUBLIC;
GRANT ALL ON FUNCTION waystone.is_open(world text, x integer, y integer, character_id text) TO first_game;
GRANT ALL ON FUNCTION waystone.is_open(world text, x integer, y integer, character_id text) TO first_reader;
GRANT ALL ON FUNCTION waystone.is_open(world text, x integer, y integer, character_id text) TO first_designer;

REVOKE ALL ON FUNCTION waystone.issue_token(character_id text) FROM PUBLIC;
GRANT ALL ON FUNCTION waystone.issue_token(character_id text) TO first_game;

REVOKE ALL ON FUNCTION waystone.join_tick(world_name text, claimant bigint, own_epoch bigint) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.lock_consumer(consumer text) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.lock_door(world text, name text) FROM PUBLIC;
GRANT ALL ON FUNCTION waystone.lock_door(world text, name text) TO first_game;

REVOKE ALL ON FUNCTION waystone.login(request jsonb, token_hash bytea, as_guest boolean) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.map_at(world text, x integer, y integer) FROM PUBLIC;
GRANT ALL ON FUNCTION waystone.map_at(world text, x integer, y integer) TO first_game;
GRANT ALL ON FUNCTION waystone.map_at(world text, x integer, y integer) TO first_reader;

REVOKE ALL ON FUNCTION waystone.mask_holds(mask bytea, width integer, height integer, x bigint, y bigint) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.message_arguments(data jsonb) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.motion_steps(settings waystone.worlds) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.move(character_id text, x integer, y integer, nearest boolean) FROM PUBLIC;
GRANT ALL ON FUNCTION waystone.move(character_id text, x integer, y integer, nearest boolean) TO first_game;

REVOKE ALL ON FUNCTION waystone.npc_is_coming(world text, npc_id text) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.open_door(world text, name text) FROM PUBLIC;
GRANT ALL ON FUNCTION waystone.open_door(world text, name text) TO first_game;

REVOKE ALL ON FUNCTION waystone.place_npcs(world_name text) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.positions_at(world text, "time" timestamp with time zone) FROM PUBLIC;
GRANT ALL ON FUNCTION waystone.positions_at(world text, "time" timestamp with time zone) TO first_game;
GRANT ALL ON FUNCTION waystone.positions_at(world text, "time" timestamp with time zone) TO first_reader;

REVOKE ALL ON FUNCTION waystone.presence(world text) FROM PUBLIC;
GRANT ALL ON FUNCTION waystone.presence(world text) TO first_game;
GRANT ALL ON FUNCTION waystone.presence(world text) TO first_reader;

REVOKE ALL ON FUNCTION waystone.present_in_box(world text, west bigint, north bigint, east bigint, south bigint) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.quoted(value text) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.read_choice(name text, value jsonb, VARIADIC choices text[]) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.read_integer(name text, value jsonb) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.read_json(name text, value jsonb, json_type text) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.read_npc_setting(world text, name text, value jsonb) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.read_npc_settings(world text, settings jsonb) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.read_patrol(world text, patrol jsonb) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.read_text(name text, value jsonb) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.read_time(name text, value jsonb) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.reader_role_mark() FROM PUBLIC;
GRANT ALL ON FUNCTION waystone.reader_role_mark() TO first_game;
GRANT ALL ON FUNCTION waystone.reader_role_mark() TO first_reader;

REVOKE ALL ON FUNCTION waystone.refuse_character(character_id text, purpose text) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.refuse_direct_write() FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.refuse_if(fault text) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.refuse_value(name text, expected text, value jsonb) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.remove_npc(world text, npc_id text) FROM PUBLIC;
GRANT ALL ON FUNCTION waystone.remove_npc(world text, npc_id text) TO first_game;

REVOKE ALL ON FUNCTION waystone.remove_stream(world text, stream text) FROM PUBLIC;
GRANT ALL ON FUNCTION waystone.remove_stream(world text, stream text) TO first_game;

REVOKE ALL ON FUNCTION waystone.replace_token(character_no bigint, token_hash bytea) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.require_between(name text, value integer, low integer, high integer) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.require_coordinate(name text, value integer) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.require_document(name text, value jsonb, max_bytes integer) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.require_given(name text, value anyelement) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.require_in_bounds(world text, x integer, y integer) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.require_name(name text, value text) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.require_npc(world text, npc_id text, purpose text) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.reset_access(character_id text, name text, world text) FROM PUBLIC;
GRANT ALL ON FUNCTION waystone.reset_access(character_id text, name text, world text) TO first_game;

REVOKE ALL ON FUNCTION waystone.result_columns(callee pg_proc) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.revoke_access(character_id text, name text, world text) FROM PUBLIC;
GRANT ALL ON FUNCTION waystone.revoke_access(character_id text, name text, world text) TO first_game;

REVOKE ALL ON FUNCTION waystone.revoke_token(character_id text) FROM PUBLIC;
GRANT ALL ON FUNCTION waystone.revoke_token(character_id text) TO first_game;

REVOKE ALL ON FUNCTION waystone.rotate_history(history_name text, retention interval) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.scalar_fault(type text, value jsonb) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.schema_fault(schema jsonb, depth integer, INOUT types integer, OUT fault text) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.send_to_character(character_id text, data jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION waystone.send_to_character(character_id text, data jsonb) TO first_game;

REVOKE ALL ON FUNCTION waystone.send_to_map(world text, map_id text, data jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION waystone.send_to_map(world text, map_id text, data jsonb) TO first_game;

REVOKE ALL ON FUNCTION waystone.send_to_world(world text, data jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION waystone.send_to_world(world text, data jsonb) TO first_game;

REVOKE ALL ON FUNCTION waystone.set_display_name(character_id text, display_name text) FROM PUBLIC;
GRANT ALL ON FUNCTION waystone.set_display_name(character_id text, display_name text) TO first_game;

REVOKE ALL ON FUNCTION waystone.set_metadata(character_id text, metadata jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION waystone.set_metadata(character_id text, metadata jsonb) TO first_game;

REVOKE ALL ON FUNCTION waystone.set_stream_fast(world text, stream text, fast boolean, character_id text) FROM PUBLIC;
GRANT ALL ON FUNCTION waystone.set_stream_fast(world text, stream text, fast boolean, character_id text) TO first_game;

REVOKE ALL ON FUNCTION waystone.set_stream_state(world text, stream text, state jsonb, character_id text) FROM PUBLIC;
GRANT ALL ON FUNCTION waystone.set_stream_state(world text, stream text, state jsonb, character_id text) TO first_game;

REVOKE ALL ON FUNCTION waystone.settings_fault(given waystone.streams) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.shape_fault(schema jsonb, value jsonb) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.spawn_npc(world text, npc_id text, x integer, y integer, settings jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION waystone.spawn_npc(world text, npc_id text, x integer, y integer, settings jsonb) TO first_game;

REVOKE ALL ON FUNCTION waystone.state_fault(schema jsonb, state jsonb) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.steer_npc(world text, npc_id text, x integer, y integer, settings jsonb) FROM PUBLIC;
GRANT ALL ON FUNCTION waystone.steer_npc(world text, npc_id text, x integer, y integer, settings jsonb) TO first_game;

GRANT SELECT ON TABLE waystone.steps TO first_game;
GRANT SELECT ON TABLE waystone.steps TO first_reader;

REVOKE ALL ON FUNCTION waystone.steps_between(world text, "from" timestamp with time zone, "to" timestamp with time zone, max_count integer) FROM PUBLIC;
GRANT ALL ON FUNCTION waystone.steps_between(world text, "from" timestamp with time zone, "to" timestamp with time zone, max_count integer) TO first_game;
GRANT ALL ON FUNCTION waystone.steps_between(world text, "from" timestamp with time zone, "to" timestamp with time zone, max_count integer) TO first_reader;

REVOKE ALL ON FUNCTION waystone.stop(character_id text) FROM PUBLIC;
GRANT ALL ON FUNCTION waystone.stop(character_id text) TO first_game;

REVOKE ALL ON FUNCTION waystone.stream_fault(rule text, value jsonb) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.stream_urgent(world text, stream text, character_id text) FROM PUBLIC;
GRANT ALL ON FUNCTION waystone.stream_urgent(world text, stream text, character_id text) TO first_game;

REVOKE ALL ON FUNCTION waystone.struct_fault(fields jsonb, value jsonb) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.take_events(consumer text, max_count integer) FROM PUBLIC;
GRANT ALL ON FUNCTION waystone.take_events(consumer text, max_count integer) TO first_game;

REVOKE ALL ON FUNCTION waystone.take_stream_news(world text, server_id bigint, known_version text) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.teleport(character_id text, x integer, y integer, world text) FROM PUBLIC;
GRANT ALL ON FUNCTION waystone.teleport(character_id text, x integer, y integer, world text) TO first_game;
GRANT ALL ON FUNCTION waystone.teleport(character_id text, x integer, y integer, world text) TO first_designer;

REVOKE ALL ON FUNCTION waystone.transfer_character(traveller_no bigint, world_name text, landing jsonb) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.unfreeze(character_id text) FROM PUBLIC;
GRANT ALL ON FUNCTION waystone.unfreeze(character_id text) TO first_game;

REVOKE ALL ON FUNCTION waystone.whole_number_fault(value jsonb, low bigint, high bigint) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.world_has_lease(world text) FROM PUBLIC;

REVOKE ALL ON FUNCTION waystone.worlds_with_events(places jsonb) FROM PUBLIC;

GRANT SELECT ON TABLE waystone.character_access TO first_game;
GRANT SELECT ON TABLE waystone.character_access TO first_reader;

GRANT SELECT,INSERT ON TABLE game.character_access TO first_game;

GRANT SELECT,INSERT ON TABLE game.purses TO first_game;

GRANT SELECT,INSERT ON TABLE game.characters TO first_game;

GRANT SELECT ON TABLE waystone.consumers TO first_game;
GRANT SELECT ON TABLE waystone.consumers TO first_reader;

GRANT SELECT,INSERT ON TABLE game.consumers TO first_game;

GRANT SELECT ON TABLE waystone.events TO first_game;
GRANT SELECT ON TABLE waystone.events TO first_reader;

GRANT SELECT,INSERT ON TABLE game.events TO first_game;

GRANT SELECT ON TABLE waystone.gates TO first_game;
GRANT SELECT ON TABLE waystone.gates TO first_reader;

GRANT SELECT,INSERT ON TABLE game.gates TO first_game;

GRANT SELECT,INSERT ON TABLE game.loot TO first_game;

GRANT SELECT ON TABLE waystone.world_owners TO first_game;
GRANT SELECT ON TABLE waystone.world_owners TO first_reader;

GRANT SELECT ON TABLE waystone.map_presence TO first_game;
GRANT SELECT ON TABLE waystone.map_presence TO first_reader;

GRANT SELECT,INSERT ON TABLE game.map_presence TO first_game;

GRANT SELECT,INSERT ON TABLE game.music TO first_game;

GRANT SELECT,INSERT ON TABLE game.maps TO first_game;

GRANT SELECT,INSERT ON TABLE game.near_the_chest TO first_game;

GRANT SELECT,INSERT ON TABLE game.shops TO first_game;

GRANT SELECT ON TABLE waystone.npcs TO first_game;
GRANT SELECT ON TABLE waystone.npcs TO first_reader;
GRANT SELECT ON TABLE waystone.npcs TO first_designer;

GRANT SELECT,INSERT ON TABLE game.npcs TO first_game;

GRANT SELECT,INSERT ON TABLE game.objects TO first_game;

GRANT SELECT,INSERT ON TABLE game.steps TO first_game;

GRANT SELECT,INSERT ON TABLE game.streams TO first_game;

GRANT SELECT,INSERT ON TABLE game.weather TO first_game;

GRANT SELECT,INSERT ON TABLE game.world_owners TO first_game;

GRANT SELECT,INSERT ON TABLE game.worlds TO first_game;
