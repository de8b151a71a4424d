-- Waking servers and consumers. src/store/notice.h has the kinds.

-- Bound when created, so it needs no SET clause, and is inlined into its callers.
CREATE OR REPLACE FUNCTION waystone.notify_servers(kind text, subject text DEFAULT '') RETURNS void
LANGUAGE sql
RETURN CASE
    -- The server that runs this transaction wakes that world itself, which spares the commit NOTIFY's lock.
    WHEN kind = @NOTICE_COMMANDS@ AND subject = current_setting('waystone.woken_world', true) THEN NULL
    ELSE pg_notify(@NOTICE_CHANNEL@, kind || subject)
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
