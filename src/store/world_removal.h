/* Removes a world on the caller's own connection, whether or not a server runs. */
#ifndef WAYSTONE_STORE_WORLD_REMOVAL_H
#define WAYSTONE_STORE_WORLD_REMOVAL_H
#include "store/database.h"

MUST_CHECK bool world_removal_ask(Database *database, const char *world, int64_t *command_id, Error *error);
/* Tries the removals that are due. Fails, with the reason, if the game has refused this one. */
MUST_CHECK bool world_removal_try(Database *database, const char *world, int64_t command_id, bool *is_done,
                                  Error *error);
#endif
