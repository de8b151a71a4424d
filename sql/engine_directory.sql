-- Which worlds need a server, and which server should take each. A world that sleeps is never visited.

CREATE OR REPLACE FUNCTION waystone.imported_as(catalog_id bigint) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET enable_seqscan = off
AS $$
BEGIN
    RETURN (SELECT c.imported_as FROM waystone.catalogs AS c WHERE c.catalog_id = imported_as.catalog_id);
END
$$;

-- Whether a server that was given these names serves a world. Bound when created, and inlined.
CREATE OR REPLACE FUNCTION waystone.names_cover(names text[], world text, template text, catalog_id bigint)
RETURNS boolean
LANGUAGE sql STABLE
RETURN names IS NULL OR (world = ANY (names) OR template = ANY (names)
    OR waystone.imported_as(catalog_id) = ANY (names)) IS TRUE;

CREATE OR REPLACE VIEW waystone.world_places AS
SELECT w.world, k.server_id AS claimant_id,
    (w.sleeps OR w.created) AND EXISTS (
        SELECT FROM waystone.servers AS s
        WHERE s.expires_at > now() AND waystone.names_cover(s.worlds, w.world, w.template, w.catalog_id)
    ) AS opens_on_request
FROM waystone.worlds AS w
JOIN waystone.world_clocks AS k USING (world);
COMMENT ON VIEW waystone.world_places IS 'Internal: who last took each world, for a request that finds it elsewhere.';

-- Takes one step along the index for each world, however many commands it has.
CREATE OR REPLACE FUNCTION waystone.worlds_with_commands(after_world text, most integer) RETURNS text[]
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET enable_sort = off
AS $$
BEGIN
    RETURN ARRAY(
        WITH RECURSIVE found (world) AS (
            SELECT after_world
            UNION ALL
            SELECT (SELECT c.world FROM waystone.commands AS c WHERE c.world > found.world ORDER BY c.world LIMIT 1)
            FROM found
            WHERE found.world IS NOT NULL
        )
        SELECT world FROM found WHERE world IS NOT NULL OFFSET 1 LIMIT most);
END
$$;

-- The created worlds that are awake and have no live server, of those that these names cover.
CREATE OR REPLACE FUNCTION waystone.orphaned_worlds(live_ids bigint[], names text[], most integer) RETURNS text[]
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET enable_sort = off
SET enable_bitmapscan = off
AS $$
BEGIN
    RETURN ARRAY(
        WITH RECURSIVE claimants (id) AS (
            SELECT -1::bigint
            UNION ALL
            SELECT (SELECT coalesce(server_id, 0) FROM waystone.world_clocks
                    WHERE awake AND coalesce(server_id, 0) > id ORDER BY 1 LIMIT 1)
            FROM claimants
            WHERE id IS NOT NULL
        )
        SELECT k.world
        FROM (SELECT id FROM claimants WHERE id >= 0 AND id <> ALL (live_ids) OFFSET 0) AS gone,
            LATERAL (SELECT world FROM waystone.world_clocks WHERE awake AND coalesce(server_id, 0) = gone.id OFFSET 0) AS k
        WHERE (SELECT w.created AND waystone.names_cover(names, w.world, w.template, w.catalog_id)
               FROM waystone.worlds AS w WHERE w.world = k.world)
        LIMIT most);
END
$$;

