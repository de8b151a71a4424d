-- Who is within 5 tiles of a character, the nearest first.
-- psql -v character_id=ada -f neighbours.sql
SELECT near.character_id, near.distance
FROM waystone.characters me
CROSS JOIN LATERAL waystone.characters_near(me.world, me.world_tile_x, me.world_tile_y, 5) near
WHERE me.character_id = :'character_id' AND near.character_id <> me.character_id
ORDER BY near.distance, near.character_id;
