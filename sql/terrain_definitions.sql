-- Terrains and movements, which hold for all worlds.

-- Lets this transaction past the guard on Waystone's tables, and returns what end_writing needs.
CREATE OR REPLACE FUNCTION waystone.begin_writing() RETURNS text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    was_writer text := coalesce(current_setting('waystone.writer', true), '');
    is_writer text := set_config('waystone.writer', 'on', true);
BEGIN
    RETURN was_writer;
END
$$;

CREATE OR REPLACE FUNCTION waystone.end_writing(was_writer text) RETURNS text
LANGUAGE sql
RETURN set_config('waystone.writer', was_writer, true);

CREATE OR REPLACE FUNCTION waystone.require_terrain(terrain text) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    IF terrain IS NOT NULL AND NOT EXISTS (SELECT FROM waystone.terrains t WHERE t.terrain = require_terrain.terrain) THEN
        RAISE no_data_found USING MESSAGE = format(
            'terrain %s does not exist; call waystone.define_terrain first', waystone.quoted(terrain));
    END IF;
    RETURN terrain;
END
$$;

CREATE OR REPLACE FUNCTION waystone.require_movement(movement text) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    IF movement IS NOT NULL
        AND NOT EXISTS (SELECT FROM waystone.movements m WHERE m.movement = require_movement.movement)
    THEN
        RAISE no_data_found USING MESSAGE = format(
            'movement %s does not exist; call waystone.define_movement first', waystone.quoted(movement));
    END IF;
    RETURN movement;
END
$$;

-- Rounded to the thousandths in which the simulation counts.
CREATE OR REPLACE FUNCTION waystone.require_speed(speed numeric) RETURNS numeric
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    low CONSTANT numeric := trim_scale(@MIN_SPEED@ / 1000.0);
    high CONSTANT numeric := trim_scale(@MAX_SPEED@ / 1000.0);
BEGIN
    IF speed NOT BETWEEN low AND high THEN
        PERFORM waystone.refuse_value('speed', format('between %s and %s', low, high), to_jsonb(speed));
    END IF;
    RETURN trim_scale(round(speed, 3));
END
$$;

CREATE OR REPLACE FUNCTION waystone.require_metadata(metadata jsonb) RETURNS jsonb
LANGUAGE sql IMMUTABLE
RETURN waystone.require_document(
    'metadata', waystone.read_json('metadata', metadata, 'object'), @NPC_MAX_METADATA_BYTES@);

CREATE OR REPLACE FUNCTION waystone.require_symbol(terrain text, symbol text) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    holder text := (
        SELECT t.terrain FROM waystone.terrains t
        WHERE t.symbol = require_symbol.symbol AND t.terrain <> require_symbol.terrain);
BEGIN
    IF length(symbol) <> 1 OR symbol ~ '[.#Ss[:space:][:cntrl:]]' THEN
        PERFORM waystone.refuse_value('symbol', 'one character other than ., #, S, s and blanks', to_jsonb(symbol));
    ELSIF holder IS NOT NULL THEN
        RAISE unique_violation USING MESSAGE = format(
            'cannot give terrain %s the symbol %s: terrain %s has it',
            waystone.quoted(terrain), waystone.quoted(symbol), waystone.quoted(holder));
    END IF;
    RETURN symbol;
END
$$;

CREATE OR REPLACE FUNCTION waystone.require_room(what text, count bigint, most integer) RETURNS void
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    IF count > most THEN
        RAISE program_limit_exceeded USING MESSAGE = format('there can be at most %s %s', most, what);
    END IF;
END
$$;

CREATE OR REPLACE FUNCTION waystone.define_terrain(
    terrain text, solid boolean DEFAULT false, cost integer DEFAULT 1, blocks_sight boolean DEFAULT NULL,
    symbol text DEFAULT NULL, metadata jsonb DEFAULT '{}'
) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    was_writer text;
    wanted waystone.terrains := (
        waystone.require_name('terrain', terrain),
        solid IS TRUE,
        waystone.require_between('cost', coalesce(cost, 1), 1, @MAX_TILE_COST@),
        coalesce(blocks_sight, solid, false),
        symbol,
        waystone.require_metadata(coalesce(metadata, '{}')));
BEGIN
    IF terrain IN ('open', 'solid') THEN
        RAISE invalid_parameter_value USING MESSAGE = format(
            'cannot define terrain %s: it is built in', waystone.quoted(terrain));
    ELSIF EXISTS (SELECT FROM waystone.terrains t WHERE t.terrain = wanted.terrain AND t = wanted) THEN
        RETURN;
    END IF;
    -- First, since its lock makes definers take turns, and so the checks below hold.
    PERFORM waystone.announce_definitions();
    PERFORM waystone.require_symbol(terrain, symbol);
    was_writer := waystone.begin_writing();
    INSERT INTO waystone.terrains
    SELECT wanted.*
    ON CONFLICT ON CONSTRAINT terrains_pkey DO UPDATE
    SET solid = excluded.solid, cost = excluded.cost, blocks_sight = excluded.blocks_sight, symbol = excluded.symbol,
        metadata = excluded.metadata;
    PERFORM waystone.end_writing(was_writer), waystone.require_room('terrains', count(*), 1024),
        waystone.require_room('terrains with a symbol', count(t.symbol), @CATALOG_MAX_TERRAINS@)
    FROM waystone.terrains t;
