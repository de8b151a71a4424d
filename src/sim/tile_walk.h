/* A tick's movement in a tile world, and the direction of the next. */
#ifndef WAYSTONE_SIM_TILE_WALK_H
#define WAYSTONE_SIM_TILE_WALK_H
#include "sim/state.h"

void tile_walk_advance(Sim *sim, Actor *actor);
Direction tile_walk_direction(Sim *sim, const Actor *actor);
#endif
