-- The checks of src/stream, again: a caller must hear of a mistake before it commits, when no server has seen it.
-- tests/vectors/stream_refusals.json holds both to the same words. A _fault function gives null if all is well.

CREATE OR REPLACE FUNCTION waystone.stream_fault(rule text, value jsonb) RETURNS text
LANGUAGE sql IMMUTABLE SET search_path = pg_catalog, pg_temp
AS $$
    SELECT rule || ', got ' || CASE
        WHEN value IS NULL THEN 'nothing'
        WHEN jsonb_typeof(value) = 'object' THEN 'an object'
        WHEN jsonb_typeof(value) = 'array' THEN 'an array of ' || jsonb_array_length(value)
        WHEN value @? 'strict $ ? (@.abs() > 1e-300 && @.abs() < 1e300)' THEN value::double precision::text
        WHEN jsonb_typeof(value) = 'string' AND octet_length(value #>> '{}') > 40
            THEN format('a string of %s bytes', octet_length(value #>> '{}'))
        ELSE left(value::text, 250)
    END
$$;

CREATE OR REPLACE FUNCTION waystone.whole_number_fault(value jsonb, low bigint, high bigint) RETURNS text
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    IF jsonb_typeof(value) = 'number' THEN
        IF value::numeric BETWEEN low AND high AND value::numeric % 1 = 0 THEN
            RETURN NULL;
        END IF;
    END IF;
    RETURN waystone.stream_fault(format(' must be a whole number from %s to %s', low, high), value);
END
$$;

-- `types` counts those seen so far.
CREATE OR REPLACE FUNCTION waystone.schema_fault(schema jsonb, depth integer, INOUT types integer, OUT fault text)
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    numbers CONSTANT jsonb[] := ARRAY[
        '"u8"', '"u16"', '"u32"', '"i8"', '"i16"', '"i32"', '"f16"', '"f24"', '"f32"', '"f64"'];
    keys text[] := CASE
        WHEN schema -> 'array' IS NOT NULL THEN '{array,max}'
        WHEN schema -> 'struct' IS NOT NULL THEN '{struct}'
        WHEN schema -> 'vector' IS NOT NULL THEN '{vector,size}'
        WHEN schema -> 'string' IS NOT NULL THEN '{string}'
    END;
    inside jsonb := schema -> keys[1];
    field text;
BEGIN
    types := types + 1;
    IF depth > 8 THEN
        fault := ' is more than 8 levels deep';
    ELSIF types > 256 THEN
        fault := ' is past the limit of 256 types in a schema';
    ELSIF schema = '"boolean"' OR schema = ANY (numbers) THEN
        fault := NULL;
    ELSIF keys IS NULL THEN
        fault := waystone.stream_fault(
            ' must be boolean, u8, u16, u32, i8, i16, i32, f16, f24, f32, f64, or an object with the key '
            'vector, string, array or struct', schema);
    ELSIF schema - keys <> '{}' THEN
        fault := ' must have no key but ' || array_to_string(keys, ' and ');
    ELSIF keys[1] = 'string' THEN
        fault := '.string' || waystone.whole_number_fault(inside, 1, 65535);
    ELSIF keys[1] = 'vector' THEN
        fault := CASE
            WHEN inside <> ALL (numbers) THEN waystone.stream_fault('.vector must be a number type such as f24', inside)
            ELSE '.size' || waystone.whole_number_fault(coalesce(schema -> 'size', '2'), 2, 4)
        END;
    ELSIF keys[1] = 'array' THEN
        SELECT f.types, coalesce('.max' || waystone.whole_number_fault(schema -> 'max', 1, 65535), '.array' || f.fault)
        INTO types, fault
        FROM waystone.schema_fault(inside, depth + 1, types) f;
    ELSIF jsonb_typeof(inside) <> 'object' OR inside = '{}' THEN
        fault := waystone.stream_fault('.struct must be an object with at least one field', inside);
    ELSE
        FOR field IN SELECT k FROM jsonb_object_keys(inside) k ORDER BY k COLLATE "C" LOOP
            IF field COLLATE "C" !~ '^[A-Za-z][A-Za-z0-9_]{0,63}$' THEN
                fault := waystone.stream_fault(
                    '.struct must have field names of at most 64 letters, digits or _, a letter first', to_jsonb(field));
            ELSE
                SELECT f.types, '.struct.' || field || f.fault INTO types, fault
                FROM waystone.schema_fault(inside -> field, depth + 1, types) f;
            END IF;
            EXIT WHEN fault IS NOT NULL;
        END LOOP;
    END IF;
END
$$;

CREATE OR REPLACE FUNCTION waystone.scalar_fault(type text, value jsonb) RETURNS text
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    span bigint;
BEGIN
    IF type = 'boolean' THEN
        RETURN CASE WHEN jsonb_typeof(value) IS DISTINCT FROM 'boolean'
            THEN waystone.stream_fault(' must be true or false', value) END;
    ELSIF left(type, 1) <> 'f' THEN
        span := 1::bigint << substr(type, 2)::integer;
        RETURN CASE left(type, 1)
            WHEN 'u' THEN waystone.whole_number_fault(value, 0, span - 1)
            ELSE waystone.whole_number_fault(value, -span / 2, span / 2 - 1)
        END;
    ELSIF jsonb_typeof(value) = 'number' THEN
        -- The least numbers that round to infinity.
        IF type = 'f64' OR greatest(abs(value::numeric), 1)::double precision
            < (CASE type WHEN 'f16' THEN 65520 WHEN 'f24' THEN 2 ^ 128 - 2 ^ 111 ELSE 2 ^ 128 - 2 ^ 103 END)
        THEN
            RETURN NULL;
        END IF;
    END IF;
    RETURN waystone.stream_fault(' must be a number that fits ' || type, value);
END
$$;

CREATE OR REPLACE FUNCTION waystone.struct_fault(fields jsonb, value jsonb) RETURNS text
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    names text[] := ARRAY(SELECT k FROM jsonb_object_keys(fields) k ORDER BY k COLLATE "C");
    field text;
    fault text;
BEGIN
    IF jsonb_typeof(value) IS DISTINCT FROM 'object' THEN
        RETURN waystone.stream_fault(' must be an object', value);
    END IF;
    FOREACH field IN ARRAY names LOOP
        fault := waystone.shape_fault(fields -> field, value -> field);
        IF fault IS NOT NULL THEN
            RETURN '.' || field || fault;
        END IF;
    END LOOP;
    IF value - names = '{}' THEN
        RETURN NULL;
    END IF;
    RETURN waystone.stream_fault(' must have only the schema''s fields',
                                 (SELECT to_jsonb(min(k COLLATE "C")) FROM jsonb_object_keys(value - names) k));
END
$$;

CREATE OR REPLACE FUNCTION waystone.shape_fault(schema jsonb, value jsonb) RETURNS text
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    bound integer;
    items integer;
    fault text;
BEGIN
    IF jsonb_typeof(schema) = 'string' THEN
        RETURN waystone.scalar_fault(schema #>> '{}', value);
    ELSIF schema ? 'struct' THEN
        RETURN waystone.struct_fault(schema -> 'struct', value);
    END IF;
    bound := coalesce(schema -> 'string', schema -> 'max', schema -> 'size', '2')::integer;
    items := CASE WHEN jsonb_typeof(value) = 'array' THEN jsonb_array_length(value) END;
    IF schema ? 'string' THEN
        RETURN CASE WHEN (jsonb_typeof(value) = 'string' AND octet_length(value #>> '{}') <= bound) IS NOT TRUE
            THEN waystone.stream_fault(format(' must be a string of at most %s bytes', bound), value) END;
    ELSIF schema ? 'vector' AND items IS DISTINCT FROM bound THEN
        RETURN waystone.stream_fault(format(' must be an array of %s numbers', bound), value);
    ELSIF items IS NULL OR items > bound THEN
        RETURN waystone.stream_fault(format(' must be an array of at most %s', bound), value);
    END IF;
    FOR i IN 0..items - 1 LOOP
        fault := waystone.shape_fault(coalesce(schema -> 'vector', schema -> 'array'), value -> i);
        IF fault IS NOT NULL THEN
            RETURN format('[%s]%s', i, fault);
        END IF;
    END LOOP;
    RETURN NULL;
END
$$;

CREATE OR REPLACE FUNCTION waystone.state_fault(schema jsonb, state jsonb) RETURNS text
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    bytes integer := octet_length(state::text);
BEGIN
    IF bytes BETWEEN 32769 AND 65536 THEN
        -- The spaces that jsonb puts between values do not count.
        bytes := octet_length(regexp_replace(state::text, E'("(?:[^"\\\\]|\\\\.)*")| ', E'\\1', 'g'));
    END IF;
    RETURN CASE
        WHEN state IS NULL OR state = 'null' THEN 'state must not be null: clear the stream instead'
        WHEN bytes > 32768 THEN 'state must be at most 32768 bytes as JSON, got ' || bytes
        WHEN state @? 'strict $.**{33}' THEN 'state is more than 32 levels deep'
        WHEN state @? 'strict $.** ? (@.type() == "number" && @.abs() > 1.7976931348623157e308)'
            THEN 'state holds a number that does not fit f64'
        WHEN schema IS NOT NULL THEN 'state' || waystone.shape_fault(schema, state)
    END;
END
$$;

CREATE OR REPLACE FUNCTION waystone.settings_fault(given waystone.streams) RETURNS text
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    -- NaN counts as above every number.
    RETURN CASE
        WHEN given.stream ~ '[[:cntrl:]]' THEN 'stream must have no control character'
        WHEN (given.rate > 0 AND given.rate <= 1000) IS NOT TRUE
            THEN waystone.stream_fault('rate must be a number above 0 and at most 1000', to_jsonb(given.rate))
        WHEN given.fast <= given.rate OR given.fast > 1000
            THEN waystone.stream_fault('fast must be a number above rate and at most 1000', to_jsonb(given.fast))
        WHEN given.keepalive <= 0 OR given.keepalive > 86400
            THEN waystone.stream_fault('keepalive must be a number above 0 and at most 86400', to_jsonb(given.keepalive))
        WHEN given.epsilon < 0 OR given.epsilon >= 'Infinity'
            THEN waystone.stream_fault('epsilon must be a number, 0 or more', to_jsonb(given.epsilon))
        WHEN given.schema IS NOT NULL THEN 'schema' || (waystone.schema_fault(given.schema, 1, 0)).fault
    END;
END
$$;
