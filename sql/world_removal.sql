-- Removing a world. It is one transaction outside any tick, which any server may run.
--
-- Locks, in order: the right to remove, the world's turn among its writers, its row, its clock, then its characters.
-- Deleting the clock fences the world's owner, and turns back whoever is on their way in.

CREATE OR REPLACE FUNCTION waystone.require_removable(doomed waystone.worlds) RETURNS void
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    IF NOT doomed.created AND NOT EXISTS (SELECT FROM waystone.worlds w WHERE NOT w.created AND w.world <> doomed.world) THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = format(
            'cannot remove world %s: it is the last imported world; import another first', waystone.quoted(doomed.world));
    END IF;
END
$$;

CREATE OR REPLACE FUNCTION waystone.remove_world(world text) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    new_command_id bigint;
BEGIN
    PERFORM waystone.require_removable(waystone.lock_world(world));
    INSERT INTO waystone.world_removals (world, command_id, due_at)
    VALUES (world, nextval('waystone.commands_command_id_seq'), clock_timestamp())
    RETURNING command_id INTO new_command_id;
    PERFORM waystone.notify_servers(@NOTICE_REMOVAL_ASKED@);
    RETURN new_command_id;
END
$$;
COMMENT ON FUNCTION waystone.remove_world IS
    'Command: moves every character to the world''s exit, and deletes the world with all that it holds.';

-- Asks for a look at remove_after_seconds, which finds out when the next one is due.
CREATE OR REPLACE FUNCTION waystone.schedule_expiry(changed waystone.worlds) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    IF changed.remove_after_seconds IS NOT NULL THEN
        INSERT INTO waystone.world_removals (world, due_at) VALUES (changed.world, clock_timestamp());
    END IF;
END
$$;

-- When a world is to be removed if nobody comes; at the earliest, if someone is there. Null for never.
CREATE OR REPLACE FUNCTION waystone.expiry_of(world_name text) RETURNS timestamptz
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    RETURN (
        SELECT make_interval(secs => w.remove_after_seconds) + CASE
            WHEN k.empty_since IS NULL OR EXISTS (
                SELECT FROM waystone.commands c
                WHERE c.world = world_name AND c.kind = 'arrive' AND c.arguments -> 'present' = 'true')
            THEN clock_timestamp() + interval '0.25 seconds' ELSE k.empty_since END
        FROM waystone.worlds w
        JOIN waystone.world_clocks k USING (world)
        WHERE w.world = world_name);
END
$$;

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

-- The world stays, and is not tried again. Its next tick tells the callers.
CREATE OR REPLACE FUNCTION waystone.refuse_removal(doomed waystone.worlds, outcome jsonb) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    WITH calls AS (DELETE FROM waystone.world_removals WHERE world = doomed.world RETURNING command_id)
    INSERT INTO waystone.commands (world, kind, arguments)
    SELECT doomed.world, 'report', outcome || jsonb_build_object('command_id', command_id)
    FROM calls
    WHERE command_id IS NOT NULL
    ORDER BY command_id;
    UPDATE waystone.worlds SET remove_after_seconds = NULL WHERE world = doomed.world AND remove_after_seconds IS NOT NULL;
    PERFORM waystone.notify_servers(@NOTICE_COMMANDS@, doomed.world);
END
$$;

-- Null if the removal may go ahead, else when to look again.
CREATE OR REPLACE FUNCTION waystone.removal_waits_until(removal waystone.world_removals) RETURNS timestamptz
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    expiry timestamptz := CASE WHEN removal.command_id IS NULL THEN waystone.expiry_of(removal.world) END;
BEGIN
    IF expiry > clock_timestamp() THEN
        RETURN expiry;
    END IF;
    -- The owner gets a moment to apply what was asked before, such as a farewell.
    RETURN CASE
        WHEN coalesce(removal.first_tried_at, now()) > now() - interval '1 second'
            AND EXISTS (SELECT FROM waystone.commands WHERE world = removal.world)
        THEN clock_timestamp() + interval '20 milliseconds'
    END;
END
$$;

-- Returns whether the world is gone. With may_wait, it waits briefly for transactions that still use the world.
CREATE OR REPLACE FUNCTION waystone.try_removal(removal waystone.world_removals, may_wait boolean) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    doomed waystone.worlds := (SELECT w FROM waystone.worlds AS w WHERE world = removal.world);
    until timestamptz := waystone.removal_waits_until(removal);
    outcome jsonb;
