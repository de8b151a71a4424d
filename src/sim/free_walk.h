/* A tick's movement in a free-motion world. */
#ifndef WAYSTONE_SIM_FREE_WALK_H
#define WAYSTONE_SIM_FREE_WALK_H
#include "sim/state.h"

void free_walk_advance(Sim *sim, Actor *actor);
void free_walk_steer(Sim *sim, Actor *actor);
bool free_walk_fits(const Sim *sim, const Actor *actor, PixelPosition position); /* Its hitbox, by terrain. */
#endif
