/* Steps are taken in rounds, one for each step of the fastest walker. In a round each walker first names the
 * tile that it wants. Then, starting with whoever has waited longest, a walker lets the one on that tile go
 * first, and so on down the queue. A queue that comes back to itself is a ring, and turns as one. */
#include "sim/bodies.h"

#include "sim/tile_walk.h"

static uint32_t place_of(const Sim *sim, Tile tile) {
    return (uint32_t)catalog_tile_index(sim->catalog, tile) + 1;
}

void bodies_enter(Sim *sim, const Actor *actor) {
    if (bodies_block(sim))
        occupancy_add(&sim->bodies.occupancy, (Occupant){place_of(sim, actor->tile), actor->record_id});
}

void bodies_leave(Sim *sim, const Actor *actor) {
    if (bodies_block(sim))
        occupancy_remove(&sim->bodies.occupancy, (Occupant){place_of(sim, actor->tile), actor->record_id});
}

void bodies_free(Bodies *bodies) {
    occupancy_free(&bodies->occupancy);
    ARRAY_FREE(&bodies->walkers);
    ARRAY_FREE(&bodies->queue);
    ARRAY_FREE(&bodies->held_up);
}

static bool is_solid(const Sim *sim, const Actor *actor) {
    return !actor->hidden && landscape_movement_blocks(sim->landscape, actor->movement);
}

static Actor *next_holder(const Sim *sim, const Actor *actor, Tile tile, size_t *position) {
    uint32_t record_id = 0;
    while (occupancy_next(&sim->bodies.occupancy, place_of(sim, tile), position, &record_id)) {
        Actor *other = sim->actors.items[record_id];
        if (other != actor && is_solid(sim, other))
            return other;
    }
    return NULL;
}

bool body_is_walking(const Actor *actor) {
    return (route_left(&actor->route) || actor_is_planning(actor) || actor->body.pushes) &&
           actor->body.closed_ticks < PATIENCE_TICKS;
}

Actor *bodies_holder(const Sim *sim, const Actor *actor, Tile tile) {
    if (!bodies_block(sim) || !is_solid(sim, actor) || !rect_contains(sim->catalog->bounds, tile))
        return NULL;
    size_t position = 0;
    Actor *holder = next_holder(sim, actor, tile, &position), *other = NULL;
    while (holder && body_is_walking(holder) && (other = next_holder(sim, actor, tile, &position)))
        holder = other;
    return holder;
}

bool tile_is_held(void *query, Tile tile) {
    const BodyQuery *self = query;
    return bodies_holder(self->sim, self->actor, tile);
}

bool tile_is_closed(void *query, Tile tile) {
    const BodyQuery *self = query;
    const Actor *holder = bodies_holder(self->sim, self->actor, tile);
    return holder && !body_is_walking(holder);
}

static Tile wanted_tile(const Actor *actor) {
    return tile_step(actor->tile, actor->body.facing);
}

static void take_step(Sim *sim, Actor *actor) {
    actor->body.turn = TURN_OVER;
    actor->body.waited_ticks = actor->body.closed_ticks = 0;
    tile_walk_take(sim, actor, actor->body.facing);
}

static void hold_up(Sim *sim, Actor *actor) {
    actor->body.turn = TURN_OVER;
    actor->body.waited_ticks++;
    tile_walk_wait(actor);
    *ARRAY_ADD(&sim->bodies.held_up) = actor;
}

static bool shares_tile(const Sim *sim, const Actor *actor) {
    return next_holder(sim, actor, actor->tile, &(size_t){0});
}

