/* Plays the game's part for one stream of the demo, so that the page has one to show. */
#ifndef WAYSTONE_CLI_DEMO_BIRDS_H
#define WAYSTONE_CLI_DEMO_BIRDS_H
#include "stream_service/stream_runner.h"

extern const StreamFeeder DEMO_BIRDS;

MUST_CHECK bool demo_birds_define(Database *database, const char *world, Error *error);
#endif
