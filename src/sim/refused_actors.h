/* The actors whom a tick's refusals name, and their part in that tick. */
#ifndef WAYSTONE_SIM_REFUSED_ACTORS_H
#define WAYSTONE_SIM_REFUSED_ACTORS_H
#include "sim/refusal.h"
#include "sim/state.h"

typedef struct {
    int64_t character_no;
    const char *npc_id;
    const char *reason;
    const CharacterRow *stored;
    const StoredNpc *stored_npc; /* NULL if the tick spawned it. */

    /* As clients know it, from before the tick. */
    bool was_present, attached;
    uint32_t record_id; /* NO_RECORD until the survey meets it. */
    Tile tile;

    /* In the tick. */
    bool row_is_refused, action_is_refused, moved, arrived;
    size_t command_count;       /* Of those that can be refused. */
    const GameCommand *command; /* The last of them, or NULL once it is known not to be the only cause. */

    bool is_undone;
    int64_t walk_command_id; /* Of the walk that an undone NPC takes up again. */
} RefusedActor;

typedef struct {
    ARRAY(RefusedActor *) all;
    Table by_character_no, by_character_id, by_npc_id, by_command_id;
    RefusedActor **by_record_id;
} RefusedActors;

MUST_CHECK bool refused_actors_survey(Sim *sim, const RefusedTick *refused, RefusedActors *actors);
void refused_actors_free(RefusedActors *actors);

RefusedActor *refused_character(const RefusedActors *actors, int64_t character_no); /* Or NULL. */
RefusedActor *refused_npc(const RefusedActors *actors, const char *npc_id);
RefusedActor *refused_actor_of_change(const RefusedActors *actors, const Change *change);
Actor *refused_actor_in(const Sim *sim, const RefusedActor *refused); /* NULL if it has left. */

/* refusal_removal.c: takes out of the tick what was refused, and all that the undone actors did. */
void tick_remove_refused(Sim *sim, const RefusedTick *refused, const RefusedActors *actors);
#endif
