-- Commands for a world: its NPCs, its doors and messages to its players.

CREATE OR REPLACE FUNCTION waystone.read_patrol(world text, patrol jsonb) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    waypoint jsonb;
    x integer;
    y integer;
    waypoints jsonb := '[]';
BEGIN
    PERFORM waystone.require_between(
        'the number of patrol points', jsonb_array_length(waystone.read_json('patrol', patrol, 'array')),
        0, @NPC_MAX_PATROL_POINTS@);
    FOR waypoint IN SELECT jsonb_array_elements(patrol) LOOP
        IF NOT waypoint @? 'strict $ ? (@.size() == 2)' THEN
            PERFORM waystone.refuse_value('a patrol point', '[x, y]', waypoint);
        END IF;
        x := waystone.read_integer('a patrol point''s x', waypoint -> 0);
        y := waystone.read_integer('a patrol point''s y', waypoint -> 1);
        PERFORM waystone.require_in_bounds(world, x, y);
        waypoints := waypoints || jsonb_build_array(ARRAY[x, y]);
    END LOOP;
    RETURN waypoints;
END
$$;

CREATE OR REPLACE FUNCTION waystone.read_npc_setting(world text, name text, value jsonb) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    CASE name
    WHEN 'definition_id', 'display_name' THEN
        RETURN to_jsonb(waystone.require_name(name, waystone.read_text(name, value)));
    WHEN 'facing' THEN
        RETURN to_jsonb(waystone.read_choice(name, value, 'north', 'south', 'east', 'west'));
    WHEN 'behavior' THEN
        RETURN to_jsonb(waystone.read_choice(name, value, 'static', 'wander', 'patrol', 'chase'));
    WHEN 'wander_radius' THEN
        RETURN to_jsonb(waystone.require_between(name, waystone.read_integer(name, value), 0, @NPC_MAX_WANDER_RADIUS@));
    WHEN 'sight_range' THEN
        RETURN to_jsonb(waystone.require_between(name, waystone.read_integer(name, value), 0, @NPC_MAX_SIGHT_RANGE@));
    WHEN 'leash_range' THEN
        RETURN to_jsonb(waystone.require_between(name, waystone.read_integer(name, value), 0, @NPC_MAX_LEASH_RANGE@));
    WHEN 'idle_chance' THEN
        IF NOT value @? 'strict $ ? (@ >= 0 && @ <= 1)' THEN
            PERFORM waystone.refuse_value(name, 'a number between 0 and 1', value);
        END IF;
        RETURN to_jsonb(trim_scale(round(value::numeric, 9)));
    WHEN 'patrol' THEN
        RETURN waystone.read_patrol(world, value);
    ELSE
        RAISE invalid_parameter_value USING MESSAGE = format(
            'an NPC has no setting %s; it has behavior, definition_id, display_name, facing, idle_chance, '
            'leash_range, patrol, sight_range and wander_radius', waystone.quoted(name));
    END CASE;
END
$$;

-- Gives the settings as the tick expects them: no nulls, and 3 for 3.0.
CREATE OR REPLACE FUNCTION waystone.read_npc_settings(world text, settings jsonb) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    RETURN (
        SELECT coalesce(jsonb_object_agg(key, waystone.read_npc_setting(world, key, value)), '{}')
        FROM jsonb_each(waystone.read_json('settings', settings, 'object'))
        WHERE value <> 'null');
END
$$;

