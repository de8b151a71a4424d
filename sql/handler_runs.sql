-- Running handlers, for src/handlers. A call is one handler's work on one event. It is queued in the transaction that
-- commits the event, and leaves the queue in the transaction that commits its effects, so it happens exactly once.

CREATE OR REPLACE FUNCTION waystone.queue_handler_calls() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET enable_hashjoin = off SET enable_mergejoin = off
AS $$
BEGIN
    INSERT INTO waystone.handler_queue
        (event_id, tick, committed_at, token_no, sequence, world, handler, type, character_id, data)
    SELECT e.event_id, e.tick, e.committed_at, e.token_no, e.sequence, e.world, h.handler, e.type, e.character_id, e.data
    FROM new_events e
    CROSS JOIN LATERAL (
        SELECT h.handler FROM waystone.event_handlers h WHERE h.type = e.type
        UNION ALL
        SELECT '' FROM waystone.actions a
        WHERE e.token_no IS NOT NULL AND a.name = e.data ->> 'name' AND a.handler IS NOT NULL
    ) h;
    RETURN NULL;
END
$$;

-- Only where missing: replacing a trigger would make an upgrade lock a table that running ticks write.
DO $$
BEGIN
    IF NOT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = 'waystone.events'::regclass AND tgname = 'queue_handler_calls')
    THEN
        CREATE TRIGGER queue_handler_calls AFTER INSERT ON waystone.events REFERENCING NEW TABLE AS new_events
        FOR EACH STATEMENT EXECUTE FUNCTION waystone.queue_handler_calls();
    END IF;
END
$$;

-- A world's next calls. function_name is null if the handler has been removed since. A queue that is emptied as fast as
-- it fills starts with dead rows, which from_event_id passes over.
CREATE OR REPLACE FUNCTION waystone.next_handler_calls(world_name text, from_event_id bigint, max_count integer)
RETURNS TABLE (event_id bigint, handler text, function_name text, event waystone.event)
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off
AS $$
BEGIN
    RETURN QUERY
    SELECT q.event_id, q.handler COLLATE "default",
        CASE q.handler
            WHEN '' THEN (SELECT a.function_name FROM waystone.actions a WHERE a.name = q.data ->> 'name')
            ELSE (SELECT h.function_name FROM waystone.event_handlers h
                  WHERE h.type = q.type AND h.handler = q.handler COLLATE "default")
        END,
        (q.event_id, q.world, q.tick, q.type, q.character_id, q.data, q.committed_at)::waystone.event
    FROM waystone.handler_queue q
    WHERE q.world = world_name COLLATE "C" AND q.event_id >= from_event_id
    ORDER BY q.event_id, q.handler
    LIMIT max_count;
END
$$;

CREATE OR REPLACE FUNCTION waystone.require_result(result jsonb) RETURNS jsonb
LANGUAGE plpgsql IMMUTABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    RETURN waystone.require_document('a handler''s result', result, @GAME_MESSAGE_MAX_BYTES@);
END
$$;

-- A deadlock, a serialization failure, a lock that was not free, or a lost connection.
CREATE OR REPLACE FUNCTION waystone.is_worth_retrying(state text) RETURNS boolean
LANGUAGE sql IMMUTABLE
RETURN state IN ('40P01', '40001', '55P03') OR state LIKE '08%' OR state LIKE '57P%';

-- Takes calls off the queue, records their failures and sends their results; or counts a try and leaves one queued.
-- The caller holds the world's turn. Returns the counts, and the last failure for the log.
CREATE OR REPLACE FUNCTION waystone.end_handler_calls(world_name text, outcomes waystone.handler_outcome[])
RETURNS waystone.handler_report
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_hashjoin = off SET enable_mergejoin = off
AS $$
DECLARE
    most_retries CONSTANT integer := 5;
    last waystone.handler_outcome := outcomes[cardinality(outcomes)];
    report waystone.handler_report;
    retried_tries integer;
    told_worlds text[];
