/* What the database holds for a world's streams. */
#ifndef WAYSTONE_STORE_STREAM_UPDATES_H
#define WAYSTONE_STORE_STREAM_UPDATES_H
#include "store/database.h"

#include <jansson.h>
#include <stdint.h>

/* Gives {version, definitions, calls, more} for the caller to release, or NULL. definitions is null if
 * known_version is still right. The calls, {kind, stream, character_id, value}, leave the database, and only
 * the world's owner gets any. */
json_t *stream_updates_take(Database *database, const char *world, int64_t server_id,
                            const char *known_version, Error *error);
#endif
