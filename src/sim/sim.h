/* One world's state, and how a tick changes it. No I/O, no clock, seeded randomness. One thread uses it.
 * Whatever is done to it between two ticks comes out in the second. */
#ifndef WAYSTONE_SIM_SIM_H
#define WAYSTONE_SIM_SIM_H
#include "sim/input.h"
#include "sim/rules.h"
#include "sim/tick.h"
#include "world/navigator.h"

enum { WORLD_MAX_NPCS = 200000 };

typedef struct Sim Sim;

typedef struct {
    int64_t tick, highest_revision; /* As last committed. */
    double grace_seconds;
    uint64_t seed;
} SimStart;

Sim *sim_new(Navigator *navigator, const Rules *rules, SimStart start); /* Retains the navigator. */
void sim_free(Sim *sim);                                                /* Accepts NULL. */

int64_t sim_first_revision(const Sim *sim); /* That every map starts at. */

void sim_add_world(Sim *sim, const char *world); /* A portal to any other is inert. */
void sim_set_locked(Sim *sim, const char *gate, bool locked);
void sim_add_npc(Sim *sim, const char *id, Tile tile, Tile home, Facing facing, const char *settings);

/* Load a character before its inputs and commands; one that is not present is dropped after the tick.
 * A row that does not fit the catalog is moved to the closest open tile. */
bool sim_has_character(const Sim *sim, int64_t character_no);
void sim_add_character(Sim *sim, const CharacterRow *row);

void sim_apply_input(Sim *sim, const Input *input);
void sim_apply_command(Sim *sim, const GameCommand *command);

/* Does a fraction of a millisecond of path search. False if no walk is waiting for one. */
bool sim_plan(Sim *sim);
bool sim_has_plans(const Sim *sim);
bool sim_has_unseen_plans(const Sim *sim); /* Whether some walk has had no search at all yet. */

void sim_advance(Sim *sim);      /* Moves everyone by one tick. */
Tick *sim_finish_tick(Sim *sim); /* The caller frees it. */

/* NPCs that changed since they were last saved. Call it right after a commit. */
NpcRows sim_take_unsaved_npcs(Sim *sim);
void sim_save_everything(Sim *sim); /* Puts all that is unsaved into the coming tick. */
#endif