BEGIN
    IF waystone.is_worth_retrying(last.state) THEN
        UPDATE waystone.handler_queue q
        SET tries = q.tries + 1
        WHERE q.world = world_name COLLATE "C" AND q.event_id = last.event_id AND q.handler = last.handler COLLATE "C"
            AND q.tries < most_retries
        RETURNING q.tries INTO retried_tries;
        IF FOUND THEN
            outcomes := trim_array(outcomes, 1);
        ELSIF last.state = '55P03' AND last.has_timed_out THEN -- Its tries have waited for the whole time-out.
            last.state := '57014';
            last.message := 'the handler timed out while it waited for a lock';
            outcomes[cardinality(outcomes)] := last;
        END IF;
    END IF;

    WITH ended AS (
        DELETE FROM waystone.handler_queue q
        USING unnest(outcomes) WITH ORDINALITY AS o
        WHERE q.world = world_name COLLATE "C" AND q.event_id = o.event_id AND q.handler = o.handler COLLATE "C"
        RETURNING o.*, q.character_id, q.token_no, q.sequence, q.committed_at,
            CASE o.handler WHEN '' THEN q.data ->> 'name' END AS action, o.state <> @STATE_REFUSED@ AS has_failed
    ), failures AS (
        INSERT INTO waystone.handler_failures (world, event_id, handler, "sqlstate", message)
        SELECT world_name, e.event_id,
            coalesce((SELECT a.handler FROM waystone.actions a WHERE a.name = e.action), e.action, e.handler),
            e.state, left(e.message, 2000)
        FROM ended e
        WHERE e.has_failed
        ORDER BY e.ordinality
        RETURNING *
    ), results AS (
        SELECT e.*, c.character_no, c.world, jsonb_build_object('sequence', e.sequence, 'name', e.action) || CASE
                WHEN e.state IS NULL THEN jsonb_build_object('result', e.result)
                WHEN e.has_failed THEN '{"error": {"code": "failed", "message": "the game could not do that"}}'
                ELSE jsonb_build_object('error', jsonb_build_object('code', e.code, 'message', e.message))
            END AS payload
        FROM ended e
        CROSS JOIN LATERAL (SELECT * FROM waystone.living_characters c WHERE c.character_id = e.character_id OFFSET 0) c
        WHERE e.action IS NOT NULL
        ORDER BY e.ordinality
    ), kept AS (
        INSERT INTO waystone.action_results (character_no, event_id, token_no, sequence, payload)
        SELECT r.character_no, r.event_id, r.token_no, r.sequence, r.payload FROM results r
    ), sent AS (
        INSERT INTO waystone.commands (world, character_no, kind, arguments)
        SELECT r.world, r.character_no, 'action_result', jsonb_build_object(
            'token_no', r.token_no, 'sequence', r.sequence, 'name', r.action, 'data', r.payload,
            'ends_cooldown', r.state IS NOT NULL,
            'cooldown_until', CASE WHEN r.state IS NOT NULL THEN (
                SELECT extract(epoch FROM r.committed_at) + a.cooldown_ms / 1000.0
                FROM waystone.actions a WHERE a.name = r.action) END)
        FROM results r
        RETURNING world
    )
    SELECT count(*), count(*) FILTER (WHERE NOT e.has_failed), count(*) FILTER (WHERE e.has_failed),
        (SELECT format('handler %s failed on event %s: %s (SQLSTATE %s)',
                       waystone.quoted(f.handler), f.event_id, f.message, f.sqlstate)
         FROM failures f WHERE f.failure_no = (SELECT max(failure_no) FROM failures)),
        ARRAY(SELECT DISTINCT world FROM sent)
    INTO report.calls, report.refusals, report.failures, report.last_failure, told_worlds
    FROM ended e;

    PERFORM waystone.notify_servers(@NOTICE_COMMANDS@, world) FROM unnest(told_worlds) AS world;
    report.retry_no := retried_tries;
    RETURN report;
END
$$;

