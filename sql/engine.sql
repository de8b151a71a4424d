-- What servers call to own a world. None of it is for game code.

-- A server also holds an advisory lock on its id, so that one whose process died is gone at once.
CREATE OR REPLACE VIEW waystone.live_servers AS
SELECT server_id, url, worlds
FROM waystone.servers
WHERE expires_at > statement_timestamp()
    AND server_id IN (
        SELECT classid::bigint << 32 | objid::bigint
        FROM pg_catalog.pg_locks
        WHERE locktype = 'advisory' AND objsubid = 1 AND granted
    );
COMMENT ON VIEW waystone.live_servers IS 'The servers that are running.';

CREATE OR REPLACE VIEW waystone.world_owners AS
SELECT world, server_id, url
FROM waystone.world_clocks
JOIN waystone.live_servers USING (server_id);
COMMENT ON VIEW waystone.world_owners IS 'The worlds that are being served, and where.';

-- Raises the epoch, and only then reads the tick: no commit that was under way can land after that.
-- Returns the world's clock, unchanged if it is another server's or, with only_if_mine, no longer this one's.
CREATE OR REPLACE FUNCTION waystone.claim_world(world_name text, claimant bigint, only_if_mine boolean)
RETURNS SETOF waystone.world_clocks
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET lock_timeout = '2s' AS $$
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

-- The first statement of every tick. Locks the world's advisory key, then its clock.
CREATE OR REPLACE FUNCTION waystone.advance_tick(
    world_name text, lock_no integer, claimant bigint, own_epoch bigint, previous_tick bigint, new_tick bigint,
    new_highest_revision bigint, new_placed_version bigint
) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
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

-- The first statement on a heavy tick's other connections. A claim ends those too, since they share the key.
CREATE OR REPLACE FUNCTION waystone.join_tick(world_name text, claimant bigint, own_epoch bigint) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM pg_advisory_xact_lock_shared(2002876787, world_no) FROM waystone.worlds WHERE world = world_name;
    PERFORM FROM waystone.world_clocks WHERE world = world_name AND server_id = claimant AND epoch = own_epoch;
    IF NOT FOUND THEN
        RAISE SQLSTATE 'WS001' USING MESSAGE = 'the world''s epoch is not what this server last committed';
    END IF;
END
$$;

-- A heavy tick commits its history before some of its rows, so a fault in between leaves those a step behind.
-- Brings them up to it, after join_tick. Returns false if retention has taken that history.
CREATE OR REPLACE FUNCTION waystone.finish_shared_tick(world_name text) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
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

CREATE OR REPLACE VIEW waystone.open_history_parts AS
SELECT history, part
FROM waystone.history_parts
WHERE opened_at IS NOT NULL AND closed_at IS NULL;
COMMENT ON VIEW waystone.open_history_parts IS 'Internal: where new history goes.';

-- Deletes the commands that a tick applied, and stores those effects that are the command itself.
CREATE OR REPLACE FUNCTION waystone.finish_commands(world_name text, command_ids bigint[], accepted boolean[])
RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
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

-- Moves a row to another world and queues its arrival. `landing` names an object or a tile, else the spawn is used.
CREATE OR REPLACE FUNCTION waystone.transfer_character(traveller_no bigint, world_name text, landing jsonb)
RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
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

-- A tick's distance along an axis, in thousandths of a pixel: walking, diagonally, running, and both.
CREATE OR REPLACE FUNCTION waystone.motion_steps(settings waystone.worlds) RETURNS bigint[]
LANGUAGE sql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
    SELECT array_agg(round(settings.speed_px * settings.tick_ms * factor)::bigint ORDER BY kind)
    FROM unnest(ARRAY[1, 0.7071, settings.run_factor, settings.run_factor * 0.7071]) WITH ORDINALITY AS _ (factor, kind)
$$;

CREATE OR REPLACE FUNCTION waystone.describe_world(w waystone.worlds) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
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
