/* A tick's movement in a tile world, and the direction of the next. */
#ifndef WAYSTONE_SIM_TILE_WALK_H
#define WAYSTONE_SIM_TILE_WALK_H
#include "sim/state.h"

void tile_walk_advance(Sim *sim, Actor *actor);

/* The same in parts, for walkers who must take turns. Begin once in each tick. Then, while there is a next
 * step, take it or wait. Asking twice does no harm. */
void tile_walk_begin(Sim *sim, Actor *actor);
bool tile_walk_next(Sim *sim, Actor *actor, Facing *facing);
void tile_walk_take(Sim *sim, Actor *actor, Facing facing);
void tile_walk_wait(Actor *actor); /* It takes no more steps in this tick, and gains nothing by that. */

/* Still, unless it is sure to step at the next tick. A client of the first release expects a step at each. */
Direction tile_walk_direction(Sim *sim, const Actor *actor);
#endif
