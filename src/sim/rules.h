/* What stays the same for the life of one simulation of a world. Copied by value. */
#ifndef WAYSTONE_SIM_RULES_H
#define WAYSTONE_SIM_RULES_H
#include "sim/motion.h"
#include "world/catalog.h"

typedef struct {
    char world[NAME_MAX_BYTES + 1];
    int32_t world_no;
    int64_t catalog_version;
    double tick_ms;
    int32_t view_distance;
    bool free_motion;
    Motion motion;
} Rules;
#endif
