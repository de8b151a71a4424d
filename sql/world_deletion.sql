-- Emptying and deleting a world, for world_removal.sql, which gives the order of the locks.
-- Deleting the clock fences the world's owner, and turns back whoever is on their way in.

-- For a tick's transfers: returns those whose world is still there. The others' characters arrive where they are.
CREATE OR REPLACE FUNCTION waystone.admit_transfers(
    INOUT character_nos bigint[], INOUT world_names text[], INOUT landings jsonb[]
)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    locked text[] := ARRAY(SELECT world FROM waystone.world_clocks WHERE world = ANY (world_names) FOR KEY SHARE);
    turned_back bigint[] := ARRAY(
        SELECT t.character_no
        FROM unnest(character_nos, world_names, landings) AS t (character_no, world, landing)
        WHERE t.world <> ALL (locked)
            OR (t.landing -> 'command_id')::bigint <= (SELECT commands_after FROM waystone.worlds WHERE world = t.world));
BEGIN
    IF turned_back = '{}' THEN
        RETURN;
    END IF;
    WITH given AS (
        SELECT *, character_no IN (SELECT unnest(turned_back)) AS is_turned_back
        FROM unnest(character_nos, world_names, landings) AS t (character_no, world, landing)
    ), queued AS (
        INSERT INTO waystone.commands (world, character_no, kind, arguments)
        SELECT c.world, command.*
        FROM given
        JOIN waystone.characters AS c USING (character_no),
        LATERAL (
            SELECT c.character_no, 'arrive', jsonb_build_object('present', landing -> 'present')
            UNION ALL
            SELECT NULL, 'report', jsonb_build_object(
                'command_id', landing -> 'command_id', 'character_id', c.character_id, 'outcome', 'not_found')
            WHERE landing ? 'command_id'
        ) AS command
        WHERE is_turned_back
        RETURNING waystone.notify_servers(@NOTICE_COMMANDS@, world)::text
    )
    SELECT coalesce(array_agg(character_no), '{}'), coalesce(array_agg(world), '{}'), coalesce(array_agg(landing), '{}')
    INTO character_nos, world_names, landings
    FROM given
    WHERE NOT is_turned_back;
END
$$;

-- Events of a world whose clock the caller has deleted, so that they follow those of its last tick.
CREATE OR REPLACE FUNCTION waystone.add_last_events(
    clock waystone.world_clocks, type text, character_ids text[], data jsonb[]
) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    IF cardinality(data) > 0 THEN
        INSERT INTO waystone.events (part, committed_at, world, tick, type, character_id, data)
        SELECT (SELECT part FROM waystone.open_history_parts WHERE history = 'events'), (SELECT clock_timestamp()),
            clock.world, clock.tick, type, unnest(character_ids), unnest(data);
    END IF;
END
$$;

-- Ends the commands that only this world could have carried out. The rest will follow their characters.
-- Returns the characters that were arriving to be present.
CREATE OR REPLACE FUNCTION waystone.end_commands_of_world(clock waystone.world_clocks) RETURNS bigint[]
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    arriving bigint[];
    character_ids text[];
    outcomes jsonb[];
BEGIN
    WITH ended AS (
        DELETE FROM waystone.commands AS k
        WHERE k.world = clock.world AND coalesce((
            SELECT (k.arguments ->> 'world' = clock.world AND k.kind <> 'arrive') IS TRUE OR c.world = clock.world AND (
                k.kind = 'arrive' OR k.kind IN ('move', 'follow') AND NOT EXISTS (
                    SELECT FROM waystone.commands AS t
                    WHERE t.character_no = k.character_no AND t.kind = 'teleport' AND t.command_id < k.command_id
                        AND t.arguments ->> 'world' <> clock.world))
            FROM waystone.characters AS c
            WHERE c.character_no = k.character_no
        ), true)
        RETURNING k.*, CASE
            WHEN k.kind IN ('arrive', 'report') THEN (k.arguments -> 'command_id')::bigint
            WHEN k.kind NOT IN ('tiles', 'prop', 'prop_removed', 'timer', 'reload', 'private_state', 'action_result')
            THEN k.command_id
        END AS called_as
    )
    SELECT array_agg(character_no) FILTER (WHERE kind = 'arrive' AND arguments -> 'present' = 'true'),
        array_agg(CASE kind WHEN 'report' THEN arguments ->> 'character_id'
            ELSE (SELECT c.character_id FROM waystone.characters AS c WHERE c.character_no = ended.character_no) END
            ORDER BY command_id) FILTER (WHERE called_as IS NOT NULL),
        array_agg(CASE kind WHEN 'report' THEN arguments - 'character_id'
            ELSE jsonb_build_object('command_id', called_as, 'outcome', 'not_found') END
            ORDER BY command_id) FILTER (WHERE called_as IS NOT NULL)
    INTO arriving, character_ids, outcomes
    FROM ended;
    PERFORM waystone.add_last_events(clock, 'command_done', character_ids, outcomes);
    RETURN coalesce(arriving, '{}');
END
$$;

-- Sends every character to the exit, as a teleport would.
CREATE OR REPLACE FUNCTION waystone.empty_world(doomed waystone.worlds, clock waystone.world_clocks) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    exit_name text := (SELECT world FROM waystone.worlds WHERE world = doomed.exit_world);
    landing jsonb := CASE WHEN exit_name IS NULL THEN '{}' ELSE jsonb_strip_nulls(
        jsonb_build_object('tile_x', doomed.exit_tile_x, 'tile_y', doomed.exit_tile_y)) END;
    inside waystone.characters[] := ARRAY(
        SELECT c FROM waystone.characters AS c WHERE world = doomed.world AND present
        UNION ALL
        SELECT c FROM waystone.characters AS c WHERE world = doomed.world AND NOT present);
    character_nos bigint[] := ARRAY(SELECT character_no FROM unnest(inside));
    arriving bigint[];
