/* One world's state, and how a tick changes it. No I/O, no clock, seeded randomness. One thread at a time
 * uses it. Whatever is done to it between two calls of sim_finish_tick comes out of the second. */
#ifndef WAYSTONE_SIM_SIM_H
#define WAYSTONE_SIM_SIM_H
#include "sim/definitions.h"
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

/* Unix seconds, by which cooldowns and mutes are judged. Give it before inputs, commands, searches and steps.
 */
void sim_set_time(Sim *sim, double now);

/* The other worlds that portals lead to. A portal is inert until its world is added, and after that is
 * forgotten. */
size_t sim_portal_world_count(const Sim *sim);
const char *sim_portal_world(const Sim *sim, size_t index);
void sim_add_world(Sim *sim, const char *world); /* Ignores any other. */
void sim_forget_worlds(Sim *sim);

/* Load a world in the order of these: definitions, tiles, props, locks, NPCs and characters. */
void sim_set_definitions(Sim *sim, Definitions *definitions); /* Retains them. The same again cost nothing. */
/* A row of tiles, eastward from the first. A NULL terrain restores the catalog's. */
void sim_set_tiles(Sim *sim, Tile first, int32_t length, const char *terrain);
/* Replaces one of that id. The type may be NULL, and the metadata is JSON. One on no map is left out. */
void sim_set_prop(Sim *sim, const char *id, Tile tile, const char *type, const char *metadata, bool triggers);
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

void sim_advance(Sim *sim); /* Raises the tick's number, and moves everyone by one tick. */

/* The caller frees it. Without sim_advance it comes between steps: it has the last step's number, and its
 * cost follows what changed. A simulation's first tick has a new number either way. */
Tick *sim_finish_tick(Sim *sim);

/* Whether something should not wait for the next step: a command, a write, an action, a chat or an arrival.
 */
bool sim_wants_commit(const Sim *sim);

/* Whether nobody is present, no command is unfinished, and nothing wants a commit. */
bool sim_is_idle(const Sim *sim);

/* NPCs that changed since they were last saved. Call it right after a commit. */
NpcRows sim_take_unsaved_npcs(Sim *sim);
void sim_save_everything(Sim *sim); /* Puts all that is unsaved into the coming tick. */
#endif
