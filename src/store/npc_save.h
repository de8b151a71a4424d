#ifndef WAYSTONE_STORE_NPC_SAVE_H
#define WAYSTONE_STORE_NPC_SAVE_H
#include "sim/tick.h"
#include "store/database.h"

/* Writes NPCs as of a committed tick, unless they were saved as of a later one. */
MUST_CHECK bool npcs_save(Database *database, const char *world, int64_t tick, const NpcRows *rows,
                          Error *error);
#endif