BEGIN
    IF character_nos <> '{}' THEN
        exit_name := coalesce(exit_name, waystone.default_world());
        UPDATE waystone.deletions SET world = exit_name WHERE character_no = ANY (character_nos);
    END IF;
    arriving := waystone.end_commands_of_world(clock);
    IF character_nos <> '{}' THEN
        PERFORM waystone.add_last_events(clock, 'command_done', array_agg(character_id), array_agg(
            jsonb_build_object('command_id', errand -> 'command_id', 'outcome', 'not_found')))
        FROM unnest(inside)
        WHERE (errand -> 'command_id')::bigint > 0;
        PERFORM waystone.add_last_events(clock, 'left', array_agg(character_id), array_agg(
            jsonb_build_object('map_id', map_id, 'world_tile_x', world_tile_x, 'world_tile_y', world_tile_y)))
        FROM unnest(inside)
        WHERE present;
        -- An action that was still walking has not happened, so a repeat of it must not count as a duplicate.
        UPDATE waystone.characters
        SET sequence_token_no = nullif((errand -> 'earlier_token_no')::bigint, 0),
            last_sequence = (errand -> 'earlier_sequence')::bigint
        WHERE character_no = ANY (character_nos)
            AND (sequence_token_no, last_sequence) = ((errand -> 'token_no')::bigint, (errand -> 'sequence')::bigint);
        UPDATE waystone.characters
        SET present = false, errand = NULL, destination_tile_x = NULL, destination_tile_y = NULL
        WHERE character_no = ANY (character_nos);
        PERFORM waystone.transfer_characters(array_agg(character_no), array_agg(exit_name), array_agg(
            landing || jsonb_build_object('present', present OR character_no = ANY (arriving))))
        FROM unnest(inside);
        PERFORM waystone.notify_servers(@NOTICE_COMMANDS@, exit_name);
    END IF;
    PERFORM waystone.notify_servers(@NOTICE_COMMANDS@, destination)
    FROM waystone.reroute_commands(ARRAY(SELECT character_no FROM waystone.commands WHERE world = doomed.world))
        AS destination;
END
$$;

-- The world's row goes first, with the game's cascades, which may be slow: no tick waits for those.
CREATE OR REPLACE FUNCTION waystone.delete_world(doomed waystone.worlds, has_expired boolean) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    clock waystone.world_clocks;
    outcomes jsonb[];
BEGIN
    IF NOT doomed.created THEN
        PERFORM waystone.require_removable(doomed);
        -- The next would become the first, which is open to guests unless it says otherwise.
        UPDATE waystone.worlds SET guests = false
        WHERE doomed.world = waystone.default_world() AND guests IS NULL AND world_no = (
            SELECT min(world_no) FROM waystone.worlds WHERE NOT created AND world <> doomed.world);
        DELETE FROM waystone.maps WHERE world = doomed.world;
        DELETE FROM waystone.objects WHERE world = doomed.world;
        PERFORM waystone.notify_servers(@NOTICE_WORLDS@);
    END IF;
    DELETE FROM waystone.worlds WHERE world = doomed.world;
    PERFORM waystone.require_deleted(FOUND);

    DELETE FROM waystone.world_clocks WHERE world = doomed.world RETURNING * INTO clock;
    IF has_expired AND (
        (clock.empty_since + make_interval(secs => doomed.remove_after_seconds) <= clock_timestamp()) IS NOT TRUE
        OR EXISTS (SELECT FROM waystone.commands
                   WHERE world = doomed.world AND kind = 'arrive' AND arguments -> 'present' = 'true'))
    THEN
        RAISE serialization_failure USING MESSAGE = 'someone has just come in';
    END IF;
    PERFORM waystone.empty_world(doomed, clock);
    DELETE FROM waystone.npcs WHERE world = doomed.world;
    DELETE FROM waystone.gate_locks WHERE world = doomed.world;
    DELETE FROM waystone.gate_access WHERE world = doomed.world;
    DELETE FROM waystone.stream_calls WHERE world = doomed.world;
    INSERT INTO waystone.released_catalogs (catalog_id) VALUES (doomed.catalog_id);
    UPDATE waystone.world_marks AS m
    SET removed_count = removed_count + 1, catalog_version = greatest(m.catalog_version, doomed.catalog_version),
        epoch = greatest(m.epoch, clock.epoch + 1), tick = greatest(m.tick, clock.tick + 1),
        commit_no = greatest(m.commit_no, clock.commit_no + 1), revision = greatest(m.revision, clock.highest_revision + 1);
    SET CONSTRAINTS ALL IMMEDIATE;

    WITH calls AS (DELETE FROM waystone.world_removals WHERE world = doomed.world RETURNING command_id)
    SELECT array_agg(jsonb_build_object('command_id', command_id, 'outcome', 'done') ORDER BY command_id) INTO outcomes
    FROM calls
    WHERE command_id IS NOT NULL;
    PERFORM waystone.add_last_events(clock, 'command_done', '{}', outcomes);
    PERFORM waystone.add_last_events(clock, 'world_removed', '{}', ARRAY['{}'::jsonb]);
    PERFORM pg_notify('waystone_events', doomed.world), waystone.announce_to_portals(doomed.world);
    PERFORM waystone.notify_servers(@NOTICE_WORLD_REMOVED@, doomed.world);
END
$$;
