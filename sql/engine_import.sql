-- The two ends of `waystone import`. Neither locks anything that a running tick needs.

CREATE OR REPLACE FUNCTION waystone.default_tick_ms(motion text) RETURNS float8
LANGUAGE sql IMMUTABLE
RETURN CASE motion WHEN 'tile' THEN 600 WHEN 'free' THEN 1000 / 15::float8 END;

CREATE OR REPLACE FUNCTION waystone.last_command_id() RETURNS bigint
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    SELECT coalesce(pg_sequence_last_value('waystone.commands_command_id_seq'), 0)
$$;

-- Gives the world a new, empty catalog. A null setting keeps the world's own, or the default. Locks the worlds row,
-- so imports take turns.
CREATE OR REPLACE FUNCTION waystone.begin_import(
    world_name text, new_origin_x integer, new_origin_y integer, new_width integer, new_height integer,
    spawn_x integer, spawn_y integer, new_motion text, new_tick_ms float8, new_speed_px float8,
    new_run_factor float8, new_view_distance integer, new_tile_px integer, new_hitbox_width integer,
    new_hitbox_height integer, new_guests boolean, only_if_absent boolean
) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    new_catalog_id bigint;
    old_world waystone.worlds;
BEGIN
    INSERT INTO waystone.catalogs (imported_as) VALUES (world_name) RETURNING catalog_id INTO new_catalog_id;
    LOOP
        INSERT INTO waystone.worlds (world, catalog_id, commands_after, origin_x, origin_y, width, height,
                                     spawn_tile_x, spawn_tile_y, motion, tick_ms)
        VALUES (world_name, new_catalog_id, waystone.last_command_id(), new_origin_x, new_origin_y, new_width,
                new_height, spawn_x, spawn_y, 'tile', waystone.default_tick_ms('tile'))
        ON CONFLICT DO NOTHING;
        EXIT WHEN FOUND;
        SELECT * INTO old_world FROM waystone.worlds WHERE world = world_name FOR NO KEY UPDATE;
        CONTINUE WHEN NOT FOUND; -- It was removed meanwhile.
        IF only_if_absent THEN
            RAISE duplicate_object USING MESSAGE = format('world "%s" exists', world_name);
        ELSIF old_world.created THEN
            RAISE object_not_in_prerequisite_state USING MESSAGE =
                'create_world made a world of that name; remove it first, or choose another name';
        END IF;
        INSERT INTO waystone.released_catalogs (catalog_id) VALUES (old_world.catalog_id);
        EXIT;
    END LOOP;

    UPDATE waystone.worlds
    SET origin_x = new_origin_x, origin_y = new_origin_y, width = new_width, height = new_height,
        spawn_tile_x = spawn_x, spawn_tile_y = spawn_y,
        motion = coalesce(new_motion, motion),
        tick_ms = coalesce(new_tick_ms, waystone.default_tick_ms(nullif(new_motion, motion)), tick_ms),
        speed_px = coalesce(new_speed_px, speed_px),
        run_factor = coalesce(new_run_factor, run_factor),
        view_distance = coalesce(new_view_distance, view_distance),
        tile_px = coalesce(new_tile_px, tile_px),
        hitbox_width = coalesce(new_hitbox_width, hitbox_width),
        hitbox_height = coalesce(new_hitbox_height, hitbox_height),
        guests = coalesce(new_guests, guests),
        catalog_id = new_catalog_id,
        catalog_version = greatest(catalog_version, (SELECT m.catalog_version FROM waystone.world_marks AS m)) + 1
    WHERE world = world_name;

    DELETE FROM waystone.maps WHERE world = world_name;
    DELETE FROM waystone.objects WHERE world = world_name;
END
$$;

-- The number of a map in the step history, which outlives a re-import. Copies use their template's.
CREATE OR REPLACE FUNCTION waystone.number_map(world_name text, new_map_id text) RETURNS integer
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET enable_seqscan = off AS $$
DECLARE
    result integer := (SELECT map_no FROM waystone.map_names WHERE world = world_name AND map_id = new_map_id);
BEGIN
    IF result IS NULL THEN
        INSERT INTO waystone.map_names (world, map_id) VALUES (world_name, new_map_id) RETURNING map_no INTO result;
    END IF;
    RETURN result;
END
$$;

