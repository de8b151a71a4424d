-- The list of public functions, and their mirror over HTTP.

CREATE OR REPLACE VIEW waystone.public_functions AS
SELECT p.proname::text AS name, p.oid AS function_oid, listed.kind
FROM (VALUES
    ('command', ARRAY[
        'move', 'stop', 'teleport', 'follow', 'follow_npc', 'set_display_name', 'set_metadata', 'freeze', 'unfreeze',
        'delete_character', 'spawn_npc', 'remove_npc', 'steer_npc', 'lock_door', 'open_door',
        'grant_access', 'revoke_access', 'reset_access', 'send_to_character', 'send_to_map', 'send_to_world',
        'remove_world', 'set_hidden', 'kick', 'mute', 'set_movement',
        'move_npc', 'teleport_npc', 'set_npc_target', 'set_npc_metadata']),
    ('write', ARRAY[
        'create_character', 'issue_token', 'revoke_token', 'take_events',
        'define_stream', 'remove_stream', 'set_stream_state', 'clear_stream_state',
        'set_stream_fast', 'stream_urgent',
        'create_world', 'configure_world', 'set_timer', 'cancel_timer', 'set_private_state',
        'define_terrain', 'set_tiles', 'place_prop', 'set_prop_metadata', 'take_prop', 'define_movement']),
    ('handler', ARRAY['refuse']),
    ('query', ARRAY[
        'characters_near', 'characters_in_area', 'presence', 'is_open', 'map_at',
        'positions_at', 'steps_between', 'heat_map',
        'terrain_at', 'props_near', 'can_see', 'npcs_near', 'recent_handler_failures'])
) listed (kind, names)
JOIN pg_catalog.pg_proc p ON p.proname = ANY (listed.names::name[])
WHERE p.pronamespace = (SELECT n.oid FROM pg_catalog.pg_namespace n WHERE n.nspname = 'waystone');
COMMENT ON VIEW waystone.public_functions IS
    'Internal: what admin routes and game roles may call. Reader roles may call the queries.';

CREATE OR REPLACE VIEW waystone.public_relations AS
SELECT c.relname::text AS name, c.oid AS relation_oid
FROM pg_catalog.pg_class c
WHERE c.relnamespace = (SELECT n.oid FROM pg_catalog.pg_namespace n WHERE n.nspname = 'waystone')
    AND c.relname IN (
        'characters', 'map_presence', 'steps', 'worlds', 'maps', 'objects', 'npcs', 'gates', 'character_access',
        'events', 'consumers', 'streams', 'world_owners', 'world_maps', 'world_objects', 'timers', 'private_states',
        'actions', 'event_handlers', 'handler_failures', 'terrains', 'changed_tiles', 'props', 'movements');
COMMENT ON VIEW waystone.public_relations IS 'Internal: what reader roles and game roles may read.';

-- A JSON argument as a SQL literal of the parameter's type, or null if it is absent.
CREATE OR REPLACE FUNCTION waystone.argument_literal(name text, type regtype, value jsonb) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    RETURN quote_literal(CASE type
        WHEN 'text'::regtype THEN waystone.read_text(name, value)
        WHEN 'integer'::regtype THEN waystone.read_integer(name, value)::text
        WHEN 'bigint'::regtype THEN waystone.read_bigint(name, value)::text
        WHEN 'text[]'::regtype THEN waystone.read_texts(name, value)::text
        WHEN 'double precision'::regtype THEN waystone.read_json(name, value, 'number')::text
        WHEN 'boolean'::regtype THEN waystone.read_json(name, value, 'boolean')::text
        WHEN 'timestamptz'::regtype THEN to_jsonb(waystone.read_time(name, value)) #>> '{}'
        ELSE nullif(value, 'null')::text
    END) || '::' || type;
END
$$;

-- The text of a call with named arguments. Names come from the catalog and values are quoted.
CREATE OR REPLACE FUNCTION waystone.call_text(callee pg_catalog.pg_proc, arguments jsonb) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp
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
        ELSIF arguments ? name AND (callee.proname::text, name) IN (
            ('mute', 'until'), ('set_private_state', 'value'), ('set_tiles', 'terrain')
        ) THEN -- These are required, and null has a meaning.
            named := named || format('%I => NULL', name);
        ELSIF i <= callee.pronargs - callee.pronargdefaults THEN
            RAISE null_value_not_allowed USING MESSAGE = format(
                '%s is required; %s takes %s',
                name, callee.proname, array_to_string(callee.proargnames[:callee.pronargs], ', '));
        END IF;
    END LOOP;
    RETURN format('waystone.%I(%s)', callee.proname, array_to_string(named, ', '));
END
$$;

-- The select list for a function that returns rows, with times as Unix seconds.
CREATE OR REPLACE FUNCTION waystone.result_columns(callee pg_catalog.pg_proc) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
AS $$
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
$$;

-- Gives up on a lock before the server gives up on the call, which could otherwise commit with nobody to hear of it.
CREATE OR REPLACE FUNCTION waystone.admin_call(function_name text, arguments jsonb) RETURNS jsonb
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET lock_timeout = '2s'
AS $$
DECLARE
    listed waystone.public_functions;
    callee pg_proc;
    invocation text;
    result jsonb;
BEGIN
    SELECT f.* INTO listed FROM waystone.public_functions f WHERE f.name = function_name AND f.kind <> 'handler';
    IF NOT FOUND THEN
        RAISE undefined_function USING MESSAGE = format(
            'there is no admin function %s; there are %s', waystone.quoted(function_name),
            (SELECT string_agg(f.name, ', ' ORDER BY f.name) FROM waystone.public_functions f WHERE f.kind <> 'handler'));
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
COMMENT ON FUNCTION waystone.admin_call IS 'Internal: POST /v1/admin/{function}.';
