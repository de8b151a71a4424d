-- Commands for one character. A command checks its arguments and adds a row to waystone.commands, which a tick sees
-- once the caller commits. It locks nothing that a tick needs, so the caller may take as long as it likes.

CREATE OR REPLACE FUNCTION waystone.enqueue_for_world(world text, kind text, arguments jsonb) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    queued_id bigint;
    notified text;
BEGIN
    INSERT INTO waystone.commands AS q (world, kind, arguments)
    VALUES ((waystone.lock_world(world)).world, kind, arguments)
    RETURNING q.command_id, waystone.notify_servers(@NOTICE_COMMANDS@, q.world) INTO queued_id, notified;
    RETURN queued_id;
END
$$;

-- One statement, because starting a statement is most of what a command costs.
CREATE OR REPLACE FUNCTION waystone.enqueue(character_id text, purpose text, kind text, arguments jsonb) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET enable_seqscan = off
AS $$
DECLARE
    queued_id bigint;
    notified text;
BEGIN
    INSERT INTO waystone.commands AS q (world, character_no, kind, arguments)
    SELECT c.world, c.character_no, kind, arguments
    FROM waystone.living_characters c
    WHERE c.character_id = enqueue.character_id
    RETURNING q.command_id, waystone.notify_servers(@NOTICE_COMMANDS@, q.world) INTO queued_id, notified;
    IF NOT FOUND THEN
        PERFORM waystone.refuse_character(character_id, purpose);
    END IF;
    RETURN queued_id;
END
$$;

CREATE OR REPLACE FUNCTION waystone.move(character_id text, x integer, y integer, nearest boolean DEFAULT false)
RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    RETURN waystone.enqueue(character_id, 'move', 'move', jsonb_build_object(
        'x', waystone.require_coordinate('x', x),
        'y', waystone.require_coordinate('y', y),
        'nearest', nearest IS TRUE));
END
$$;
COMMENT ON FUNCTION waystone.move IS 'Command: walks a character to a world tile. Done when the walk ends.';

CREATE OR REPLACE FUNCTION waystone.stop(character_id text) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    RETURN waystone.enqueue(character_id, 'stop', 'stop', '{}');
END
$$;
COMMENT ON FUNCTION waystone.stop IS 'Command: ends a character''s walk, following or held direction.';

CREATE OR REPLACE FUNCTION waystone.teleport(character_id text, x integer, y integer, world text DEFAULT NULL)
RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan
SET enable_seqscan = off SET enable_bitmapscan = off
AS $$
DECLARE
    queued_id bigint;
    notified text;
BEGIN
    -- The world is always named, so that the tile keeps its meaning if the character takes a portal first.
    LOOP
        INSERT INTO waystone.commands AS q (world, character_no, kind, arguments)
        SELECT c.world, c.character_no, 'teleport', jsonb_build_object('x', x, 'y', y, 'world', w.world)
        FROM waystone.coming_worlds c
        CROSS JOIN LATERAL (
            SELECT w.world
            FROM waystone.worlds w
            WHERE w.world = coalesce(teleport.world, c.coming_world)
                AND x BETWEEN w.origin_x AND w.origin_x + w.width - 1
                AND y BETWEEN w.origin_y AND w.origin_y + w.height - 1
                AND (w.world = c.world OR (waystone.lock_world(w.world)).world_no = w.world_no)
            OFFSET 0 -- Keeps it one look-up.
        ) w
        WHERE c.character_id = teleport.character_id
        RETURNING q.command_id, waystone.notify_servers(@NOTICE_COMMANDS@, q.world) INTO queued_id, notified;
        EXIT WHEN FOUND;
        -- These say what was wrong, unless another transaction has just put it right.
        PERFORM waystone.find_character(character_id, 'teleport');
        PERFORM waystone.require_in_bounds(coalesce(world, waystone.coming_world(character_id, 'teleport')), x, y);
    END LOOP;
    RETURN queued_id;
END
$$;
COMMENT ON FUNCTION waystone.teleport IS 'Command: puts a character on a world tile, or on the closest open one.';

CREATE OR REPLACE FUNCTION waystone.follow(character_id text, target_character_id text) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    IF character_id = waystone.require_given('target_character_id', target_character_id) THEN
        RAISE invalid_parameter_value USING MESSAGE = format(
            'character %s cannot follow itself', waystone.quoted(character_id));
    ELSIF waystone.coming_world(character_id, 'move') <> waystone.coming_world(target_character_id, 'follow') THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = format(
            'character %s cannot follow %s, who is in another world; call waystone.teleport first',
            waystone.quoted(character_id), waystone.quoted(target_character_id));
    END IF;
    RETURN waystone.enqueue(character_id, 'move', 'follow', jsonb_build_object('character_id', target_character_id));
END
$$;
COMMENT ON FUNCTION waystone.follow IS 'Command: keeps a character next to another.';