-- The same for all the maps of an import, in their order. A call for each would take a quarter of a large import.
-- The statistics know nothing of a new world, so a nested loop would look cheap.
CREATE OR REPLACE FUNCTION waystone.number_maps(world_name text, map_ids text[]) RETURNS integer[]
LANGUAGE sql SET search_path = pg_catalog, pg_temp SET enable_nestloop = off AS $$
    WITH known AS (
        SELECT map_id, map_no FROM waystone.map_names WHERE world = world_name
    ), added AS (
        INSERT INTO waystone.map_names (world, map_id)
        SELECT world_name, map_id
        FROM unnest(map_ids) WITH ORDINALITY AS given (map_id, place)
        WHERE NOT EXISTS (SELECT FROM known WHERE known.map_id = given.map_id)
        ORDER BY place
        RETURNING map_id, map_no
    )
    SELECT array_agg(map_no ORDER BY place)
    FROM unnest(map_ids) WITH ORDINALITY AS given (map_id, place)
    JOIN (TABLE known UNION ALL TABLE added) AS numbered USING (map_id)
$$;

-- Makes a world's NPCs match its objects, once for each catalog, so that only an import brings a removed one back.
-- One whose object did not change keeps its place and its orders.
CREATE OR REPLACE FUNCTION waystone.place_npcs(world_name text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET enable_seqscan = off AS $$
DECLARE
    clock waystone.world_clocks;
BEGIN
    UPDATE waystone.world_clocks AS k
    SET npcs_catalog_id = w.catalog_id
    FROM waystone.worlds AS w
    WHERE k.world = world_name AND w.world = world_name AND k.npcs_catalog_id IS DISTINCT FROM w.catalog_id
    RETURNING k.* INTO clock;
    IF NOT FOUND THEN
        RETURN;
    END IF;
    DELETE FROM waystone.npcs AS npc
    WHERE world = world_name AND origin IS NOT NULL AND NOT EXISTS (
        SELECT FROM waystone.catalog_objects AS object
        WHERE object.catalog_id = clock.npcs_catalog_id AND object.name = npc.npc_id AND kind = 'npc'
            AND npc.origin = jsonb_build_array(object.world_tile_x, object.world_tile_y, object.settings)
    );
    INSERT INTO waystone.npcs (world, npc_id, world_tile_x, world_tile_y, facing, home_tile_x, home_tile_y,
                               settings, origin, saved_tick)
    SELECT world_name, name, world_tile_x, world_tile_y, coalesce(settings ->> 'facing', 'south'),
        world_tile_x, world_tile_y, settings, jsonb_build_array(world_tile_x, world_tile_y, settings), clock.tick
    FROM waystone.catalog_objects
    WHERE catalog_id = clock.npcs_catalog_id AND kind = 'npc'
    ON CONFLICT DO NOTHING;
END
$$;

CREATE OR REPLACE FUNCTION waystone.announce_to_portals(world_name text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET enable_seqscan = off AS $$
BEGIN
    PERFORM waystone.notify_servers(@NOTICE_PORTALS@)
    WHERE EXISTS (SELECT FROM waystone.catalog_objects WHERE kind = 'portal' AND settings ->> 'world' = world_name);
END
$$;

-- Gives a new world its clock and its NPCs. It counts on from the removed worlds, one of which may have had its name.
CREATE OR REPLACE FUNCTION waystone.start_world(new_world waystone.worlds) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    was_writer text := waystone.begin_writing();
BEGIN
    INSERT INTO waystone.world_clocks (world, placed_version, awake, empty_since, epoch, tick, commit_no, highest_revision)
    SELECT new_world.world, new_world.catalog_version, NOT new_world.sleeps, clock_timestamp(),
        m.epoch, m.tick, m.commit_no, m.revision
    FROM waystone.world_marks AS m;
    PERFORM waystone.place_npcs(new_world.world), waystone.announce_to_portals(new_world.world);
    PERFORM waystone.end_writing(was_writer);
END
$$;

-- A new world is placed here. After a re-import that is left to its owner, between two ticks.
CREATE OR REPLACE FUNCTION waystone.finish_import(world_name text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    INSERT INTO waystone.maps SELECT * FROM waystone.world_maps WHERE world = world_name;
    INSERT INTO waystone.objects SELECT * FROM waystone.world_objects WHERE world = world_name;
    PERFORM waystone.fit_changes(world_name);
    PERFORM waystone.start_world(w)
    FROM waystone.worlds AS w
    WHERE world = world_name AND NOT EXISTS (SELECT FROM waystone.world_clocks WHERE world = world_name);
    PERFORM waystone.notify_servers(@NOTICE_WORLDS@);
END
$$;
