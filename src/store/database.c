#include "store/database.h"

#include "base/array.h"
#include "base/clock.h"
#include "store/connection_error.h"
#include "store/database_url.h"
#include "store/statement.h"

#include <ctype.h>
#include <endian.h>
#include <errno.h>
#include <math.h>
#include <poll.h>
#include <stdio.h>

typedef struct {
    const char *sql;
    uint64_t signature;
} Prepared;

struct Database {
    PGconn *connection;
    char *url;
    double timeout_seconds, extra_seconds, deadline;
    const char *progress_check;
    double check_at;
    bool broken, commit_unconfirmed;
    ARRAY(Prepared) prepared;
};

/* synchronous_commit is pinned, so that a later reload of the configuration cannot turn it off. The checks
 * end a backend whose server gave up on it, which would else keep its locks and its slot. A role's time
 * limits are meant for the game's own sessions; ours have deadlines of their own. */
static const char SESSION_SETTINGS[] = "SELECT set_config('synchronous_commit', "
                                       "replace(current_setting('synchronous_commit'), 'off', 'on'), false);"
                                       "SET default_transaction_isolation = 'read committed';"
                                       "SET client_min_messages = warning;"
                                       "SET statement_timeout = 0;"
                                       "SET lock_timeout = 0;"
                                       "SET idle_session_timeout = 0;"
                                       "SET idle_in_transaction_session_timeout = 0;"
                                       /* PostgreSQL 17 added this. */
                                       "SELECT set_config('transaction_timeout', '0', false) "
                                       "WHERE current_setting('transaction_timeout', true) IS NOT NULL;"
                                       /* A server on Windows cannot do this. */
                                       "DO $$ BEGIN SET client_connection_check_interval = '1s';"
                                       "EXCEPTION WHEN invalid_parameter_value THEN NULL; END $$;"
                                       "SET tcp_keepalives_idle = 30;"
                                       "SET tcp_keepalives_interval = 5;"
                                       "SET jit = off;"
                                       "SET waystone.writer = 'on'";

static void set_connection_error(Database *database, const char *what, Error *error) {
    Buffer line = {0};
    for (const char *at = PQerrorMessage(database->connection); *at; at++) {
        if (!isspace((unsigned char)*at))
            buffer_add_byte(&line, (unsigned char)*at);
        else if (at[1] && !isspace((unsigned char)at[1]))
            buffer_add_byte(&line, ' ');
    }
    error_set(error, "%s: %s", what, buffer_text(&line));
    buffer_free(&line);
    database->broken = true;
}

static bool fail_lost(Database *database, Error *error) {
    set_connection_error(database, LOST_CONNECTION, error);
    return false;
}

/* A cancelled wait for a synchronous standby reports success, with only this warning. */
static void receive_notice(void *context, const PGresult *notice) {
    const char *source = PQresultErrorField(notice, PG_DIAG_SOURCE_FUNCTION);
    if (source && strcmp(source, "SyncRepWaitForLSN") == 0)
        ((Database *)context)->commit_unconfirmed = true;
}

static bool check_server(Database *database, Error *error) {
    const char *encoding = PQparameterStatus(database->connection, "server_encoding");
    if (PQserverVersion(database->connection) < 150000)
        return FAIL(error, "cannot use PostgreSQL %d: 15 or later is needed",
                    PQserverVersion(database->connection) / 10000);
    if (encoding && strcmp(encoding, "UTF8") != 0)
        return FAIL(
            error,
            "cannot use a database in the encoding %s: create it with ENCODING 'UTF8' TEMPLATE template0, "
            "and move any data there with pg_dump",
            encoding);
    return true;
}

Database *database_open_plain(const char *url, double timeout_seconds, Error *error) {
    if (!database_url_check(url, error))
        return NULL;
    /* The URL may override what stands before it, and nothing after it. */
    const char *keys[] = {"connect_timeout",
                          "keepalives_idle",
                          "fallback_application_name",
                          "dbname",
                          "target_session_attrs",
                          "client_encoding",
                          NULL};
    const char *values[] = {"3", "30", "waystone", url, "read-write", "UTF8", NULL};
    Database *database = NEW(Database);
    database->url = text_copy(url);
    database->timeout_seconds = timeout_seconds;
    database->connection = PQconnectdbParams(keys, values, true);
    PQsetNoticeReceiver(database->connection, receive_notice, database);
    if (PQstatus(database->connection) != CONNECTION_OK || PQsetnonblocking(database->connection, true) != 0)
        set_connection_error(database, COULD_NOT_CONNECT, error);
    else if (check_server(database, error))
        return database;
    /* Clients see no more than the beginning, since libpq's part names the hosts. */
    if (strstr(PQerrorMessage(database->connection), "read-only"))
        error_prefix(error, "only a read-only server answers");
    database_close(database);
    return NULL;
}

