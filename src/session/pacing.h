/* Commits may come every few milliseconds, and writes to clients are the cost that grows with them. So
 * others' changes between steps are gathered, while steps and a character's own changes go at once. */
#ifndef WAYSTONE_SESSION_PACING_H
#define WAYSTONE_SESSION_PACING_H
#include "session/clients.h"

void world_wake_for_commit(ServedWorld *world, const CommittedTick *tick); /* Once the feed has it. */

/* True, with its timer set, if its last batch is too recent for one with only others' changes. */
bool channel_hold_back(Channel *channel, double now);
#endif