-- Only one transaction at a time has a world's turn, on any server.
CREATE OR REPLACE FUNCTION waystone.try_handler_turn(world_name text) RETURNS boolean
LANGUAGE sql
RETURN pg_try_advisory_xact_lock(@LOCK_HANDLERS@, hashtext(world_name));

-- Runs a world's next calls with the rights and the search_path of its caller, each in a subtransaction. It starts
-- none after batch_ms, so the caller's statement_timeout, which is that much over timeout_ms, cuts off no call early.
-- Returns null if another transaction has the world's turn.
CREATE OR REPLACE FUNCTION waystone.run_handlers(
    world_name text, from_event_id bigint, max_count integer, batch_ms integer, timeout_ms integer, caller_path text
) RETURNS waystone.handler_report
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    -- PostgreSQL looks for a deadlock only after a second, so a call gives up on a lock sooner, and is tried again.
    -- Its six tries together wait for the whole time-out.
    lock_wait CONSTANT interval := ceil(timeout_ms / 6.0) * interval '1 ms';
    batch_ends_at CONSTANT timestamptz := clock_timestamp() + batch_ms * interval '1 ms';
    call record;
    began_at timestamptz;
    outcome waystone.handler_outcome;
    outcomes waystone.handler_outcome[] := '{}';
    report waystone.handler_report;
    ignored text;
BEGIN
    IF NOT waystone.try_handler_turn(world_name) THEN
        RETURN NULL;
    END IF;
    PERFORM set_config('waystone.writer', 'off', true), set_config('waystone.timer_was_set', 'false', true);
    FOR call IN SELECT * FROM waystone.next_handler_calls(world_name, from_event_id, max_count) LOOP
        began_at := clock_timestamp();
        EXIT WHEN began_at > batch_ends_at AND outcomes <> '{}';
        outcome := NULL;
        outcome.event_id := call.event_id;
        outcome.handler := call.handler;
        -- Later calls hold the locks of the earlier ones, so they hardly wait at all.
        ignored := set_config('lock_timeout', CASE WHEN outcomes = '{}'
            THEN (extract(epoch FROM lock_wait) * 1000)::integer ELSE batch_ms END::text, true);
        BEGIN
            ignored := set_config('search_path', caller_path, true);
            IF call.handler <> '' THEN
                IF call.function_name IS NOT NULL THEN
                    EXECUTE pg_catalog.format('SELECT %s($1)', call.function_name) USING call.event;
                END IF;
            ELSIF call.function_name IS NULL THEN
                RAISE undefined_function USING MESSAGE = 'the action has no handler any more';
            ELSE
                EXECUTE pg_catalog.format(
                    'SELECT CASE WHEN pg_catalog.pg_typeof(r) <> ''void''::pg_catalog.regtype '
                    'THEN pg_catalog.to_jsonb(r) END FROM %s($1) AS r', call.function_name)
                INTO outcome.result USING call.event;
            END IF;
            ignored := pg_catalog.set_config('search_path', 'pg_catalog, pg_temp', true);
            IF clock_timestamp() - began_at > timeout_ms * interval '1 ms' THEN
                RAISE query_canceled;
            ELSIF outcome.result IS NOT NULL THEN
                outcome.result := waystone.require_result(outcome.result);
            END IF;
        EXCEPTION WHEN OTHERS OR query_canceled OR assert_failure THEN
            GET STACKED DIAGNOSTICS
                outcome.state = RETURNED_SQLSTATE, outcome.message = MESSAGE_TEXT, outcome.code = PG_EXCEPTION_DETAIL;
            outcome.result := NULL;
            outcome.has_timed_out := clock_timestamp() - began_at >= lock_wait;
            IF outcome.state = '57014' AND clock_timestamp() - began_at >= timeout_ms * interval '1 ms' THEN
                outcome.message := format('the handler ran for more than %s ms', timeout_ms);
            END IF;
        END;
        -- These may come of sharing a transaction: a lock, or a temporary table that lasts until the commit.
        EXIT WHEN outcomes <> '{}' AND outcome.state IN ('55P03', '42P07');
        outcomes := outcomes || outcome;
        EXIT WHEN waystone.is_worth_retrying(outcome.state);
    END LOOP;

    PERFORM set_config('lock_timeout', '0', true);
    report := waystone.end_handler_calls(world_name, outcomes);
    report.timer_was_set := current_setting('waystone.timer_was_set');
    RETURN report;
