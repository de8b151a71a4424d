/* Proof that a tick is durable. Only tick_commit.c can make one, and the feed takes nothing else. */
#ifndef WAYSTONE_STORE_COMMITTED_TICK_H
#define WAYSTONE_STORE_COMMITTED_TICK_H
#include "sim/tick.h"

typedef struct CommittedTick CommittedTick;

Tick *committed_tick_contents(CommittedTick *committed);
void committed_tick_free(CommittedTick *committed);
#endif
