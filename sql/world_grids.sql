-- Turns a grid, given as rows of text, into a catalog like that of an imported .txt map.

-- Packs a text of 0 and 1 in the order of get_bit, which starts with the lowest bit of each byte.
CREATE OR REPLACE FUNCTION waystone.pack_bits(digits text) RETURNS bytea
LANGUAGE sql IMMUTABLE
RETURN decode(regexp_replace(
    reverse(encode(substr(varbit_send(reverse(rpad(digits, (length(digits) + 7) / 8 * 8, '0'))::varbit), 5), 'hex')),
    '(.)(.)', '\2\1', 'g'), 'hex');

-- The rows that are not blank, trimmed. An error counts rows as the caller gave them.
CREATE OR REPLACE FUNCTION waystone.read_grid(grid text[]) RETURNS text[]
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    most_tiles_a_side CONSTANT integer := 1024; -- map_names has the names of that many maps.
    line text;
    line_no integer := 0;
    stranger integer;
    lines text[] := '{}';
BEGIN
    IF array_ndims(grid) > 1 THEN
        RAISE invalid_parameter_value USING MESSAGE = 'grid must be a list of rows, each one text';
    END IF;
    FOREACH line IN ARRAY grid LOOP
        line_no := line_no + 1;
        line := btrim(waystone.require_given(format('row %s of grid', line_no), line), E' \t\r\n\uFEFF');
        CONTINUE WHEN line = '';
        IF greatest(length(line), cardinality(lines) + 1) > most_tiles_a_side THEN
            RAISE program_limit_exceeded USING MESSAGE = format(
                'a grid can be at most %s tiles a side; import a larger map, and use it as a template', most_tiles_a_side);
        END IF;
        stranger := length(line) + 1 - length(ltrim(waystone.plain_tiles(line), '.#Ss'));
        IF stranger <= length(line) THEN
            RAISE invalid_parameter_value USING MESSAGE = format(
                'row %s, column %s of grid: %s is not a tile; use # for solid, . for open, S for the spawn, or the '
                'symbol of a terrain', line_no, stranger, waystone.quoted(substr(line, stranger, 1)));
        ELSIF length(line) <> length(lines[1]) THEN
            RAISE invalid_parameter_value USING MESSAGE = format(
                'row %s of grid has %s tiles, expected %s as in the first row', line_no, length(line), length(lines[1]));
        END IF;
        lines := lines || line;
    END LOOP;
    IF lines = '{}' THEN
        RAISE invalid_parameter_value USING MESSAGE = 'grid has no tiles';
    END IF;
    RETURN lines;
END
$$;

CREATE OR REPLACE FUNCTION waystone.store_grid_maps(new_catalog_id bigint, lines text[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET jit = off
AS $$
DECLARE
    side CONSTANT integer := 32;
    grid_width integer := length(lines[1]);
    grid_height integer := cardinality(lines);
BEGIN
    INSERT INTO waystone.catalog_maps (catalog_id, map_id, map_index, map_no, origin_x, origin_y, width, height,
                                       open_tiles, terrain_names, terrain_numbers)
    SELECT new_catalog_id, id, row_number() OVER (ORDER BY y, x) - 1, waystone.number_map('', id), x, y,
        least(side, grid_width - x), least(side, grid_height - y),
        waystone.pack_bits(translate(waystone.plain_tiles(cells), '.Ss#', '1110')), t.terrain_names, t.terrain_numbers
    FROM (
        SELECT x, (place::integer - 1) / side * side AS y, string_agg(substr(line, x + 1, side), '' ORDER BY place) AS cells
        FROM unnest(lines) WITH ORDINALITY AS given (line, place), generate_series(0, grid_width - 1, side) AS x
        GROUP BY 1, 2
    ) AS map,
    concat('grid', CASE WHEN greatest(grid_width, grid_height) > side THEN format('@%s,%s', x / side, y / side) END) AS id,
    waystone.grid_terrain(cells) AS t;
END
$$;

-- Stores the catalog, and returns what a world of it starts with.
CREATE OR REPLACE FUNCTION waystone.store_grid(grid text[]) RETURNS waystone.worlds
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET jit = off
AS $$
DECLARE
    lines text[] := waystone.read_grid(grid);
    cells text := translate(waystone.plain_tiles(array_to_string(lines, '')), 's', 'S');
    spawn integer := coalesce(nullif(strpos(cells, 'S'), 0), strpos(cells, '.')) - 1;
    result waystone.worlds := waystone.default_settings();
BEGIN
    IF spawn < 0 THEN
        RAISE invalid_parameter_value USING MESSAGE = 'every tile of grid is solid, so there is nowhere to stand';
    END IF;
    PERFORM waystone.require_room('spawns in a grid', length(cells) - length(replace(cells, 'S', '')), 1000);
    result.width := length(lines[1]);
    result.height := cardinality(lines);
    result.spawn_tile_x := spawn % result.width;
    result.spawn_tile_y := spawn / result.width;
    INSERT INTO waystone.catalogs DEFAULT VALUES RETURNING catalog_id INTO result.catalog_id;
    PERFORM waystone.store_grid_maps(result.catalog_id, lines);
    INSERT INTO waystone.catalog_objects (catalog_id, name, object_index, kind, type, world_tile_x, world_tile_y,
                                          width, height, properties, settings)
    SELECT result.catalog_id, concat('spawn', '_' || nullif(place, 1)), place - 1, 'spawn', '',
        tile % result.width, tile / result.width, 1, 1, '{}', '{}'
    FROM (
        SELECT place, sum(length(before) + 1) OVER (ORDER BY place) - 1 AS tile
        FROM string_to_table(cells, 'S') WITH ORDINALITY AS stretch (before, place)
    ) AS spawns
    WHERE tile < length(cells);
    RETURN result;
END
$$;
