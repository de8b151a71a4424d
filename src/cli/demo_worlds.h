#ifndef WAYSTONE_CLI_DEMO_WORLDS_H
#define WAYSTONE_CLI_DEMO_WORLDS_H
#include "store/database.h"
#include "world/tile.h"

/* Stores the built-in map as "demo" (tiles) and "demo-free" (free motion), where they are absent. */
MUST_CHECK bool demo_worlds_import(Database *database, Tile *spawn, Error *error);
#endif
