-- Handing out events. A consumer's place is kept per world, because only within a world do ids rise in commit order.
--
-- There can be too many created worlds to visit, or to list in a place. So their events are found by id, and their
-- places are dropped once taken_through, which stands for every world, has passed them.

-- Locks the consumer's row, then the events against retention, and returns the row. No tick needs either lock.
CREATE OR REPLACE FUNCTION waystone.hold_consumer(consumer text) RETURNS waystone.consumers
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
AS $$
DECLARE
    held waystone.consumers;
BEGIN
    LOOP
        SELECT c.* INTO held FROM waystone.consumers c WHERE c.consumer = hold_consumer.consumer FOR NO KEY UPDATE;
        EXIT WHEN FOUND;
        -- What was dropped before a consumer existed is not missed.
        DELETE FROM waystone.missed_events m WHERE m.consumer = hold_consumer.consumer;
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
    RETURN held;
END
$$;

-- Bound when created, and inlined.
CREATE OR REPLACE FUNCTION waystone.place_in(world text, places jsonb, taken_through bigint) RETURNS bigint
LANGUAGE sql IMMUTABLE
RETURN greatest((places -> world)::bigint, taken_through);

-- The worlds that have events after these places, the one that has waited longest first, and the oldest such event.
-- It has every such imported world, and the others among the oldest `most_seen` events that wait.
CREATE OR REPLACE FUNCTION waystone.waiting_events(
    places jsonb, taken_through bigint, most_seen integer, OUT worlds text[], OUT oldest_event_id bigint
)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp
AS $$
BEGIN
    SELECT coalesce(array_agg(world ORDER BY event_id), '{}'), min(event_id) INTO worlds, oldest_event_id
    FROM (
        SELECT world, min(event_id) AS event_id
        FROM (
            SELECT w.world, oldest.event_id
            FROM waystone.worlds w
            CROSS JOIN LATERAL (
                -- The world is a range, so that only the index by world has this order.
                SELECT e.event_id
                FROM waystone.events e
                WHERE (e.world, e.event_id) > (w.world, waystone.place_in(w.world, places, taken_through))
                    AND e.world <= w.world
                ORDER BY e.world, e.event_id
                LIMIT 1
            ) oldest
            WHERE NOT w.created
            UNION ALL (
                SELECT e.world, e.event_id
                FROM waystone.events e
                WHERE e.event_id > taken_through AND e.event_id > coalesce((places -> e.world)::bigint, 0)
                    AND (EXISTS (SELECT FROM waystone.world_marks m WHERE m.removed_count > 0)
                         OR EXISTS (SELECT FROM waystone.worlds w WHERE w.created))
                ORDER BY e.event_id
                LIMIT most_seen)
        ) seen
        GROUP BY world
    ) waiting;
END
$$;

-- What retention took before a consumer did. The caller moves the consumer past it.
CREATE OR REPLACE FUNCTION waystone.take_missed_events(taker waystone.consumers, max_count integer)
RETURNS TABLE (world text, after_event_id bigint, through_event_id bigint)
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp
AS $$
#variable_conflict use_column
BEGIN
    RETURN QUERY
    WITH missed AS (
        SELECT h.world, waystone.place_in(h.world, taker.places, taker.taken_through), h.dropped_through
        FROM waystone.event_horizons h
        WHERE h.dropped_through > waystone.place_in(h.world, taker.places, taker.taken_through)
        UNION ALL
        SELECT m.world, m.after_event_id, m.through_event_id FROM waystone.missed_events m WHERE m.consumer = taker.consumer
        ORDER BY 3
        LIMIT max_count
    ), told AS (
        DELETE FROM waystone.missed_events m
        WHERE m.consumer = taker.consumer AND (m.world, m.through_event_id) IN (SELECT world, dropped_through FROM missed)
    )
    SELECT * FROM missed ORDER BY 3;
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
    taker waystone.consumers := waystone.hold_consumer(waystone.require_name('consumer', consumer));
    settled bigint := (SELECT s.through_event_id FROM waystone.settled_events s); -- Before any event is read.
    places jsonb := taker.places;
    taken_through bigint := taker.taken_through;
    waiting record;
    next_world text;
    share integer;
    place bigint;
    moved_worlds text[];
    moved_places bigint[];
BEGIN
    FOR next_world, place, event_id IN SELECT * FROM waystone.take_missed_events(taker, room) LOOP
        world := nullif(next_world, '');
        type := 'events_missed';
        data := jsonb_build_object('after_event_id', place, 'through_event_id', event_id);
        RETURN NEXT;
        places := places || jsonb_build_object(next_world, waystone.place_in(next_world, places, event_id));
        room := room - 1;
    END LOOP;

    -- Worlds share the room equally; what one leaves unused goes to the others in the next round.
    WHILE room > 0 LOOP
        waiting := waystone.waiting_events(places, taken_through, greatest(1000, room));
        taken_through := greatest(taken_through, least(settled, waiting.oldest_event_id - 1));
        EXIT WHEN waiting.worlds = '{}';
        moved_worlds := (waiting.worlds)[:room];
        moved_places := '{}';
        share := room / cardinality(moved_worlds);
        FOREACH next_world IN ARRAY moved_worlds LOOP
            place := waystone.place_in(next_world, places, taken_through);
            FOR event_id, world, tick, type, character_id, data, committed_at IN
                SELECT e.event_id, e.world, e.tick, e.type, e.character_id, e.data, e.committed_at
                FROM waystone.events e
                WHERE (e.world, e.event_id) > (next_world, place) AND e.world <= next_world
                ORDER BY e.world, e.event_id
                LIMIT share
            LOOP
                RETURN NEXT;
                place := event_id;
                room := room - 1;
            END LOOP;
            moved_places := moved_places || place;
        END LOOP;
        places := places || (SELECT jsonb_object_agg(w, p) FROM unnest(moved_worlds, moved_places) AS moved (w, p));
    END LOOP;

    IF taken_through > taker.taken_through THEN
        SELECT coalesce(jsonb_object_agg(p.key, p.value), '{}') INTO places
        FROM jsonb_each(places) p
        WHERE p.value::bigint > taken_through OR (SELECT NOT w.created FROM waystone.worlds w WHERE w.world = p.key);
    END IF;
    IF room < max_count OR taken_through > taker.taken_through THEN
        UPDATE waystone.consumers c SET places = places, taken_through = taken_through WHERE c.consumer = consumer;
    END IF;
END
$$;
COMMENT ON FUNCTION waystone.take_events IS
    'A consumer''s next events, none skipped, in order within each world. Its place moves at commit.';