/* The ring is the end of the queue, from `first` on. It cannot turn if a tile in it would still be held. */
static void turn_ring(Sim *sim, const Actor *first) {
    ActorList *queue = &sim->bodies.queue;
    Actor **end = queue->items + queue->count;
    bool can_turn = true;
    do
        can_turn &= !shares_tile(sim, queue->items[--queue->count]);
    while (queue->items[queue->count] != first);

    /* Its tiles stay held meanwhile, so that nobody who steps into a portal lands on one. */
    ARRAY(Occupant) kept = {0};
    for (Actor **each = queue->items + queue->count; can_turn && each < end; each++) {
        Occupant occupant = {place_of(sim, (*each)->tile), (*each)->record_id};
        occupancy_add(&sim->bodies.occupancy, *ARRAY_ADD(&kept) = occupant);
    }
    for (Actor **each = queue->items + queue->count; each < end; each++) {
        (*each)->body.is_in_stuck_ring = !can_turn;
        (can_turn ? take_step : hold_up)(sim, *each);
    }
    ARRAY_EACH (occupant, &kept)
        occupancy_remove(&sim->bodies.occupancy, *occupant);
    ARRAY_FREE(&kept);
}

static void settle(Sim *sim, Actor *first) {
    ActorList *queue = &sim->bodies.queue;
    *ARRAY_ADD(queue) = first;
    while (queue->count) {
        Actor *actor = queue->items[queue->count - 1];
        actor->body.turn = TURN_QUEUED;
        Actor *holder = next_holder(sim, actor, wanted_tile(actor), &(size_t){0});
        if (!holder || holder->body.turn == TURN_OVER) {
            queue->count--;
            (holder ? hold_up : take_step)(sim, actor);
        } else if (holder->body.turn == TURN_QUEUED) {
            turn_ring(sim, holder);
        } else {
            *ARRAY_ADD(queue) = holder;
        }
    }
}

static bool wants_step(Sim *sim, Actor *actor) {
    Facing facing = FACING_SOUTH;
    if (!actor->steps_left || !tile_walk_next(sim, actor, &facing))
        return false;
    actor->body.facing = facing;
    actor->body.turn = TURN_WANTED;
    return true;
}

static int compare_waits(const void *a, const void *b) {
    const Actor *first = *(Actor *const *)a, *second = *(Actor *const *)b;
    if (first->body.waited_ticks != second->body.waited_ticks)
        return first->body.waited_ticks > second->body.waited_ticks ? -1 : 1;
    return first->record_id < second->record_id ? -1 : 1;
}

/* Lists those who want a step, the longest wait first. */
static void begin_walks(Sim *sim, ActorList *walkers) {
    size_t waiting_count = 0;
    ARRAY_EACH (slot, &sim->actors) {
        Actor *actor = *slot;
        if (!actor || !actor->present || !is_solid(sim, actor))
            continue;
        tile_walk_begin(sim, actor);
        bool wants = wants_step(sim, actor);
        actor->body.pushes = direction_moves(actor->held) && actor->steps_left;
        actor->body.is_in_stuck_ring = false;
        if (!wants) {
            actor->body.waited_ticks = 0;
            continue;
        }
        *ARRAY_ADD(walkers) = actor;
        if (actor->body.waited_ticks) {
            walkers->items[walkers->count - 1] = walkers->items[waiting_count];
            walkers->items[waiting_count++] = actor;
        }
    }
    if (waiting_count)
        qsort(walkers->items, waiting_count, sizeof(Actor *), compare_waits);
}

void bodies_advance(Sim *sim) {
    ActorList *walkers = &sim->bodies.walkers;
    ARRAY_EACH (slot, &sim->actors)
        if (*slot && (*slot)->present && !is_solid(sim, *slot))
            tile_walk_advance(sim, *slot);
    sim->bodies.held_up.count = 0;
    begin_walks(sim, walkers);
    while (walkers->count) {
        size_t fast_count = 0, kept_count = 0;
        ARRAY_EACH (walker, walkers) {
            if ((*walker)->body.turn == TURN_WANTED)
                settle(sim, *walker);
            if ((*walker)->steps_left)
                walkers->items[fast_count++] = *walker;
        }
        for (size_t i = 0; i < fast_count; i++)
            if (wants_step(sim, walkers->items[i]))
                walkers->items[kept_count++] = walkers->items[i];
        walkers->count = kept_count;
    }
    bodies_go_round(sim, &sim->bodies.held_up);
}
