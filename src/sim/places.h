/* Areas and portals. A NULL tile is outside this world. */
#ifndef WAYSTONE_SIM_PLACES_H
#define WAYSTONE_SIM_PLACES_H
#include "sim/state.h"

void places_list_portal_worlds(Sim *sim);
void places_note_areas(Sim *sim, Actor *actor, const Tile *from, const Tile *to);
void places_use_portal(Sim *sim, Actor *actor, Tile previous);
void places_depart(Sim *sim, Actor *actor, const char *world, json_t *arguments); /* Takes the arguments. */
#endif
