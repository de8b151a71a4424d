-- Asking for a world's removal, and choosing when to try it. A removal is one transaction outside any tick, which any
-- server may run. world_deletion.sql does its work.
--
-- Locks, in order: the right to remove, the world's turn among its writers, its row, its clock, then its characters.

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