CREATE OR REPLACE FUNCTION waystone.spawn_npc(
    world text, npc_id text, x integer, y integer, settings jsonb DEFAULT '{}'
) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    PERFORM waystone.find_open_tile(world, x, y);
    settings := waystone.read_npc_settings(world, settings);
    IF settings ->> 'behavior' = 'patrol' AND settings -> 'patrol' -> 0 IS NULL THEN
        RAISE invalid_parameter_value USING MESSAGE = 'the behavior "patrol" needs the setting patrol: [[x, y], ...]';
    ELSIF waystone.npc_is_coming(world, waystone.require_name('npc_id', npc_id)) THEN
        RAISE unique_violation USING MESSAGE = format(
            'cannot spawn NPC %s: world %s has one of that id; call waystone.steer_npc or waystone.remove_npc',
            waystone.quoted(npc_id), waystone.quoted(world));
    END IF;
    RETURN waystone.enqueue_for_world(world, 'spawn_npc', jsonb_build_object(
        'npc_id', npc_id, 'x', x, 'y', y, 'settings', settings));
END
$$;
COMMENT ON FUNCTION waystone.spawn_npc IS 'Command: adds an NPC, whose home is that world tile.';

CREATE OR REPLACE FUNCTION waystone.remove_npc(world text, npc_id text) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    RETURN waystone.enqueue_for_world(world, 'remove_npc', jsonb_build_object(
        'npc_id', waystone.require_npc(world, npc_id, 'remove')));
END
$$;
COMMENT ON FUNCTION waystone.remove_npc IS 'Command: removes an NPC.';

CREATE OR REPLACE FUNCTION waystone.steer_npc(
    world text, npc_id text, x integer DEFAULT NULL, y integer DEFAULT NULL, settings jsonb DEFAULT NULL
) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    PERFORM waystone.require_npc(world, npc_id, 'steer');
    IF x IS NOT NULL OR y IS NOT NULL THEN
        PERFORM waystone.find_open_tile(world, x, y);
    ELSIF settings IS NULL THEN
        RAISE null_value_not_allowed USING MESSAGE = 'give x and y, settings, or both';
    END IF;
    RETURN waystone.enqueue_for_world(world, 'steer_npc', jsonb_strip_nulls(jsonb_build_object(
        'npc_id', npc_id, 'x', x, 'y', y, 'settings', nullif(waystone.read_npc_settings(world, settings), '{}'))));
END
$$;
COMMENT ON FUNCTION waystone.steer_npc IS
    'Command: gives an NPC a new home to walk to, changes some of its settings, or both.';

CREATE OR REPLACE FUNCTION waystone.lock_door(world text, name text) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    RETURN waystone.enqueue_for_world(world, 'lock', jsonb_build_object(
        'name', (waystone.find_gate(world, name)).name, 'locked', true));
END
$$;
COMMENT ON FUNCTION waystone.lock_door IS 'Command: closes a door or an area to all who were not granted access.';

CREATE OR REPLACE FUNCTION waystone.open_door(world text, name text) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    RETURN waystone.enqueue_for_world(world, 'lock', jsonb_build_object(
        'name', (waystone.find_gate(world, name)).name, 'locked', false));
END
$$;
COMMENT ON FUNCTION waystone.open_door IS 'Command: opens a door or an area to all whose access was not revoked.';

CREATE OR REPLACE FUNCTION waystone.send_to_map(world text, map_id text, data jsonb) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM waystone.maps m WHERE m.world = send_to_map.world AND m.map_id = send_to_map.map_id) THEN
        PERFORM waystone.find_world(world);
        RAISE no_data_found USING MESSAGE = format(
            'world %s has no map %s; see waystone.maps',
            waystone.quoted(world), waystone.quoted(waystone.require_given('map_id', map_id)));
    END IF;
    RETURN waystone.enqueue_for_world(
        world, 'message', waystone.message_arguments(data) || jsonb_build_object('map_id', map_id));
END
$$;
COMMENT ON FUNCTION waystone.send_to_map IS 'Command: sends a game_message to all who watch a map.';

CREATE OR REPLACE FUNCTION waystone.send_to_world(world text, data jsonb) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    RETURN waystone.enqueue_for_world((waystone.find_world(world)).world, 'message', waystone.message_arguments(data));
END
$$;
COMMENT ON FUNCTION waystone.send_to_world IS 'Command: sends a game_message to everyone in a world.';
