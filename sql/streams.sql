-- Streams from SQL. The world's server is woken when the caller commits, and takes the calls from a table.

CREATE OR REPLACE FUNCTION waystone.refuse_if(fault text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    IF fault IS NOT NULL THEN
        RAISE invalid_parameter_value USING MESSAGE = fault;
    END IF;
END
$$;

CREATE OR REPLACE FUNCTION waystone.find_stream(world text, stream text) RETURNS waystone.streams
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp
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

-- Those who change one world's definitions take turns. Neither the server nor the other calls wait for them.
CREATE OR REPLACE FUNCTION waystone.begin_stream_change(world text) RETURNS void
LANGUAGE sql SET search_path = pg_catalog, pg_temp
AS $$
    SELECT pg_advisory_xact_lock('waystone.streams'::regclass::integer, (waystone.find_world(world)).world_no);
    SELECT waystone.notify_servers(@NOTICE_STREAMS@, world);
$$;

CREATE OR REPLACE FUNCTION waystone.free_stream_index(world text) RETURNS integer
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp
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

CREATE OR REPLACE FUNCTION waystone.define_stream(
    world text, stream text, rate double precision, fast double precision DEFAULT NULL,
    keepalive double precision DEFAULT 1, epsilon double precision DEFAULT 0, per_character boolean DEFAULT false,
    schema jsonb DEFAULT NULL)
RETURNS integer
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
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
COMMENT ON FUNCTION waystone.define_stream IS 'Defines a stream or replaces its settings, and returns its index.';

CREATE OR REPLACE FUNCTION waystone.remove_stream(world text, stream text) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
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
COMMENT ON FUNCTION waystone.remove_stream IS 'Removes a stream with its states, and frees its index.';

-- Cheaper than world_owners, and true for the rest of a dead server's lease.
CREATE OR REPLACE FUNCTION waystone.world_has_lease(world text) RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    RETURN EXISTS (
        SELECT
        FROM waystone.world_clocks w
        JOIN waystone.servers s USING (server_id)
        WHERE w.world = world_has_lease.world AND s.expires_at > now());
END
$$;

CREATE OR REPLACE FUNCTION waystone.add_stream_call(target waystone.streams, character_id text, part text, value jsonb)
RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET enable_seqscan = off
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
    PERFORM waystone.notify_servers(@NOTICE_STREAMS@, target.world);
END
$$;

CREATE OR REPLACE FUNCTION waystone.set_stream_state(
    world text, stream text, state jsonb, character_id text DEFAULT NULL)
RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    target waystone.streams := waystone.find_stream(world, stream);
BEGIN
    PERFORM waystone.refuse_if(waystone.state_fault(target.schema, state));
    PERFORM waystone.add_stream_call(target, character_id, 'state', state);
END
$$;
COMMENT ON FUNCTION waystone.set_stream_state IS 'Sets a stream''s state, which the server sends when it is due.';

CREATE OR REPLACE FUNCTION waystone.clear_stream_state(world text, stream text, character_id text DEFAULT NULL)
RETURNS void
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
    SELECT waystone.add_stream_call(waystone.find_stream(world, stream), character_id, 'state', NULL)
$$;
COMMENT ON FUNCTION waystone.clear_stream_state IS 'Ends a stream''s state: clients get null, once.';

CREATE OR REPLACE FUNCTION waystone.set_stream_fast(world text, stream text, fast boolean, character_id text DEFAULT NULL)
RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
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
COMMENT ON FUNCTION waystone.set_stream_fast IS 'Switches a stream to its fast rate, or back.';

CREATE OR REPLACE FUNCTION waystone.stream_urgent(world text, stream text, character_id text DEFAULT NULL) RETURNS void
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
    SELECT waystone.add_stream_call(waystone.find_stream(world, stream), character_id, 'urgent', NULL)
$$;
COMMENT ON FUNCTION waystone.stream_urgent IS 'Sends a stream''s state at the next step, changed or not.';

-- One statement, so that the calls and the definitions are of one moment. A value goes as text, to be read apart.
CREATE OR REPLACE FUNCTION waystone.take_stream_updates(world text, server_id bigint, known_version text) RETURNS json
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off
    SET extra_float_digits = 1
AS $$
DECLARE
    batch CONSTANT integer := 2000;
    updates json;
BEGIN
    WITH defined AS (
        SELECT s.stream AS name, s.index, s.stream_no, s.rate, s.fast, s.keepalive, s.epsilon, s.per_character,
            s.schema, s.xmin::text AS written_by
        FROM waystone.streams s
        WHERE s.world = take_stream_updates.world
    ), version AS (
        SELECT coalesce(string_agg(d.stream_no || '.' || d.written_by, ' ' ORDER BY d.index), '') AS version
        FROM defined d
    ), newest AS (
        SELECT max(c.call_id) AS call_id
        FROM waystone.stream_calls c
        WHERE c.world = take_stream_updates.world AND EXISTS (
            SELECT FROM waystone.world_clocks w
            WHERE w.world = take_stream_updates.world AND w.server_id = take_stream_updates.server_id)
        GROUP BY c.stream_no, c.character_id, c.part
        ORDER BY 1
        LIMIT batch
    ), taken AS (
        DELETE FROM waystone.stream_calls t
        WHERE t.ctid = ANY (ARRAY(
            SELECT c.ctid
            FROM waystone.stream_calls c
            WHERE c.world = take_stream_updates.world AND c.call_id <= (SELECT max(n.call_id) FROM newest n)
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
    INTO updates
    FROM version v;
    RETURN updates;
END
$$;
COMMENT ON FUNCTION waystone.take_stream_updates IS
    'Internal: a world''s definitions if they changed, and for its owner the calls that no later one replaced.';
