/* Finds which rows of a tick the game's constraints and triggers refuse. For this folder alone. */
#ifndef WAYSTONE_STORE_TICK_REFUSALS_H
#define WAYSTONE_STORE_TICK_REFUSALS_H
#include "store/tick_commit.h"

/* Call it with the error of a write that left nothing behind. It writes the tick again in parts, and rolls
 * all of it back. False if it finds no refusal: the failure is then an ordinary one, which `error` describes.
 */
bool tick_find_refusals(const CommitMeans *means, Commit *commit, Error *error);
#endif