BEGIN
    IF removal.command_id IS NULL THEN
        DELETE FROM waystone.world_removals
        WHERE world = removal.world AND command_id IS NULL
            AND (removal_no <> removal.removal_no OR doomed.remove_after_seconds IS NULL);
        IF doomed.remove_after_seconds IS NULL THEN
            RETURN false;
        END IF;
    END IF;
    IF until IS NULL THEN
        BEGIN
            IF may_wait THEN
                PERFORM pg_advisory_xact_lock(@LOCK_CLASS_REMOVAL@, doomed.world_no);
                SELECT * INTO doomed FROM waystone.worlds WHERE world = removal.world FOR UPDATE;
            ELSE
                SELECT * INTO doomed FROM waystone.worlds WHERE world = removal.world FOR UPDATE NOWAIT;
            END IF;
            BEGIN
                PERFORM waystone.delete_world(doomed, removal.command_id IS NULL);
                RETURN true;
            EXCEPTION WHEN OTHERS THEN
                outcome := waystone.outcome_of_refusal(SQLSTATE, SQLERRM);
                IF outcome IS NULL THEN
                    RAISE lock_not_available;
                END IF;
            END;
            PERFORM waystone.refuse_removal(doomed, outcome);
        EXCEPTION WHEN lock_not_available OR deadlock_detected THEN
            until := clock_timestamp() + CASE WHEN may_wait THEN interval '0.2 seconds' ELSE interval '0' END;
        END;
    END IF;
    UPDATE waystone.world_removals
    SET due_at = until,
        first_tried_at = CASE WHEN until <= clock_timestamp() + interval '0.2 seconds' THEN coalesce(first_tried_at, now()) END
    WHERE removal_no = removal.removal_no;
    RETURN false;
END
$$;

-- Carries out some of the removals that are due. Gives the worlds that went, and how soon there is more to do.
CREATE OR REPLACE FUNCTION waystone.finish_removals(OUT removed text[], OUT rest_seconds float8)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET lock_timeout = '50ms' SET enable_seqscan = off SET jit = off
AS $$
DECLARE
    removal waystone.world_removals;
BEGIN
    removed := '{}';
    IF EXISTS (SELECT FROM waystone.world_removals WHERE due_at <= now()) THEN
        IF NOT pg_try_advisory_xact_lock(@LOCK_CLASS@, @LOCK_REMOVALS@) THEN
            rest_seconds := 0.1;
            RETURN;
        END IF;
        -- Ticks may be waiting for what this holds. Each world takes two subtransactions, and over 64 slow every snapshot.
        WHILE clock_timestamp() < now() + interval '20 milliseconds' AND cardinality(removed) < 30 OR removal IS NULL LOOP
            SELECT * INTO removal FROM waystone.world_removals WHERE due_at <= now() ORDER BY due_at LIMIT 1;
            EXIT WHEN NOT FOUND;
            IF waystone.try_removal(removal, removed = '{}') THEN
                removed := removed || removal.world;
            END IF;
        END LOOP;
    END IF;
    SELECT extract(epoch FROM min(due_at) - clock_timestamp()) INTO rest_seconds FROM waystone.world_removals;
END
$$;

-- Whether PostgreSQL is at work on finish_removals, so that a server can tell a long removal from a lost answer.
CREATE OR REPLACE FUNCTION waystone.is_removing_worlds() RETURNS boolean
LANGUAGE sql SET search_path = pg_catalog, pg_temp
AS $$
    SELECT EXISTS (
        SELECT FROM pg_locks AS l
        JOIN pg_stat_activity AS a USING (pid)
        WHERE l.locktype = 'advisory' AND l.classid = @LOCK_CLASS@ AND l.objid = (@LOCK_REMOVALS@)::oid AND l.objsubid = 2
            AND l.granted AND a.datname = current_database() AND a.wait_event_type IS DISTINCT FROM 'Client')
$$;

-- For `waystone remove`. Null while the removal waits. A refusal may not have become an event yet.
CREATE OR REPLACE FUNCTION waystone.outcome_of_removal(world_name text, removal_id bigint) RETURNS jsonb
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
AS $$
    SELECT coalesce(
        (SELECT arguments FROM waystone.commands
         WHERE world = world_name AND kind = 'report' AND arguments -> 'command_id' = to_jsonb(removal_id)),
        (SELECT data FROM waystone.events
         WHERE world = world_name AND type = 'command_done' AND data -> 'command_id' = to_jsonb(removal_id)
         ORDER BY event_id DESC LIMIT 1),
        '{"outcome": "no longer known"}')
    WHERE NOT EXISTS (SELECT FROM waystone.world_removals WHERE world = world_name AND command_id = removal_id)
$$;

-- Deletes the catalogs that no world uses any more. One that create_world holds is looked at again later.
CREATE OR REPLACE FUNCTION waystone.drop_unused_catalogs() RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET lock_timeout = '100ms' SET enable_seqscan = off SET jit = off
AS $$
DECLARE
    released record;
    finished integer := 0;
BEGIN
    FOR released IN SELECT * FROM waystone.released_catalogs ORDER BY release_no LIMIT 500 FOR UPDATE SKIP LOCKED LOOP
        IF NOT EXISTS (SELECT FROM waystone.worlds WHERE catalog_id = released.catalog_id) THEN
            PERFORM FROM waystone.catalogs WHERE catalog_id = released.catalog_id FOR UPDATE SKIP LOCKED;
            CONTINUE WHEN NOT FOUND AND EXISTS (SELECT FROM waystone.catalogs WHERE catalog_id = released.catalog_id);
            DELETE FROM waystone.catalogs
            WHERE catalog_id = released.catalog_id
                AND NOT EXISTS (SELECT FROM waystone.worlds WHERE catalog_id = released.catalog_id);
        END IF;
        DELETE FROM waystone.released_catalogs WHERE release_no = released.release_no;
        finished := finished + 1;
        IF clock_timestamp() > now() + interval '0.5 seconds' THEN
            RETURN true;
        END IF;
    END LOOP;
    RETURN finished = 500;
END
$$;
