-- Games build views on these, so a new column goes at the end and none is ever dropped.

CREATE OR REPLACE VIEW waystone.map_presence AS
SELECT character_id, world, map_id, local_tile_x, local_tile_y, world_tile_x, world_tile_y, display_name, facing,
    hidden
FROM waystone.characters
WHERE present AND (SELECT k.server_id FROM waystone.world_clocks k WHERE k.world = characters.world)
    = ANY (ARRAY(SELECT server_id FROM waystone.live_servers));
COMMENT ON VIEW waystone.map_presence IS 'The present characters of the worlds that are being served.';

CREATE OR REPLACE VIEW waystone.gates AS
SELECT world, name, o.kind, coalesce(l.locked, o.settings -> 'locked' = 'true', false) AS locked,
    o.world_tile_x, o.world_tile_y, o.width, o.height, o.mask
FROM waystone.world_objects o
LEFT JOIN waystone.gate_locks l USING (world, name)
WHERE o.kind IN ('door', 'area');
COMMENT ON VIEW waystone.gates IS 'Doors and areas, and whether each is locked now.';

CREATE OR REPLACE VIEW waystone.character_access AS
SELECT c.character_id, a.world, a.name, a.allowed
FROM waystone.gate_access a
JOIN waystone.characters c USING (character_no);
COMMENT ON VIEW waystone.character_access IS
    'Doors and areas that are open or closed to one character, whatever the lock.';

-- In the select list the arrays unpack side by side as rows are asked for; in FROM each would be stored first.
-- The planner takes a bare generate_subscripts for 1,000 rows, and then spends longer compiling than running.
CREATE OR REPLACE VIEW waystone.step_rows AS
SELECT world, tick, committed_at, step_index, character_no,
    (detail >> @STEP_MAP_SHIFT@)::integer AS map_no,
    (tile >> 32)::integer AS x,
    (tile << 32 >> 32)::integer AS y,
    (detail << (64 - @STEP_DX_SHIFT@ - @STEP_DELTA_BITS@) >> (64 - @STEP_DELTA_BITS@))::integer AS dx,
    (detail << (64 - @STEP_DY_SHIFT@ - @STEP_DELTA_BITS@) >> (64 - @STEP_DELTA_BITS@))::integer AS dy,
    (detail & (@STEP_KIND_MASK@ | @STEP_CROSSED_BIT@))::integer AS flags,
    (detail & @STEP_KIND_MASK@)::integer AS kind
FROM (
    SELECT world, tick, committed_at,
        unnest(ARRAY(SELECT generate_subscripts(details, 1))) AS step_index,
        unnest(character_nos) AS character_no,
        unnest(tiles) AS tile,
        unnest(details) AS detail
    FROM waystone.step_batches
) AS packed;
COMMENT ON VIEW waystone.step_rows IS 'Internal: step_batches, a row a step.';

CREATE OR REPLACE VIEW waystone.steps AS
SELECT s.world, s.tick, s.committed_at, c.character_id,
    CASE s.kind WHEN @STEP_WALKED@ THEN 'step' WHEN @STEP_SPAWNED@ THEN 'spawn' ELSE 'teleport' END AS kind,
    m.map_id,
    s.x AS world_tile_x,
    s.y AS world_tile_y,
    s.flags & @STEP_CROSSED_BIT@ <> 0 AS crossed_map_boundary,
    CASE WHEN s.kind IN (@STEP_WALKED@, @STEP_TELEPORTED@) THEN s.x - s.dx END AS previous_world_tile_x,
    CASE WHEN s.kind IN (@STEP_WALKED@, @STEP_TELEPORTED@) THEN s.y - s.dy END AS previous_world_tile_y,
    s.step_index
FROM waystone.step_rows s
JOIN (
    SELECT character_no, character_id FROM waystone.characters
    UNION ALL
    SELECT character_no, character_id FROM waystone.deleted_characters
) c USING (character_no)
LEFT JOIN waystone.map_names m USING (map_no)
WHERE s.kind <> @STEP_DEPARTED@;
COMMENT ON VIEW waystone.steps IS
    'Every step of the retention time. Filter on world and committed_at, which are indexed.';
COMMENT ON COLUMN waystone.steps.previous_world_tile_x IS 'Null for a spawn and for an arrival from another world.';
COMMENT ON COLUMN waystone.steps.step_index IS 'Orders one character''s steps within a commit.';

CREATE OR REPLACE VIEW waystone.assets AS
SELECT w.world, a.name, a.content_type, a.content
FROM waystone.worlds w
JOIN waystone.catalog_assets a USING (catalog_id);
COMMENT ON VIEW waystone.assets IS 'Internal: each world''s tile images and their layout.';
