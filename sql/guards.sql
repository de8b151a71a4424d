-- A server holds these tables' rows in memory, so a direct write would be overwritten, and no client would hear of it.

CREATE OR REPLACE FUNCTION waystone.refuse_direct_write() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    remedy text;
BEGIN
    -- Anyone can change the setting, so it counts only for the tables' owner.
    IF current_setting('waystone.writer', true) = 'on' AND has_table_privilege(TG_RELID, 'TRIGGER') THEN
        RETURN NULL;
    END IF;
    remedy := CASE TG_TABLE_NAME
        WHEN 'characters' THEN CASE TG_OP
            WHEN 'INSERT' THEN 'waystone.create_character'
            WHEN 'UPDATE' THEN 'waystone.teleport, move, set_display_name, set_metadata or freeze'
            ELSE 'waystone.delete_character'
        END
        WHEN 'npcs' THEN 'waystone.spawn_npc, steer_npc or remove_npc'
        WHEN 'gate_locks' THEN 'waystone.lock_door or open_door'
        WHEN 'gate_access' THEN 'waystone.grant_access, revoke_access or reset_access'
    END;
    RAISE insufficient_privilege USING
        MESSAGE = format('cannot write to waystone.%s directly; call %s', TG_TABLE_NAME, remedy),
        HINT = format('Call %s, so that the server and its clients learn of the change.', remedy);
END
$$;

CREATE OR REPLACE FUNCTION waystone.announce_world_change() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    NEW.catalog_version := greatest(NEW.catalog_version, OLD.catalog_version + 1);
    PERFORM waystone.notify_servers(@NOTICE_WORLDS@);
    RETURN NEW;
END
$$;

-- Only where missing: replacing a trigger would make an upgrade lock tables that running ticks write.
DO $$
DECLARE
    wanted record;
BEGIN
    FOR wanted IN
        SELECT relation::regclass, name, timing, level
        FROM (
            SELECT unnest(ARRAY['waystone.characters', 'waystone.npcs', 'waystone.gate_locks', 'waystone.gate_access']),
                'refuse_direct_write', 'INSERT OR UPDATE OR DELETE OR TRUNCATE', 'STATEMENT'
            UNION ALL
            SELECT 'waystone.worlds', 'announce_world_change', 'UPDATE', 'ROW'
        ) triggers (relation, name, timing, level)
        WHERE NOT EXISTS (SELECT FROM pg_catalog.pg_trigger WHERE tgrelid = relation::regclass AND tgname = name)
    LOOP
        EXECUTE format('CREATE TRIGGER %1$I BEFORE %2$s ON %3$s FOR EACH %4$s EXECUTE FUNCTION waystone.%1$I()',
                       wanted.name, wanted.timing, wanted.relation, wanted.level);
    END LOOP;
END
$$;
