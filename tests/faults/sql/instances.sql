-- Two names that are used again and again: a dungeon from the template, and a house from a grid.

CREATE TABLE creations (world text, leftovers bigint, created_at timestamptz DEFAULT clock_timestamp());

CREATE FUNCTION create_instance(name text, remove_after_seconds int) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    settings jsonb := jsonb_build_object('tick_ms', 80, 'remove_after_seconds', remove_after_seconds);
    is_new boolean := CASE name
        WHEN 'dungeon' THEN waystone.create_world(name, template => 'crypt',
            settings => settings || '{"exit_world": "north", "exit_tile_x": 2, "exit_tile_y": 0}')
        ELSE waystone.create_world(name, grid => array_fill(repeat('.', 12), '{6}'), settings => settings)
    END;
BEGIN
    IF is_new THEN
        INSERT INTO creations
        SELECT name, count(*)
        FROM (
            SELECT world FROM waystone.characters WHERE character_id NOT LIKE 'marcher%'
            UNION ALL SELECT world FROM waystone.changed_tiles
            UNION ALL SELECT world FROM waystone.props
            UNION ALL SELECT world FROM waystone.timers
        ) AS held
        WHERE world = name;
        PERFORM open_site(name);
    END IF;
    RETURN is_new;
END $$;
