-- Finding what a caller named. Only lock_world takes a lock.
--
-- A session keeps its plans, so one that was made while a table was tiny would scan the table for the whole of a bulk
-- load. enable_seqscan = off prevents that; use it only where every query has an index.

CREATE OR REPLACE VIEW waystone.world_maps AS
SELECT w.world, m.map_id, m.map_index, m.origin_x, m.origin_y, m.width, m.height, m.open_tiles
FROM waystone.worlds w
JOIN waystone.catalog_maps m USING (catalog_id);
COMMENT ON VIEW waystone.world_maps IS 'The maps of every world, imported or created.';

CREATE OR REPLACE VIEW waystone.world_objects AS
SELECT w.world, o.name, o.object_index, o.kind, o.type, o.world_tile_x, o.world_tile_y, o.width, o.height, o.mask,
    o.properties, o.settings
FROM waystone.worlds w
JOIN waystone.catalog_objects o USING (catalog_id);
COMMENT ON VIEW waystone.world_objects IS 'What the designer placed, in every world, imported or created.';

-- The maps that touch a box of world tiles. Bound when created, so it needs no SET clause, and is inlined.
CREATE OR REPLACE FUNCTION waystone.maps_in_box(world text, west bigint, north bigint, east bigint, south bigint)
RETURNS SETOF waystone.catalog_maps
LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT m.*
    FROM waystone.worlds w
    CROSS JOIN LATERAL (
        SELECT * FROM waystone.catalog_maps
        WHERE extent && waystone.catalog_box(w.catalog_id, west, north, east, south)
        OFFSET 0 -- Rules out the primary key, by which a catalog without statistics would be read whole.
    ) m
    WHERE w.world = maps_in_box.world AND m.catalog_id = w.catalog_id AND m.origin_x <= east
        AND m.origin_x + m.width > west;
END;

CREATE OR REPLACE FUNCTION waystone.map_at(world text, x integer, y integer) RETURNS SETOF waystone.maps
LANGUAGE plpgsql STABLE SECURITY DEFINER ROWS 1 SET search_path = pg_catalog, pg_temp SET enable_seqscan = off
AS $$
BEGIN
    RETURN QUERY
    SELECT map_at.world, m.map_id, m.map_index, m.origin_x, m.origin_y, m.width, m.height, m.open_tiles
    FROM waystone.maps_in_box(map_at.world, x, y, x, y) m
    ORDER BY m.map_index DESC
    LIMIT 1;
END
$$;
COMMENT ON FUNCTION waystone.map_at IS 'The map that a world tile belongs to, if any.';

-- Whether a rectangle's bit for a tile is set. A null mask has every bit set.
CREATE OR REPLACE FUNCTION waystone.mask_holds(mask bytea, width integer, height integer, x bigint, y bigint)
RETURNS boolean
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    IF x < 0 OR y < 0 OR x >= width OR y >= height THEN
        RETURN false;
    END IF;
    RETURN mask IS NULL OR get_bit(mask, y * width + x) = 1;
END
$$;

CREATE OR REPLACE FUNCTION waystone.find_world(world text) RETURNS waystone.worlds
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    result waystone.worlds;
BEGIN
    SELECT w.* INTO result FROM waystone.worlds w WHERE w.world = find_world.world;
    IF NOT FOUND THEN
        RAISE no_data_found USING MESSAGE = format(
            'world %s does not exist', waystone.quoted(waystone.require_given('world', world)));
    END IF;
    RETURN result;
END
$$;

-- For whatever writes to a world or commands it: its removal then waits for the caller's transaction. No tick does.
CREATE OR REPLACE FUNCTION waystone.lock_world(world text) RETURNS waystone.worlds
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET enable_seqscan = off
AS $$
DECLARE
    result waystone.worlds;
BEGIN
    -- Shared row locks overtake one who waits, so a removal that is due gets its turn through an advisory lock.
    SELECT w.* INTO result
    FROM waystone.worlds w
    WHERE w.world = lock_world.world AND CASE
        WHEN EXISTS (SELECT FROM waystone.world_removals r WHERE r.world = lock_world.world AND r.due_at <= now())
        THEN pg_advisory_xact_lock_shared(@LOCK_CLASS_REMOVAL@, w.world_no)::text = '' ELSE true END
    FOR KEY SHARE OF w;
    IF NOT FOUND THEN
        RAISE no_data_found USING MESSAGE = format(
            'world %s does not exist', waystone.quoted(waystone.require_given('world', world)));
    END IF;
    RETURN result;
END
$$;

CREATE OR REPLACE FUNCTION waystone.require_in_bounds(world text, x integer, y integer) RETURNS void
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    bounds waystone.worlds := waystone.find_world(world);
    last_x integer := bounds.origin_x + bounds.width - 1;
    last_y integer := bounds.origin_y + bounds.height - 1;
BEGIN
    IF x IS NULL OR y IS NULL THEN
        RAISE null_value_not_allowed USING MESSAGE = 'a tile needs both x and y';
    ELSIF x NOT BETWEEN bounds.origin_x AND last_x OR y NOT BETWEEN bounds.origin_y AND last_y THEN
        RAISE invalid_parameter_value USING MESSAGE = format(
            'tile %s,%s is outside world %s, which spans %s,%s to %s,%s',
            x, y, waystone.quoted(world), bounds.origin_x, bounds.origin_y, last_x, last_y);
    END IF;
END
$$;

