-- Questions about a world, now and in the past. None of them takes a lock that a tick needs.

-- The tile columns have no index, which would slow every step; the maps that the box touches stand in for one.
CREATE OR REPLACE FUNCTION waystone.present_in_box(world text, west bigint, north bigint, east bigint, south bigint)
RETURNS TABLE (character_id text, display_name text, world_tile_x integer, world_tile_y integer)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off
AS $$
BEGIN
    RETURN QUERY
    SELECT here.*
    FROM waystone.maps_in_box(world, west, north, east, south) m
    CROSS JOIN LATERAL (
        SELECT c.character_id, c.display_name, c.world_tile_x, c.world_tile_y
        FROM waystone.characters c
        WHERE c.present AND c.world = present_in_box.world AND c.map_id = m.map_id
            AND c.world_tile_x BETWEEN west AND east AND c.world_tile_y BETWEEN north AND south
        OFFSET 0 -- Keeps it a look-up a map, even if the statistics say that nobody is present.
    ) here
    WHERE EXISTS (SELECT FROM waystone.world_owners o WHERE o.world = present_in_box.world);
END
$$;

CREATE OR REPLACE FUNCTION waystone.characters_near(world text, x integer, y integer, radius integer)
RETURNS TABLE (character_id text, display_name text, world_tile_x integer, world_tile_y integer, distance integer)
LANGUAGE plpgsql STABLE SECURITY DEFINER ROWS 50 SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    PERFORM waystone.find_world(world), waystone.require_coordinate('x', x), waystone.require_coordinate('y', y),
        waystone.require_between('radius', radius, 0, 1000000000);
    RETURN QUERY
    SELECT p.character_id, p.display_name, p.world_tile_x, p.world_tile_y,
        greatest(abs(p.world_tile_x - x), abs(p.world_tile_y - y)) AS tiles_away
    FROM waystone.present_in_box(world, x - radius, y - radius, x + radius, y + radius) p
    ORDER BY tiles_away, p.character_id COLLATE "C";
END
$$;
COMMENT ON FUNCTION waystone.characters_near IS
    'Who is present within radius tiles along both axes, the nearest first.';

CREATE OR REPLACE FUNCTION waystone.characters_in_area(world text, name text)
RETURNS TABLE (character_id text, display_name text, world_tile_x integer, world_tile_y integer)
LANGUAGE plpgsql STABLE SECURITY DEFINER ROWS 50 SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    area waystone.objects := waystone.find_gate(world, name);
BEGIN
    RETURN QUERY
    SELECT p.character_id, p.display_name, p.world_tile_x, p.world_tile_y
    FROM waystone.present_in_box(world, area.world_tile_x, area.world_tile_y,
                                 area.world_tile_x + area.width - 1, area.world_tile_y + area.height - 1) p
    WHERE waystone.mask_holds(
        area.mask, area.width, area.height, p.world_tile_x - area.world_tile_x, p.world_tile_y - area.world_tile_y);
END
$$;
COMMENT ON FUNCTION waystone.characters_in_area IS 'Who is present in an area, or in a doorway.';

CREATE OR REPLACE FUNCTION waystone.presence(world text)
RETURNS TABLE (character_id text, display_name text, world_tile_x integer, world_tile_y integer)
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    PERFORM waystone.find_world(world);
    RETURN QUERY
    SELECT p.character_id, p.display_name, p.world_tile_x, p.world_tile_y
    FROM waystone.map_presence p
    WHERE p.world = presence.world;
END
$$;
COMMENT ON FUNCTION waystone.presence IS 'Everyone who is present in a world.';

CREATE OR REPLACE FUNCTION waystone.is_open(world text, x integer, y integer, character_id text DEFAULT NULL)
RETURNS boolean
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    walker_no bigint;
BEGIN
    PERFORM waystone.find_world(world), waystone.require_coordinate('x', x), waystone.require_coordinate('y', y);
    IF character_id IS NOT NULL THEN
        walker_no := (waystone.find_character(character_id, 'check a tile for')).character_no;
    END IF;
    RETURN waystone.tile_cost(
        world, x, y, (SELECT c.movement FROM waystone.characters c WHERE c.character_no = walker_no)
    ) IS NOT NULL AND NOT EXISTS (
        SELECT
        FROM waystone.gates g
        LEFT JOIN waystone.gate_access a ON (a.character_no, a.world, a.name) = (walker_no, g.world, g.name)
        WHERE g.world = is_open.world
            AND x - g.world_tile_x BETWEEN 0 AND g.width - 1 AND y - g.world_tile_y BETWEEN 0 AND g.height - 1
            AND waystone.mask_holds(g.mask, g.width, g.height, x - g.world_tile_x, y - g.world_tile_y)
            AND NOT coalesce(a.allowed, NOT g.locked));
END
$$;
COMMENT ON FUNCTION waystone.is_open IS
    'Whether a world tile is neither solid nor in a door or an area that is locked, or closed to that character.';

-- Steps outlive their world, so any from before a world was made belong to another that had its name.
CREATE OR REPLACE FUNCTION waystone.not_before_creation(world text, "time" timestamptz) RETURNS timestamptz
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
AS $$
    SELECT greatest("time", (waystone.find_world(world)).created_at)
$$;

