/* What stays the same for the life of one simulation of a world. Copied by value. */
#ifndef WAYSTONE_SIM_RULES_H
#define WAYSTONE_SIM_RULES_H
#include "sim/motion.h"
#include "world/catalog.h"

typedef enum { CHAT_OPEN, CHAT_LOGGED, CHAT_OFF } ChatRule;

typedef struct {
    char world[NAME_MAX_BYTES + 1];
    int32_t world_no;
    int64_t catalog_version;
    double tick_ms;
    int32_t view_distance;
    bool free_motion;
    Motion motion;
    bool bodies_block, avoid_portals;
    ChatRule chat;
    bool is_created, sleeps;
    char template_name[NAME_MAX_BYTES + 1]; /* Empty if it has none. */
} Rules;

/* CHAT_OPEN for any other text. */
static inline ChatRule chat_rule_from_name(const char *name) {
    return strcmp(name, "logged") == 0 ? CHAT_LOGGED : strcmp(name, "off") == 0 ? CHAT_OFF : CHAT_OPEN;
}
#endif
