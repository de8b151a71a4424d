/* Where an actor may stand and go, and what it can see. */
#ifndef WAYSTONE_SIM_FOOTING_H
#define WAYSTONE_SIM_FOOTING_H
#include "sim/state.h"

/* What a step onto the tile costs it, or CANNOT_ENTER. It obeys gates. */
unsigned actor_cost(Sim *sim, const Actor *actor, Tile tile);

static inline bool actor_may_enter(Sim *sim, const Actor *actor, Tile tile) {
    return actor_cost(sim, actor, tile) != CANNOT_ENTER;
}

/* A TileCost for the actor as clients see it: they know nothing of its gates. The context is a Walker. */
typedef struct {
    Sim *sim;
    const Actor *actor;
} Walker;

unsigned walker_terrain_cost(const void *walker, Tile tile);

/* For questions about walks from a tile. It lasts until the next call. */
Mover actor_mover(Sim *sim, const Actor *actor, Tile standing);

/* Where it lands when it is put on any tile: the closest that it can enter, whatever the gates say. With
 * none, the tile itself if that is on a map. */
Tile actor_ground(Sim *sim, const Actor *actor, Tile tile);
Tile actor_landing(Sim *sim, const Actor *actor,
                   Tile tile); /* The same, but off other bodies if it can be. */

/* Moves one who is present off terrain that it cannot enter, if there is anywhere to go. */
void actor_find_footing(Sim *sim, Actor *actor);

bool sim_can_see(const Sim *sim, Tile from, Tile to);
#endif
