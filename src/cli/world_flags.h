/* The options of every command that stores a world. */
#ifndef WAYSTONE_CLI_WORLD_FLAGS_H
#define WAYSTONE_CLI_WORLD_FLAGS_H
#include "cli/command.h"
#include "store/world_import.h"

#include <jansson.h>

/* Their group's target is a WorldOptions. */
extern const Flag world_flags[];

/* Each sets the column of its name, if it is given. */
typedef struct {
    bool is_private, sleeps, bodies_block, avoid_portals;
    const char *chat, *exit_world, *exit_tile_x, *exit_tile_y, *remove_after_seconds; /* "" for null. */
} WorldColumns;

extern const Flag world_column_flags[]; /* Their group's target is a WorldColumns. */

/* The given ones as a new JSON object, as configure_world takes them. NULL if a value is bad. */
json_t *world_columns_given(const WorldColumns *columns, const Arguments *arguments, Error *error);
#endif
