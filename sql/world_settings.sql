-- A world's settings, for a role that may not update waystone.worlds.

CREATE OR REPLACE FUNCTION waystone.read_number(name text, value jsonb, low float8, high float8) RETURNS jsonb
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    IF waystone.read_json(name, value, 'number')::numeric NOT BETWEEN low::numeric AND high::numeric THEN
        PERFORM waystone.refuse_value(name, format('between %s and %s', low, high), value);
    END IF;
    RETURN value;
END
$$;

-- Checks a setting's type. Its range may depend on the others.
CREATE OR REPLACE FUNCTION waystone.read_world_setting(name text, value jsonb) RETURNS jsonb
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    CASE
    WHEN name IN ('guests', 'private', 'sleeps', 'bodies_block', 'avoid_portals') THEN
        value := waystone.read_json(name, value, 'boolean');
    WHEN name IN ('tick_ms', 'speed_px', 'run_factor', 'remove_after_seconds') THEN
        value := to_jsonb(round(nullif(waystone.read_number(name, value, 0, 1000000000), 'null')::numeric, 20));
    WHEN name IN ('view_distance', 'tile_px', 'hitbox_width', 'hitbox_height', 'spawn_tile_x', 'spawn_tile_y',
                  'exit_tile_x', 'exit_tile_y') THEN
        value := to_jsonb(waystone.read_integer(name, value));
    WHEN name = 'motion' THEN
        value := to_jsonb(waystone.read_choice(name, value, 'tile', 'free'));
    WHEN name = 'chat' THEN
        value := to_jsonb(waystone.read_choice(name, value, 'open', 'logged', 'off'));
    WHEN name = 'exit_world' THEN
        value := CASE WHEN value <> 'null' THEN to_jsonb(waystone.require_name(name, waystone.read_text(name, value))) END;
    ELSE
        RAISE invalid_parameter_value USING MESSAGE = format(
            'a world has no setting %s; it has avoid_portals, bodies_block, chat, exit_tile_x, exit_tile_y, exit_world, '
            'guests, hitbox_height, hitbox_width, motion, private, remove_after_seconds, run_factor, sleeps, '
            'spawn_tile_x, spawn_tile_y, speed_px, tick_ms, tile_px and view_distance', waystone.quoted(name));
    END CASE;
    IF name NOT IN ('guests', 'remove_after_seconds', 'exit_world', 'exit_tile_x', 'exit_tile_y') THEN
        PERFORM waystone.require_given(name, value);
    END IF;
    RETURN value;
END
$$;

CREATE OR REPLACE FUNCTION waystone.with_settings(base waystone.worlds, settings jsonb) RETURNS waystone.worlds
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    result waystone.worlds := jsonb_populate_record(base, (
        SELECT coalesce(jsonb_object_agg(key, waystone.read_world_setting(key, value)), '{}')
        FROM jsonb_each(waystone.read_json('settings', settings, 'object'))));
BEGIN
    IF result.motion <> base.motion AND NOT settings ? 'tick_ms' THEN
        result.tick_ms := waystone.default_tick_ms(result.motion);
    END IF;
    IF result.created THEN
        result.guests := result.guests IS TRUE;
    END IF;
    IF result.exit_world IS NULL AND settings ? 'exit_world' AND NOT settings ?| '{exit_tile_x, exit_tile_y}' THEN
        result.exit_tile_x := NULL;
        result.exit_tile_y := NULL;
    END IF;
    RETURN result;
END
$$;

-- The table's constraints would refuse the same, but show the whole row in place of the value. Catching their error
-- would cost every caller a subtransaction.
CREATE OR REPLACE FUNCTION waystone.check_world_rules(s waystone.worlds) RETURNS void
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    PERFORM waystone.read_number('tick_ms', to_jsonb(s.tick_ms), 5, CASE s.motion WHEN 'free' THEN 1000 ELSE 60000 END),
        waystone.read_number('speed_px', to_jsonb(s.speed_px), 1, 10000),
        waystone.read_number('run_factor', to_jsonb(s.run_factor), 1, 10),
        waystone.require_between('view_distance', s.view_distance, 0, 256),
        waystone.require_between('tile_px', s.tile_px, 4, 256),
        waystone.require_between('hitbox_width', s.hitbox_width, 1, s.tile_px),
        waystone.require_between('hitbox_height', s.hitbox_height, 1, s.tile_px);
    IF (s.exit_tile_x IS NULL) <> (s.exit_tile_y IS NULL) THEN
        RAISE null_value_not_allowed USING MESSAGE = 'give both exit_tile_x and exit_tile_y, or neither';
    END IF;
END
$$;

-- Once the world's row has them. An exit world may be made later, so only one that exists is looked at.
CREATE OR REPLACE FUNCTION waystone.check_tile_settings(changed waystone.worlds, settings jsonb) RETURNS void
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    IF settings ?| '{spawn_tile_x, spawn_tile_y}' THEN
        PERFORM waystone.find_open_tile(changed.world, changed.spawn_tile_x, changed.spawn_tile_y);
    END IF;
    IF changed.exit_world = changed.world THEN
        RAISE invalid_parameter_value USING MESSAGE = 'exit_world must be another world';
    END IF;
    PERFORM waystone.require_in_bounds(w.world, changed.exit_tile_x, changed.exit_tile_y)
    FROM waystone.worlds w
    WHERE settings ?| '{exit_tile_x, exit_tile_y}' AND changed.exit_tile_x IS NOT NULL AND w.world = changed.exit_world;
END
$$;

-- Locks the world's row, so that callers take turns. No tick, command or write waits for that.
CREATE OR REPLACE FUNCTION waystone.configure_world(world text, settings jsonb) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    stored waystone.worlds := waystone.lock_world(world);
    s waystone.worlds;
BEGIN
    SELECT w.* INTO stored FROM waystone.worlds w WHERE w.world = stored.world FOR NO KEY UPDATE;
    s := waystone.with_settings(stored, waystone.require_given('settings', settings));
    IF s IS NOT DISTINCT FROM stored THEN
        RETURN;
    END IF;
    PERFORM waystone.check_world_rules(s);
    UPDATE waystone.worlds w
    SET motion = s.motion, tick_ms = s.tick_ms, view_distance = s.view_distance, guests = s.guests, tile_px = s.tile_px,
        speed_px = s.speed_px, run_factor = s.run_factor, hitbox_width = s.hitbox_width, hitbox_height = s.hitbox_height,
        spawn_tile_x = s.spawn_tile_x, spawn_tile_y = s.spawn_tile_y, private = s.private, sleeps = s.sleeps,
        remove_after_seconds = s.remove_after_seconds, exit_world = s.exit_world, exit_tile_x = s.exit_tile_x,
        exit_tile_y = s.exit_tile_y, bodies_block = s.bodies_block, avoid_portals = s.avoid_portals, chat = s.chat
    WHERE w.world = s.world;
    PERFORM waystone.check_tile_settings(s, settings);
END
$$;
COMMENT ON FUNCTION waystone.configure_world IS 'Changes the given settings of a world.';