END
$$;
COMMENT ON FUNCTION waystone.define_terrain IS 'Write: adds a terrain to all worlds, or replaces its definition.';

CREATE OR REPLACE FUNCTION waystone.define_movement(movement text, costs jsonb DEFAULT '{}', blocks boolean DEFAULT true)
RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    was_writer text;
    wanted waystone.movements := (waystone.require_name('movement', movement), '{}'::jsonb, blocks IS NOT FALSE);
BEGIN
    SELECT coalesce(jsonb_object_agg(
        waystone.require_terrain(key),
        CASE WHEN value <> 'null'
            THEN waystone.require_between(name, waystone.read_integer(name, value), 1, @MAX_TILE_COST@)
        END), '{}')
    INTO wanted.costs
    FROM jsonb_each(waystone.read_json('costs', costs, 'object')), format('the cost of %s', waystone.quoted(key)) name;
    IF movement = 'walk' THEN
        RAISE invalid_parameter_value USING MESSAGE = 'cannot define movement "walk": it is built in';
    ELSIF EXISTS (SELECT FROM waystone.movements m WHERE m.movement = wanted.movement AND m = wanted) THEN
        RETURN;
    END IF;
    PERFORM waystone.announce_definitions();
    was_writer := waystone.begin_writing();
    INSERT INTO waystone.movements
    SELECT wanted.*
    ON CONFLICT ON CONSTRAINT movements_pkey DO UPDATE SET costs = excluded.costs, blocks = excluded.blocks;
    PERFORM waystone.end_writing(was_writer), waystone.require_room('movements', count(*), 128)
    FROM waystone.movements;
END
$$;
COMMENT ON FUNCTION waystone.define_movement IS 'Write: adds a way of moving to all worlds, or replaces its definition.';

CREATE OR REPLACE FUNCTION waystone.set_movement(
    character_id text, movement text DEFAULT NULL, speed double precision DEFAULT NULL
) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    IF movement IS NULL AND speed IS NULL THEN
        RAISE null_value_not_allowed USING MESSAGE = 'give movement, speed, or both';
    END IF;
    RETURN waystone.enqueue(character_id, 'set the movement of', 'set_movement', jsonb_strip_nulls(jsonb_build_object(
        'movement', waystone.require_movement(movement), 'speed', waystone.require_speed(speed::numeric))));
END
$$;
COMMENT ON FUNCTION waystone.set_movement IS 'Command: changes how a character moves, how fast, or both.';

-- The members of a world's description. A game that defines nothing gets none.
CREATE OR REPLACE FUNCTION waystone.describe_definitions() RETURNS jsonb
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
AS $$
    SELECT coalesce(jsonb_object_agg(name, list) FILTER (WHERE list IS NOT NULL), '{}')
    FROM (
        SELECT 'terrains', jsonb_agg(t ORDER BY t.terrain COLLATE "C")
        FROM waystone.terrains t
        WHERE t.terrain NOT IN ('open', 'solid')
        UNION ALL
        SELECT 'movements', jsonb_agg(m ORDER BY m.movement COLLATE "C")
        FROM waystone.movements m
        WHERE m.movement <> 'walk'
    ) lists (name, list)
$$;

-- Part of a grid, with . or # in place of each terrain's symbol.
CREATE OR REPLACE FUNCTION waystone.plain_tiles(cells text) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    RETURN (
        SELECT translate(cells, string_agg(t.symbol, ''), string_agg(CASE WHEN t.solid THEN '#' ELSE '.' END, ''))
        FROM waystone.terrains t
        WHERE t.symbol IS NOT NULL);
END
$$;

-- The terrain of one map of a grid, from its characters in reading order, as src/world/map_terrain.h describes it.
CREATE OR REPLACE FUNCTION waystone.grid_terrain(cells text, OUT terrain_names jsonb, OUT terrain_numbers bytea)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    symbols text;
BEGIN
    SELECT jsonb_agg(t.terrain), string_agg(t.symbol, '') INTO terrain_names, symbols
    FROM waystone.terrains t
    WHERE t.terrain NOT IN ('open', 'solid') AND strpos(cells, t.symbol) > 0;
    IF symbols IS NOT NULL THEN
        SELECT string_agg(set_byte('\x00', 0, strpos(symbols, cell)), '' ORDER BY place) INTO terrain_numbers
        FROM unnest(string_to_array(cells, NULL)) WITH ORDINALITY AS cells (cell, place);
    END IF;
END
$$;
