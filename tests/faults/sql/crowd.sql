-- A crowd on a long walk, and a record of the ticks that it made heavy.

CREATE FUNCTION muster_crowd(world text, size int, lane_tiles int) RETURNS void LANGUAGE sql AS $$
    SELECT set_config('waystone.writer', 'on', true);
    INSERT INTO waystone.characters (
        character_id, display_name, world, map_id, local_tile_x, local_tile_y, world_tile_x, world_tile_y,
        destination_tile_x, destination_tile_y, present)
    SELECT 'marcher' || n, '', world, world || '@0,1', 0, 0, 0, lane_tiles, 0, 2 * lane_tiles - 1, true
    FROM generate_series(1, size) AS n
$$;

CREATE TABLE heavy_ticks (world text, tick bigint);

CREATE FUNCTION note_heavy_tick() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO public.heavy_ticks VALUES (NEW.world, NEW.tick);
    RETURN NULL;
END $$;
CREATE TRIGGER note_heavy_tick AFTER UPDATE OF shared_since ON waystone.world_clocks
FOR EACH ROW WHEN (NEW.shared_since IS NOT NULL) EXECUTE FUNCTION note_heavy_tick();
