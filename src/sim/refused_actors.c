#include "sim/refused_actors.h"

#include "sim/npc.h"

RefusedActor *refused_character(const RefusedActors *actors, int64_t character_no) {
    return table_get(&actors->by_character_no, VALUE_KEY(character_no));
}

RefusedActor *refused_npc(const RefusedActors *actors, const char *npc_id) {
    return npc_id ? table_get(&actors->by_npc_id, TEXT_KEY(npc_id)) : NULL;
}

RefusedActor *refused_actor_of_change(const RefusedActors *actors, const Change *change) {
    if (change->character_no)
        return refused_character(actors, change->character_no);
    return change->record_id == NO_RECORD ? NULL : actors->by_record_id[change->record_id];
}

Actor *refused_actor_in(const Sim *sim, const RefusedActor *refused) {
    return refused->npc_id ? table_get(&sim->npcs_by_id, TEXT_KEY(refused->npc_id))
                           : table_get(&sim->characters_by_no, VALUE_KEY(refused->character_no));
}

static void add_refusal(RefusedActors *actors, const Tick *tick, const RuleRefusal *refusal) {
    RefusedActor *actor = refusal->npc_id ? refused_npc(actors, refusal->npc_id)
                                          : refused_character(actors, refusal->character_no);
    if (!actor) {
        actor = *ARRAY_ADD(&actors->all) = NEW(RefusedActor);
        *actor = (RefusedActor){.character_no = refusal->character_no,
                                .npc_id = refusal->npc_id,
                                .reason = refusal->reason,
                                .record_id = NO_RECORD};
        if (actor->npc_id)
            table_put(&actors->by_npc_id, TEXT_KEY(actor->npc_id), actor);
        else
            table_put(&actors->by_character_no, VALUE_KEY(actor->character_no), actor);
    }
    actor->row_is_refused |= !refusal->is_event;
    actor->action_is_refused |=
        refusal->is_event && strcmp(tick->events.items[refusal->event_index].type, "action") == 0;
}

static void note_stored_rows(const RefusedTick *refused, RefusedActors *actors) {
    ARRAY_EACH (row, refused->characters) {
        RefusedActor *actor = refused_character(actors, row->profile->character_no);
        actor->stored = row;
        table_put(&actors->by_character_id, TEXT_KEY(row->profile->id), actor);
    }
    ARRAY_EACH (npc, refused->npcs)
        refused_npc(actors, npc->id)->stored_npc = npc;
}

static bool leaves_the_world(const Change *change) {
    return change->kind == CHANGE_LEFT && change->other_map == NO_MAP && !change->stays;
}

/* An id can have several records in one tick, if its NPC was removed and spawned again. */
static void note_npc_records(const Sim *sim, const Tick *tick, RefusedActors *actors) {
    actors->by_record_id = memory_zeroed(sim->actors.count + 1, sizeof(RefusedActor *));
    ARRAY_EACH (each, &actors->all) {
        const Actor *actor = refused_actor_in(sim, *each);
        if (actor && actor->npc)
            actors->by_record_id[actor->record_id] = *each;
    }
    size_t removed = 0;
    ARRAY_EACH (change, &tick->changes)
        if (!change->character_no && leaves_the_world(change))
            actors->by_record_id[change->record_id] =
                refused_npc(actors, tick->removed_npcs.items[removed++]);
}

static void note_change(RefusedActor *actor, const Change *change) {
    bool arrives = change->kind == CHANGE_ENTERED && change->other_map == NO_MAP && !change->stays;
    if (actor->record_id == NO_RECORD) {
        actor->record_id = change->record_id;
        actor->was_present = !arrives;
        actor->tile = change->previous;
    }
    actor->arrived |= arrives;
    actor->attached |= change->attached;
    actor->moved |= actor->npc_id && !tile_equal(change->tile, actor->tile);
}

