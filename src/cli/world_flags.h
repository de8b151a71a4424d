/* The options of every command that stores a world. */
#ifndef WAYSTONE_CLI_WORLD_FLAGS_H
#define WAYSTONE_CLI_WORLD_FLAGS_H
#include "cli/flags.h"
#include "store/world_import.h"

/* Their group's target is a WorldOptions. */
extern const Flag world_flags[];
#endif
