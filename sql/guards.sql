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
    IF TG_TABLE_NAME IN ('maps', 'objects') THEN
        RAISE insufficient_privilege USING
            MESSAGE = format('cannot write to waystone.%s: it only shows what was imported', TG_TABLE_NAME),
            HINT = 'Change the map file and run "waystone import" again, or call waystone.set_tiles or place_prop.';
    END IF;
    remedy := CASE TG_TABLE_NAME
        WHEN 'characters' THEN CASE TG_OP
            WHEN 'INSERT' THEN 'waystone.create_character'
            WHEN 'UPDATE' THEN 'waystone.teleport, move, set_display_name, set_metadata or freeze'
            ELSE 'waystone.delete_character'
        END
        WHEN 'terrains' THEN 'waystone.define_terrain'
        WHEN 'movements' THEN 'waystone.define_movement'
        WHEN 'changed_tiles' THEN 'waystone.set_tiles'
        WHEN 'props' THEN 'waystone.place_prop, set_prop_metadata or take_prop'
        WHEN 'worlds' THEN 'waystone.remove_world'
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
    IF (NEW.world, NEW.created) <> (OLD.world, OLD.created) THEN
        RAISE insufficient_privilege USING MESSAGE = 'cannot change a world''s name or origin; make another from it';
    ELSIF NEW.created THEN
        -- No server lists these worlds, so only a command reaches the owner.
        PERFORM waystone.enqueue_for_world(NEW.world, 'reload', '{}');
    ELSE
        PERFORM waystone.notify_servers(@NOTICE_WORLDS@);
    END IF;
    IF NEW.remove_after_seconds IS DISTINCT FROM OLD.remove_after_seconds THEN
        PERFORM waystone.schedule_expiry(NEW);
    END IF;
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
            SELECT 'waystone.' || unnest(ARRAY[
                    'characters', 'npcs', 'gate_locks', 'gate_access', 'maps', 'objects', 'terrains', 'movements',
                    'changed_tiles', 'props']),
                'refuse_direct_write', 'INSERT OR UPDATE OR DELETE OR TRUNCATE', 'STATEMENT'
            UNION ALL
            SELECT 'waystone.worlds', 'refuse_direct_write', 'DELETE OR TRUNCATE', 'STATEMENT'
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
