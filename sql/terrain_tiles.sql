-- Changing tiles, and asking what they are now. The catalog is read in slices, since one map may be huge.

-- The catalog's terrain for the tiles of a rectangle that are on a map, in reading order.
CREATE OR REPLACE FUNCTION waystone.catalog_tiles(world text, west integer, north integer, east integer, south integer)
RETURNS TABLE (x integer, y integer, terrain text)
LANGUAGE plpgsql STABLE
SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET jit = off
AS $$
BEGIN
    RETURN QUERY
    SELECT DISTINCT ON (r.tile_y, tile_x) tile_x, r.tile_y, coalesce(
        r.terrain_names ->> (nullif(get_byte(r.numbers, tile_x - r.first_x), 0) - 1),
        CASE get_bit(r.open_bits, r.first_bit + tile_x - r.first_x) WHEN 1 THEN 'open' ELSE 'solid' END)
    FROM (
        SELECT m.map_index, m.terrain_names, tile_y, first_x, last_x, place % 8 AS first_bit,
            substr(m.open_tiles, place / 8 + 1, (last_x - first_x) / 8 + 2) AS open_bits,
            substr(m.terrain_numbers, place + 1, last_x - first_x + 1) AS numbers
        FROM waystone.maps_in_box(world, west, north, east, south) m,
            generate_series(greatest(north, m.origin_y), least(south, m.origin_y + m.height - 1)) tile_y,
            LATERAL (SELECT greatest(west, m.origin_x) AS first_x, least(east, m.origin_x + m.width - 1) AS last_x) span,
            LATERAL (SELECT (tile_y - m.origin_y) * m.width + first_x - m.origin_x AS place) start
        OFFSET 0 -- Keeps it a slice a row.
    ) r, generate_series(r.first_x, r.last_x) tile_x
    ORDER BY r.tile_y, tile_x, r.map_index DESC;
END
$$;

-- Null for a tile that is on no map.
CREATE OR REPLACE FUNCTION waystone.tile_terrain(world text, x integer, y integer) RETURNS text
LANGUAGE plpgsql STABLE
SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan SET enable_seqscan = off
AS $$
BEGIN
    RETURN (
        SELECT coalesce(
            (SELECT c.terrain
             FROM waystone.changed_tiles c
             WHERE (c.world, c.world_tile_y, c.world_tile_x) = (tile_terrain.world, y, x)),
            m.terrain_names ->> (nullif(get_byte(substr(m.terrain_numbers, place + 1, 1), 0), 0) - 1),
            CASE get_bit(substr(m.open_tiles, place / 8 + 1, 1), place % 8) WHEN 1 THEN 'open' ELSE 'solid' END)
        FROM waystone.maps_in_box(world, x, y, x, y) m,
            LATERAL (SELECT (y - m.origin_y) * m.width + x - m.origin_x AS place) start
        ORDER BY m.map_index DESC
        LIMIT 1);
END
$$;

-- What a step onto a tile costs, or null if it cannot be entered. A movement that is not defined walks.
CREATE OR REPLACE FUNCTION waystone.tile_cost(world text, x integer, y integer, movement text) RETURNS integer
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    name text := waystone.tile_terrain(world, x, y);
BEGIN
    RETURN (
        SELECT CASE WHEN m.costs ? name THEN (m.costs ->> name)::integer WHEN NOT t.solid THEN t.cost END
        FROM waystone.terrains t
        LEFT JOIN waystone.movements m ON m.movement = tile_cost.movement
        WHERE t.terrain = name);
END
$$;

CREATE OR REPLACE FUNCTION waystone.terrain_at(world text, x integer, y integer) RETURNS text
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    PERFORM waystone.find_world(world), waystone.require_coordinate('x', x), waystone.require_coordinate('y', y);
    RETURN coalesce(waystone.tile_terrain(world, x, y), 'solid');
END
$$;
COMMENT ON FUNCTION waystone.terrain_at IS 'The terrain that a world tile has now; solid if it is on no map.';

-- Locks only the rows of changed_tiles that lie in the rectangle: first those that exist and then new ones, each in
-- reading order. Whoever waited for a row decides by what the other transaction left in it.
CREATE OR REPLACE FUNCTION waystone.set_tiles(
    world text, x integer, y integer, terrain text, width integer DEFAULT 1, height integer DEFAULT 1,
    only_terrain text DEFAULT NULL
) RETURNS integer
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET jit = off
AS $$
DECLARE
    most_tiles CONSTANT integer := 65536;
    home waystone.worlds;
    was_writer text;
    xs integer[];
    ys integer[];
    restored_rows tid[];
    runs jsonb;
    changed_count integer;
