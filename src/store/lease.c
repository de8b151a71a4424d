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

/* Of worlds with commands, and of orphans, so that a renewal never takes long. */
enum { MOST_LISTED = 2048 };

static const char SURVEY[] =
    "WITH commanded AS MATERIALIZED (SELECT waystone.worlds_with_commands($after, $most) AS names) "
    "SELECT listed.*, (SELECT names[$most] FROM commanded) "
    "FROM waystone.list_worlds(asker => $server_id, names => $asked || (SELECT names FROM commanded), "
    "  with_imported => true, with_orphans => $most) AS listed";

static const char LOOK_UP[] = "SELECT * FROM waystone.list_worlds(asker => $server_id, names => $asked, "
                              "with_imported => false, with_orphans => 0)";

enum { LAST_COMMANDED = 16 };

static const char OLDEST_TRANSACTION[] =
    "SELECT coalesce(extract(epoch FROM clock_timestamp() - min(xact_start)), 0), "
    "  coalesce(max(greatest(age(backend_xmin), age(backend_xid))), 0), "
    "  pg_sequence_last_value('waystone.worlds_world_no_seq') "
    "FROM pg_stat_activity "
    "WHERE datname = current_database() AND usesysid IS NOT NULL";

static void bind_asked(Statement *query, const Lease *lease, const AskedWorlds *asked) {
    bind_int64(query, "server_id", lease->server_id);
    TextArray names = bind_texts(query, "asked");
    ARRAY_EACH (name, asked)
        add_text(names, *name);
}

static Directory *directory_of(const PGresult *result) {
    Directory *directory = directory_retain(NEW(Directory));
    for (int row = 0; row < PQntuples(result); row++)
        *ARRAY_ADD(&directory->worlds) = (WorldEntry){.world = text_copy(field_text(result, row, 0)),
                                                      .world_no = field_int32(result, row, 1),
                                                      .catalog_version = field_integer(result, row, 2),
                                                      .free_motion = field_boolean(result, row, 3),
                                                      .open_to_guests = field_boolean(result, row, 4),
                                                      .has_commands = field_boolean(result, row, 5),
                                                      .owner_id = field_integer(result, row, 6),
                                                      .owner_url = text_copy(field_text(result, row, 7)),
                                                      .least_other_load = field_integer(result, row, 8),
                                                      .claimant_id = field_integer(result, row, 9),
                                                      .epoch = field_integer(result, row, 10),
                                                      .is_created = field_boolean(result, row, 11),
                                                      .sleeps = field_boolean(result, row, 12),
                                                      .is_awake = field_boolean(result, row, 13),
                                                      .is_covered = field_boolean(result, row, 14),
                                                      .preferred_id = field_integer(result, row, 15)};
    ARRAY_EACH (entry, &directory->worlds)
        table_put(&directory->by_name, TEXT_KEY(entry->world), entry);
    return directory;
}

Directory *lease_look_up(const Lease *lease, Database *database, const AskedWorlds *asked, Error *error) {
    Statement query = {.sql = LOOK_UP};
    bind_asked(&query, lease, asked);
    PGresult *result = database_query(database, &query, error);
    Directory *directory = result ? directory_of(result) : NULL;
    PQclear(result);
    return directory;
}

Directory *lease_renew(Lease *lease, Database *database, const AskedWorlds *asked, Error *error) {
    Statement statements[] = {{.sql = RENEW},
                              {.sql = SURVEY},
                              {.sql = OLDEST_TRANSACTION},
                              {.sql = "SELECT server_id, url FROM waystone.live_servers"}};
    bind_int64(&statements[0], "server_id", lease->server_id);
    bind_text(&statements[0], "url", lease->url);
    bind_boolean(&statements[0], "leaving", lease->leaving || lease->is_edge);
    bind_real(&statements[0], "seconds", LEASE_SECONDS);
    bind_int32(&statements[0], "migrations", migration_count());
    TextArray worlds = bind_texts(&statements[0], "worlds");
    for (size_t i = 0; i < lease->world_count; i++)
        add_text(worlds, lease->worlds[i]);
    bind_asked(&statements[1], lease, asked);
    bind_text(&statements[1], "after", lease->commanded_after ? lease->commanded_after : "");
    bind_int32(&statements[1], "most", MOST_LISTED);

    Directory *directory = NULL;
    double asked_at = clock_seconds();
    if (database_run(database, statements, COUNT_OF(statements), error)) {
        const PGresult *listed = statements[1].result, *servers = statements[3].result;
        directory = directory_of(listed);
        directory->lease_ends_at = asked_at + LEASE_SECONDS;
        directory->oldest_transaction_seconds = field_real(statements[2].result, 0, 0);
        directory->oldest_snapshot_age = field_real(statements[2].result, 0, 1);
        directory->highest_world_no = field_integer(statements[2].result, 0, 2);
        for (int row = 0; row < PQntuples(servers); row++)
            *ARRAY_ADD(&directory->servers) =
                (LiveServer){field_integer(servers, row, 0), text_copy(field_text(servers, row, 1))};
        free(lease->commanded_after);
        lease->commanded_after = PQntuples(listed) ? text_copy(field_text(listed, 0, LAST_COMMANDED)) : NULL;
    }
    statements_free(statements, COUNT_OF(statements));
    return directory;
}
