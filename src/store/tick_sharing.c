#include "store/tick_sharing.h"

#include "store/tick_checks.h"

#include <pthread.h>
#include <stdatomic.h>

/* Small enough that the connections end together, and large enough that a round trip is nothing beside it. */
enum { MOVES_A_SHARE = 2048 };

/* The plain steps in the table's order, so that two connections seldom want the same page. */
typedef struct {
    const Commit *commit;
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
    const Commit *commit = shares->commit;
    for (size_t first; (first = atomic_fetch_add(&shares->next, MOVES_A_SHARE)) < shares->moves.count;) {
        size_t left = shares->moves.count - first;
        Tick share = {.moves = {.items = shares->moves.items + first,
                                .count = left < MOVES_A_SHARE ? left : MOVES_A_SHARE}};
        Statements statements = {0};
        TickWrite write = {commit->ownership, &share, commit->checks_rows};
        add_content_statements(&statements, &(TickWrites){.items = &write, .count = 1});
        if (!database_execute_list(database, &statements, error))
            return give_up(shares);
    }
    /* After the first commit it would be too late for a refusal. */
    Statements last = {0};
    add_constraints_statement(&last);
    return database_execute_list(database, &last, error);
}

static Statement join_tick(const Ownership *ownership) {
    Statement join = {
        .sql =
            "SELECT waystone.join_tick(world_name => $world, claimant => $server_id, own_epoch => $epoch)"};
    bind_text(&join, "world", ownership->world);
    bind_int64(&join, "server_id", ownership->server_id);
    bind_int64(&join, "epoch", ownership->epoch);
    return join;
}

static void *write_on_spare(void *context) {
    Writer *writer = context;
    Statement opening[] = {{.sql = "BEGIN"}, join_tick(writer->shares->commit->ownership)};
    writer->done = database_execute_all(writer->database, opening, COUNT_OF(opening), &writer->error)
                       ? take_shares(writer->shares, writer->database, &writer->error)
                       : give_up(writer->shares);
    return NULL;
}

static bool write_all_but_plain_steps(const CommitMeans *means, const Commit *commit, Error *error) {
    Tick rest = *commit->tick;
    rest.moves = select_moves(commit->tick, false);
    const TickWrites writes = {.items = &(TickWrite){commit->ownership, &rest, commit->checks_rows},
                               .count = 1};
    Statements statements = {0};
    statements_add(&statements, "BEGIN");
    add_clock_statement(&statements, &writes, means->lock_timeout_ms);
    add_content_statements(&statements, &writes);
    bind_text(statements_add(&statements,
                             "UPDATE waystone.world_clocks SET shared_since = now() WHERE world = $world"),
              "world", commit->ownership->world);
    ARRAY_FREE(&rest.moves);
    return database_execute_list(means->database, &statements, error);
}

bool tick_write_shared(const CommitMeans *means, Commit *commit, Error *error) {
    Database *database = means->database;
    const Spares *spares = &means->spares;
    Shares shares = {.commit = commit, .moves = select_moves(commit->tick, true)};
    Writer *writers = memory_zeroed(spares->count, sizeof(Writer));
    size_t count = 0;
    for (; count < spares->count; count++) {
        writers[count] = (Writer){.shares = &shares, .database = spares->items[count]};
        if (pthread_create(&writers[count].thread, NULL, write_on_spare, &writers[count]) != 0)
            break;
    }
    bool done = write_all_but_plain_steps(means, commit, error) ? take_shares(&shares, database, error)
                                                                : give_up(&shares);
    for (size_t i = 0; i < count; i++) {
        pthread_join(writers[i].thread, NULL);
        if (done && !writers[i].done)
            *error = writers[i].error;
        done &= writers[i].done;
    }
    ARRAY_FREE(&shares.moves);

    done = database_finish(database, done, error);
    commit->outcome_unknown = done; /* The tick has happened, whatever becomes of the spares. */
    for (size_t i = 0; i < count; i++) {
        done = database_finish(writers[i].database, done, error);
        /* Its backend may still hold rows, until a claim ends it. */
        commit->outcome_unknown |= database_is_broken(writers[i].database);
    }
    free(writers);
    return done;
}

bool tick_finish_shared(const Ownership *ownership, Database *database, bool *is_whole, Error *error) {
    Statement statements[] = {join_tick(ownership), {.sql = "SELECT waystone.finish_shared_tick($world)"}};
    bind_text(&statements[1], "world", ownership->world);
    bool done = database_run(database, statements, COUNT_OF(statements), error);
    *is_whole = done && field_boolean(statements[1].result, 0, 0);
    statements_free(statements, COUNT_OF(statements));
    return done;
}
