#include "store/handler_calls.h"

#include "store/statement.h"

#include <math.h>
#include <sodium.h>

bool handler_calls_peek(Database *database, const char *world, int64_t from_event_id, int most,
                        QueuedCalls *queued, Error *error) {
    Statement query = {.sql = "SELECT event_id, handler, count(*) OVER () "
                              "FROM waystone.next_handler_calls($world, $from, $most) LIMIT 1"};
    bind_text(&query, "world", world);
    bind_int64(&query, "from", from_event_id);
    bind_int32(&query, "most", most);
    PGresult *result = database_query(database, &query, error);
    if (!result)
        return false;
    free(queued->handler);
    *queued = (QueuedCalls){0};
    if (PQntuples(result))
        *queued = (QueuedCalls){.event_id = field_integer(result, 0, 0),
                                .handler = text_copy(field_text(result, 0, 1)),
                                .count = field_int32(result, 0, 2)};
    PQclear(result);
    return true;
}

/* A statement's time-out must be set before it starts. */
static const char BEGIN_TURN[] =
    "SELECT pg_catalog.set_config('statement_timeout', $timeout_ms::text, true), "
    "pg_catalog.set_config('waystone.woken_world', $woken, true)";

/* Runs and frees statements[1], which gives a handler_report, after filling in the first. */
static bool take_turn(Database *database, const HandlerTurn *turn, int timeout_ms, Statement statements[2],
                      HandlerReport *report, Error *error) {
    enum { CALLS, REFUSALS, FAILURES, LAST_FAILURE, RETRY_NO, TIMER_WAS_SET };
    statements[0].sql = BEGIN_TURN;
    bind_int32(&statements[0], "timeout_ms", timeout_ms);
    bind_text(&statements[0], "woken", turn->caller_wakes_world ? turn->world : "");
    bind_text(&statements[1], "world", turn->world);
    bool done = database_run(database, statements, 2, error);
    const PGresult *result = statements[1].result;
    if (done)
        *report = (HandlerReport){.had_turn = field_text(result, 0, CALLS) != NULL,
                                  .calls = field_int32(result, 0, CALLS),
                                  .refusals = field_int32(result, 0, REFUSALS),
                                  .failures = field_int32(result, 0, FAILURES),
                                  .retry_no = field_int32(result, 0, RETRY_NO),
                                  .timer_was_set = field_boolean(result, 0, TIMER_WAS_SET),
                                  .last_failure = text_copy(field_text(result, 0, LAST_FAILURE))};
    statements_free(statements, 2);
    return done;
}

bool handler_calls_run(Database *database, const HandlerTurn *turn, const QueuedCalls *queued,
                       HandlerReport *report, Error *error) {
    Statement statements[2] = {
        [1] = {.sql = "SELECT * FROM waystone.run_handlers($world, $from, $most, $batch_ms, $timeout_ms, "
                      "pg_catalog.current_setting('search_path'))"}};
    bind_int64(&statements[1], "from", queued->event_id);
    bind_int32(&statements[1], "most", queued->count);
    bind_int32(&statements[1], "batch_ms", turn->batch_ms);
    bind_int32(&statements[1], "timeout_ms", turn->timeout_ms);
    /* With time for what follows the last call, too. */
    return take_turn(database, turn, turn->timeout_ms + 5 * turn->batch_ms, statements, report, error);
}

bool handler_calls_fail(Database *database, const HandlerTurn *turn, const QueuedCalls *queued,
                        const Error *cause, HandlerReport *report, Error *error) {
    Statement statements[2] = {
        [1] = {
            .sql =
                "SELECT * FROM waystone.fail_handler_call($world, $event_id, $handler, $state, $message)"}};
    bind_int64(&statements[1], "event_id", queued->event_id);
    bind_text(&statements[1], "handler", queued->handler);
    bind_text(&statements[1], "state", cause->sqlstate);
    bind_text(&statements[1], "message", cause->message);
    return take_turn(database, turn, 0, statements, report, error);
}

bool handler_calls_sweep(Database *database, int64_t server_id, HandlerSweep *sweep, Error *error) {
    Statement queries[] = {{.sql = "SELECT EXISTS (SELECT FROM waystone.event_handlers) "
                                   "OR EXISTS (SELECT FROM waystone.actions WHERE handler IS NOT NULL)"},
                           {.sql = "SELECT * FROM waystone.worlds_with_handler_calls($server_id)"}};
    bind_int64(&queries[1], "server_id", server_id);
    bool done = database_run(database, queries, COUNT_OF(queries), error);
    *sweep = (HandlerSweep){.has_handlers = done && field_boolean(queries[0].result, 0, 0)};
    for (int row = 0; done && row < PQntuples(queries[1].result); row++) {
        double waited = field_real(queries[1].result, row, 1);
        if (waited > sweep->lag_seconds) {
            sweep->lag_seconds = waited;
            sweep->furthest_behind = sweep->worlds.count;
        }
        *ARRAY_ADD(&sweep->worlds) = text_copy(field_text(queries[1].result, row, 0));
    }
    statements_free(queries, COUNT_OF(queries));
    return done;
}

void handler_sweep_free(HandlerSweep *sweep) {
    ARRAY_EACH (world, &sweep->worlds)
        free(*world);
    ARRAY_FREE(&sweep->worlds);
}

bool handler_history_forget(Database *database, double failure_seconds, Error *error) {
    Statement call = {.sql = "SELECT waystone.forget_handler_history(make_interval(secs => $seconds))"};
    bind_real(&call, "seconds", failure_seconds);
    return database_execute(database, &call, error);
}

/* Tries to take an advisory lock until the connection closes. The caller frees the role's name. */
static bool try_lock(Database *database, int64_t key, bool *taken, char **role, Error *error) {
    Statement query = {.sql = "SELECT pg_catalog.pg_try_advisory_lock($key), current_user"};
    bind_int64(&query, "key", key);
    PGresult *result = database_query(database, &query, error);
    if (!result)
        return false;
    *taken = field_boolean(result, 0, 0);
    free(*role);
    *role = text_copy(field_text(result, 0, 1));
    PQclear(result);
    return true;
}

bool handler_role_prepare(Database *owner, Database *handler, Error *error) {
    /* Two sessions meet on an advisory lock only within one database of one cluster, whatever its names. */
    int64_t key;
    randombytes_buf(&key, sizeof key);
    bool taken;
    char *role = NULL;
    bool done = try_lock(owner, key, &taken, &role, error) && try_lock(handler, key, &taken, &role, error) &&
                (!taken || FAIL(error, "it must name the same database as --database"));
    if (done) {
        Statement grant = {.sql = "SELECT waystone.grant_handler_role($role)"};
        bind_text(&grant, "role", role);
        done = database_execute(owner, &grant, error);
    }
    free(role);
    return done;
}

bool timers_fire(Database *database, int *fired, double *next_seconds, Error *error) {
    PGresult *result =
        database_query(database, &(Statement){.sql = "SELECT * FROM waystone.fire_timers()"}, error);
    if (!result)
        return false;
    *fired = field_int32(result, 0, 0);
    *next_seconds = field_text(result, 0, 1) ? field_real(result, 0, 1) : INFINITY;
    PQclear(result);
    return true;
}
