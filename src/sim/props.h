/* Props. A simulation keeps only where each is and whether it triggers; the rest passes through to clients.
 */
#ifndef WAYSTONE_SIM_PROPS_H
#define WAYSTONE_SIM_PROPS_H
#include "sim/state.h"

void props_remove(Sim *sim, const char *id);
const Tile *props_find_tile(const Sim *sim, const char *id); /* NULL if there is no such prop. */
void props_note_step(Sim *sim, Actor *actor);                /* Raises the events of those on its tile. */
void props_free(Props *props);
#endif
