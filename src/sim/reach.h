/* Where a target is, and from where it is within reach. */
#ifndef WAYSTONE_SIM_REACH_H
#define WAYSTONE_SIM_REACH_H
#include "sim/state.h"

#define REACH_BESIDE ((Reach){.tiles = 1})

/* The tiles that it covers: an object of the catalog, or else the stand-in, with only its shape filled in.
 * NULL if it is gone, or hidden. */
const MapObject *target_locate(const Sim *sim, Target target, MapObject *stand_in);

/* Finds the target's closest tile, if one is within so many. */
bool reach_aim(Tile from, const MapObject *target, int32_t within, Tile *aim);

bool reach_holds(const Sim *sim, Tile from, const MapObject *target, Reach reach);

/* Replaces `goals` with the tiles at which a walk from the start can first come within reach. */
void reach_list_goals(const Sim *sim, const Mover *mover, Tile start, const MapObject *target, Reach reach,
                      TileList *goals);
#endif
