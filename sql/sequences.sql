-- Logical replication carries rows but not sequences. After such a move, numbers would be given out a second time, and
-- a consumer would pass over every new event whose number is below its place.

-- The highest number that a sequence has given to its own column. Indexes answer this, as it is asked at each start.
CREATE OR REPLACE FUNCTION waystone.highest_own_number(relation regclass, column_name name) RETURNS bigint
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    highest bigint;
BEGIN
    IF relation <> 'waystone.events'::regclass THEN
        EXECUTE format('SELECT max(%I) FROM %s', column_name, relation) INTO highest;
        RETURN highest;
    END IF;
    RETURN greatest((SELECT max(dropped_through) FROM waystone.event_horizons),
                    (SELECT through_event_id FROM waystone.settled_events), (SELECT max(event_id) FROM waystone.events));
END
$$;

-- A number outlives its row, as a deleted character's does in the history. So this reads every column that is named
-- after it, and the JSON that holds it.
CREATE OR REPLACE FUNCTION waystone.highest_mentioned_number(column_name name) RETURNS bigint
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    mention record;
    found_there bigint;
    highest bigint;
BEGIN
    IF column_name = 'command_id' THEN
        highest := greatest(
            (SELECT max((data ->> 'command_id')::bigint) FROM waystone.events WHERE type = 'command_done'),
            (SELECT max((errand ->> 'command_id')::bigint) FROM waystone.characters));
    ELSIF column_name = 'event_id' THEN
        highest := (SELECT max(place.value::bigint) FROM waystone.consumers, jsonb_each_text(places) AS place);
    END IF;
    FOR mention IN
        SELECT c.oid::regclass AS relation, a.attname
        FROM pg_class AS c
        JOIN pg_attribute AS a ON a.attrelid = c.oid
        WHERE c.relnamespace = 'waystone'::regnamespace AND c.relkind = 'r' AND has_table_privilege(c.oid, 'SELECT')
            AND a.attname ~ ('(^|_)' || column_name || '$') AND a.atttypid IN ('integer'::regtype, 'bigint'::regtype)
    LOOP
        EXECUTE format('SELECT max(%I) FROM %s', mention.attname, mention.relation) INTO found_there;
        highest := greatest(highest, found_there);
    END LOOP;
    RETURN highest;
END
$$;

-- Only if one sequence is behind does it search for what all of them must pass. Returns a line for the log for each.
CREATE OR REPLACE FUNCTION waystone.mend_sequences() RETURNS SETOF text
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    thorough boolean;
    owned record;
    highest bigint;
    given bigint;
    any_behind boolean := false;
BEGIN
    FOREACH thorough IN ARRAY ARRAY[false, true] LOOP
        FOR owned IN
            SELECT s.oid::regclass AS sequence, a.attrelid::regclass AS relation, a.attname
            FROM pg_class AS s
            JOIN pg_depend AS d ON (d.classid, d.objid, d.refclassid) = (s.tableoid, s.oid, s.tableoid)
            JOIN pg_attribute AS a ON (a.attrelid, a.attnum) = (d.refobjid, d.refobjsubid)
            WHERE s.relnamespace = 'waystone'::regnamespace AND s.relkind = 'S'
                AND has_table_privilege(s.oid, 'UPDATE')
        LOOP
            -- The rows first: a number that running servers take meanwhile then cannot look like a gap.
            highest := greatest(waystone.highest_own_number(owned.relation, owned.attname),
                                CASE WHEN thorough THEN waystone.highest_mentioned_number(owned.attname) END);
            EXECUTE format('SELECT last_value - (NOT is_called)::integer FROM %s', owned.sequence) INTO given;
            CONTINUE WHEN (highest > given) IS NOT TRUE;
            any_behind := true;
            EXIT WHEN NOT thorough;
            PERFORM setval(owned.sequence, highest);
            RETURN NEXT format('sequence %s was behind its rows, as after logical replication; moved it from %s to %s',
                               owned.sequence, given, highest);
        END LOOP;
        EXIT WHEN NOT any_behind;
    END LOOP;
END
$$;
