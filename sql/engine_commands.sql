-- What becomes of commands once a tick has applied them, and how they follow a character between worlds.

-- Deletes the commands that ticks applied, and stores those effects that are the command itself.
CREATE OR REPLACE FUNCTION waystone.finish_commands(command_ids bigint[], accepted boolean[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    taken_count integer;
BEGIN
    WITH taken AS (
        DELETE FROM waystone.commands AS command
        USING unnest(command_ids, accepted) WITH ORDINALITY AS applied (command_id, is_accepted, turn)
        WHERE command.command_id = applied.command_id
        RETURNING command.command_id, world, character_no, kind, is_accepted, turn,
            CASE WHEN kind IN ('lock', 'set_access') THEN arguments END AS arguments
    ), locks AS (
        INSERT INTO waystone.gate_locks (world, name, locked)
        SELECT DISTINCT ON (1, 2) world, arguments ->> 'name', (arguments -> 'locked')::boolean
        FROM taken
        WHERE kind = 'lock' AND is_accepted
        ORDER BY 1, 2, turn DESC
        ON CONFLICT (world, name) DO UPDATE SET locked = excluded.locked
    ), access AS (
        SELECT DISTINCT ON (1, 2, 3) character_no, coalesce(arguments ->> 'world', world) AS world,
            arguments ->> 'name' AS name, (arguments ->> 'allowed')::boolean AS allowed, command_id
        FROM taken
        WHERE kind = 'set_access' AND is_accepted
        ORDER BY 1, 2, 3, turn DESC
    ), access_set AS (
        INSERT INTO waystone.gate_access (character_no, world, name, allowed)
        SELECT character_no, world, name, allowed
        FROM access
        -- The gate's world may have been removed since, and its name used again.
        WHERE allowed IS NOT NULL
            AND EXISTS (
                SELECT FROM waystone.worlds AS w WHERE w.world = access.world AND w.commands_after < access.command_id)
            AND EXISTS (SELECT FROM waystone.world_clocks AS k WHERE k.world = access.world FOR KEY SHARE)
        ON CONFLICT (character_no, world, name) DO UPDATE SET allowed = excluded.allowed
    ), access_reset AS (
        DELETE FROM waystone.gate_access AS stored
        USING access
        WHERE access.allowed IS NULL
            AND (stored.character_no, stored.world, stored.name) = (access.character_no, access.world, access.name)
    ), deletions AS (
        INSERT INTO waystone.deletions (character_no, world, command_id)
        SELECT character_no, world, command_id FROM taken WHERE kind = 'delete' AND is_accepted
        ON CONFLICT DO NOTHING
    )
    SELECT count(*) INTO taken_count FROM taken;
    -- A read can see a commit that no standby has yet, and a failover then takes it away.
    IF taken_count < cardinality(command_ids) THEN
        RAISE SQLSTATE @STATE_DIVERGED@ USING MESSAGE = 'a command that the tick applied is no longer in the database';
    END IF;
END
$$;

-- A command waits under its character's world. Puts that right for these, and returns the worlds that got any.
CREATE OR REPLACE FUNCTION waystone.reroute_commands(character_nos bigint[]) RETURNS SETOF text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan
SET enable_seqscan = off SET enable_hashjoin = off SET enable_mergejoin = off AS $$
BEGIN
    RETURN QUERY
    WITH rerouted AS (
        UPDATE waystone.commands AS k
        SET world = c.world
        FROM waystone.characters AS c
        WHERE c.character_no = ANY (character_nos) AND k.character_no = c.character_no AND k.world <> c.world
        RETURNING k.world
    )
    SELECT DISTINCT world FROM rerouted;
END
$$;

-- A transaction that was open while its character changed worlds leaves a command under the old one. Either world
-- reroutes it on meeting it. For when the old one is not served, this looks at the newest commands and at a sample.
CREATE OR REPLACE FUNCTION waystone.reroute_stray_commands() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET lock_timeout = '100ms' AS $$
DECLARE
    newest bigint := (SELECT max(command_id) FROM waystone.commands);
    sample_from bigint := newest - random() * (newest - (SELECT min(command_id) FROM waystone.commands));
BEGIN
    PERFORM waystone.notify_servers(@NOTICE_COMMANDS@, world)
    FROM waystone.reroute_commands(ARRAY(
        SELECT k.character_no
        FROM (
            (SELECT character_no, world FROM waystone.commands ORDER BY command_id DESC LIMIT 500)
            UNION
            (SELECT character_no, world FROM waystone.commands WHERE command_id >= sample_from ORDER BY command_id LIMIT 500)
        ) AS k
        WHERE k.world <> (SELECT c.world FROM waystone.characters AS c WHERE c.character_no = k.character_no))) AS world
    WHERE newest IS NOT NULL;
END
$$;

-- Moves rows to other worlds and queues their arrivals. A landing names an object or a tile, else the spawn is used.
CREATE OR REPLACE FUNCTION waystone.transfer_characters(character_nos bigint[], world_names text[], landings jsonb[])
RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan
SET enable_seqscan = off SET enable_hashjoin = off SET enable_mergejoin = off AS $$
BEGIN
    SELECT * INTO character_nos, world_names, landings
    FROM waystone.admit_transfers(character_nos, world_names, landings);

    UPDATE waystone.characters AS c
    SET world = t.world, map_id = place.map_id, world_tile_x = place.x, world_tile_y = place.y,
        local_tile_x = place.x - place.origin_x, local_tile_y = place.y - place.origin_y, pixel_x = NULL, pixel_y = NULL
    FROM unnest(character_nos, world_names, landings) AS t (character_no, world, landing)
    CROSS JOIN LATERAL (
        SELECT choice.x, choice.y, map.map_id, map.origin_x, map.origin_y
        FROM (
            SELECT o.world_tile_x + o.width / 2, o.world_tile_y + o.height / 2
            FROM waystone.world_objects AS o WHERE o.world = t.world AND o.name = t.landing ->> 'target'
            UNION ALL
            SELECT (t.landing ->> 'tile_x')::numeric::integer, (t.landing ->> 'tile_y')::numeric::integer
            UNION ALL
            SELECT w.spawn_tile_x, w.spawn_tile_y FROM waystone.worlds AS w WHERE w.world = t.world
        ) AS choice (x, y), waystone.map_at(t.world, choice.x, choice.y) AS map
        LIMIT 1
    ) AS place
    WHERE c.character_no = t.character_no;

    PERFORM waystone.refuse_altered_row(c.character_id)
    FROM unnest(character_nos, world_names) AS t (character_no, world)
    JOIN waystone.characters AS c USING (character_no)
    WHERE c.world <> t.world;

    PERFORM waystone.reroute_commands(character_nos);
    INSERT INTO waystone.commands (world, character_no, kind, arguments)
    SELECT unnest(world_names), unnest(character_nos), 'arrive', unnest(landings);
END
$$;
