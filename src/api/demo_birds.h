/* Plays the game's part for one stream of the demo, so that the page has one to show. */
#ifndef WAYSTONE_API_DEMO_BIRDS_H
#define WAYSTONE_API_DEMO_BIRDS_H
#include "store/database.h"
#include "stream/stream_set.h"
#include "world/tile.h"

bool demo_birds_live_in(const char *world);
MUST_CHECK bool demo_birds_define(Database *database, const char *world, Error *error);

/* False if a game took the stream over. */
bool demo_birds_fly(StreamSet *streams, Tile around, double seconds);
#endif