BEGIN
    home := waystone.lock_world(world);
    x := waystone.require_coordinate('x', x);
    y := waystone.require_coordinate('y', y);
    terrain := waystone.require_terrain(terrain);
    only_terrain := waystone.require_terrain(only_terrain);
    width := waystone.require_between('width', coalesce(width, 1), 1, most_tiles);
    height := waystone.require_between('height', coalesce(height, 1), 1, most_tiles);
    IF width::bigint * height > most_tiles THEN
        RAISE program_limit_exceeded USING MESSAGE = format(
            'cannot set %s by %s tiles: one call may cover at most %s; call it for each part', width, height, most_tiles);
    ELSIF x + width <= home.origin_x OR x >= home.origin_x + home.width
        OR y + height <= home.origin_y OR y >= home.origin_y + home.height
    THEN
        PERFORM waystone.require_in_bounds(world, x, y);
    END IF;

    SELECT array_agg(t.x) FILTER (WHERE NOT restores), array_agg(t.y) FILTER (WHERE NOT restores),
        array_agg(changed.row_id) FILTER (WHERE restores)
    INTO xs, ys, restored_rows
    FROM waystone.catalog_tiles(home.world, set_tiles.x, set_tiles.y, set_tiles.x + width - 1, set_tiles.y + height - 1) t
    LEFT JOIN LATERAL (
        SELECT c.ctid AS row_id, c.terrain
        FROM waystone.changed_tiles c
        WHERE (c.world, c.world_tile_y, c.world_tile_x) = (home.world, t.y, t.x)
        FOR UPDATE
    ) changed ON true,
    LATERAL (
        SELECT coalesce(changed.terrain, t.terrain) AS was, (set_tiles.terrain = t.terrain) IS NOT FALSE AS restores
    ) tile
    WHERE was <> coalesce(set_tiles.terrain, t.terrain) AND (was = only_terrain) IS NOT FALSE;
    IF xs IS NULL AND restored_rows IS NULL THEN
        RETURN 0;
    END IF;

    was_writer := waystone.begin_writing();
    WITH restored AS (
        DELETE FROM waystone.changed_tiles c
        WHERE c.ctid = ANY (restored_rows)
        RETURNING c.world_tile_x AS tile_x, c.world_tile_y AS tile_y, NULL::text AS name
    ), changed AS (
        INSERT INTO waystone.changed_tiles AS c (world, world_tile_x, world_tile_y, terrain)
        SELECT home.world, unnest(xs), unnest(ys), set_tiles.terrain
        ON CONFLICT ON CONSTRAINT changed_tiles_pkey DO UPDATE SET terrain = excluded.terrain
        WHERE c.terrain <> excluded.terrain AND (c.terrain = only_terrain) IS NOT FALSE
        RETURNING c.world_tile_x, c.world_tile_y, c.terrain
    ), numbered AS (
        -- Tiles side by side differ from their places in the list by the same amount.
        SELECT t.*, t.tile_x - row_number() OVER (ORDER BY t.name, t.tile_y, t.tile_x) AS run
        FROM (TABLE restored UNION ALL TABLE changed) t
    )
    SELECT jsonb_agg(jsonb_build_array(r.first_x, r.tile_y, r.length, r.name)), sum(r.length)
    INTO runs, changed_count
    FROM (
        SELECT min(n.tile_x) AS first_x, n.tile_y, count(*) AS length, n.name
        FROM numbered n
        GROUP BY n.name, n.tile_y, n.run
    ) r;
    was_writer := waystone.end_writing(was_writer);
    IF runs IS NOT NULL THEN
        PERFORM waystone.enqueue_for_world(world, 'tiles', jsonb_build_object('runs', runs));
    END IF;
    RETURN coalesce(changed_count, 0);
END
$$;
COMMENT ON FUNCTION waystone.set_tiles IS
    'Write: gives a rectangle of tiles a terrain, or the catalog''s for null. Returns how many changed.';