Database *database_open(const char *url, double timeout_seconds, Error *error) {
    Database *database = database_open_plain(url, timeout_seconds, error);
    if (!database || database_script(database, SESSION_SETTINGS, error))
        return database;
    database_close(database);
    return NULL;
}

void database_close(Database *database) {
    if (!database)
        return;
    PQfinish(database->connection);
    ARRAY_FREE(&database->prepared);
    free(database->url);
    free(database);
}

bool database_is_broken(const Database *database) {
    return database->broken;
}

bool database_error_is_a_lock(const Error *error) {
    return strcmp(error->sqlstate, "55P03") == 0 || strcmp(error->sqlstate, "40P01") == 0;
}

void database_set_extra_time(Database *database, double seconds) {
    database->extra_seconds = seconds;
}

void database_set_progress_check(Database *database, const char *sql) {
    database->progress_check = sql;
}

PGconn *database_connection(Database *database) {
    return database->connection;
}

bool database_is_usable(Database *database) {
    struct pollfd socket = {PQsocket(database->connection), POLLRDHUP, 0};
    return !database->broken && socket.fd >= 0 && poll(&socket, 1, 0) == 0;
}

bool database_reopen(Database **database, const char *url, double timeout_seconds, Error *error) {
    if (*database && database_is_usable(*database))
        return true;
    database_close(*database);
    *database = database_open(url, timeout_seconds, error);
    return *database != NULL;
}

static bool makes_progress(const Database *database) {
    Error ignored;
    Database *other = database_open(database->url, database->timeout_seconds, &ignored);
    PGresult *result =
        other ? database_query(other, &(Statement){.sql = database->progress_check}, &ignored) : NULL;
    bool is_busy = result && field_boolean(result, 0, 0);
    PQclear(result);
    database_close(other);
    return is_busy;
}

/* Sends what is queued and waits until PQgetResult would not block. */
static bool await_result(Database *database, Error *error) {
    PGconn *connection = database->connection;
    for (;;) {
        int unsent = PQflush(connection);
        if (unsent < 0)
            return fail_lost(database, error);
        if (!PQisBusy(connection))
            return true;
        double now = clock_seconds(), left = fmin(database->deadline, database->check_at) - now;
        if (database->timeout_seconds > 0 && left <= 0) {
            if (now < database->deadline && makes_progress(database)) {
                database->check_at = clock_seconds() + database->timeout_seconds;
                continue;
            }
            database->broken = true;
            return FAIL(error, "the database did not answer within %g s",
                        database->timeout_seconds + (now < database->deadline ? 0 : database->extra_seconds));
        }
        struct pollfd socket = {PQsocket(connection), (short)(unsent ? POLLIN | POLLOUT : POLLIN), 0};
        int ready = poll(&socket, 1, database->timeout_seconds > 0 ? (int)(left * 1000) + 1 : -1);
        if ((ready < 0 && errno != EINTR) || !PQconsumeInput(connection))
            return fail_lost(database, error);
    }
}

static void note_failure(Database *database, const PGresult *result, Error *error) {
    const char *sqlstate = PQresultErrorField(result, PG_DIAG_SQLSTATE);
    if (!sqlstate) {
        fail_lost(database, error);
        return;
    }
    const char *severity = PQresultErrorField(result, PG_DIAG_SEVERITY_NONLOCALIZED);
    error_set(error, "%s", PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY));
    snprintf(error->sqlstate, sizeof error->sqlstate, "%s", sqlstate);
    /* 25006: the server has turned read-only, and a new connection may find the primary. */
    database->broken |= !severity || strcmp(severity, "ERROR") != 0 || strcmp(sqlstate, "25006") == 0;
}

/* Reads to the end of a pipeline or a script. Keeps the first error, and `count` statements' results. */
static bool collect(Database *database, Statement *statements, size_t count, Error *error) {
    bool pipelined = PQpipelineStatus(database->connection) != PQ_PIPELINE_OFF, done = true;
    database->deadline = clock_seconds() + database->timeout_seconds + database->extra_seconds;
    database->check_at = database->progress_check ? clock_seconds() + database->timeout_seconds : INFINITY;
    for (size_t next = 0; !database->broken;) {
        if (!await_result(database, error))
            return false;
        PGresult *result = PQgetResult(database->connection);
        if (!result && PQstatus(database->connection) != CONNECTION_OK)
            return fail_lost(database, error);
        ExecStatusType status = PQresultStatus(result);
        if (pipelined ? status == PGRES_PIPELINE_SYNC : !result) {
            PQclear(result);
            break;
        }
        if (result && status == PGRES_FATAL_ERROR && done) {
            note_failure(database, result, error);
            done = false;
        }
        if (result && next < count)
            statements[next++].result = result;
        else
            PQclear(result);
    }
    if (done && database->commit_unconfirmed) {
        database->broken = true;
        return FAIL(error, "the synchronous standby did not confirm a commit");
    }
    return done;
}

