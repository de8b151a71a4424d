-- What servers call to own a world. None of it is for game code.

-- A server also holds an advisory lock on its id, so that one whose process died is gone at once.
CREATE OR REPLACE VIEW waystone.live_servers AS
SELECT server_id, url, worlds
FROM waystone.servers
WHERE expires_at > statement_timestamp()
    AND server_id IN (
        SELECT classid::bigint << 32 | objid::bigint
        FROM pg_catalog.pg_locks
        WHERE locktype = 'advisory' AND objsubid = 1 AND granted
    );
COMMENT ON VIEW waystone.live_servers IS 'The servers that are running.';

CREATE OR REPLACE VIEW waystone.world_owners AS
SELECT world, server_id, url
FROM waystone.world_clocks
JOIN waystone.live_servers USING (server_id);
COMMENT ON VIEW waystone.world_owners IS 'The worlds that are being served, and where.';
