#include "store/migrate.h"

#include "base/embedded.h"
#include "base/log.h"
#include "store/sql_constants.h"
#include "store/statement.h"

#include <sodium.h>
#include <unistd.h>

extern const EmbeddedFile migration_files[], sql_files[];

/* Raise it with each release that changes sql/, so that an older server never puts its functions back. */
enum { FUNCTIONS_VERSION = 2 };

typedef struct {
    int32_t migrations, functions_version;
    char functions_hash[2 * crypto_generichash_BYTES + 1];
} SchemaVersion;

int migration_count(void) {
    int count = 0;
    while (migration_files[count].name)
        count++;
    return count;
}

static SchemaVersion own_version(void) {
    SchemaVersion version = {.migrations = migration_count(), .functions_version = FUNCTIONS_VERSION};
    crypto_generichash_state state;
    unsigned char hash[crypto_generichash_BYTES];
    crypto_generichash_init(&state, NULL, 0, sizeof hash);
    for (const EmbeddedFile *file = sql_files; file->name; file++) {
        char *sql = sql_with_constants(file->data);
        crypto_generichash_update(&state, (const unsigned char *)sql, strlen(sql));
        free(sql);
    }
    crypto_generichash_final(&state, hash, sizeof hash);
    sodium_bin2hex(version.functions_hash, sizeof version.functions_hash, hash, sizeof hash);
    return version;
}

/* Defaults, checks and views bind their names when created, so a game's functions must be out of sight. */
static const char BEGIN_MIGRATION[] = "BEGIN;"
                                      "SET LOCAL search_path = pg_catalog, pg_temp;"
                                      "SELECT pg_advisory_xact_lock(@LOCK_CLASS@, @LOCK_MIGRATION@);"
                                      "SET LOCAL lock_timeout = '200ms'";

/* Creates only what is absent: a role that was given the schema may lack the right to make one. */
static const char CREATE_VERSION_TABLE[] =
    "DO $$ BEGIN"
    "  IF to_regnamespace('waystone') IS NULL THEN CREATE SCHEMA waystone; END IF;"
    "  IF to_regclass('waystone.schema_version') IS NULL THEN"
    "    CREATE TABLE waystone.schema_version AS"
    "    SELECT 0 AS migrations, 0 AS functions_version, ''::text AS functions_hash;"
    "    COMMENT ON TABLE waystone.schema_version IS 'Internal: what has been applied.';"
    "  END IF;"
    "END $$";

static bool read_version(Database *database, SchemaVersion *version, Error *error) {
    Statement read = {
        .sql = "SELECT migrations, functions_version, functions_hash FROM waystone.schema_version"};
    PGresult *result = database_query(database, &read, error);
    if (!result)
        return false;
    bool found = PQntuples(result) == 1 || FAIL(error, "waystone.schema_version must have one row");
    if (found) {
        *version = (SchemaVersion){field_int32(result, 0, 0), field_int32(result, 0, 1), ""};
        snprintf(version->functions_hash, sizeof version->functions_hash, "%s", PQgetvalue(result, 0, 2));
    }
    PQclear(result);
    return found;
}

static bool apply(Database *database, const char *text, Error *error) {
    char *sql = sql_with_constants(text);
    bool done = database_script(database, sql, error);
    free(sql);
    return done;
}

static bool apply_files(Database *database, const EmbeddedFile *file, Error *error) {
    for (; file->name; file++) {
        if (!apply(database, file->data, error)) {
            error_prefix(error, "%s", file->name);
            return false;
        }
    }
    return true;
}

/* What the schema held before this transaction: an array of oids, as text for the caller to free. */
static char *list_objects(Database *database, Error *error) {
    Statement list = {
        .sql = "SELECT ARRAY(SELECT oid FROM pg_proc WHERE pronamespace = 'waystone'::regnamespace "
               "UNION ALL SELECT oid FROM pg_class WHERE relnamespace = 'waystone'::regnamespace "
               "  AND (relname <> 'schema_version' OR to_regclass('waystone.tokens') IS NOT NULL))"};
    PGresult *result = database_query(database, &list, error);
    char *objects = result ? text_copy(field_text(result, 0, 0)) : NULL;
    PQclear(result);
    return objects;
}

/* Puts right what a restore, a move or default privileges left wrong. Writes nothing if all is well. */
static bool mend(Database *database, const char *earlier_objects, Error *error) {
    Statement call = {.sql = "SELECT waystone.mend_rights(earlier_objects => $objects::oid[]) "
                             "UNION ALL SELECT waystone.mend_sequences()"};
    bind_text(&call, "objects", earlier_objects);
    PGresult *result = database_query(database, &call, error);
    if (!result)
        return false;
    for (int row = 0; row < PQntuples(result); row++)
        log_warning("%s", field_text(result, row, 0));
    PQclear(result);
    return true;
}

static bool upgrade(Database *database, Error *error) {
    SchemaVersion own = own_version(), stored;
    if (!database_script(database, CREATE_VERSION_TABLE, error) || !read_version(database, &stored, error))
        return false;
    if (stored.migrations > own.migrations || stored.functions_version > own.functions_version)
        return FAIL(error, "its schema (%d.%d) is newer than this program's (%d.%d); upgrade waystone",
                    (int)stored.migrations, (int)stored.functions_version, (int)own.migrations,
                    (int)own.functions_version);
    if (stored.migrations == own.migrations && strcmp(stored.functions_hash, own.functions_hash) == 0)
        return mend(database, NULL, error);
    char *earlier_objects = list_objects(database, error);
    bool applied =
        earlier_objects && apply_files(database, &migration_files[stored.migrations], error) &&
        apply_files(database, sql_files, error) && mend(database, earlier_objects, error) &&
        (stored.migrations == own.migrations || apply(database, "SELECT waystone.fence_servers()", error));
    free(earlier_objects);
    if (!applied)
        return false;
    log_info("migrating the schema to version %d.%d", (int)own.migrations, (int)own.functions_version);
    Statement write = {.sql = "UPDATE waystone.schema_version SET migrations = $migrations, "
                              "functions_version = $version, functions_hash = $hash"};
    bind_int32(&write, "migrations", own.migrations);
    bind_int32(&write, "version", own.functions_version);
    bind_text(&write, "hash", own.functions_hash);
    return database_execute(database, &write, error);
}

static bool try_upgrade(Database *database, Error *error) {
    /* The lock makes servers that start together take turns. Running servers'
     * ticks queue behind each later lock, so an upgrade lets go of them all rather than wait for one. */
    bool done = apply(database, BEGIN_MIGRATION, error) && upgrade(database, error);
    return database_finish(database, done, error);
}

bool migrate(Database *database, Error *error) {
    for (int tries = 0;; tries++) {
        if (try_upgrade(database, error))
            return true;
        if (!database_error_is_a_lock(error))
            break;
        if (tries % 30 == 0)
            log_warning("the migration is waiting for another transaction to end: %s", error->message);
        sleep(1);
    }
    error_prefix(error, "cannot migrate the database");
    return false;
}
