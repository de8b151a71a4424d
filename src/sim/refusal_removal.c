/* Takes refused rows, and all that undone actors did, out of a finished tick. */
#include "base/json.h"
#include "sim/refused_actors.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): item is a declared name. */
#define REMOVE_IF(item, array, condition)                                                                    \
    do {                                                                                                     \
        size_t kept = 0;                                                                                     \
        ARRAY_EACH (item, array)                                                                             \
            if (!(condition))                                                                                \
                (array)->items[kept++] = *item;                                                              \
        (array)->count = kept;                                                                               \
    } while (0)
/* NOLINTEND(bugprone-macro-parentheses) */

static bool is_undone(const RefusedActor *actor) {
    return actor && actor->is_undone;
}

static bool loses_its_row(const RefusedActor *actor) {
    return actor && (actor->is_undone || actor->row_is_refused);
}

/* Clients take a gap in a map's revisions for a loss, so the later ones move down. */
static bool remove_change(Change *change, bool is_removed, int64_t *freed_revisions) {
    if (change_has_map(change)) {
        freed_revisions[change->map] += is_removed && !change->hidden;
        change->revision -= freed_revisions[change->map];
    }
    return is_removed;
}

static void remove_changes(Sim *sim, Tick *tick, const RefusedActors *actors) {
    int64_t *freed = memory_zeroed(sim->catalog->maps.count, sizeof *freed);
    REMOVE_IF(change, &tick->changes,
              remove_change(change, is_undone(refused_actor_of_change(actors, change)), freed));
    ARRAY_EACH (change, &sim->tick->changes)
        remove_change(change, false, freed);
    for (size_t map = 0; map < sim->catalog->maps.count; map++)
        sim->maps[map].revision -= freed[map];
    free(freed);
}

static bool remove_row(Tick *tick, CharacterRow *row, const RefusedActor *actor) {
    if (is_undone(actor))
        character_row_free(row);
    else if (loses_its_row(actor))
        *ARRAY_ADD(&tick->refused_rows) = *row;
    return loses_its_row(actor);
}

static bool remove_transfer(Transfer *transfer, const RefusedActor *actor) {
    if (is_undone(actor)) {
        free(transfer->world);
        free(transfer->arguments);
    }
    return is_undone(actor);
}

static bool remove_npc_row(NpcRow *row, const RefusedActor *actor) {
    if (actor) {
        profile_release(row->profile);
        free(row->settings);
    }
    return actor != NULL;
}

static bool remove_npc_removal(char *id, const RefusedActor *actor) {
    if (actor)
        free(id);
    return actor != NULL;
}

static bool tells_of_undone_npc(const RefusedActors *actors, const char *data) {
    json_t *fields = actors->by_npc_id.count ? json_loads(data, 0, NULL) : NULL;
    const RefusedActor *npc = refused_npc(actors, json_text_field(fields, "npc_id"));
    json_decref(fields);
    return is_undone(npc) && (npc->moved || !npc->was_present);
}

static bool event_is_undone(const Tick *tick, const RefusedActors *actors, const Event *event) {
    const char *character_id = tick->event_texts.data + event->character_id_at;
    const RefusedActor *character = table_get(&actors->by_character_id, TEXT_KEY(character_id));
    /* An NPC will not raise its event again, so that stays unless it shows a place that nobody reached. */
    if (strncmp(event->type, "npc_", strlen("npc_")) == 0)
        return (is_undone(character) && character->moved) ||
               tells_of_undone_npc(actors, tick->event_texts.data + event->data_at);
    return is_undone(character) || is_undone(table_get(&actors->by_command_id, VALUE_KEY(event->command_id)));
}

static void remove_events(const RefusedTick *refused, const RefusedActors *actors) {
    Tick *tick = refused->tick;
    ARRAY_EACH (refusal, refused->refusals)
        if (refusal->is_event)
            tick->events.items[refusal->event_index].type = NULL;
    bool somebody_stays = false;
    ARRAY_EACH (each, &actors->all)
        somebody_stays |= (*each)->is_undone && (*each)->character_no && (*each)->was_present;
    REMOVE_IF(event, &tick->events,
              !event->type || event_is_undone(tick, actors, event) ||
                  (somebody_stays && strcmp(event->type, "world_empty") == 0));
}

void tick_remove_refused(Sim *sim, const RefusedTick *refused, const RefusedActors *actors) {
    Tick *tick = refused->tick;
    remove_changes(sim, tick, actors);
    remove_events(refused, actors);
    REMOVE_IF(move, &tick->moves, loses_its_row(refused_character(actors, move->character_no)));
    REMOVE_IF(row, &tick->rows, remove_row(tick, row, refused_character(actors, row->profile->character_no)));
    REMOVE_IF(step, &tick->steps, is_undone(refused_character(actors, step->character_no)));
    REMOVE_IF(receipt, &tick->receipts, is_undone(refused_character(actors, receipt->character_no)));
    REMOVE_IF(write, &tick->cooldown_writes, is_undone(refused_character(actors, write->character_no)));
    REMOVE_IF(taken, &tick->commands,
              is_undone(table_get(&actors->by_command_id, VALUE_KEY(taken->command_id))));
    REMOVE_IF(transfer, &tick->transfers,
              remove_transfer(transfer, refused_character(actors, transfer->character_no)));
    REMOVE_IF(row, &tick->npcs, remove_npc_row(row, refused_npc(actors, row->profile->id)));
    REMOVE_IF(id, &tick->removed_npcs, remove_npc_removal(*id, refused_npc(actors, *id)));
}
