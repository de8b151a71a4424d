-- Where everyone stood at the last action in a world.
-- psql -v world=demo -f witnesses.sql
SELECT witness.character_id, witness.world_tile_x, witness.world_tile_y
FROM (
    SELECT world, committed_at
    FROM waystone.events
    WHERE world = :'world' AND type = 'action'
    ORDER BY event_id DESC
    LIMIT 1
) deed
CROSS JOIN LATERAL waystone.positions_at(deed.world, deed.committed_at) witness
ORDER BY witness.character_id;
