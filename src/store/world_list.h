/* Finding worlds that the directory does not list. */
#ifndef WAYSTONE_STORE_WORLD_LIST_H
#define WAYSTONE_STORE_WORLD_LIST_H
#include "store/database.h"
#include "store/directory.h"

MUST_CHECK bool world_place_read(Database *database, const char *world, WorldPlace *place, Error *error);

typedef struct {
    const char *prefix, *after; /* Names are compared byte by byte. */
    int limit;
    bool only_for_guests;
} WorldQuery;

typedef struct {
    char *world;
    bool free_motion;
    int64_t claimant_id;
    bool is_asleep;
} ListedWorld;

typedef ARRAY(ListedWorld) ListedWorlds;

MUST_CHECK bool worlds_list(Database *database, const WorldQuery *query, ListedWorlds *worlds, Error *error);
void listed_worlds_free(ListedWorlds *worlds);
#endif
