-- Who may do what. This file runs last, so that it covers every function.

-- The right to call one of these marks a role, so that an upgrade can give it what is new. Unlike a row in a table,
-- the mark follows the role through a rename, a dump, a REVOKE and DROP OWNED.
CREATE OR REPLACE FUNCTION waystone.reader_role_mark() RETURNS void
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS '';
CREATE OR REPLACE FUNCTION waystone.game_role_mark() RETURNS void
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS '';

CREATE OR REPLACE FUNCTION waystone.grant_functions(role text, VARIADIC kinds text[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    EXECUTE format('GRANT EXECUTE ON FUNCTION %s TO %I', (
        SELECT string_agg(f.function_oid::regprocedure::text, ', ')
        FROM waystone.public_functions f
        WHERE f.kind = ANY (kinds)
    ), role);
END
$$;

CREATE OR REPLACE FUNCTION waystone.grant_reader_role(role text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM pg_roles WHERE rolname = role) THEN
        RAISE undefined_object USING MESSAGE = format(
            'role %s does not exist; run CREATE ROLE first', waystone.quoted(role));
    END IF;
    EXECUTE format('GRANT USAGE ON SCHEMA waystone TO %I', role);
    EXECUTE format('GRANT SELECT ON %s TO %I', (
        SELECT string_agg(r.relation_oid::regclass::text, ', ') FROM waystone.public_relations r), role);
    PERFORM waystone.grant_functions(role, 'query');
    EXECUTE format('GRANT EXECUTE ON FUNCTION waystone.reader_role_mark TO %I', role);
END
$$;
COMMENT ON FUNCTION waystone.grant_reader_role IS 'Lets a role read the public relations and call the queries.';

CREATE OR REPLACE FUNCTION waystone.grant_game_role(role text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    PERFORM waystone.grant_reader_role(role);
    PERFORM waystone.grant_functions(role, 'command', 'change');
    EXECUTE format('GRANT REFERENCES (world) ON waystone.worlds TO %I', role);
    -- The guard still refuses every update, but with its hint in place of a bare "permission denied".
    EXECUTE format(
        'GRANT REFERENCES (character_id), UPDATE (world, map_id, local_tile_x, local_tile_y, '
        'world_tile_x, world_tile_y, display_name, metadata, frozen) ON waystone.characters TO %I', role);
    EXECUTE format('GRANT EXECUTE ON FUNCTION waystone.game_role_mark TO %I', role);
END
$$;
COMMENT ON FUNCTION waystone.grant_game_role IS
    'Lets a role read, reference characters and worlds, and call every public function.';

REVOKE ALL ON ALL ROUTINES IN SCHEMA waystone FROM PUBLIC;

SELECT CASE p.proname
    WHEN 'game_role_mark' THEN waystone.grant_game_role(r.rolname)
    ELSE waystone.grant_reader_role(r.rolname)
END
FROM pg_catalog.pg_proc p
CROSS JOIN LATERAL aclexplode(p.proacl) mark
JOIN pg_catalog.pg_roles r ON r.oid = mark.grantee
WHERE p.oid IN ('waystone.game_role_mark'::regproc, 'waystone.reader_role_mark'::regproc) AND r.oid <> p.proowner;
