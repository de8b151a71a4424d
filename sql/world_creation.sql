-- Making a world in the game's own transaction, from a template or from a grid.

CREATE OR REPLACE FUNCTION waystone.most_worlds() RETURNS integer
LANGUAGE sql STABLE
RETURN 1000000;

-- What a world has if nothing is said.
CREATE OR REPLACE FUNCTION waystone.default_settings() RETURNS waystone.worlds
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    RETURN jsonb_populate_record(NULL::waystone.worlds, (
        SELECT jsonb_object_agg(a.attname, pg_get_expr(d.adbin, d.adrelid))
            || jsonb_build_object('origin_x', 0, 'origin_y', 0, 'motion', 'tile', 'chat', 'open',
                                  'tick_ms', waystone.default_tick_ms('tile'))
        FROM pg_attrdef d
        JOIN pg_attribute a ON a.attrelid = d.adrelid AND a.attnum = d.adnum
        WHERE d.adrelid = 'waystone.worlds'::regclass AND a.atttypid = ANY ('{integer, float8, boolean}'::regtype[])));
END
$$;

-- Locks the template's catalog, which must not go before the new world refers to it.
CREATE OR REPLACE FUNCTION waystone.hold_template(template text) RETURNS waystone.worlds
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET enable_seqscan = off
AS $$
DECLARE
    result waystone.worlds;
BEGIN
    LOOP
        result := waystone.find_world(template);
        PERFORM FROM waystone.catalogs c WHERE c.catalog_id = result.catalog_id FOR KEY SHARE;
        EXIT WHEN FOUND;
    END LOOP;
    RETURN result;
END
$$;

-- Numbers only rise, so the worlds need counting only when there may be too many.
CREATE OR REPLACE FUNCTION waystone.require_room_for_world(world_no integer) RETURNS void
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET jit = off
AS $$
BEGIN
    IF world_no - (SELECT removed_count FROM waystone.world_marks) > waystone.most_worlds() THEN
        PERFORM waystone.require_room('worlds', (SELECT count(*) FROM waystone.worlds), waystone.most_worlds());
    END IF;
END
$$;

CREATE OR REPLACE FUNCTION waystone.create_world(
    world text, template text DEFAULT NULL, grid text[] DEFAULT NULL, settings jsonb DEFAULT NULL
) RETURNS boolean
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off
AS $$
DECLARE
    s waystone.worlds;
    new_catalog_id bigint;
BEGIN
    IF waystone.require_name('world', world) ~ '[[:cntrl:]]' OR world IN ('.', '..') THEN
        PERFORM waystone.refuse_value('world', 'a name with no control character, and neither . nor ..', to_jsonb(world));
    ELSIF num_nonnulls(template, grid) <> 1 THEN
        RAISE invalid_parameter_value USING MESSAGE = 'give either template or grid';
    ELSIF EXISTS (SELECT FROM waystone.worlds w WHERE w.world = create_world.world) THEN
        RETURN false;
    END IF;

    s := CASE WHEN grid IS NULL THEN waystone.hold_template(template) ELSE waystone.store_grid(grid) END;
    s := waystone.with_settings(jsonb_populate_record(s, '{
        "created": true, "private": true, "sleeps": true, "guests": false, "remove_after_seconds": null,
        "exit_world": null, "exit_tile_x": null, "exit_tile_y": null}'), settings);
    PERFORM waystone.check_world_rules(s);
    new_catalog_id := s.catalog_id;
    INSERT INTO waystone.worlds AS w (
        world, template, created, catalog_id, catalog_version, commands_after, created_at, origin_x, origin_y, width,
        height, spawn_tile_x, spawn_tile_y, motion, tick_ms, view_distance, guests, tile_px, speed_px, run_factor,
        hitbox_width, hitbox_height, private, sleeps, remove_after_seconds, exit_world, exit_tile_x, exit_tile_y,
        bodies_block, avoid_portals, chat)
    SELECT world, template, true, s.catalog_id, m.catalog_version + 1, waystone.last_command_id(), clock_timestamp(),
        s.origin_x, s.origin_y, s.width, s.height, s.spawn_tile_x, s.spawn_tile_y, s.motion, s.tick_ms, s.view_distance,
        s.guests, s.tile_px, s.speed_px, s.run_factor, s.hitbox_width, s.hitbox_height, s.private, s.sleeps,
        s.remove_after_seconds, s.exit_world, s.exit_tile_x, s.exit_tile_y, s.bodies_block, s.avoid_portals, s.chat
    FROM waystone.world_marks m
    ON CONFLICT DO NOTHING
    RETURNING w.* INTO s;
    IF NOT FOUND THEN
        DELETE FROM waystone.catalogs c WHERE c.catalog_id = new_catalog_id AND grid IS NOT NULL;
        RETURN false;
    END IF;

    PERFORM waystone.require_room_for_world(s.world_no), waystone.check_tile_settings(s, settings),
        waystone.start_world(s), waystone.schedule_expiry(s);
    IF NOT s.sleeps THEN
        PERFORM waystone.notify_servers(@NOTICE_COMMANDS@, s.world);
    END IF;
    RETURN true;
END
$$;
COMMENT ON FUNCTION waystone.create_world IS
    'Makes a world from another''s catalog and settings, or from rows of text. False if the name is taken.';
