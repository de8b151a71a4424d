#include "sim/tick.h"

const char *status_name(Status status) {
    static const char *const names[] = {"started", "stepping", "reached", "partial", "blocked"};
    return names[status];
}

const char *reason_name(Reason reason) {
    static const char *const names[] = {NULL, "no_path", "stopped", "frozen", "refused", "occupied"};
    return names[reason];
}

const char *npc_state_name(NpcState state) {
    static const char *const names[] = {"idle",      "wandering", "patrolling", "chasing",
                                        "returning", "fleeing",   "escorting"};
    return names[state];
}

void character_row_free(CharacterRow *row) {
    profile_release(row->profile);
    free(row->errand);
    access_free(&row->access);
    cooldowns_free(&row->cooldowns);
    private_values_free(&row->private_values);
    action_results_free(&row->results);
    *row = (CharacterRow){0};
}

void character_rows_free(CharacterRows *rows) {
    ARRAY_EACH (row, rows)
        character_row_free(row);
    ARRAY_FREE(rows);
}

void npc_rows_free(NpcRows *rows) {
    ARRAY_EACH (row, rows) {
        profile_release(row->profile);
        free(row->settings);
    }
    ARRAY_FREE(rows);
}

void rule_refusals_free(RuleRefusals *refusals) {
    ARRAY_EACH (refusal, refusals) {
        free(refusal->npc_id);
        free(refusal->reason);
    }
    ARRAY_FREE(refusals);
}

bool tick_is_empty(const Tick *tick) {
    return !(tick->changes.count || tick->receipts.count || tick->moves.count || tick->rows.count ||
             tick->events.count || tick->commands.count || tick->npcs.count);
}

size_t tick_row_count(const Tick *tick) {
    return tick->moves.count + tick->rows.count + tick->events.count + tick->commands.count +
           5 * tick->transfers.count + tick->npcs.count + tick->removed_npcs.count +
           tick->cooldown_writes.count;
}

void tick_free(Tick *tick) {
    if (!tick)
        return;
    character_rows_free(&tick->rows);
    character_rows_free(&tick->refused_rows);
    ARRAY_EACH (transfer, &tick->transfers) {
        free(transfer->world);
        free(transfer->arguments);
    }
    ARRAY_EACH (id, &tick->removed_npcs)
        free(*id);
    ARRAY_FREE(&tick->changes);
    ARRAY_FREE(&tick->receipts);
    ARRAY_FREE(&tick->tile_runs);
    ARRAY_FREE(&tick->cooldown_writes);
    ARRAY_FREE(&tick->moves);
    buffer_free(&tick->texts);
    ARRAY_FREE(&tick->steps);
    ARRAY_FREE(&tick->events);
    ARRAY_FREE(&tick->commands);
    ARRAY_FREE(&tick->transfers);
    ARRAY_FREE(&tick->removed_npcs);
    buffer_free(&tick->event_texts);
    npc_rows_free(&tick->npcs);
    free(tick);
}