CREATE OR REPLACE FUNCTION waystone.follow_npc(character_id text, npc_id text) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    RETURN waystone.enqueue(character_id, 'move', 'follow', jsonb_build_object(
        'npc_id', waystone.require_npc(waystone.coming_world(character_id, 'move'), npc_id, 'follow')));
END
$$;
COMMENT ON FUNCTION waystone.follow_npc IS 'Command: keeps a character next to an NPC.';

CREATE OR REPLACE FUNCTION waystone.set_display_name(character_id text, display_name text) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    RETURN waystone.enqueue(character_id, 'rename', 'rename', jsonb_build_object(
        'display_name', waystone.require_name('display_name', display_name)));
END
$$;
COMMENT ON FUNCTION waystone.set_display_name IS 'Command: changes the name that clients show.';

CREATE OR REPLACE FUNCTION waystone.set_metadata(character_id text, metadata jsonb) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    RETURN waystone.enqueue(character_id, 'set the metadata of', 'set_metadata', jsonb_build_object(
        'metadata', waystone.require_document('metadata', waystone.read_json('metadata', metadata, 'object'), 2000)));
END
$$;
COMMENT ON FUNCTION waystone.set_metadata IS
    'Command: replaces the JSON object that everyone in view gets with a character.';

CREATE OR REPLACE FUNCTION waystone.freeze(character_id text) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    RETURN waystone.enqueue(character_id, 'freeze', 'freeze', '{"frozen": true}');
END
$$;
COMMENT ON FUNCTION waystone.freeze IS 'Command: stops a character, and lets only teleports move it.';

CREATE OR REPLACE FUNCTION waystone.unfreeze(character_id text) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    RETURN waystone.enqueue(character_id, 'unfreeze', 'freeze', '{"frozen": false}');
END
$$;
COMMENT ON FUNCTION waystone.unfreeze IS 'Command: lets a frozen character walk again.';

CREATE OR REPLACE FUNCTION waystone.enqueue_access(character_id text, name text, world text, allowed boolean)
RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    purpose CONSTANT text := 'change the access of';
    gate waystone.objects := waystone.find_gate(coalesce(world, waystone.coming_world(character_id, purpose)), name);
BEGIN
    RETURN waystone.enqueue(character_id, purpose, 'set_access', jsonb_build_object(
        'world', (waystone.lock_world(gate.world)).world, 'name', gate.name, 'allowed', allowed));
END
$$;

CREATE OR REPLACE FUNCTION waystone.grant_access(character_id text, name text, world text DEFAULT NULL) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    RETURN waystone.enqueue_access(character_id, name, world, true);
END
$$;
COMMENT ON FUNCTION waystone.grant_access IS
    'Command: opens a door or an area to one character, even while it is locked.';

CREATE OR REPLACE FUNCTION waystone.revoke_access(character_id text, name text, world text DEFAULT NULL) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    RETURN waystone.enqueue_access(character_id, name, world, false);
END
$$;
COMMENT ON FUNCTION waystone.revoke_access IS
    'Command: closes a door or an area to one character, even while it is open.';

CREATE OR REPLACE FUNCTION waystone.reset_access(character_id text, name text, world text DEFAULT NULL) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    RETURN waystone.enqueue_access(character_id, name, world, NULL);
END
$$;
COMMENT ON FUNCTION waystone.reset_access IS 'Command: lets the lock decide for a character again.';

-- Counts the bytes in a setting that ends with the transaction.
CREATE OR REPLACE FUNCTION waystone.message_arguments(data jsonb) RETURNS jsonb
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    most_bytes CONSTANT bigint := 1 << 30;
    bytes bigint := octet_length(waystone.require_document('data', data, @GAME_MESSAGE_MAX_BYTES@)::text)
        + coalesce(nullif(current_setting('waystone.message_bytes', true), '')::bigint, 0);
BEGIN
    IF set_config('waystone.message_bytes', bytes::text, true)::bigint > most_bytes THEN
        RAISE program_limit_exceeded USING MESSAGE = format(
            'cannot send this message: one transaction may send at most %s bytes; commit, and send the rest in another',
            most_bytes);
    END IF;
    RETURN jsonb_build_object('data', data);
END
$$;

CREATE OR REPLACE FUNCTION waystone.send_to_character(character_id text, data jsonb) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    RETURN waystone.enqueue(character_id, 'send to', 'message', waystone.message_arguments(data));
END
$$;
COMMENT ON FUNCTION waystone.send_to_character IS 'Command: sends a game_message to one character''s clients.';

CREATE OR REPLACE FUNCTION waystone.delete_character(character_id text) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    RETURN waystone.enqueue(character_id, 'delete', 'delete', '{}');
END
$$;
COMMENT ON FUNCTION waystone.delete_character IS 'Command: takes a character out of play and deletes its row.';
