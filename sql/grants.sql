-- Who may do what.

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
    PERFORM waystone.revoke_blanket_rights();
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
    PERFORM waystone.grant_functions(role, 'command', 'write', 'handler');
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

-- The rights that roles other than the owner have on our functions and relations. The grantee 0 is PUBLIC.
CREATE OR REPLACE FUNCTION waystone.granted_rights()
RETURNS TABLE (kind "char", object oid, object_name text, grantee oid, privilege text, is_default boolean)
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
AS $$
    SELECT o.kind, o.oid, o.name, given.grantee, given.privilege_type, (o.kind, given.grantee) = ('f', 0) OR EXISTS (
        SELECT FROM pg_default_acl d, aclexplode(d.defaclacl) usual
        WHERE (d.defaclrole, d.defaclobjtype, d.defaclnamespace) = (o.owner, o.kind, 0)
            AND (usual.grantee, usual.privilege_type) = (given.grantee, given.privilege_type))
    FROM (
        SELECT 'f'::"char", oid, 'ROUTINE ' || oid::regprocedure, proowner, coalesce(proacl, acldefault('f', proowner))
        FROM pg_proc WHERE pronamespace = 'waystone'::regnamespace
        UNION ALL
        SELECT CASE relkind WHEN 'S' THEN 'S' ELSE 'r' END::"char", oid, oid::regclass::text, relowner, relacl
        FROM pg_class WHERE relnamespace = 'waystone'::regnamespace
    ) o (kind, oid, name, owner, acl), aclexplode(o.acl) given
    WHERE given.grantee <> o.owner AND pg_has_role(o.owner, 'USAGE')
$$;

CREATE OR REPLACE FUNCTION waystone.grantee_name(grantee oid) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
AS $$ SELECT CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END $$;

-- A restore creates every function anew, so each gets the database's default rights. Nobody is ever meant to call
-- grant_functions, so the right to do so tells those rights from chosen ones. Returns who lost them.
CREATE OR REPLACE FUNCTION waystone.revoke_blanket_rights() RETURNS SETOF text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    holder oid;
    is_reader boolean;
BEGIN
    FOR holder IN
        SELECT r.grantee FROM waystone.granted_rights() r
        WHERE r.kind = 'f' AND r.object = 'waystone.grant_functions'::regproc AND r.is_default
        ORDER BY r.grantee
    LOOP
        -- The marks have gone to it too, but no default gives a right on a column, as grant_game_role does.
        CONTINUE WHEN holder <> 0 AND EXISTS (
            SELECT FROM pg_attribute a, aclexplode(a.attacl) given
            WHERE (a.attrelid, a.attname) = ('waystone.characters'::regclass, 'frozen') AND given.grantee = holder);
        is_reader := CASE WHEN holder <> 0 THEN has_schema_privilege(holder, 'waystone', 'USAGE')
            AND has_table_privilege(holder, 'waystone.characters', 'SELECT') END;
        EXECUTE format('REVOKE ALL ON ALL ROUTINES IN SCHEMA waystone FROM %s CASCADE', waystone.grantee_name(holder));
        IF is_reader THEN
            PERFORM waystone.grant_functions(pg_get_userbyid(holder), 'query');
            EXECUTE format('GRANT EXECUTE ON FUNCTION waystone.reader_role_mark TO %s', holder::regrole);
        END IF;
        RETURN NEXT waystone.grantee_name(holder);
    END LOOP;
END
$$;

-- Default privileges are meant for a game's own objects, so ours do not keep them. The exception is a role that had
-- the right on all that was there before, like a backup's: grant_functions and tokens stand for "all".
CREATE OR REPLACE FUNCTION waystone.revoke_default_rights(earlier_objects oid[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    statement text;
BEGIN
    FOR statement IN
        WITH rights AS MATERIALIZED (SELECT * FROM waystone.granted_rights())
        SELECT format('REVOKE %s ON %s FROM %s', string_agg(r.privilege, ', '), r.object_name,
                      waystone.grantee_name(r.grantee))
        FROM rights r
        WHERE r.object <> ALL (earlier_objects) AND (r.is_default OR r.kind = 'f')
            AND (r.kind, r.grantee, r.privilege) NOT IN (
                SELECT whole.kind, whole.grantee, whole.privilege
                FROM rights whole
                WHERE whole.object = ANY (earlier_objects) AND (whole.kind, whole.grantee) <> ('f', 0)
                    AND whole.object IN ('waystone.grant_functions'::regproc::oid, 'waystone.tokens'::regclass::oid,
                                         'waystone.tokens_token_no_seq'::regclass::oid))
        GROUP BY r.object_name, r.grantee
    LOOP
        EXECUTE statement;
    END LOOP;
END
$$;

-- Runs at each start. earlier_objects is null unless this transaction has just installed or upgraded the schema, and
-- then lists what was in it before. Returns lines for the log.
CREATE OR REPLACE FUNCTION waystone.mend_rights(earlier_objects oid[]) RETURNS SETOF text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    IF earlier_objects IS NULL OR 'waystone.grant_functions'::regproc = ANY (earlier_objects) THEN
        RETURN QUERY
        SELECT format('%s could call every function, by default privileges or after a restore, and no longer can; '
                      'give a game''s roles their rights with waystone.grant_game_role or grant_reader_role', holder)
        FROM waystone.revoke_blanket_rights() holder;
    END IF;
    IF earlier_objects IS NULL THEN
        RETURN;
    END IF;
    PERFORM waystone.revoke_default_rights(earlier_objects);
    PERFORM CASE r.object
        WHEN 'waystone.game_role_mark'::regproc THEN waystone.grant_game_role(pg_get_userbyid(r.grantee))
        ELSE waystone.grant_reader_role(pg_get_userbyid(r.grantee))
    END
    FROM waystone.granted_rights() r
    WHERE r.kind = 'f' AND r.object IN ('waystone.game_role_mark'::regproc, 'waystone.reader_role_mark'::regproc)
        AND r.grantee <> 0;
END
$$;
