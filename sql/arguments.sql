-- Checks on the values that callers pass. Each require_ function returns its value or raises an error that names it.

CREATE OR REPLACE FUNCTION waystone.quoted(value text) RETURNS text
LANGUAGE sql IMMUTABLE SET search_path = pg_catalog, pg_temp
AS $$
    SELECT coalesce(to_json(left(value, 200))::text, 'null')
$$;

CREATE OR REPLACE FUNCTION waystone.refuse_value(name text, expected text, value jsonb) RETURNS void
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    shown text := coalesce(value::text, 'null');
BEGIN
    RAISE invalid_parameter_value USING MESSAGE = format(
        '%s must be %s, got %s', name, expected,
        CASE WHEN length(shown) > 60 THEN left(shown, 60) || '...' ELSE shown END);
END
$$;

CREATE OR REPLACE FUNCTION waystone.require_given(name text, value anyelement) RETURNS anyelement
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    IF value IS NULL THEN
        RAISE null_value_not_allowed USING MESSAGE = format('%s is required', name);
    END IF;
    RETURN value;
END
$$;

CREATE OR REPLACE FUNCTION waystone.require_name(name text, value text) RETURNS text
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    IF octet_length(waystone.require_given(name, value)) NOT BETWEEN 1 AND 200 THEN
        RAISE invalid_parameter_value USING MESSAGE = format(
            '%s must be 1 to 200 bytes long, got %s', name, octet_length(value));
    END IF;
    RETURN value;
END
$$;

CREATE OR REPLACE FUNCTION waystone.require_between(name text, value integer, low integer, high integer)
RETURNS integer
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    IF (value BETWEEN low AND high) IS NOT TRUE THEN
        PERFORM waystone.refuse_value(name, format('between %s and %s', low, high), to_jsonb(value));
    END IF;
    RETURN value;
END
$$;

-- Bound when created, so it needs no SET clause, and is inlined into its callers.
CREATE OR REPLACE FUNCTION waystone.require_coordinate(name text, value integer) RETURNS integer
LANGUAGE sql IMMUTABLE
RETURN CASE
    WHEN value BETWEEN -1000000000 AND 1000000000 THEN value
    ELSE waystone.require_between(name, value, -1000000000, 1000000000)
END;

-- jsonb holds depths and numbers that the JSON readers of servers and clients do not.
CREATE OR REPLACE FUNCTION waystone.require_document(name text, value jsonb, max_bytes integer) RETURNS jsonb
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    bytes integer := octet_length(coalesce(value, waystone.require_given(name, value))::text);
BEGIN
    IF bytes > max_bytes THEN
        RAISE invalid_parameter_value USING MESSAGE = format(
            '%s must be at most %s bytes of JSON, got %s', name, max_bytes, bytes);
    ELSIF value @? 'strict $.**{65}' THEN
        RAISE invalid_parameter_value USING MESSAGE = format('%s must be nested at most 64 levels deep', name);
    ELSIF value @? 'strict $.** ? (@ > 9223372036854775807 || @ < -9223372036854775807)' THEN
        RAISE numeric_value_out_of_range USING MESSAGE = format(
            '%s holds a number that does not fit in 64 bits; send it as a string', name);
    END IF;
    RETURN value;
END
$$;

-- The readers of JSON values below give null for an absent or null one.

CREATE OR REPLACE FUNCTION waystone.read_json(name text, value jsonb, json_type text) RETURNS jsonb
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    IF jsonb_typeof(value) NOT IN (json_type, 'null') THEN
        PERFORM waystone.refuse_value(name, CASE WHEN json_type ~ '^[ao]' THEN 'an ' ELSE 'a ' END || json_type, value);
    END IF;
    RETURN nullif(value, 'null');
END
$$;

CREATE OR REPLACE FUNCTION waystone.read_text(name text, value jsonb) RETURNS text
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    RETURN waystone.read_json(name, value, 'string') #>> '{}';
END
$$;

CREATE OR REPLACE FUNCTION waystone.read_choice(name text, value jsonb, VARIADIC choices text[]) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    IF waystone.read_text(name, value) <> ALL (choices) THEN
        PERFORM waystone.refuse_value(name, 'one of ' || array_to_string(choices, ', '), value);
    END IF;
    RETURN value #>> '{}';
END
$$;

CREATE OR REPLACE FUNCTION waystone.read_integer(name text, value jsonb) RETURNS integer
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    IF value IS NULL OR value = 'null' THEN
        RETURN NULL;
    ELSIF NOT value @? 'strict $ ? (@ == @.floor())' THEN
        PERFORM waystone.refuse_value(name, 'a whole number', value);
    ELSIF abs(value::numeric) > 1000000000 THEN
        PERFORM waystone.refuse_value(name, 'between -1000000000 and 1000000000', value);
    END IF;
    RETURN value::integer;
END
$$;

CREATE OR REPLACE FUNCTION waystone.read_bigint(name text, value jsonb) RETURNS bigint
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    IF value <> 'null' AND NOT value @? 'strict $ ? (@ == @.floor() && @.abs() <= 9223372036854775807)' THEN
        PERFORM waystone.refuse_value(name, 'a whole number that fits in 64 bits', value);
    END IF;
    RETURN nullif(value, 'null')::bigint;
END
$$;

CREATE OR REPLACE FUNCTION waystone.read_texts(name text, value jsonb) RETURNS text[]
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    IF waystone.read_json(name, value, 'array') IS NULL THEN
        RETURN NULL;
    ELSIF value @? 'strict $[*] ? (@.type() != "string")' THEN
        PERFORM waystone.refuse_value(name, 'an array of strings', value);
    END IF;
    RETURN ARRAY(SELECT jsonb_array_elements_text(value));
END
$$;

CREATE OR REPLACE FUNCTION waystone.read_time(name text, value jsonb) RETURNS timestamptz
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    IF value <> 'null' AND NOT value @? 'strict $ ? (@ >= 0 && @ < 100000000000)' THEN
        PERFORM waystone.refuse_value(name, 'a Unix time in seconds', value);
    END IF;
    RETURN to_timestamp(nullif(value, 'null')::double precision);
END
$$;
