-- The two ends of `waystone import`. Neither locks anything that a running tick needs.

-- A null setting keeps the world's own, or the default. Locks the worlds row, so imports take turns.
CREATE OR REPLACE FUNCTION waystone.begin_import(
    world_name text, new_origin_x integer, new_origin_y integer, new_width integer, new_height integer,
    spawn_x integer, spawn_y integer, new_motion text, new_tick_ms float8, new_speed_px float8,
    new_run_factor float8, new_view_distance integer, new_tile_px integer, new_hitbox_width integer,
    new_hitbox_height integer, new_guests boolean, only_if_absent boolean
) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    INSERT INTO waystone.worlds (world, origin_x, origin_y, width, height, spawn_tile_x, spawn_tile_y, motion, tick_ms)
    VALUES (world_name, new_origin_x, new_origin_y, new_width, new_height, spawn_x, spawn_y, 'tile', 600)
    ON CONFLICT DO NOTHING;
    IF NOT FOUND AND only_if_absent THEN
        RAISE duplicate_object USING MESSAGE = format('world "%s" exists', world_name);
    END IF;

    UPDATE waystone.worlds
    SET origin_x = new_origin_x, origin_y = new_origin_y, width = new_width, height = new_height,
        spawn_tile_x = spawn_x, spawn_tile_y = spawn_y,
        motion = coalesce(new_motion, motion),
        tick_ms = coalesce(new_tick_ms, CASE nullif(new_motion, motion)
            WHEN 'tile' THEN 600 WHEN 'free' THEN 1000 / 15::float8 ELSE tick_ms END),
        speed_px = coalesce(new_speed_px, speed_px),
        run_factor = coalesce(new_run_factor, run_factor),
        view_distance = coalesce(new_view_distance, view_distance),
        tile_px = coalesce(new_tile_px, tile_px),
        hitbox_width = coalesce(new_hitbox_width, hitbox_width),
        hitbox_height = coalesce(new_hitbox_height, hitbox_height),
        guests = coalesce(new_guests, guests),
        catalog_version = catalog_version + 1
    WHERE world = world_name;

    DELETE FROM waystone.maps WHERE world = world_name;
    DELETE FROM waystone.objects WHERE world = world_name;
    DELETE FROM waystone.assets WHERE world = world_name;
END
$$;

-- Makes a world's NPCs match its objects. One whose object did not change keeps its place and its orders.
CREATE OR REPLACE FUNCTION waystone.place_npcs(world_name text) RETURNS void
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    DELETE FROM waystone.npcs AS npc
    WHERE world = $1 AND origin IS NOT NULL AND NOT EXISTS (
        SELECT FROM waystone.objects AS object
        WHERE object.world = $1 AND object.name = npc.npc_id AND kind = 'npc'
            AND npc.origin = jsonb_build_array(object.world_tile_x, object.world_tile_y, object.settings)
    );
    INSERT INTO waystone.npcs (world, npc_id, world_tile_x, world_tile_y, facing, home_tile_x, home_tile_y,
                               settings, origin, saved_tick)
    SELECT world, name, world_tile_x, world_tile_y, coalesce(settings ->> 'facing', 'south'),
        world_tile_x, world_tile_y, settings, jsonb_build_array(world_tile_x, world_tile_y, settings), tick
    FROM waystone.objects
    JOIN waystone.world_clocks USING (world)
    WHERE world = $1 AND kind = 'npc'
    ON CONFLICT DO NOTHING;
$$;

-- A new world is placed here. After a re-import that is left to its owner, between two ticks.
CREATE OR REPLACE FUNCTION waystone.finish_import(world_name text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    INSERT INTO waystone.map_names (world, map_id)
    SELECT world, map_id FROM waystone.maps WHERE world = world_name
    EXCEPT ALL
    SELECT world, map_id FROM waystone.map_names WHERE world = world_name;

    IF NOT EXISTS (SELECT FROM waystone.world_clocks WHERE world = world_name) THEN
        INSERT INTO waystone.world_clocks (world, placed_version)
        SELECT world, catalog_version FROM waystone.worlds WHERE world = world_name;
        PERFORM waystone.place_npcs(world_name);
    END IF;
    PERFORM waystone.notify_servers(@NOTICE_WORLDS@);
END
$$;
