/* The game's actions, terrains and movements, which hold for all worlds. Never changed once made, so threads
 * share it by counting references. It is read from JSON, which is also how a tick carries it:
 *
 *   {"version": 7,
 *    "actions": {"mine": {"reach": 1, "needs_sight": false, "cooldown_ms": 500, "has_handler": true,
 *                         "target": "tile"}},
 *    "terrains": {"mud": {"solid": false, "cost": 3, "blocks_sight": false}},
 *    "movements": {"boat": {"costs": {"water": 1, "open": null}, "blocks": true}}}
 *
 * A member that is missing or null has its default. Other members are kept in the text, for clients. */
#ifndef WAYSTONE_SIM_DEFINITIONS_H
#define WAYSTONE_SIM_DEFINITIONS_H
#include "sim/input.h"
#include "world/landscape.h"

enum { ACTION_MAX_REACH = 64 };

typedef struct {
    char *name;
    int32_t reach;
    bool needs_sight, has_handler;
    int64_t cooldown_ms;
    TargetKind target; /* The kind that it must have. TARGET_NONE lets it have any, or none. */
} ActionDefinition;

extern const char *const TARGET_KIND_NAMES[TARGET_TILE + 1];

typedef struct Definitions Definitions;

Definitions *definitions_from_json(const char *text);      /* What cannot be read defines nothing. */
Definitions *definitions_retain(Definitions *definitions); /* Accepts NULL. */
void definitions_release(Definitions *definitions);        /* Accepts NULL. */

int64_t definitions_version(const Definitions *definitions);
const char *definitions_json(const Definitions *definitions);

/* NULL if it is not defined, or if either argument is NULL. */
const ActionDefinition *definitions_find_action(const Definitions *definitions, const char *name);

/* Defines the terrains and movements there. */
void definitions_apply(const Definitions *definitions, Landscape *landscape);
#endif
