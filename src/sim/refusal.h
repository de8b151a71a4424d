/* What a simulation does when a constraint or a trigger of the game refuses rows of its last tick.
 *
 * An actor whose row is refused is taken out of the tick, and put back as it is stored. What follows from
 * that, such as the end of its walk, goes into the next tick. A row that only a login or an intent changed is
 * just not written. */
#ifndef WAYSTONE_SIM_REFUSAL_H
#define WAYSTONE_SIM_REFUSAL_H
#include "sim/sim.h"

/* An actor whose commands were taken out of a tick, since any of them may be the one that is refused. */
typedef struct {
    int64_t character_no;
    char *npc_id;
    size_t command_count;
} Suspect;

typedef ARRAY(Suspect) Suspects;

typedef struct {
    Tick *tick; /* The last one that was finished. */
    const RuleRefusals *refusals;
    const CharacterRows *characters; /* The stored rows of those whom the refusals name. */
    const StoredNpcs *npcs;
    const CommandList *commands; /* That the tick took in. */

    /* Those inputs of the tick's that are applied again move from the first list to the second. */
    InputList *inputs, *next_inputs;
    Suspects suspects; /* For the caller to take. */
} RefusedTick;

/* False if a character's row is gone. The simulation is then of no more use. */
MUST_CHECK bool sim_undo_refused(Sim *sim, RefusedTick *refused);

bool command_can_be_refused(const GameCommand *command); /* A write or an arrival has already happened. */
const char *command_npc_id(const GameCommand *command);  /* NULL unless it is a command to an NPC. */
#endif
