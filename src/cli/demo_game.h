#ifndef WAYSTONE_CLI_DEMO_GAME_H
#define WAYSTONE_CLI_DEMO_GAME_H
#include "store/database.h"

/* Runs etc/demo/game.sql, which installs the game in the demo's worlds or brings it up to date. */
MUST_CHECK bool demo_game_install(Database *database, Error *error);
#endif
