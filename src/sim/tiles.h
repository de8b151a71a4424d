/* Changed tiles and definitions, and what they do to those who stand or walk on them. */
#ifndef WAYSTONE_SIM_TILES_H
#define WAYSTONE_SIM_TILES_H
#include "sim/state.h"

/* Announces the tiles that have changed, and moves those who may no longer stand where they are. It comes
 * after a whole batch of commands, since a later one may undo an earlier one. */
void tiles_settle(Sim *sim);

/* Asks for new routes in place of those that cross a tile which has become closed or dear. It reads every
 * route, so it is done once for each step, not for each change. False if it asked for none. */
bool tiles_review_routes(Sim *sim);

void tiles_finish_tick(TileChanges *tiles);
void tiles_free(TileChanges *tiles);
#endif
