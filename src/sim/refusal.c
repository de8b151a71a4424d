/* Puts refused actors back as they are stored, and says why. */
#include "sim/actor.h"
#include "sim/bodies.h"
#include "sim/character.h"
#include "sim/errand.h"
#include "sim/errand_json.h"
#include "sim/events.h"
#include "sim/refused_actors.h"

static const char OUTCOME_REFUSED[] = "refused";

static void discard(Sim *sim, Actor *actor) {
    if (actor->present) {
        bodies_leave(sim, actor);
        sim->present_count -= !actor->npc;
    }
    for (size_t i = actor->touched ? sim->touched.count : 0; i--;)
        if (sim->touched.items[i] == actor)
            sim->touched.items[i] = sim->touched.items[--sim->touched.count];
    actor_free(sim, actor);
}

/* Clients know an actor by its record's id, so the next new one must get this. */
static void offer_record_id(Sim *sim, uint32_t record_id) {
    IndexList *ids = &sim->free_record_ids;
    for (size_t i = ids->count; i--;) {
        if (ids->items[i] == record_id) {
            ids->items[i] = ids->items[ids->count - 1];
            ids->items[ids->count - 1] = record_id;
            return;
        }
    }
}

/* Clients never heard that it went, so they hear only that it stands still. */
static void withdraw_entry(Sim *sim, Actor *actor, size_t changes_before) {
    Changes *changes = &sim->tick->changes;
    for (; changes->count > changes_before; changes->count--) {
        const Change *change = &changes->items[changes->count - 1];
        if (change_has_map(change))
            sim->maps[change->map].revision -= !change->hidden;
    }
    actor->record_forced = true;
}

static void restore_character(Sim *sim, const RefusedActor *refused, Direction held) {
    const CharacterRow *row = refused->stored;
    if (catalog_map_at(sim->catalog, row->tile) == NO_MAP)
        return;
    Actor *actor = character_new(sim, row);
    actor_put_on(sim, actor, row->tile);
    if (row->has_position && sim->rules.free_motion)
        actor->position = row->position;
    /* It arrives where it is stored, since being moved to a better tile would only be refused again. */
    bool arrives = refused->arrived && !refused->command_count;
    if (!refused->was_present && !row->present && !arrives)
        return;
    size_t changes_before = sim->tick->changes.count;
    character_appear(sim, actor);
    if (refused->was_present)
        withdraw_entry(sim, actor, changes_before);
    else if (!row->present)
        event_add(sim, "present", actor, NULL, NULL);
    actor->attached = refused->attached;
    actor->held = held;
    errand_resume(sim, actor, errand_from_row(row));
}

static void restore_npc(Sim *sim, const RefusedActor *refused) {
    const StoredNpc *row = refused->stored_npc;
    if (!row)
        return;
    size_t changes_before = sim->tick->changes.count;
    sim_add_npc(sim, row->id, refused->tile, row->home, row->facing, row->settings);
    if (refused->was_present)
        withdraw_entry(sim, refused_actor_in(sim, refused), changes_before);
}

static void restore(Sim *sim, const RefusedActor *refused, Direction held) {
    if (refused->was_present)
        offer_record_id(sim, refused->record_id);
    if (refused->npc_id)
        restore_npc(sim, refused);
    else
        restore_character(sim, refused, held);
}

/* Those whom clients know come first, before a newcomer can take their records' ids. */
static void restore_all(Sim *sim, const RefusedActors *actors) {
    for (int were_present = 1; were_present >= 0; were_present--) {
        ARRAY_EACH (each, &actors->all) {
            if (!(*each)->is_undone || (*each)->was_present != were_present)
                continue;
            Actor *actor = refused_actor_in(sim, *each);
            Direction held = actor ? actor->held : (Direction){0};
            if (actor)
                discard(sim, actor);
            restore(sim, *each, held);
        }
    }
}

