#include "store/tick_sharing.h"

#include "store/tick_statements.h"

#include <pthread.h>
#include <stdatomic.h>

/* Small enough that the connections end together, and large enough that a round trip is nothing beside it. */
enum { MOVES_A_SHARE = 2048 };

/* The plain steps in the table's order, so that two connections seldom want the same page. */
typedef struct {
    const Tenure *tenure;
    Moves moves;
    atomic_size_t next;
} Shares;

typedef struct {
    Shares *shares;
    Database *database;
    pthread_t thread;
    bool done;
    Error error;
} Writer;

static int compare_moves(const void *a, const void *b) {
    int64_t first = ((const Move *)a)->character_no, second = ((const Move *)b)->character_no;
    return (first > second) - (first < second);
}

static Moves select_moves(const Tick *tick, bool plain) {
    Moves moves = {0};
    ARRAY_EACH (move, &tick->moves)
        if (move->is_plain_step == plain)
            *ARRAY_ADD(&moves) = *move;
    if (moves.count)
        qsort(moves.items, moves.count, sizeof(Move), compare_moves);
    return moves;
}

static bool give_up(Shares *shares) {
    atomic_store(&shares->next, shares->moves.count);
    return false;
}

static bool take_shares(Shares *shares, Database *database, Error *error) {
    for (size_t first; (first = atomic_fetch_add(&shares->next, MOVES_A_SHARE)) < shares->moves.count;) {
        size_t left = shares->moves.count - first;
        Moves share = {.items = shares->moves.items + first,
                       .count = left < MOVES_A_SHARE ? left : MOVES_A_SHARE};
        Statement statements[MOVES_MAX_STATEMENTS] = {0};
        size_t count = moves_statements(shares->tenure, &share, statements);
        if (!database_execute_all(database, statements, count, error))
            return give_up(shares);
    }
    return true;
}

static Statement join_tick(const Tenure *tenure) {
    Statement join = {.sql = "SELECT waystone.join_tick($1, $2, $3)"};
    statement_text(&join, tenure->world);
    statement_integer(&join, tenure->server_id);
    statement_integer(&join, tenure->epoch);
    return join;
}

static void *write_on_spare(void *context) {
    Writer *writer = context;
    Statement opening[] = {{.sql = "BEGIN"}, join_tick(writer->shares->tenure)};
    writer->done = database_execute_all(writer->database, opening, COUNT_OF(opening), &writer->error)
                       ? take_shares(writer->shares, writer->database, &writer->error)
                       : give_up(writer->shares);
    return NULL;
}

static bool write_all_but_plain_steps(const Tenure *tenure, Database *database, const Tick *tick,
                                      Error *error) {
    Tick rest = *tick;
    rest.moves = select_moves(tick, false);
    Statement statements[2 + TICK_MAX_STATEMENTS] = {{.sql = "BEGIN"}};
    size_t count = 1 + tick_statements(tenure, &rest, statements + 1);
    statements[count].sql = "UPDATE waystone.world_clocks SET shared_since = now() WHERE world = $1";
    statement_text(&statements[count++], tenure->world);
    ARRAY_FREE(&rest.moves);
    return database_execute_all(database, statements, count, error);
}

bool tick_write_shared(const Tenure *tenure, Database *database, const Spares *spares, const Tick *tick,
                       bool *in_doubt, Error *error) {
    Shares shares = {.tenure = tenure, .moves = select_moves(tick, true)};
    Writer *writers = memory_zeroed(spares->count, sizeof(Writer));
    size_t count = 0;
    for (; count < spares->count; count++) {
        writers[count] = (Writer){.shares = &shares, .database = spares->items[count]};
        if (pthread_create(&writers[count].thread, NULL, write_on_spare, &writers[count]) != 0)
            break;
    }
    bool done = write_all_but_plain_steps(tenure, database, tick, error)
                    ? take_shares(&shares, database, error)
                    : give_up(&shares);
    for (size_t i = 0; i < count; i++) {
        pthread_join(writers[i].thread, NULL);
        if (done && !writers[i].done)
            *error = writers[i].error;
        done &= writers[i].done;
    }
    ARRAY_FREE(&shares.moves);

    done = database_finish(database, done, error);
    *in_doubt = done; /* The tick has happened, whatever becomes of the spares. */
    for (size_t i = 0; i < count; i++) {
        done = database_finish(writers[i].database, done, error);
        /* Its backend may still hold rows, until a claim ends it. */
        *in_doubt |= database_is_broken(writers[i].database);
    }
    free(writers);
    return done;
}

bool tick_finish_shared(const Tenure *tenure, Database *database, bool *is_whole, Error *error) {
    Statement statements[] = {join_tick(tenure), {.sql = "SELECT waystone.finish_shared_tick($1)"}};
    statement_text(&statements[1], tenure->world);
    bool done = database_run(database, statements, COUNT_OF(statements), error);
    *is_whole = done && field_boolean(statements[1].result, 0, 0);
    statements_free(statements, COUNT_OF(statements));
    return done;
}
