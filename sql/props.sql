-- Props: things on tiles. Each write locks only its prop's row, and tells the world once it has that lock.

CREATE OR REPLACE FUNCTION waystone.announce_prop(prop waystone.props) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    PERFORM waystone.enqueue_for_world(prop.world, 'prop', jsonb_build_object(
        'prop_id', prop.prop_id, 'x', prop.world_tile_x, 'y', prop.world_tile_y, 'type', prop.type,
        'triggers', prop.triggers, 'data', prop.metadata));
END
$$;

CREATE OR REPLACE FUNCTION waystone.place_prop(
    world text, prop_id text, x integer, y integer, type text DEFAULT '', metadata jsonb DEFAULT '{}',
    triggers boolean DEFAULT false
) RETURNS boolean
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET enable_seqscan = off
AS $$
DECLARE
    was_writer text;
    placed waystone.props;
BEGIN
    PERFORM waystone.lock_world(world);
    IF waystone.tile_terrain(world, x, y) IS NULL THEN
        PERFORM waystone.require_in_bounds(world, x, y);
        RAISE invalid_parameter_value USING MESSAGE = format(
            'tile %s,%s of world %s is on no map', x, y, waystone.quoted(world));
    END IF;
    was_writer := waystone.begin_writing();
    INSERT INTO waystone.props AS p (world, prop_id, world_tile_x, world_tile_y, type, metadata, triggers)
    VALUES (world, waystone.require_name('prop_id', prop_id), x, y,
            CASE WHEN type <> '' THEN waystone.require_name('type', type) ELSE '' END,
            waystone.require_metadata(coalesce(metadata, '{}')), triggers IS TRUE)
    ON CONFLICT DO NOTHING
    RETURNING p.* INTO placed;
    was_writer := waystone.end_writing(was_writer);
    IF NOT FOUND THEN
        RETURN false;
    END IF;
    PERFORM waystone.require_room('props on one tile', count(*), 1000), waystone.announce_prop(placed)
    FROM waystone.props_in_row(world, y, x, x);
    RETURN true;
END
$$;
COMMENT ON FUNCTION waystone.place_prop IS 'Write: puts a thing on a world tile. Returns false if the id is taken.';

CREATE OR REPLACE FUNCTION waystone.set_prop_metadata(world text, prop_id text, metadata jsonb) RETURNS boolean
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET enable_seqscan = off
AS $$
DECLARE
    was_writer text;
    changed waystone.props;
BEGIN
    PERFORM waystone.lock_world(world), waystone.require_given('prop_id', prop_id);
    metadata := waystone.require_metadata(metadata);
    was_writer := waystone.begin_writing();
    UPDATE waystone.props p
    SET metadata = set_prop_metadata.metadata
    WHERE p.world = set_prop_metadata.world AND p.prop_id = set_prop_metadata.prop_id
    RETURNING p.* INTO changed;
    was_writer := waystone.end_writing(was_writer);
    IF NOT FOUND THEN
        RETURN false;
    END IF;
    PERFORM waystone.announce_prop(changed);
    RETURN true;
END
$$;
COMMENT ON FUNCTION waystone.set_prop_metadata IS 'Write: replaces a prop''s metadata. Returns false if it is gone.';

CREATE OR REPLACE FUNCTION waystone.take_prop(world text, prop_id text) RETURNS jsonb
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET enable_seqscan = off
AS $$
DECLARE
    was_writer text;
    taken jsonb;
BEGIN
    PERFORM waystone.lock_world(world), waystone.require_given('prop_id', prop_id);
    was_writer := waystone.begin_writing();
    DELETE FROM waystone.props p
    WHERE p.world = take_prop.world AND p.prop_id = take_prop.prop_id
    RETURNING p.metadata INTO taken;
    was_writer := waystone.end_writing(was_writer);
    IF FOUND THEN
        PERFORM waystone.enqueue_for_world(world, 'prop_removed', jsonb_build_object('prop_id', prop_id));
    END IF;
    RETURN taken;
END
$$;
COMMENT ON FUNCTION waystone.take_prop IS 'Write: removes a prop and returns its metadata, or null if it is gone.';

-- Inlined into its callers, as one look-up in props_by_tile.
CREATE OR REPLACE FUNCTION waystone.props_in_row(world text, y integer, west integer, east integer)
RETURNS TABLE (prop_id text, type text, world_tile_x integer, world_tile_y integer, metadata jsonb)
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT p.prop_id, p.type, p.world_tile_x, p.world_tile_y, p.metadata
    FROM waystone.props p
    WHERE p.world COLLATE "C" = props_in_row.world AND p.world_tile_y = y AND p.world_tile_x BETWEEN west AND east
    OFFSET 0;
END;

CREATE OR REPLACE FUNCTION waystone.props_near(world text, x integer, y integer, radius integer)
RETURNS TABLE (prop_id text, type text, world_tile_x integer, world_tile_y integer, metadata jsonb, distance integer)
LANGUAGE plpgsql STABLE SECURITY DEFINER ROWS 50
SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off
AS $$
DECLARE
    home waystone.worlds := waystone.find_world(world);
BEGIN
    PERFORM waystone.require_coordinate('x', x), waystone.require_coordinate('y', y),
        waystone.require_between('radius', radius, 0, 1000000000);
    RETURN QUERY
    SELECT p.*, greatest(abs(p.world_tile_x - x), abs(p.world_tile_y - y)) AS tiles_away
    FROM generate_series(greatest(y - radius, home.origin_y), least(y + radius, home.origin_y + home.height - 1)) tile_y,
        waystone.props_in_row(world, tile_y, x - radius, x + radius) p
    ORDER BY tiles_away, p.prop_id COLLATE "C";
END
$$;
COMMENT ON FUNCTION waystone.props_near IS 'The props within radius tiles along both axes, the nearest first.';