-- The named worlds, and the imported ones too if asked. Servers share imported worlds evenly, by their number, and
-- created worlds by a hash, which needs no counting and moves none that has a server.
CREATE OR REPLACE FUNCTION waystone.list_worlds(asker bigint, names text[], with_imported boolean, with_orphans integer)
RETURNS TABLE (
    world text, world_no integer, catalog_version bigint, is_free_motion boolean, is_open_to_guests boolean,
    has_commands boolean, owner_id bigint, owner_url text, least_other_load bigint, claimant_id bigint, epoch bigint,
    is_created boolean, sleeps boolean, is_awake boolean, is_covered boolean, preferred_id bigint
)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan
SET enable_seqscan = off SET jit = off
AS $$
#variable_conflict use_column
BEGIN
    RETURN QUERY
    WITH imported AS MATERIALIZED (
        SELECT w.world, w.world_no, (SELECT k.server_id FROM waystone.world_clocks AS k WHERE k.world = w.world)
        FROM waystone.worlds AS w
        WHERE NOT w.created AND with_imported
    ), live AS MATERIALIZED (
        SELECT s.*, (SELECT count(*) FROM imported AS i WHERE i.server_id = s.server_id) AS load
        FROM waystone.live_servers AS s
    ), listed AS (
        SELECT unnest(names) AS world
        UNION
        SELECT i.world FROM imported AS i
        UNION
        SELECT unnest(waystone.orphaned_worlds(ARRAY(SELECT server_id FROM live), l.worlds, with_orphans))
        FROM live AS l
        WHERE l.server_id = asker AND with_orphans > 0
    )
    SELECT w.world, w.world_no, w.catalog_version, w.motion = 'free',
        coalesce(w.guests, w.world_no = (SELECT min(i.world_no) FROM imported AS i)),
        (SELECT true FROM waystone.commands AS c WHERE c.world = w.world ORDER BY c.transaction_id LIMIT 1),
        owner.server_id, owner.url, coalesce(takers.least_other_load, -1), k.server_id, k.epoch,
        w.created, w.sleeps, k.awake, takers.has_asker, takers.preferred_id
    FROM listed
    CROSS JOIN LATERAL (SELECT * FROM waystone.worlds WHERE world = listed.world OFFSET 0) AS w
    CROSS JOIN LATERAL (SELECT * FROM waystone.world_clocks WHERE world = listed.world OFFSET 0) AS k
    CROSS JOIN LATERAL (
        SELECT min(l.load) FILTER (WHERE l.server_id <> asker) AS least_other_load,
            bool_or(l.server_id = asker) AS has_asker,
            (min(ARRAY[hashint8extended(l.server_id, w.world_no), l.server_id]))[2] AS preferred_id
        FROM live AS l
        WHERE waystone.names_cover(l.worlds, w.world, w.template, w.catalog_id)
    ) AS takers
    LEFT JOIN live AS owner ON owner.server_id = k.server_id
    ORDER BY w.world_no;
END
$$;

-- For GET /v1/worlds. Each part reads no more of its index than one page.
CREATE OR REPLACE FUNCTION waystone.page_of_worlds(prefix text, after_world text, most integer, only_for_guests boolean)
RETURNS TABLE (world text, is_free_motion boolean, claimant_id bigint, is_asleep boolean)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_custom_plan
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off
AS $$
DECLARE
    lowest text COLLATE "C" := greatest(prefix COLLATE "C", after_world);
BEGIN
    RETURN QUERY
    SELECT page.world, page.motion = 'free', (SELECT k.server_id FROM waystone.world_clocks AS k WHERE k.world = page.world),
        (SELECT NOT k.awake FROM waystone.world_clocks AS k WHERE k.world = page.world)
    FROM (
        SELECT w.world, w.motion FROM waystone.worlds AS w
        WHERE NOT w.created AND (NOT only_for_guests OR coalesce(w.guests, w.world = waystone.default_world()))
        UNION ALL (
            SELECT w.world, w.motion FROM waystone.worlds AS w
            WHERE w.created AND (NOT only_for_guests OR w.guests) AND w.world COLLATE "C" >= lowest
            ORDER BY w.world COLLATE "C"
            LIMIT most + 1)
    ) AS page
    WHERE starts_with(page.world, prefix) AND page.world COLLATE "C" > after_world
    ORDER BY page.world COLLATE "C"
    LIMIT most;
END
$$;

-- For GET /v1/worlds/{world}. It is joined as text, since jsonb would sort every key of a large catalog.
CREATE OR REPLACE FUNCTION waystone.describe_world(w waystone.worlds) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    SELECT left(row_to_json(description)::text, -1) || coalesce(',' || nullif(substr(definitions::text, 2), '}'), '}')
    FROM waystone.describe_definitions() AS definitions, (
        SELECT w.world, w.catalog_version, w.catalog_id, w.motion, w.tick_ms, w.view_distance,
            w.origin_x, w.origin_y, w.width, w.height, w.spawn_tile_x, w.spawn_tile_y,
            CASE w.motion WHEN 'free' THEN json_build_object('tile_px', w.tile_px, 'hitbox_width', w.hitbox_width,
                'hitbox_height', w.hitbox_height, 'steps', waystone.motion_steps(w)) END AS free_motion,
            ARRAY(SELECT map FROM (
                SELECT map_id, origin_x, origin_y, width, height
                FROM waystone.catalog_maps WHERE catalog_id = w.catalog_id ORDER BY map_index) AS map) AS maps,
            ARRAY(SELECT object FROM (
                SELECT name, kind, type, world_tile_x, world_tile_y, width, height,
                    replace(encode(mask, 'base64'), E'\n', '') AS mask, properties - c.private_properties AS properties
                FROM waystone.catalog_objects WHERE catalog_id = w.catalog_id ORDER BY object_index) AS object) AS objects,
            ARRAY(SELECT name FROM waystone.catalog_assets WHERE catalog_id = w.catalog_id ORDER BY name) AS assets
        FROM waystone.catalogs AS c
        WHERE c.catalog_id = w.catalog_id
    ) AS description
$$;
