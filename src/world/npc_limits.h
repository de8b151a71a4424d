/* The limits of an NPC's settings, whether a map or SQL gives them. */
#ifndef WAYSTONE_WORLD_NPC_LIMITS_H
#define WAYSTONE_WORLD_NPC_LIMITS_H
#include "world/catalog.h"

enum {
    NPC_MAX_WANDER_RADIUS = 1024,
    NPC_MAX_SIGHT_RANGE = 64,
    NPC_MAX_LEASH_RANGE = WORLD_MAX_SIDE,
    NPC_MAX_PATROL_POINTS = 256,
};
#endif