END
$$;

-- For a call that took its whole transaction with it. Returns null if another transaction has the world's turn.
CREATE OR REPLACE FUNCTION waystone.fail_handler_call(
    world_name text, event_id bigint, handler text, state text, message text
) RETURNS waystone.handler_report
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    IF NOT waystone.try_handler_turn(world_name) THEN
        RETURN NULL;
    END IF;
    RETURN waystone.end_handler_calls(
        world_name, ARRAY[(event_id, handler, NULL, state, message, 'refused', false)::waystone.handler_outcome]);
END
$$;

-- The worlds that have calls waiting and no other server to run them, and how long the oldest call has waited. It
-- takes one step in the queue's index for each world that has any.
CREATE OR REPLACE FUNCTION waystone.worlds_with_handler_calls(own_server_id bigint)
RETURNS TABLE (world text, waited_seconds double precision)
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET enable_sort = off
AS $$
    WITH RECURSIVE waiting AS (
        (SELECT q.world, q.committed_at FROM waystone.handler_queue q ORDER BY q.world, q.event_id LIMIT 1)
        UNION ALL
        SELECT following.*
        FROM waiting, LATERAL (
            SELECT q.world, q.committed_at FROM waystone.handler_queue q
            WHERE q.world > waiting.world ORDER BY q.world, q.event_id LIMIT 1) following
    )
    SELECT waiting.world, extract(epoch FROM clock_timestamp() - waiting.committed_at)::double precision
    FROM waiting
    WHERE NOT EXISTS (
        SELECT FROM waystone.world_owners o
        WHERE o.world = waiting.world COLLATE "default" AND o.server_id <> own_server_id OFFSET 0)
$$;

CREATE OR REPLACE FUNCTION waystone.forget_handler_history(failure_retention interval) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET lock_timeout = '100ms'
AS $$
DECLARE
    most_failures CONSTANT integer := 100000;
BEGIN
    IF pg_try_advisory_xact_lock(@LOCK_CLASS@, @LOCK_EXPIRY@) THEN
        DELETE FROM waystone.action_results WHERE created_at < now() - interval '1 minute';
        DELETE FROM waystone.handler_failures
        WHERE failed_at < now() - failure_retention
            OR failure_no <= (SELECT max(failure_no) FROM waystone.handler_failures) - most_failures;
    END IF;
END
$$;

-- What the role of --handler-database needs, beyond the rights of its handlers.
CREATE OR REPLACE FUNCTION waystone.grant_handler_role(role text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    needed regprocedure;
BEGIN
    IF NOT has_schema_privilege(role, 'waystone', 'USAGE') THEN
        RAISE insufficient_privilege USING MESSAGE = format(
            'role %s may not use the schema waystone; run SELECT waystone.grant_game_role(%L)',
            waystone.quoted(role), role);
    END IF;
    -- Servers that start together take turns, since two grants on one function at once would fail.
    PERFORM pg_advisory_xact_lock(@LOCK_CLASS@, @LOCK_MIGRATION@);
    FOR needed IN
        SELECT oid FROM pg_proc
        WHERE pronamespace = 'waystone'::regnamespace AND NOT has_function_privilege(role, oid, 'EXECUTE')
            AND proname IN ('run_handlers', 'try_handler_turn', 'next_handler_calls', 'require_result',
                            'is_worth_retrying', 'end_handler_calls', 'fail_handler_call')
    LOOP
        EXECUTE format('GRANT EXECUTE ON FUNCTION %s TO %I', needed, role);
    END LOOP;
END
$$;
