-- Handing out events. A consumer's place is kept per world, because only within a world do ids rise in commit order.

-- Locks the consumer's row, then the events against retention, and returns the places. No tick needs either lock.
CREATE OR REPLACE FUNCTION waystone.lock_consumer(consumer text) RETURNS jsonb
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    current_places jsonb;
BEGIN
    LOOP
        SELECT c.places INTO current_places
        FROM waystone.consumers c
        WHERE c.consumer = lock_consumer.consumer
        FOR NO KEY UPDATE;
        EXIT WHEN FOUND;
        -- What was dropped before a consumer existed is not missed.
        INSERT INTO waystone.consumers (consumer, places)
        SELECT consumer, coalesce(jsonb_object_agg(h.world, h.dropped_through), '{}')
        FROM waystone.event_horizons h
        ON CONFLICT DO NOTHING;
    END LOOP;

    LOCK TABLE waystone.events IN ACCESS SHARE MODE;
    -- An old snapshot would see a truncated part as empty, but not the horizon that says so. Locking a row that
    -- retention changed since then makes it a serialization failure instead.
    IF current_setting('transaction_isolation') IN ('repeatable read', 'serializable') THEN
        PERFORM FROM waystone.history_parts p WHERE p.history = 'events' FOR SHARE;
    END IF;
    RETURN current_places;
END
$$;

-- The worlds that have events after these places, the one that has waited longest first.
CREATE OR REPLACE FUNCTION waystone.worlds_with_events(places jsonb) RETURNS text[]
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    RETURN ARRAY(
        SELECT w.world
        FROM waystone.worlds w
        CROSS JOIN LATERAL (
            SELECT e.event_id
            FROM waystone.events e
            WHERE e.world = w.world AND e.event_id > coalesce((places -> w.world)::bigint, 0)
            ORDER BY e.event_id
            LIMIT 1
        ) oldest
        ORDER BY oldest.event_id);
END
$$;

CREATE OR REPLACE FUNCTION waystone.take_events(consumer text, max_count integer DEFAULT 100)
RETURNS TABLE (
    event_id bigint, world text, tick bigint, type text, character_id text, data jsonb, committed_at timestamptz
)
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp SET plan_cache_mode = force_generic_plan SET jit = off
-- One plan must suit any backlog: merge the parts' indexes, and stop at the limit.
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off
AS $$
#variable_conflict use_variable
DECLARE
    room integer := waystone.require_between('max_count', max_count, 0, 100000);
    places jsonb := waystone.lock_consumer(waystone.require_name('consumer', consumer));
    waiting text[];
    next_world text;
    share integer;
    place bigint;
BEGIN
    FOR world, event_id IN
        SELECT h.world, h.dropped_through
        FROM waystone.event_horizons h
        WHERE h.dropped_through > coalesce((places -> h.world)::bigint, 0)
        ORDER BY h.dropped_through
        LIMIT room
    LOOP
        type := 'events_missed';
        data := jsonb_build_object('after_event_id', coalesce(places -> world, '0'), 'through_event_id', event_id);
        RETURN NEXT;
        places := places || jsonb_build_object(world, event_id);
        room := room - 1;
    END LOOP;

    -- Worlds share the room equally; what one leaves unused goes to the others in the next round.
    WHILE room > 0 LOOP
        waiting := (waystone.worlds_with_events(places))[:room];
        EXIT WHEN waiting = '{}';
        share := room / cardinality(waiting);
        FOREACH next_world IN ARRAY waiting LOOP
            place := coalesce((places -> next_world)::bigint, 0);
            FOR event_id, world, tick, type, character_id, data, committed_at IN
                SELECT e.event_id, e.world, e.tick, e.type, e.character_id, e.data, e.committed_at
                FROM waystone.events e
                WHERE e.world = next_world AND e.event_id > place
                ORDER BY e.event_id
                LIMIT share
            LOOP
                RETURN NEXT;
                place := event_id;
                room := room - 1;
            END LOOP;
            places := places || jsonb_build_object(next_world, place);
        END LOOP;
    END LOOP;

    IF room < max_count THEN
        UPDATE waystone.consumers c SET places = places WHERE c.consumer = consumer;
    END IF;
END
$$;
COMMENT ON FUNCTION waystone.take_events IS
    'A consumer''s next events, none skipped, in order within each world. Its place moves at commit.';
