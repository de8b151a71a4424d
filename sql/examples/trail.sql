-- A character's way through its world in the last five minutes.
-- psql -v world=demo -v character_id=ada -f trail.sql
SELECT kind, world_tile_x, world_tile_y, crossed_map_boundary
FROM waystone.steps
WHERE world = :'world' AND committed_at > now() - interval '5 minutes' AND character_id = :'character_id'
ORDER BY tick, committed_at, step_index;