-- The map of a tile that someone can stand on.
CREATE OR REPLACE FUNCTION waystone.find_open_tile(world text, x integer, y integer) RETURNS waystone.maps
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    map waystone.maps;
BEGIN
    SELECT m.* INTO map FROM waystone.map_at(world, x, y) m;
    IF NOT FOUND
        OR NOT waystone.mask_holds(map.open_tiles, map.width, map.height, x - map.origin_x, y - map.origin_y)
        AND waystone.tile_cost(world, x, y, 'walk') IS NULL
    THEN
        PERFORM waystone.require_in_bounds(world, x, y);
        RAISE invalid_parameter_value USING MESSAGE = format(
            'tile %s,%s of world %s is solid', x, y, waystone.quoted(world));
    END IF;
    RETURN map;
END
$$;

-- purpose completes "cannot ... character".
CREATE OR REPLACE FUNCTION waystone.refuse_character(character_id text, purpose text) RETURNS void
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    RAISE no_data_found USING MESSAGE = format(
        'cannot %s character %s: it does not exist; call waystone.create_character first',
        purpose, waystone.quoted(waystone.require_given('character_id', character_id)));
END
$$;

-- IS FALSE keeps the test a filter. As a join it would fetch every column, and cost more to start.
CREATE OR REPLACE VIEW waystone.living_characters AS
SELECT c.character_id, c.character_no, c.world, c.display_name
FROM waystone.characters c
WHERE EXISTS (SELECT FROM waystone.deletions d WHERE d.character_no = c.character_no) IS FALSE;
COMMENT ON VIEW waystone.living_characters IS 'Internal: the characters that are not being deleted.';

CREATE OR REPLACE FUNCTION waystone.find_character(character_id text, purpose text) RETURNS waystone.living_characters
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET enable_seqscan = off
AS $$
DECLARE
    result waystone.living_characters;
BEGIN
    SELECT c.* INTO result FROM waystone.living_characters c WHERE c.character_id = find_character.character_id;
    IF NOT FOUND THEN
        PERFORM waystone.refuse_character(character_id, purpose);
    END IF;
    RETURN result;
END
$$;

-- Where a character will be once the commands so far are applied; the caller's own come last. One statement must read
-- both tables, since a tick removes the teleport and moves the row in one commit.
CREATE OR REPLACE VIEW waystone.coming_worlds AS
SELECT c.character_id, c.character_no, c.world, coalesce((
    SELECT coalesce((
        SELECT own.arguments
        FROM waystone.commands own
        WHERE own.character_no = c.character_no AND own.kind = 'teleport'
            AND own.transaction_id = pg_current_xact_id_if_assigned()
        ORDER BY own.command_id DESC
        LIMIT 1
    ), q.arguments) ->> 'world'
    FROM waystone.commands q
    WHERE q.character_no = c.character_no AND q.kind = 'teleport'
    ORDER BY q.command_id DESC
    LIMIT 1
), c.world) AS coming_world
FROM waystone.living_characters c;
COMMENT ON VIEW waystone.coming_worlds IS 'Internal: each character''s world, after the teleports that are waiting.';

CREATE OR REPLACE FUNCTION waystone.coming_world(character_id text, purpose text) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET enable_seqscan = off
AS $$
DECLARE
    result text;
BEGIN
    SELECT c.coming_world INTO result FROM waystone.coming_worlds c WHERE c.character_id = coming_world.character_id;
    IF NOT FOUND THEN
        PERFORM waystone.refuse_character(character_id, purpose);
    END IF;
    RETURN result;
END
$$;

-- Whether an NPC will exist once the commands before this one are applied.
CREATE OR REPLACE FUNCTION waystone.npc_is_coming(world text, npc_id text) RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET enable_seqscan = off
AS $$
BEGIN
    RETURN coalesce(
        (SELECT q.kind = 'spawn_npc'
         FROM waystone.commands q
         WHERE q.world = npc_is_coming.world AND q.arguments ->> 'npc_id' = npc_id
             AND q.kind IN ('spawn_npc', 'remove_npc')
         ORDER BY q.command_id DESC
         LIMIT 1),
        EXISTS (SELECT FROM waystone.npcs n WHERE n.world = npc_is_coming.world AND n.npc_id = npc_is_coming.npc_id));
END
$$;

CREATE OR REPLACE FUNCTION waystone.require_npc(world text, npc_id text, purpose text) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    IF NOT waystone.npc_is_coming(world, npc_id) THEN
        PERFORM waystone.find_world(world);
        RAISE no_data_found USING MESSAGE = format(
            'cannot %s NPC %s: world %s has none of that id; see waystone.npcs',
            purpose, waystone.quoted(waystone.require_given('npc_id', npc_id)), waystone.quoted(world));
    END IF;
    RETURN npc_id;
END
$$;

-- A gate is a door or an area.
CREATE OR REPLACE FUNCTION waystone.find_gate(world text, name text) RETURNS waystone.objects
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    gate waystone.objects;
BEGIN
    SELECT o.* INTO gate
    FROM waystone.world_objects o
    WHERE o.world = find_gate.world AND o.name = find_gate.name AND o.kind IN ('door', 'area');
    IF NOT FOUND THEN
        PERFORM waystone.find_world(world);
        RAISE no_data_found USING MESSAGE = format(
            'world %s has no door or area named %s; see waystone.gates',
            waystone.quoted(world), waystone.quoted(waystone.require_given('name', name)));
    END IF;
    RETURN gate;
END
$$;
