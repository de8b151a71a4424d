-- Commands for a world: its doors, and messages to its players.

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
    PERFORM FROM waystone.world_maps m WHERE m.world = send_to_map.world AND m.map_id = send_to_map.map_id;
    IF NOT FOUND THEN
        PERFORM waystone.find_world(world);
        RAISE no_data_found USING MESSAGE = format(
            'world %s has no map %s; see waystone.world_maps',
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
