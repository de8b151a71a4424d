/* Apart, so that `make lint` can keep it from all but store/tick_commit.c. */
#ifndef WAYSTONE_SIM_COMMITTED_TICK_NEW_H
#define WAYSTONE_SIM_COMMITTED_TICK_NEW_H
#include "sim/committed_tick.h"

const CommittedTick *committed_tick_new(Tick *tick); /* Takes the tick's changes, receipts and texts. */
#endif