static void apply_input_again(Sim *sim, const RefusedActor *refused, const Input *input) {
    /* With no command to blame, the action or its first step was the cause. */
    if (input->kind == INPUT_ACTION && !refused->command_count)
        *ARRAY_ADD(&sim->tick->receipts) = (Receipt){.character_no = input->character_no,
                                                     .input_number = input->number,
                                                     .kind = RECEIPT_BLOCKED,
                                                     .token_no = input->token_no,
                                                     .sequence = input->sequence};
    else
        sim_apply_input(sim, input);
}

static void apply_inputs_again(Sim *sim, RefusedTick *refused, const RefusedActors *actors) {
    int64_t last_number = sim->tick->last_input_number;
    size_t kept = 0;
    ARRAY_EACH (input, refused->inputs) {
        const RefusedActor *actor = refused_character(actors, input->character_no);
        if (!actor || !actor->is_undone) {
            refused->inputs->items[kept++] = *input;
            continue;
        }
        if (refused->tick->last_input_number >= input->number)
            refused->tick->last_input_number = input->number - 1;
        apply_input_again(sim, actor, input);
        *ARRAY_ADD(refused->next_inputs) = *input;
    }
    refused->inputs->count = kept;
    sim->tick->last_input_number = last_number;
}

static void end_walk(Sim *sim, const RefusedActor *refused) {
    Actor *actor = refused_actor_in(sim, refused);
    if (!actor || !actor->present || (!refused->moved && actor->errand.kind != ERRAND_ACTION))
        return;
    Errand *errand = &actor->errand;
    if (errand->command_id) {
        event_command_done_with_reason(sim, errand->command_id, actor->npc ? NULL : actor->profile->id,
                                       OUTCOME_REFUSED, refused->reason);
        errand->command_id = 0;
        sim->unfinished_commands--;
    }
    /* One who holds a key must hear why it stopped too. */
    if (errand->kind == ERRAND_NONE)
        *errand = (Errand){.kind = ERRAND_WALK, .requested = actor->tile};
    errand_halt(sim, actor, REASON_REFUSED);
}

/* In the refused tick itself, which no later refusal of this actor can change. */
static void end_command(Sim *sim, Tick *tick, const RefusedActor *refused) {
    const GameCommand *command = refused->command;
    Tick *next = sim->tick;
    sim->tick = tick;
    event_command_done_with_reason(sim, command->command_id, command->character_id, OUTCOME_REFUSED,
                                   refused->reason);
    sim->tick = next;
    *ARRAY_ADD(&tick->commands) = (TakenCommand){command->command_id, false};
}

/* The walk that move_npc began is restored with its NPC, so that command has not ended yet. */
static void note_npc_walks(RefusedActors *actors, const Sim *sim) {
    ARRAY_EACH (each, &actors->all) {
        const Actor *actor = (*each)->is_undone && (*each)->npc_id ? refused_actor_in(sim, *each) : NULL;
        if (actor && actor->errand.command_id) {
            (*each)->walk_command_id = actor->errand.command_id;
            table_put(&actors->by_command_id, VALUE_KEY((*each)->walk_command_id), *each);
        }
    }
}

bool sim_undo_refused(Sim *sim, RefusedTick *refused) {
    RefusedActors actors = {0};
    if (!refused_actors_survey(sim, refused, &actors)) {
        refused_actors_free(&actors);
        return false;
    }
    restore_all(sim, &actors);
    note_npc_walks(&actors, sim);
    tick_remove_refused(sim, refused, &actors);
    apply_inputs_again(sim, refused, &actors);
    ARRAY_EACH (each, &actors.all) {
        const RefusedActor *actor = *each;
        if (!actor->is_undone)
            continue;
        sim->wants_commit = true;
        if (!actor->command_count)
            end_walk(sim, actor);
        else if (actor->command)
            end_command(sim, refused->tick, actor);
        else
            *ARRAY_ADD(&refused->suspects) =
                (Suspect){actor->character_no, text_copy(actor->npc_id), actor->command_count};
    }
    refused->tick->present_count = sim->present_count;
    refused_actors_free(&actors);
    return true;
}
