-- Waking servers and consumers. src/store/notice.h has the kinds.

-- NOTIFY holds a lock of the whole cluster through its commit, so transactions that notify commit one at a time. While
-- notices are frequent, a server therefore polls a table for them, and sends them from a commit that waits for no disk.
-- Its promise to do so is a sequence, which any snapshot can read and nobody locks.

CREATE OR REPLACE FUNCTION waystone.clock_ms() RETURNS bigint
LANGUAGE sql
RETURN date_part('epoch', clock_timestamp()) * 1000;

CREATE OR REPLACE FUNCTION waystone.notices_are_relayed() RETURNS boolean
LANGUAGE sql
RETURN (pg_sequence_last_value('waystone.relay_deadline') - waystone.clock_ms()) <@ int8range(0, 1000);

CREATE OR REPLACE FUNCTION waystone.send_frequent_notice(payload text) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    unused text := set_config('waystone.last_notice', payload, true);
BEGIN
    IF waystone.notices_are_relayed() THEN
        INSERT INTO waystone.notices_to_relay VALUES (payload);
    ELSE
        PERFORM pg_notify(@NOTICE_CHANNEL@, payload);
    END IF;
END
$$;

-- One poll. Returns whether to poll again: after the promise has lapsed, open transactions may still rely on it.
CREATE OR REPLACE FUNCTION waystone.relay_notices(is_first boolean, renews boolean) RETURNS boolean
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET jit = off AS $$
DECLARE
    is_promised boolean := waystone.notices_are_relayed() IS TRUE;
    -- An old snapshot keeps dead rows from VACUUM. The promise is then left to lapse, so that TRUNCATE can take them.
    is_bloated boolean := pg_relation_size('waystone.notices_to_relay') > 4 << 20;
    goes_on boolean := is_promised OR renews AND NOT is_bloated;
    unused text := set_config('lock_timeout', '500ms', true);
BEGIN
    IF is_first AND is_promised THEN
        RETURN false;
    ELSIF renews AND NOT is_bloated THEN
        unused := setval('waystone.relay_deadline', waystone.clock_ms() + 600);
    ELSIF NOT goes_on THEN
        BEGIN
            LOCK TABLE waystone.notices_to_relay IN SHARE MODE NOWAIT;
        EXCEPTION WHEN lock_not_available THEN
            goes_on := true;
        END;
    END IF;
    WITH taken AS (DELETE FROM waystone.notices_to_relay RETURNING payload)
    SELECT count(pg_notify(@NOTICE_CHANNEL@, payload)) INTO unused FROM (SELECT DISTINCT payload FROM taken) AS notices;
    IF is_bloated AND NOT goes_on THEN
        BEGIN
            LOCK TABLE waystone.notices_to_relay NOWAIT;
            TRUNCATE waystone.notices_to_relay;
        EXCEPTION WHEN lock_not_available THEN
            NULL; -- A dump is reading it.
        END;
    END IF;
    RETURN goes_on;
END
$$;

-- Bound when created, so it needs no SET clause, and is inlined into its callers.
CREATE OR REPLACE FUNCTION waystone.notify_servers(kind text, subject text DEFAULT '') RETURNS void
LANGUAGE sql
RETURN CASE
    WHEN kind <> @NOTICE_COMMANDS@ AND kind <> @NOTICE_TIMERS@ THEN pg_notify(@NOTICE_CHANNEL@, kind || subject)
    WHEN kind || subject = current_setting('waystone.last_notice', true) THEN NULL
    -- The server that runs this transaction wakes that world itself.
    WHEN kind = @NOTICE_COMMANDS@ AND subject = current_setting('waystone.woken_world', true) THEN NULL
    ELSE waystone.send_frequent_notice(kind || subject)
END;

-- Locks the version's row, so transactions that change definitions take turns. No tick waits for it.
CREATE OR REPLACE FUNCTION waystone.announce_definitions() RETURNS void
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
    UPDATE waystone.definitions_version SET version = version + 1;
    SELECT waystone.notify_servers(@NOTICE_DEFINITIONS@);
$$;

-- After ticks have committed.
CREATE OR REPLACE FUNCTION waystone.announce_ticks(with_events text[], destinations text[]) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM set_config('lock_timeout', '500ms', true);
    PERFORM pg_notify('waystone_events', world) FROM unnest(with_events) AS world;
    PERFORM waystone.notify_servers(@NOTICE_COMMANDS@, world) FROM unnest(destinations) AS world;
END
$$;
