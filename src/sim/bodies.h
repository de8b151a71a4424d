/* Bodies that block: who holds a tile, and a tick's steps among them. */
#ifndef WAYSTONE_SIM_BODIES_H
#define WAYSTONE_SIM_BODIES_H
#include "sim/state.h"

/* A walk ends after so many ticks in which bodies with no walk close its way. */
enum { PATIENCE_TICKS = 5 };

static inline bool bodies_block(const Sim *sim) {
    return sim->rules.bodies_block && !sim->rules.free_motion;
}

/* Call these as a present actor comes to its tile, and before it leaves that. */
void bodies_enter(Sim *sim, const Actor *actor);
void bodies_leave(Sim *sim, const Actor *actor);

/* Someone else who keeps the actor off a tile, or NULL. One who has no walk comes first. */
Actor *bodies_holder(const Sim *sim, const Actor *actor, Tile tile);
bool body_is_walking(const Actor *actor);

/* The context of these two kinds of TileSet: the tiles that others hold, or that others with no walk do. */
typedef struct {
    const Sim *sim;
    const Actor *actor;
} BodyQuery;

bool tile_is_held(void *query, Tile tile);
bool tile_is_closed(void *query, Tile tile);

void bodies_advance(Sim *sim); /* In place of tile_walk_advance, for everyone. */
void bodies_free(Bodies *bodies);

/* Finds ways round for those who were held up in this tick, and ends the walks that have none. */
void bodies_go_round(Sim *sim, const ActorList *held_up);
#endif