-- After a re-import: drops what is now on no map, and the changes that the catalog has caught up with.
CREATE OR REPLACE FUNCTION waystone.fit_changes(world text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET jit = off
AS $$
DECLARE
    was_writer text := waystone.begin_writing();
BEGIN
    -- The catalog is read once for each stretch of a row that has changes.
    DELETE FROM waystone.changed_tiles
    WHERE ctid = ANY (ARRAY(
        SELECT c.row_id
        FROM (
            SELECT c.world_tile_y, array_agg(c.ctid) AS row_ids, array_agg(c.world_tile_x) AS xs,
                array_agg(c.terrain) AS terrains, min(c.world_tile_x) AS west, max(c.world_tile_x) AS east
            FROM waystone.changed_tiles c
            WHERE c.world = fit_changes.world
            GROUP BY c.world_tile_y, c.world_tile_x >> 6
        ) stretch,
        LATERAL (
            SELECT array_agg(t.x) AS xs, array_agg(t.terrain) AS terrains
            FROM waystone.catalog_tiles(fit_changes.world, west, stretch.world_tile_y, east, stretch.world_tile_y) t
        ) imported,
        unnest(stretch.row_ids, stretch.xs, stretch.terrains) c (row_id, x, terrain)
        WHERE (c.terrain = imported.terrains[array_position(imported.xs, c.x)]) IS NOT FALSE));
    DELETE FROM waystone.props p
    WHERE p.world = fit_changes.world AND waystone.tile_terrain(p.world, p.world_tile_x, p.world_tile_y) IS NULL;
    was_writer := waystone.end_writing(was_writer);
END
$$;

-- doors are the names of the locked ones that may matter.
CREATE OR REPLACE FUNCTION waystone.tile_blocks_sight(world text, doors text[], x integer, y integer)
RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    own_terrain text := coalesce(waystone.tile_terrain(world, x, y), 'solid');
BEGIN
    IF doors <> '{}' THEN
        PERFORM
        FROM unnest(doors) door, waystone.find_gate(tile_blocks_sight.world, door) g
        WHERE waystone.mask_holds(g.mask, g.width, g.height, x - g.world_tile_x, y - g.world_tile_y);
    END IF;
    IF FOUND OR own_terrain IN ('open', 'solid') THEN
        RETURN FOUND OR own_terrain = 'solid';
    END IF;
    RETURN EXISTS (SELECT FROM waystone.terrains t WHERE t.terrain = own_terrain AND t.blocks_sight);
END
$$;

-- The same walk along the line as in src/world/sight.c, which explains it.
CREATE OR REPLACE FUNCTION waystone.can_see(world text, x integer, y integer, to_x integer, to_y integer) RETURNS boolean
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    home waystone.worlds := waystone.find_world(world);
    across bigint := abs(waystone.require_coordinate('x', x) - waystone.require_coordinate('to_x', to_x));
    down bigint := abs(waystone.require_coordinate('y', y) - waystone.require_coordinate('to_y', to_y));
    step_x integer := sign(to_x - x);
    step_y integer := sign(to_y - y);
    lead bigint := down - across;
    doors text[] := ARRAY(
        SELECT g.name
        FROM waystone.gates g
        WHERE g.world = home.world AND g.kind = 'door' AND g.locked
            AND g.world_tile_x <= greatest(x, to_x) AND g.world_tile_x + g.width > least(x, to_x)
            AND g.world_tile_y <= greatest(y, to_y) AND g.world_tile_y + g.height > least(y, to_y));
BEGIN
    WHILE x <> to_x OR y <> to_y LOOP
        IF lead = 0 AND waystone.tile_blocks_sight(world, doors, x + step_x, y)
            AND waystone.tile_blocks_sight(world, doors, x, y + step_y)
        THEN
            RETURN false;
        END IF;
        x := x + step_x * (lead <= 0)::integer;
        y := y + step_y * (lead >= 0)::integer;
        lead := lead + 2 * down * (lead <= 0)::integer - 2 * across * (lead >= 0)::integer;
        IF (x <> to_x OR y <> to_y) AND waystone.tile_blocks_sight(world, doors, x, y) THEN
            RETURN false;
        END IF;
    END LOOP;
    RETURN true;
END
$$;
COMMENT ON FUNCTION waystone.can_see IS
    'Whether the line between two tiles'' centres passes no tile that blocks sight and no locked door.';
