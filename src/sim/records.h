/* What clients extrapolate from. */
#ifndef WAYSTONE_SIM_RECORDS_H
#define WAYSTONE_SIM_RECORDS_H
#include "sim/state.h"

void record_reset(Sim *sim, Actor *actor, Direction direction);
void record_finish_tick(Sim *sim, Actor *actor);

/* For when the rule would no longer lead from a moving actor's record to where it is. A client that comes to
 * see it later knows only the tiles and the speed of that time. */
void record_outdate(Sim *sim, Actor *actor);
Rect record_tiles_covered(const Sim *sim, const Actor *actor); /* Since its record. */
#endif