static bool end_pipeline(Database *database, bool sent, Statement *statements, size_t count, Error *error) {
    if (!sent || !PQpipelineSync(database->connection))
        return fail_lost(database, error);
    bool done = collect(database, statements, count, error);
    if (!database->broken && !PQexitPipelineMode(database->connection))
        return fail_lost(database, error);
    return done;
}

typedef struct {
    char text[24];
} StatementName;

static size_t find_prepared(const Database *database, const Statement *statement, StatementName *name) {
    const Prepared *prepared = database->prepared.items;
    uint64_t signature = statement_signature(statement);
    size_t number = 0;
    while (number < database->prepared.count &&
           (prepared[number].sql != statement->sql || prepared[number].signature != signature))
        number++;
    snprintf(name->text, sizeof name->text, "s%zu", number);
    return number;
}

static bool prepare(Database *database, const Statement *statement, Error *error) {
    StatementName name;
    if (find_prepared(database, statement, &name) < database->prepared.count)
        return true;
    char *sql = statement_numbered_sql(statement, error);
    if (!sql)
        return false;
    Oid types[STATEMENT_MAX_PARAMETERS];
    for (int i = 0; i < statement->count; i++)
        types[i] = statement->parameters[i].type;
    bool sent = PQenterPipelineMode(database->connection) &&
                PQsendPrepare(database->connection, name.text, sql, statement->count, types);
    free(sql);
    if (!end_pipeline(database, sent, NULL, 0, error))
        return false;
    *ARRAY_ADD(&database->prepared) = (Prepared){statement->sql, statement_signature(statement)};
    return true;
}

static bool send_statement(Database *database, Statement *statement) {
    const char *values[STATEMENT_MAX_PARAMETERS];
    int sizes[STATEMENT_MAX_PARAMETERS], formats[STATEMENT_MAX_PARAMETERS];
    for (int i = 0; i < statement->count; i++) {
        Parameter *parameter = &statement->parameters[i];
        parameter_finish(parameter);
        values[i] = parameter->value.data;
        sizes[i] = (int)parameter->value.size;
        formats[i] = parameter->is_binary;
    }
    StatementName name;
    find_prepared(database, statement, &name);
    PQclear(statement->result);
    statement->result = NULL;
    return PQsendQueryPrepared(database->connection, name.text, statement->count, values, sizes, formats,
                               statement->binary_result);
}

bool database_run(Database *database, Statement *statements, size_t count, Error *error) {
    if (database->broken)
        return FAIL(error, LOST_CONNECTION);
    for (size_t i = 0; i < count; i++)
        if (!prepare(database, &statements[i], error))
            return false;
    bool sent = PQenterPipelineMode(database->connection);
    for (size_t i = 0; sent && i < count; i++)
        sent = send_statement(database, &statements[i]);
    return end_pipeline(database, sent, statements, count, error);
}

PGresult *database_query(Database *database, Statement *statement, Error *error) {
    PGresult *result = NULL;
    if (database_run(database, statement, 1, error)) {
        result = statement->result;
        statement->result = NULL;
    }
    statements_free(statement, 1);
    return result;
}

bool database_execute_all(Database *database, Statement *statements, size_t count, Error *error) {
    bool done = database_run(database, statements, count, error);
    statements_free(statements, count);
    return done;
}

bool database_execute_list(Database *database, Statements *list, Error *error) {
    bool done = database_execute_all(database, list->items, list->count, error);
    ARRAY_FREE(list);
    return done;
}

bool database_execute(Database *database, Statement *statement, Error *error) {
    return database_execute_all(database, statement, 1, error);
}

bool database_script(Database *database, const char *sql, Error *error) {
    if (database->broken || !PQsendQuery(database->connection, sql))
        return fail_lost(database, error);
    return collect(database, NULL, 0, error);
}

bool database_finish(Database *database, bool done, Error *error) {
    Error ignored;
    if (done)
        return database_script(database, "COMMIT", error);
    database->broken |= !database_script(database, "ROLLBACK", &ignored);
    return false;
}
