-- The tiles beside a character that it could step on: places to drop an item.
-- psql -v character_id=ada -f open_tiles.sql
SELECT me.world_tile_x + dx AS world_tile_x, me.world_tile_y + dy AS world_tile_y
FROM waystone.characters me
CROSS JOIN (VALUES (0, -1), (-1, 0), (1, 0), (0, 1)) side (dx, dy)
WHERE me.character_id = :'character_id'
    AND waystone.is_open(me.world, me.world_tile_x + dx, me.world_tile_y + dy, me.character_id)
ORDER BY 2, 1;
