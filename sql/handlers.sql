-- What a game calls to have its functions run for events. handler_runs.sql runs them.

CREATE OR REPLACE FUNCTION waystone.add_event_handler(event_type text, handler text, schemas name[]) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    most_handlers CONSTANT integer := 100;
    named_function text := waystone.require_handler(handler, schemas);
BEGIN
    PERFORM waystone.read_choice(
        'type', to_jsonb(waystone.require_given('type', event_type)),
        'action', 'area_entered', 'area_left', 'chat', 'command_done', 'left', 'map_crossed', 'npc_caught', 'npc_lost',
        'npc_noticed', 'portal_used', 'present', 'prop_entered', 'timer', 'walk_ended', 'world_empty', 'world_removed');
    IF EXISTS (SELECT FROM waystone.event_handlers h WHERE h.type = event_type AND h.function_name = named_function) THEN
        RETURN false;
    ELSIF (SELECT count(*) FROM waystone.event_handlers h WHERE h.type = event_type) >= most_handlers THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = format(
            'cannot add handler %s: the type %s has %s, which is the limit',
            waystone.quoted(handler), event_type, most_handlers);
    END IF;
    INSERT INTO waystone.event_handlers (type, handler, function_name)
    VALUES (event_type, handler, named_function)
    ON CONFLICT ON CONSTRAINT event_handlers_pkey DO UPDATE SET function_name = excluded.function_name;
    PERFORM waystone.notify_servers(@NOTICE_DEFINITIONS@);
    RETURN true;
END
$$;

CREATE OR REPLACE FUNCTION waystone.remove_event_handler(event_type text, handler text, schemas name[]) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    given text := waystone.require_name('handler', handler);
BEGIN
    PERFORM waystone.require_given('type', event_type);
    DELETE FROM waystone.event_handlers h
    WHERE h.type = event_type AND (h.handler = given OR h.function_name IN (given, waystone.handler_function(given, schemas)));
    RETURN FOUND;
END
$$;

-- These two are bound when created, as define_action is, to see the caller's search_path.
CREATE OR REPLACE FUNCTION waystone.on_event(type text, handler text) RETURNS boolean
LANGUAGE sql
RETURN waystone.add_event_handler(type, handler, current_schemas(false));
COMMENT ON FUNCTION waystone.on_event IS
    'Write, for the owner: has a function called for each later event of a type. False if it is called already.';

CREATE OR REPLACE FUNCTION waystone.off_event(type text, handler text) RETURNS boolean
LANGUAGE sql
RETURN waystone.remove_event_handler(type, handler, current_schemas(false));
COMMENT ON FUNCTION waystone.off_event IS 'Write, for the owner: undoes on_event. False if there was no such handler.';

CREATE OR REPLACE FUNCTION waystone.refuse(code text, message text) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    IF octet_length(waystone.require_given('message', message)) > 2000 THEN
        PERFORM waystone.refuse_value('message', 'at most 2000 bytes long', to_jsonb(message));
    END IF;
    RAISE SQLSTATE @STATE_REFUSED@ USING MESSAGE = message, DETAIL = waystone.require_name('code', code);
END
$$;
COMMENT ON FUNCTION waystone.refuse IS 'For handlers: undoes the handler, and gives the client this code and message.';

CREATE OR REPLACE FUNCTION waystone.recent_handler_failures(max_count integer DEFAULT 20)
RETURNS TABLE (event_id bigint, handler text, "sqlstate" text, message text, failed_at timestamptz, world text)
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
    SELECT f.event_id, f.handler, f.sqlstate, f.message, f.failed_at, f.world
    FROM waystone.handler_failures f
    ORDER BY f.failure_no DESC
    LIMIT waystone.require_between('max_count', max_count, 0, 100000)
$$;
COMMENT ON FUNCTION waystone.recent_handler_failures IS 'The newest rows of handler_failures, newest first.';
