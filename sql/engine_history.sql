-- Retention of steps and events, and what consumers need to know of it. It runs with the rest of housekeeping.

-- Waits for the transactions that now hold this lock, without joining its queue. False if one outlasts the patience.
CREATE OR REPLACE FUNCTION waystone.outwait_holders(locked regclass, lock_mode text, patience interval) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    until CONSTANT timestamptz := clock_timestamp() + patience;
    holders text[];
    rest_seconds float8 := 0.002;
BEGIN
    LOOP
        holders := ARRAY(
            SELECT virtualtransaction
            FROM pg_locks
            WHERE relation = locked AND mode = lock_mode AND granted AND pid IS DISTINCT FROM pg_backend_pid()
                AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
                AND (holders IS NULL OR virtualtransaction = ANY (holders)));
        EXIT WHEN holders = '{}' OR clock_timestamp() > until;
        PERFORM pg_sleep(rest_seconds);
        rest_seconds := least(2 * rest_seconds, 0.05);
    END LOOP;
    RETURN holders = '{}';
END
$$;

-- Whoever has drawn an event's id holds the table's lock until the event is committed or undone.
CREATE OR REPLACE FUNCTION waystone.settle_events() RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET lock_timeout = '100ms' AS $$
DECLARE
    drawn bigint := pg_sequence_last_value('waystone.events_event_id_seq');
BEGIN
    IF drawn > (SELECT through_event_id FROM waystone.settled_events) THEN
        IF waystone.outwait_holders('waystone.events', 'RowExclusiveLock', '0.5 seconds') THEN
            UPDATE waystone.settled_events SET through_event_id = drawn WHERE through_event_id < drawn;
        END IF;
    END IF;
END
$$;

-- Each world's newest event in a part, in one step along the index for each.
CREATE OR REPLACE FUNCTION waystone.newest_events(aged_part smallint) RETURNS waystone.event_horizons[]
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET plan_cache_mode = force_custom_plan
SET jit = off AS $$
BEGIN
    RETURN ARRAY(
        WITH RECURSIVE newest AS (
            (SELECT world, event_id FROM waystone.events WHERE part = aged_part ORDER BY world DESC, event_id DESC LIMIT 1)
            UNION ALL
            SELECT earlier.*
            FROM newest, LATERAL (
                SELECT e.world, e.event_id FROM waystone.events AS e
                WHERE part = aged_part AND e.world < newest.world
                ORDER BY e.world DESC, e.event_id DESC LIMIT 1) AS earlier)
        SELECT (world, event_id)::waystone.event_horizons FROM newest);
END
$$;

-- The caller's lock keeps consumers out. An imported world keeps a horizon. For the others, only what a consumer has
-- missed is kept, and beyond 1,000 worlds under no name.
CREATE OR REPLACE FUNCTION waystone.note_dropped_events(newest waystone.event_horizons[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET jit = off AS $$
BEGIN
    DELETE FROM waystone.missed_events WHERE consumer NOT IN (SELECT consumer FROM waystone.consumers);
    WITH dropped AS MATERIALIZED (
        SELECT d.*, d.world IN (SELECT w.world FROM waystone.worlds AS w WHERE NOT w.created) AS is_imported
        FROM unnest(newest) AS d
    ), horizons AS (
        INSERT INTO waystone.event_horizons AS horizon (world, dropped_through)
        SELECT world, dropped_through FROM dropped WHERE is_imported
        ON CONFLICT (world) DO UPDATE SET dropped_through = greatest(horizon.dropped_through, excluded.dropped_through)
    ), takers AS MATERIALIZED (
        SELECT c.consumer, c.places || '{}' AS places, c.taken_through, -- Joining unpacks it, and only once.
            1000 - (SELECT count(*) FROM waystone.missed_events AS m WHERE m.consumer = c.consumer) AS room
        FROM waystone.consumers AS c
    ), missed AS (
        SELECT consumer, waystone.place_in(world, places, taken_through) AS place, dropped_through,
            CASE WHEN row_number() OVER (PARTITION BY consumer) <= room THEN world ELSE '' END AS world
        FROM takers, dropped
        WHERE NOT is_imported AND dropped_through > waystone.place_in(world, places, taken_through)
    )
    INSERT INTO waystone.missed_events AS m (consumer, world, after_event_id, through_event_id)
    SELECT consumer, world, min(place), max(dropped_through) FROM missed GROUP BY consumer, world
    ON CONFLICT (consumer, world) DO UPDATE
    SET after_event_id = least(m.after_event_id, excluded.after_event_id),
        through_event_id = greatest(m.through_event_id, excluded.through_event_id);
END
$$;

-- Deletes for up to a second. Returns whether the table is empty.
CREATE OR REPLACE FUNCTION waystone.delete_history_rows(aged regclass) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    deleted integer;
BEGIN
    LOOP
        EXECUTE format('DELETE FROM %1$s WHERE ctid = ANY (ARRAY(SELECT ctid FROM %1$s LIMIT 2000))', aged);
        GET DIAGNOSTICS deleted = ROW_COUNT;
        EXIT WHEN deleted = 0 OR clock_timestamp() > now() + interval '1 second';
    END LOOP;
    RETURN deleted = 0;
END
$$;

-- A standby replays the lock of a TRUNCATE, and stops replaying while one of its queries reads that table. So where
-- commits wait for the replay, the rows are deleted instead. Returns whether the part is empty.
CREATE OR REPLACE FUNCTION waystone.empty_history_part(history_name text, aged_part smallint) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    aged regclass := format('waystone.%I', history_name || '_' || aged_part);
    newest waystone.event_horizons[];
    is_empty boolean := true;
BEGIN
    -- A request that merely waits behind a parallel pg_dump makes that fail, so none is made behind a long reader.
    IF NOT waystone.outwait_holders(aged, 'AccessShareLock', '0.1 seconds') THEN
        RETURN false;
    END IF;
    IF history_name = 'events' THEN
        newest := waystone.newest_events(aged_part);
    END IF;
    IF current_setting('synchronous_commit') = 'remote_apply' THEN
        is_empty := waystone.delete_history_rows(aged);
        IF history_name = 'events' THEN
            LOCK TABLE waystone.consumers IN EXCLUSIVE MODE;
        END IF;
    ELSE
        EXECUTE format('TRUNCATE %s', aged);
    END IF;
    IF history_name = 'events' THEN
        PERFORM waystone.note_dropped_events(newest);
    END IF;
    RETURN is_empty;
EXCEPTION WHEN lock_not_available OR deadlock_detected THEN
    RETURN false; -- A report is reading it.
END
$$;

-- Empties the parts of a history that have aged, and opens the next when the open one has had a sixth of the time.
-- Locks only a part that no tick writes to.
CREATE OR REPLACE FUNCTION waystone.rotate_history(history_name text, retention interval) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET lock_timeout = '100ms' AS $$
DECLARE
    aged_part smallint;
    open_part waystone.history_parts;
    has_rows boolean;
BEGIN
    IF NOT pg_try_advisory_xact_lock(@LOCK_CLASS@, @LOCK_RETENTION@) THEN
        RETURN;
    END IF;
    SELECT part INTO aged_part
    FROM waystone.history_parts
    WHERE history = history_name AND closed_at < now() - retention
    ORDER BY closed_at
    LIMIT 1;
    IF FOUND THEN
        IF waystone.empty_history_part(history_name, aged_part) THEN
            UPDATE waystone.history_parts SET opened_at = NULL, closed_at = NULL
            WHERE history = history_name AND part = aged_part;
        END IF;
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
