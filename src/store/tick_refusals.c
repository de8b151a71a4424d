#include "store/tick_refusals.h"

#include "store/tick_checks.h"

/* The lists of a tick that are stored in public relations, in the order in which they are written. */
typedef enum { MOVES, ROWS, EVENTS, TRANSFERS, REMOVED_NPCS, NPCS, LIST_COUNT } TickList;

/* A trigger may raise any code, so it is the others that are listed: the classes for a connection, a
 * transaction's state, a rollback, resources, an operator, the system and an internal error, and our own. */
static bool may_be_a_refusal(const Database *database, const Error *error) {
    static const char *const CLASSES[] = {"08", "25", "40", "53", "57", "58", "XX", "WS"};
    for (size_t i = 0; i < COUNT_OF(CLASSES); i++)
        if (strncmp(error->sqlstate, CLASSES[i], 2) == 0)
            return false;
    return error->sqlstate[0] && !database_error_is_a_lock(error) && !database_is_broken(database);
}

static size_t list_length(const Tick *tick, TickList list) {
    const size_t lengths[] = {tick->moves.count,     tick->rows.count,         tick->events.count,
                              tick->transfers.count, tick->removed_npcs.count, tick->npcs.count};
    return lengths[list];
}

/* It borrows the tick's memory. */
static Tick slice_of(const Tick *tick, TickList list, size_t first, size_t count) {
    Tick slice = {.number = tick->number, .event_texts = tick->event_texts};
#define SLICE(member) (slice.member.items = tick->member.items + first, slice.member.count = count)
    if (list == MOVES)
        SLICE(moves);
    else if (list == ROWS)
        SLICE(rows);
    else if (list == EVENTS)
        SLICE(events);
    else if (list == TRANSFERS)
        SLICE(transfers);
    else if (list == REMOVED_NPCS)
        SLICE(removed_npcs);
    else
        SLICE(npcs);
#undef SLICE
    return slice;
}

static RuleRefusal refusal_of(const Tick *tick, TickList list, size_t index, const Error *error) {
    RuleRefusal refusal = {
        .is_event = list == EVENTS, .event_index = index, .reason = text_copy(error->message)};
    if (list == MOVES)
        refusal.character_no = tick->moves.items[index].character_no;
    else if (list == ROWS)
        refusal.character_no = tick->rows.items[index].profile->character_no;
    else if (list == EVENTS)
        refusal.character_no = tick->events.items[index].character_no;
    else if (list == TRANSFERS)
        refusal.character_no = tick->transfers.items[index].character_no;
    else if (list == REMOVED_NPCS)
        refusal.npc_id = text_copy(tick->removed_npcs.items[index]);
    else
        refusal.npc_id = text_copy(tick->npcs.items[index].profile->id);
    return refusal;
}

static TickWrites only(TickWrite *write) {
    return (TickWrites){.items = write, .count = 1};
}

/* What it writes stays if it passes, since that can be why a later part is refused. */
static bool try_slice(Database *database, const Commit *commit, const Tick *slice, Error *error) {
    const TickWrites writes = only(&(TickWrite){commit->ownership, slice, true});
    Statements statements = {0};
    add_content_statements(&statements, &writes);
    statements_add(&statements, "RELEASE SAVEPOINT passed");
    statements_add(&statements, "SAVEPOINT passed");
    return database_execute_list(database, &statements, error);
}

/* The slice halves after a failure and doubles after a success, so one refusal costs a few dozen tries, and n
 * of them about n. */
static bool search_list(Database *database, Commit *commit, TickList list, Error *error) {
    size_t length = list_length(commit->tick, list);
    for (size_t first = 0, count = length; first < length;) {
        count = count < length - first ? count : length - first;
        Tick slice = slice_of(commit->tick, list, first, count);
        if (try_slice(database, commit, &slice, error)) {
            first += count;
            count *= 2;
        } else if (!may_be_a_refusal(database, error) ||
                   !database_script(database, "ROLLBACK TO SAVEPOINT passed", &(Error){0})) {
            return false;
        } else if (count > 1) {
            count /= 2;
        } else {
            *ARRAY_ADD(&commit->refusals) = refusal_of(commit->tick, list, first++, error);
        }
    }
    return true;
}

bool tick_find_refusals(const CommitMeans *means, Commit *commit, Error *error) {
    Database *database = means->database;
    if (!may_be_a_refusal(database, error))
        return false;
    const TickWrites writes = only(&(TickWrite){commit->ownership, commit->tick, true});
    Statements opening = {0};
    statements_add(&opening, "BEGIN");
    add_clock_statement(&opening, &writes, means->lock_timeout_ms);
    add_constraints_statement(&opening);
    statements_add(&opening, "SAVEPOINT passed");
    Error failure;
    bool done = database_execute_list(database, &opening, &failure);
    for (TickList list = 0; done && list < LIST_COUNT; list++)
        done = search_list(database, commit, list, &failure);
    done = !database_finish(database, false, error) && done; /* It rolls back. */
    if (!done) {
        *error = failure;
        rule_refusals_free(&commit->refusals);
    }
    return commit->refusals.count > 0;
}