static void note_changes(const Sim *sim, const Tick *tick, RefusedActors *actors) {
    ARRAY_EACH (change, &tick->changes) {
        RefusedActor *actor = refused_actor_of_change(actors, change);
        if (actor && change_has_map(change))
            note_change(actor, change);
    }
    ARRAY_EACH (each, &actors->all) {
        const Actor *actor = refused_actor_in(sim, *each);
        if (actor && (*each)->record_id == NO_RECORD) {
            (*each)->record_id = actor->record_id;
            (*each)->was_present = actor->present;
            (*each)->tile = actor->tile;
        }
        if (actor && actor->present)
            (*each)->attached = actor->attached;
    }
}

static void note_place(const Sim *sim, RefusedActor *actor, Tile tile, PixelPosition position) {
    if (!actor)
        return;
    const CharacterRow *stored = actor->stored;
    PixelPosition before =
        stored->has_position ? stored->position : motion_centre_of(&sim->rules.motion, stored->tile);
    actor->moved |= !tile_equal(tile, stored->tile) ||
                    (sim->rules.free_motion &&
                     (llabs(position.x - before.x) > PIXEL || llabs(position.y - before.y) > PIXEL));
}

static void note_movement(const Sim *sim, const Tick *tick, RefusedActors *actors) {
    ARRAY_EACH (move, &tick->moves)
        note_place(sim, refused_character(actors, move->character_no), move->tile, move->position);
    ARRAY_EACH (row, &tick->rows)
        note_place(sim, refused_character(actors, row->profile->character_no), row->tile, row->position);
    ARRAY_EACH (step, &tick->steps) {
        RefusedActor *actor = refused_character(actors, step->character_no);
        if (actor)
            actor->moved |= step->kind == STEP_DEPARTED || !tile_equal(step->tile, actor->stored->tile);
    }
}

static void note_commands(const CommandList *commands, RefusedActors *actors) {
    ARRAY_EACH (command, commands) {
        RefusedActor *actor = command->character_no ? refused_character(actors, command->character_no)
                                                    : refused_npc(actors, command_npc_id(command));
        if (!actor)
            continue;
        table_put(&actors->by_command_id, VALUE_KEY(command->command_id), actor);
        if (command_can_be_refused(command)) {
            actor->command_count++;
            actor->command = command;
        }
    }
}

static bool must_be_undone(const Sim *sim, const RefusedActor *refused) {
    if (refused->row_is_refused && refused->command_count)
        return true;
    if (!refused->npc_id)
        return refused->moved || refused->action_is_refused;
    /* Any other NPC's row is allowed to lag. */
    const Actor *actor = refused_actor_in(sim, refused);
    return refused->moved && refused->was_present && actor && npc_must_be_committed(actor);
}

bool refused_actors_survey(Sim *sim, const RefusedTick *refused, RefusedActors *actors) {
    const Tick *tick = refused->tick;
    ARRAY_EACH (refusal, refused->refusals)
        if (refusal->character_no || refusal->npc_id)
            add_refusal(actors, tick, refusal);
    note_stored_rows(refused, actors);
    ARRAY_EACH (each, &actors->all)
        if (!(*each)->npc_id && !(*each)->stored)
            return false;
    note_npc_records(sim, tick, actors);
    note_changes(sim, tick, actors);
    note_movement(sim, tick, actors);
    note_commands(refused->commands, actors);
    ARRAY_EACH (each, &actors->all) {
        RefusedActor *actor = *each;
        actor->is_undone = must_be_undone(sim, actor);
        if (actor->is_undone && actor->npc_id && actor->was_present && !actor->stored_npc)
            return false;
        if (actor->command_count > 1 || tick->is_step || actor->action_is_refused)
            actor->command = NULL;
    }
    return true;
}

void refused_actors_free(RefusedActors *actors) {
    ARRAY_EACH (each, &actors->all)
        free(*each);
    ARRAY_FREE(&actors->all);
    table_free(&actors->by_character_no);
    table_free(&actors->by_character_id);
    table_free(&actors->by_npc_id);
    table_free(&actors->by_command_id);
    free(actors->by_record_id);
}
