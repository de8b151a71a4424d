-- Actions with rules, and how a handler's name becomes a function.

-- The function that a handler's name means in these schemas, with its schema and quoted. Null if there is none.
CREATE OR REPLACE FUNCTION waystone.handler_function(handler text, schemas name[]) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
AS $$
    SELECT format('%I.%I', n.nspname, p.proname)
    FROM parse_ident(handler) AS parts
    CROSS JOIN unnest(CASE cardinality(parts) WHEN 1 THEN schemas WHEN 2 THEN parts[:1]::name[] END)
        WITH ORDINALITY AS searched (nspname, turn)
    JOIN pg_namespace n USING (nspname)
    JOIN pg_proc p ON p.pronamespace = n.oid AND p.proname = parts[cardinality(parts)]::name
    WHERE p.prokind = 'f' AND NOT p.proretset AND p.pronargs = 1 AND p.proargtypes[0] = 'waystone.event'::regtype
        AND n.oid <> pg_my_temp_schema()
    ORDER BY searched.turn
    LIMIT 1
$$;

CREATE OR REPLACE FUNCTION waystone.require_handler(handler text, schemas name[]) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    function_name text := waystone.handler_function(waystone.require_name('handler', handler), schemas);
BEGIN
    IF function_name IS NULL THEN
        RAISE no_data_found USING MESSAGE = format(
            'there is no function %s that takes one waystone.event and returns one value; create it first',
            waystone.quoted(handler));
    END IF;
    RETURN function_name;
END
$$;

CREATE OR REPLACE FUNCTION waystone.store_action(
    name text, handler text, reach integer, needs_sight boolean, cooldown_ms integer, target text, schemas name[]
) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    most_actions CONSTANT integer := 1000;
    wanted waystone.actions;
BEGIN
    wanted.name := waystone.require_name('name', name);
    wanted.reach := waystone.require_between('reach', coalesce(reach, 1), 0, 64);
    wanted.needs_sight := needs_sight IS TRUE;
    wanted.cooldown_ms := waystone.require_between('cooldown_ms', coalesce(cooldown_ms, 0), 0, 1000000000);
    wanted.target := waystone.read_choice('target', to_jsonb(target), 'character', 'npc', 'object', 'prop', 'tile');
    IF handler IS NOT NULL THEN
        wanted.handler := handler;
        wanted.function_name := waystone.require_handler(handler, schemas);
    END IF;
    INSERT INTO waystone.actions AS stored
    VALUES (wanted.*)
    ON CONFLICT ON CONSTRAINT actions_pkey DO UPDATE
    SET handler = excluded.handler, function_name = excluded.function_name, reach = excluded.reach,
        needs_sight = excluded.needs_sight, cooldown_ms = excluded.cooldown_ms, target = excluded.target
    WHERE stored IS DISTINCT FROM excluded;
    IF FOUND THEN
        PERFORM waystone.announce_definitions();
    END IF;
    IF (SELECT count(*) FROM waystone.actions) > most_actions THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = format(
            'cannot define action %s: there are %s, which is the limit', waystone.quoted(name), most_actions);
    END IF;
END
$$;

-- Bound when created, so it needs no SET clause, and can look for the handler on the caller's search_path.
CREATE OR REPLACE FUNCTION waystone.define_action(
    name text, handler text DEFAULT NULL, reach integer DEFAULT 1, needs_sight boolean DEFAULT false,
    cooldown_ms integer DEFAULT 0, target text DEFAULT NULL
) RETURNS void
LANGUAGE sql
RETURN waystone.store_action(name, handler, reach, needs_sight, cooldown_ms, target, current_schemas(false));
COMMENT ON FUNCTION waystone.define_action IS
    'Write, for the owner: gives an action a handler, a reach, a need for sight, a cooldown and a kind of target.';

CREATE OR REPLACE FUNCTION waystone.drop_action(name text) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    DELETE FROM waystone.actions a WHERE a.name = drop_action.name;
    IF NOT FOUND THEN
        RETURN false;
    END IF;
    PERFORM waystone.announce_definitions();
    RETURN true;
END
$$;
COMMENT ON FUNCTION waystone.drop_action IS 'Write, for the owner: undoes define_action. False if it was not defined.';
