#include "sim/footing.h"

#include "sim/actor.h"
#include "sim/bodies.h"
#include "sim/free_walk.h"
#include "world/sight.h"

unsigned actor_cost(Sim *sim, const Actor *actor, Tile tile) {
    unsigned cost = landscape_cost(sim->landscape, actor->movement, tile);
    if (!cost || (!sim->gates.locked.count && !actor->access.count))
        return cost;
    catalog_objects_at(sim->catalog, tile, &sim->nearby);
    ARRAY_EACH (index, &sim->nearby)
        if (gates_bar(&sim->gates, &actor->access, actor->tile, &sim->catalog->objects.items[*index]))
            return CANNOT_ENTER;
    return cost;
}

unsigned walker_terrain_cost(const void *walker, Tile tile) {
    const Walker *self = walker;
    return landscape_cost(self->sim->landscape, self->actor->movement, tile);
}

Mover actor_mover(Sim *sim, const Actor *actor, Tile standing) {
    gates_list_barred(&sim->gates, &actor->access, standing, &sim->barred);
    return (Mover){sim->landscape, actor->movement, &sim->barred, sim->rules.avoid_portals};
}

/* With no free tile at all, it shares one. */
static bool find_place(const Sim *sim, const Actor *actor, const Mover *mover, Tile tile, Tile *place) {
    return (bodies_block(sim) &&
            mover_place(mover, tile, (TileSet){tile_is_held, &(BodyQuery){sim, actor}}, place)) ||
           mover_place(mover, tile, NO_TILES, place);
}

Tile actor_landing(Sim *sim, const Actor *actor, Tile tile) {
    Mover mover = {.landscape = sim->landscape, .movement = actor->movement};
    Tile landing;
    return find_place(sim, actor, &mover, tile, &landing) ? landing : actor_ground(sim, actor, tile);
}

Tile actor_ground(Sim *sim, const Actor *actor, Tile tile) {
    Tile ground;
    if (mover_place(&(Mover){.landscape = sim->landscape, .movement = actor->movement}, tile, NO_TILES,
                    &ground))
        return ground;
    return catalog_map_at(sim->catalog, tile) != NO_MAP
               ? tile
               : navigator_closest_open(landscape_navigator(sim->landscape), tile);
}

void actor_find_footing(Sim *sim, Actor *actor) {
    if (!landscape_cost(sim->landscape, actor->movement, actor->tile)) {
        /* With its gates, so that a wall never pushes anyone into a locked room. */
        Mover mover = actor_mover(sim, actor, actor->tile);
        Tile place;
        if (find_place(sim, actor, &mover, actor->tile, &place))
            actor_displace(sim, actor, place);
    } else if (sim->rules.free_motion && !free_walk_fits(sim, actor, actor->position)) {
        actor->position = motion_centre_of(&sim->rules.motion, actor->tile);
        actor->record_forced = true;
        actor_touch(sim, actor);
    }
}

bool sim_can_see(const Sim *sim, Tile from, Tile to) {
    return sight_is_clear(sim->landscape, &sim->locked_doors, from, to);
}
