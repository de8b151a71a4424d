/* What clients extrapolate from. */
#ifndef WAYSTONE_SIM_RECORDS_H
#define WAYSTONE_SIM_RECORDS_H
#include "sim/state.h"

void record_reset(Sim *sim, Actor *actor, Direction direction);
void record_finish_tick(Sim *sim, Actor *actor);
#endif
