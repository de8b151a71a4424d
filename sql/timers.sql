-- Timers. One that is due becomes an internal command, from which its world raises the event.

CREATE OR REPLACE FUNCTION waystone.require_seconds(name text, value double precision, low double precision)
RETURNS double precision
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    IF waystone.require_given(name, value) NOT BETWEEN low AND 1000000000 THEN
        PERFORM waystone.refuse_value(name, format('between %s and 1000000000', low), to_jsonb(value));
    END IF;
    RETURN value;
END
$$;

-- Locks the world against removal, and then the timer's row.
CREATE OR REPLACE FUNCTION waystone.set_timer(
    world text, timer_id text, seconds double precision, data jsonb DEFAULT NULL,
    repeat_seconds double precision DEFAULT NULL
) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    PERFORM waystone.lock_world(world);
    INSERT INTO waystone.timers (world, timer_id, due_at, data, repeat_seconds)
    VALUES (
        world,
        waystone.require_name('timer_id', timer_id),
        clock_timestamp() + make_interval(secs => waystone.require_seconds('seconds', seconds, 0)),
        CASE WHEN data IS NOT NULL THEN waystone.require_document('data', data, @GAME_MESSAGE_MAX_BYTES@) END,
        CASE WHEN repeat_seconds IS NOT NULL THEN waystone.require_seconds('repeat_seconds', repeat_seconds, 0.01) END)
    ON CONFLICT ON CONSTRAINT timers_pkey DO UPDATE
    SET due_at = excluded.due_at, data = excluded.data, repeat_seconds = excluded.repeat_seconds, command_id = NULL;
    -- A server knows when its own handler commits, which spares that commit NOTIFY's lock.
    IF current_setting('waystone.timer_was_set', true) IN ('false', 'true') THEN
        PERFORM set_config('waystone.timer_was_set', 'true', true);
    ELSE
        PERFORM waystone.notify_servers(@NOTICE_TIMERS@);
    END IF;
END
$$;
COMMENT ON FUNCTION waystone.set_timer IS
    'Write: raises the event "timer" after so many seconds, once or repeatedly. Replaces a timer of that id.';

CREATE OR REPLACE FUNCTION waystone.cancel_timer(world text, timer_id text) RETURNS boolean
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET enable_seqscan = off
AS $$
BEGIN
    PERFORM waystone.lock_world(world), waystone.require_given('timer_id', timer_id);
    DELETE FROM waystone.timers t WHERE t.world = cancel_timer.world AND t.timer_id = cancel_timer.timer_id;
    RETURN FOUND;
END
$$;
COMMENT ON FUNCTION waystone.cancel_timer IS 'Write: removes a timer. False if there was none.';

-- Any server may call it. It waits for no lock: it passes over a timer or a world that another transaction holds.
-- next_seconds is how long until it should be called again, or null if there is no timer.
CREATE OR REPLACE FUNCTION waystone.fire_timers(OUT fired integer, OUT next_seconds double precision)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_hashjoin = off SET enable_mergejoin = off
AS $$
DECLARE
    batch CONSTANT integer := 1000;
    held_seconds CONSTANT double precision := 0.025;
    moment CONSTANT timestamptz := clock_timestamp();
    timer record;
    taken integer := 0;
    queued_id bigint;
    notified text;
BEGIN
    fired := 0;
    FOR timer IN
        SELECT t.*, EXISTS (SELECT FROM waystone.commands k WHERE k.command_id = t.command_id OFFSET 0) AS is_on_its_way
        FROM waystone.timers t
        JOIN waystone.worlds w USING (world)
        WHERE t.due_at <= moment
        ORDER BY t.due_at
        LIMIT batch
        FOR KEY SHARE OF w SKIP LOCKED
        FOR UPDATE OF t SKIP LOCKED
    LOOP
        taken := taken + 1;
        queued_id := timer.command_id;
        -- A world that has not taken the last repeat yet gets no second one.
        IF NOT timer.is_on_its_way THEN
            INSERT INTO waystone.commands AS k (world, kind, arguments)
            VALUES (timer.world, 'timer', jsonb_build_object('timer_id', timer.timer_id, 'data', timer.data))
            RETURNING k.command_id, waystone.notify_servers(@NOTICE_COMMANDS@, k.world) INTO queued_id, notified;
            fired := fired + 1;
        END IF;
        IF timer.repeat_seconds IS NULL THEN
            DELETE FROM waystone.timers t WHERE t.world = timer.world AND t.timer_id = timer.timer_id;
        ELSE
            UPDATE waystone.timers t
            SET command_id = queued_id, due_at = t.due_at + make_interval(
                secs => t.repeat_seconds * (floor(extract(epoch FROM moment - t.due_at) / t.repeat_seconds) + 1))
            WHERE t.world = timer.world AND t.timer_id = timer.timer_id;
        END IF;
    END LOOP;

    next_seconds := CASE WHEN taken = batch THEN 0 ELSE least(
        (SELECT extract(epoch FROM min(t.due_at) - clock_timestamp()) FROM waystone.timers t WHERE t.due_at > moment),
        (SELECT held_seconds FROM waystone.timers t WHERE t.due_at <= moment LIMIT 1))
    END;
END
$$;
