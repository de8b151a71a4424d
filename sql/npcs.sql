-- NPCs: their settings, the commands for them, and finding them.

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
        RETURN to_jsonb(waystone.read_choice(name, value, 'static', 'wander', 'patrol', 'chase', 'flee', 'escort'));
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
    WHEN 'metadata' THEN
        RETURN waystone.require_metadata(value);
    WHEN 'movement' THEN
        RETURN to_jsonb(waystone.require_movement(waystone.read_text(name, value)));
    WHEN 'speed' THEN
        RETURN to_jsonb(waystone.require_speed(waystone.read_json(name, value, 'number')::numeric));
    WHEN 'reach' THEN
        RETURN to_jsonb(waystone.require_between(name, waystone.read_integer(name, value), 1, @NPC_MAX_REACH@));
    WHEN 'repeat_ms' THEN
        RETURN to_jsonb(waystone.require_between(
            name, waystone.read_integer(name, value), @NPC_MIN_REPEAT_MS@, @NPC_MAX_REPEAT_MS@));
    WHEN 'needs_sight', 'notices', 'durable' THEN
        RETURN waystone.read_json(name, value, 'boolean');
    ELSE
        RAISE invalid_parameter_value USING MESSAGE = format(
            'an NPC has no setting %s; it has behavior, definition_id, display_name, durable, facing, idle_chance, '
            'leash_range, metadata, movement, needs_sight, notices, patrol, reach, repeat_ms, sight_range, speed '
            'and wander_radius', waystone.quoted(name));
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

-- A tile that the movement can enter now, or that is open in the catalog: the world then finds the closest one.
CREATE OR REPLACE FUNCTION waystone.require_home(world text, x integer, y integer, movement text) RETURNS void
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    IF movement IS NULL OR waystone.tile_cost(world, x, y, movement) IS NULL THEN
        PERFORM waystone.find_open_tile(world, x, y);
    END IF;
END
$$;

CREATE OR REPLACE FUNCTION waystone.spawn_npc(
    world text, npc_id text, x integer, y integer, settings jsonb DEFAULT '{}'
) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    PERFORM waystone.require_home(world, x, y, waystone.require_movement(settings ->> 'movement'));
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
        PERFORM waystone.require_home(world, x, y, coalesce(steer_npc.settings ->> 'movement', (
            SELECT n.settings ->> 'movement'
            FROM waystone.npcs n
            WHERE n.world = steer_npc.world AND n.npc_id = steer_npc.npc_id)));
    ELSIF settings IS NULL THEN
        RAISE null_value_not_allowed USING MESSAGE = 'give x and y, settings, or both';
    END IF;
    settings := waystone.read_npc_settings(world, settings);
    RETURN waystone.enqueue_for_world(
        world, 'steer_npc',
        jsonb_strip_nulls(jsonb_build_object('npc_id', npc_id, 'x', x, 'y', y))
            || CASE settings WHEN '{}' THEN settings ELSE jsonb_build_object('settings', settings) END);
END
$$;
COMMENT ON FUNCTION waystone.steer_npc IS
    'Command: gives an NPC a new home to walk to, changes some of its settings, or both.';

CREATE OR REPLACE FUNCTION waystone.move_npc(world text, npc_id text, x integer, y integer) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    RETURN waystone.enqueue_for_world(world, 'move_npc', jsonb_build_object(
        'npc_id', waystone.require_npc(world, npc_id, 'move'),
        'x', waystone.require_coordinate('x', x),
        'y', waystone.require_coordinate('y', y)));
END
$$;
COMMENT ON FUNCTION waystone.move_npc IS
    'Command: walks an NPC to a world tile, which becomes its home. Done when the walk ends.';

CREATE OR REPLACE FUNCTION waystone.teleport_npc(world text, npc_id text, x integer, y integer) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    PERFORM waystone.require_npc(world, npc_id, 'teleport'), waystone.require_in_bounds(world, x, y);
    RETURN waystone.enqueue_for_world(world, 'teleport_npc', jsonb_build_object('npc_id', npc_id, 'x', x, 'y', y));
END
$$;
COMMENT ON FUNCTION waystone.teleport_npc IS
    'Command: puts an NPC on a world tile, or on the closest one that it can enter, which becomes its home.';

CREATE OR REPLACE FUNCTION waystone.set_npc_target(
    world text, npc_id text, character_id text DEFAULT NULL, target_npc_id text DEFAULT NULL
) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    PERFORM waystone.require_npc(world, npc_id, 'set the target of');
    IF character_id IS NOT NULL AND target_npc_id IS NOT NULL THEN
        RAISE invalid_parameter_value USING MESSAGE = 'give character_id or target_npc_id, but not both';
    ELSIF target_npc_id = npc_id THEN
        RAISE invalid_parameter_value USING MESSAGE = format('NPC %s cannot target itself', waystone.quoted(npc_id));
    ELSIF target_npc_id IS NOT NULL THEN
        PERFORM waystone.require_npc(world, target_npc_id, 'target');
    ELSIF character_id IS NOT NULL THEN
        PERFORM waystone.find_character(character_id, 'target');
    END IF;
    RETURN waystone.enqueue_for_world(world, 'set_npc_target', jsonb_strip_nulls(jsonb_build_object(
        'npc_id', npc_id, 'character_id', character_id, 'target_npc_id', target_npc_id)));
END
$$;
COMMENT ON FUNCTION waystone.set_npc_target IS
    'Command: chooses whom an NPC chases, flees or escorts. With neither, it chooses for itself again.';

CREATE OR REPLACE FUNCTION waystone.set_npc_metadata(world text, npc_id text, metadata jsonb) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    RETURN waystone.enqueue_for_world(world, 'set_npc_metadata', jsonb_build_object(
        'npc_id', waystone.require_npc(world, npc_id, 'set the metadata of'),
        'data', waystone.require_metadata(metadata)));
END
$$;
COMMENT ON FUNCTION waystone.set_npc_metadata IS
    'Command: replaces the JSON object that everyone in view gets with an NPC.';

CREATE OR REPLACE FUNCTION waystone.npcs_near(world text, x integer, y integer, radius integer)
RETURNS TABLE (npc_id text, display_name text, world_tile_x integer, world_tile_y integer, distance integer)
LANGUAGE plpgsql STABLE SECURITY DEFINER ROWS 50 SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    PERFORM waystone.find_world(world), waystone.require_coordinate('x', x), waystone.require_coordinate('y', y),
        waystone.require_between('radius', radius, 0, 1000000000);
    RETURN QUERY
    SELECT n.npc_id, n.display_name, n.world_tile_x, n.world_tile_y,
        greatest(abs(n.world_tile_x - x), abs(n.world_tile_y - y)) AS tiles_away
    FROM waystone.npcs n
    WHERE n.world = npcs_near.world
        AND n.world_tile_x BETWEEN x - radius AND x + radius AND n.world_tile_y BETWEEN y - radius AND y + radius
    ORDER BY tiles_away, n.npc_id COLLATE "C";
END
$$;
COMMENT ON FUNCTION waystone.npcs_near IS
    'The NPCs whose rows are within radius tiles along both axes, the nearest first. A durable one''s row is exact.';
