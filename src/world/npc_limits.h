/* The limits of an NPC's settings, whether a map or SQL gives them. */
#ifndef WAYSTONE_WORLD_NPC_LIMITS_H
#define WAYSTONE_WORLD_NPC_LIMITS_H
#include "world/catalog.h"

enum {
    NPC_MAX_WANDER_RADIUS = 1024,
    NPC_MAX_SIGHT_RANGE = 64,
    NPC_MAX_LEASH_RANGE = WORLD_MAX_SIDE,
    NPC_MAX_PATROL_POINTS = 256,
    NPC_MAX_NOTICED = 64,  /* Characters that it keeps track of at once. */
    NPC_MAX_REACH = 64,    /* The least is 1. */
    NPC_MIN_REPEAT_MS = 0, /* Which means no repeats. */
    NPC_MAX_REPEAT_MS = 3600000,
    NPC_MAX_METADATA_BYTES = 2000, /* Of JSON text. */
};

/* In thousandths. They hold for characters too. */
enum { MIN_SPEED = 100, MAX_SPEED = 8000 };
#endif