-- Works back from now, so a recent time is cheap however long the history is, and whoever has stood still for longer
-- than the retention time is found too.
CREATE OR REPLACE FUNCTION waystone.positions_at(world text, "time" timestamptz)
RETURNS TABLE (character_id text, display_name text, world_tile_x integer, world_tile_y integer)
LANGUAGE plpgsql STABLE SECURITY DEFINER
SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan SET jit = off
AS $$
DECLARE
    created_at timestamptz := (waystone.find_world(world)).created_at;
    kept_since timestamptz := (SELECT min(p.opened_at) FROM waystone.history_parts p WHERE p.history = 'step_batches');
BEGIN
    IF waystone.require_given('time', "time") < kept_since AND created_at < kept_since THEN
        RAISE invalid_parameter_value USING MESSAGE = format(
            'time %s is too long ago: steps are kept only since %s', "time", kept_since);
    END IF;
    "time" := waystone.not_before_creation(world, "time");
    RETURN QUERY
    WITH next_steps AS (
        -- The least array is the earliest step: a hashed aggregate, where DISTINCT ON would sort every step.
        -- Commits between steps share a tick's number, so their times tell them apart.
        SELECT s.character_no, min(ARRAY[
            s.tick, (date_part('epoch', s.committed_at) * 1e6)::bigint, s.step_index, s.kind, s.x - s.dx, s.y - s.dy]) AS step
        FROM waystone.step_rows s
        WHERE s.world = positions_at.world AND s.committed_at > "time"
        GROUP BY s.character_no
    ), everyone AS (
        SELECT c.character_no, c.character_id, c.display_name, c.world, c.world_tile_x, c.world_tile_y
        FROM waystone.characters c
        UNION ALL
        SELECT d.character_no, d.character_id, d.character_id, d.world, d.world_tile_x, d.world_tile_y
        FROM waystone.deleted_characters d
        WHERE d.deleted_at > "time"
    )
    SELECT e.character_id, e.display_name,
        coalesce(n.step[5]::integer, e.world_tile_x), coalesce(n.step[6]::integer, e.world_tile_y)
    FROM everyone e
    LEFT JOIN next_steps n USING (character_no)
    -- Whoever next spawned or arrived was not here yet.
    WHERE coalesce(n.step[4] NOT IN (@STEP_SPAWNED@, @STEP_ARRIVED@), e.world = positions_at.world);
END
$$;
COMMENT ON FUNCTION waystone.positions_at IS
    'Where every character of a world stood at a time within the retention time.';

CREATE OR REPLACE FUNCTION waystone.steps_between(
    world text, "from" timestamptz, "to" timestamptz DEFAULT 'infinity', max_count integer DEFAULT 50000
) RETURNS SETOF waystone.steps
LANGUAGE plpgsql STABLE SECURITY DEFINER
SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan SET jit = off
AS $$
DECLARE
    room integer := waystone.require_between('max_count', max_count, 1, 100000);
    batches NO SCROLL CURSOR FOR
        SELECT b.committed_at,
            (SELECT count(*) FROM unnest(b.details) detail WHERE detail & @STEP_KIND_MASK@ <> @STEP_DEPARTED@) AS step_count
        FROM waystone.step_batches b
        WHERE b.world = steps_between.world AND b.committed_at > "from" AND b.committed_at <= "to"
        ORDER BY b.committed_at;
    last_time timestamptz;
BEGIN
    "from" := waystone.not_before_creation(world, waystone.require_given('from', "from"));
    PERFORM waystone.require_given('to', "to");
    FOR batch IN batches LOOP
        last_time := batch.committed_at;
        room := room - batch.step_count;
        EXIT WHEN room <= 0;
    END LOOP;
    RETURN QUERY
    SELECT s.*
    FROM waystone.steps s
    WHERE s.world = steps_between.world AND s.committed_at > "from" AND s.committed_at <= last_time
    ORDER BY s.committed_at, s.tick, s.step_index;
END
$$;
COMMENT ON FUNCTION waystone.steps_between IS
    'The steps after one time and up to another, in order. Ends with the tick that brings them to max_count.';

CREATE OR REPLACE FUNCTION waystone.heat_map(
    world text, "from" timestamptz DEFAULT '-infinity', "to" timestamptz DEFAULT 'infinity', cell_size integer DEFAULT 1
) RETURNS TABLE (world_tile_x integer, world_tile_y integer, steps bigint)
LANGUAGE plpgsql STABLE SECURITY DEFINER
SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan SET jit = off
AS $$
BEGIN
    "from" := waystone.not_before_creation(world, waystone.require_given('from', "from"));
    PERFORM waystone.require_given('to', "to"), waystone.require_between('cell_size', cell_size, 1, 16384);
    RETURN QUERY
    SELECT floor(s.x::double precision / cell_size)::integer * cell_size AS west,
        floor(s.y::double precision / cell_size)::integer * cell_size AS north,
        count(*)
    FROM waystone.step_rows s
    WHERE s.world = heat_map.world AND s.committed_at > "from" AND s.committed_at <= "to"
        AND s.kind = @STEP_WALKED@
    GROUP BY west, north
    ORDER BY north, west;
END
$$;
COMMENT ON FUNCTION waystone.heat_map IS
    'How many steps ended in each square of cell_size tiles, named by its top left tile.';
