/* Decides when clients' extrapolation of an actor needs a new record. */
#include "sim/records.h"

#include "sim/actor.h"
#include "sim/footing.h"
#include "sim/tile_walk.h"

enum { MOST_DRIFT = 3 * PIXEL / 2, STILL = 1 << 2 | 1 << 4, DIRECTION_BITS = 15 << 2 };

static uint8_t pack(const Sim *sim, const Actor *actor, Direction direction) {
    /* In tiles an actor turns with its step. Told any sooner, a turn would cost a second record. */
    Facing facing = sim->rules.free_motion ? actor->facing : direction_facing(direction, actor->facing);
    return (uint8_t)(facing | (direction.dx + 1) << 2 | (direction.dy + 1) << 4 | direction.run << 6);
}

void record_reset(Sim *sim, Actor *actor, Direction direction) {
    Tile at = actor->tile;
    if (sim->rules.free_motion) {
        at = (Tile){motion_round(actor->position.x), motion_round(actor->position.y)};
        actor->shadow = actor->plain_shadow = (PixelPosition){(int64_t)at.x * PIXEL, (int64_t)at.y * PIXEL};
    } else if (actor->speed != SPEED_NORMAL) {
        actor->shadow_gained = 0;
    }
    actor->record = (Record){at.x, at.y, sim->tick->number, pack(sim, actor, direction)};
}

static Direction direction_in(const Record *record) {
    return (Direction){(int8_t)((record->d >> 2 & 3) - 1), (int8_t)((record->d >> 4 & 3) - 1),
                       record->d >> 6};
}

void record_outdate(Sim *sim, Actor *actor) {
    if (!direction_moves(direction_in(&actor->record)))
        return;
    actor->record_forced = true;
    actor_touch(sim, actor);
}

Rect record_tiles_covered(const Sim *sim, const Actor *actor) {
    Tile first = {actor->record.x, actor->record.y};
    if (sim->rules.free_motion)
        first = motion_tile_of(&sim->rules.motion,
                               (PixelPosition){(int64_t)first.x * PIXEL, (int64_t)first.y * PIXEL});
    return rect_between(first, actor->tile);
}

/* It has just taken the one step that the rule of the first release gives. At the normal speed, that step was
 * onto a tile that costs 1, and the two rules agree. */
static bool speed_misleads(Sim *sim, Actor *actor, Direction told) {
    if (actor->speed == SPEED_NORMAL || !sim->advanced)
        return false;
    Tile before = {actor->tile.x - told.dx, actor->tile.y - told.dy};
    return !tile_equal(actor->tile,
                       motion_step_tiles(before, &actor->shadow_gained, told, actor->speed,
                                         (TileCosts){walker_terrain_cost, &(Walker){sim, actor}}));
}

static bool is_due_in_tiles(Sim *sim, Actor *actor, Direction direction) {
    const Record *record = &actor->record;
    Direction told = direction_in(record);
    int64_t ticks = sim->tick->number - record->tick;
    if (record->x + told.dx * ticks != actor->tile.x || record->y + told.dy * ticks != actor->tile.y ||
        speed_misleads(sim, actor, told))
        return true;
    /* A start is told with its first step, so that it takes no revision of its own. */
    return record->d != pack(sim, actor, direction) &&
           (actor->has_pending || (record->d & DIRECTION_BITS) != STILL);
}

static bool has_drifted(PixelPosition position, PixelPosition shadow) {
    double dx = (double)(position.x - shadow.x), dy = (double)(position.y - shadow.y);
    return dx * dx + dy * dy > MOST_DRIFT * MOST_DRIFT;
}

static bool is_due_in_pixels(const Sim *sim, const Actor *actor, Direction direction) {
    if (actor->record.d != pack(sim, actor, direction) || has_drifted(actor->position, actor->shadow) ||
        has_drifted(actor->position, actor->plain_shadow))
        return true;
    return direction_moves(direction) && sim->tick->number - actor->record.tick >= sim->ticks_a_second;
}

void record_finish_tick(Sim *sim, Actor *actor) {
    bool free_motion = sim->rules.free_motion;
    Direction direction = free_motion ? actor->direction : tile_walk_direction(sim, actor);
    if (actor->record_forced ||
        (free_motion ? is_due_in_pixels(sim, actor, direction) : is_due_in_tiles(sim, actor, direction))) {
        record_reset(sim, actor, direction);
        actor->record_forced = false;
        if (free_motion)
            actor->unsaved |= UNSAVED_POSITION;
        if (!actor->has_pending)
            actor_announce_move(sim, actor, STATUS_STEPPING)->kind = CHANGE_RECORD;
        actor->pending.new_record = true;
        actor->pending.facing = actor->facing;
        if (actor->crossing_at) {
            sim->tick->changes.items[actor->crossing_at - 1].implied = true;
            sim->tick->changes.items[actor->crossing_at].implied = true;
        }
    }
    actor_flush_move(sim, actor);
}
