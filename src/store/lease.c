#include "store/lease.h"

#include "base/clock.h"
#include "store/migrate.h"
#include "store/notice.h"
#include "store/statement.h"

bool lease_begin(const Lease *lease, Database *database, Error *error) {
    /* The lock is shared, since a backend that the network cut off may still hold it. A lease need not wait
     * for a standby: it decides only when a takeover is tried, and the epoch makes any takeover safe. */
    Statement lock = {
        .sql =
            "SELECT pg_advisory_lock_shared($server_id), set_config('synchronous_commit', 'local', false)"};
    /* One that was cut off in the middle of a renewal would keep the server's row locked. */
    Statement evict = {.sql = "SELECT pg_terminate_backend(pid) FROM pg_locks "
                              "WHERE locktype = 'advisory' AND objsubid = 1 AND pid <> pg_backend_pid() "
                              "AND classid::bigint << 32 | objid::bigint = $server_id"};
    bind_int64(&lock, "server_id", lease->server_id);
    if (!database_execute(database, &lock, error))
        return false;
    bind_int64(&evict, "server_id", lease->server_id);
    return database_execute(database, &evict, error) && notices_listen(database, error);
}

bool lease_is_durable(Database *database, bool *fsync_is_on, Error *error) {
    Statement query = {.sql = "SELECT current_setting('fsync')::boolean"};
    PGresult *result = database_query(database, &query, error);
    if (!result)
        return false;
    *fsync_is_on = field_boolean(result, 0, 0);
    PQclear(result);
    return true;
}

static const char RENEW[] =
    "INSERT INTO waystone.servers (server_id, url, expires_at, worlds, migrations) "
    "VALUES ($server_id, $url, clock_timestamp() + make_interval(secs => $seconds), "
    "  CASE WHEN $leaving THEN '{}' ELSE nullif($worlds, '{}') END, $migrations) "
    "ON CONFLICT (server_id) DO UPDATE SET expires_at = excluded.expires_at, worlds = excluded.worlds";

static const char LIST_WORLDS[] =
    "WITH live AS MATERIALIZED ("
    "  SELECT s.*, (SELECT count(*) FROM waystone.world_clocks AS k WHERE k.server_id = s.server_id) AS load "
    "  FROM waystone.live_servers AS s) "
    "SELECT w.world, w.world_no, w.catalog_version, w.motion = 'free', "
    "  coalesce(w.guests, w.world_no = min(w.world_no) OVER ()), "
    "  (SELECT true FROM waystone.commands AS c WHERE c.world = w.world ORDER BY c.transaction_id LIMIT 1), "
    "  live.server_id, live.url, "
    "  (SELECT coalesce(min(o.load), -1) FROM live AS o "
    "   WHERE o.server_id <> $server_id AND (o.worlds IS NULL OR w.world = ANY (o.worlds))), k.server_id, "
    "k.epoch "
    "FROM waystone.worlds AS w "
    "JOIN waystone.world_clocks AS k USING (world) "
    "LEFT JOIN live USING (server_id) "
    "ORDER BY w.world_no";

static const char OLDEST_TRANSACTION[] =
    "SELECT coalesce(extract(epoch FROM clock_timestamp() - min(xact_start)), 0), "
    "  coalesce(max(greatest(age(backend_xmin), age(backend_xid))), 0) "
    "FROM pg_stat_activity "
    "WHERE datname = current_database() AND usesysid IS NOT NULL";

Directory *lease_renew(const Lease *lease, Database *database, Error *error) {
    Statement statements[] = {{.sql = RENEW}, {.sql = LIST_WORLDS}, {.sql = OLDEST_TRANSACTION}};
    bind_int64(&statements[0], "server_id", lease->server_id);
    bind_text(&statements[0], "url", lease->url);
    bind_boolean(&statements[0], "leaving", lease->leaving);
    bind_real(&statements[0], "seconds", LEASE_SECONDS);
    bind_int32(&statements[0], "migrations", migration_count());
    TextArray worlds = bind_texts(&statements[0], "worlds");
    for (size_t i = 0; i < lease->world_count; i++)
        add_text(worlds, lease->worlds[i]);
    bind_int64(&statements[1], "server_id", lease->server_id);

    Directory *directory = NULL;
    double asked_at = clock_seconds();
    if (database_run(database, statements, COUNT_OF(statements), error)) {
        const PGresult *result = statements[1].result;
        directory = directory_retain(NEW(Directory));
        directory->lease_ends_at = asked_at + LEASE_SECONDS;
        directory->oldest_transaction_seconds = field_real(statements[2].result, 0, 0);
        directory->oldest_snapshot_age = field_real(statements[2].result, 0, 1);
        for (int row = 0; row < PQntuples(result); row++)
            *ARRAY_ADD(&directory->worlds) =
                (WorldEntry){text_copy(field_text(result, row, 0)), field_int32(result, row, 1),
                             field_integer(result, row, 2),         field_boolean(result, row, 3),
                             field_boolean(result, row, 4),         field_boolean(result, row, 5),
                             field_integer(result, row, 6),         text_copy(field_text(result, row, 7)),
                             field_integer(result, row, 8),         field_integer(result, row, 9),
                             field_integer(result, row, 10)};
        ARRAY_EACH (entry, &directory->worlds)
            table_put(&directory->by_name, TEXT_KEY(entry->world), entry);
    }
    statements_free(statements, COUNT_OF(statements));
    return directory;
}
