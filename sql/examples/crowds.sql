-- How many are in each area of a world.
-- psql -v world=demo -f crowds.sql
SELECT area.name, count(inside.character_id) AS characters
FROM waystone.gates area
LEFT JOIN LATERAL waystone.characters_in_area(area.world, area.name) inside ON true
WHERE area.world = :'world' AND area.kind = 'area'
GROUP BY area.name
ORDER BY characters DESC, area.name;
