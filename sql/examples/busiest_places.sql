-- The ten squares of 8 by 8 tiles with the most steps in the last ten minutes.
-- psql -v world=demo -f busiest_places.sql
SELECT world_tile_x, world_tile_y, steps
FROM waystone.heat_map(:'world', now() - interval '10 minutes', cell_size => 8)
ORDER BY steps DESC, world_tile_y, world_tile_x
LIMIT 10;
