/* Decides when clients' extrapolation of an actor needs a new record. */
#include "sim/records.h"

#include "sim/actor.h"
#include "sim/tile_walk.h"

enum { MOST_DRIFT = 3 * PIXEL / 2, STILL = 1 << 2 | 1 << 4, DIRECTION_BITS = 15 << 2 };

static uint8_t pack(const Sim *sim, const Actor *actor, Direction direction) {
    /* In tiles an actor turns with its step. IntentAnswer then, a turn would cost a second record. */
    Facing facing = sim->rules.free_motion ? actor->facing : direction_facing(direction, actor->facing);
    return (uint8_t)(facing | (direction.dx + 1) << 2 | (direction.dy + 1) << 4 | direction.run << 6);
}

void record_reset(Sim *sim, Actor *actor, Direction direction) {
    Tile at = actor->tile;
    if (sim->rules.free_motion) {
        at = (Tile){motion_round(actor->position.x), motion_round(actor->position.y)};
        actor->shadow = (PixelPosition){(int64_t)at.x * PIXEL, (int64_t)at.y * PIXEL};
    }
    actor->record = (Record){at.x, at.y, sim->tick->number, pack(sim, actor, direction)};
}

static bool is_due_in_tiles(const Sim *sim, const Actor *actor, Direction direction) {
    const Record *record = &actor->record;
    int64_t ticks = sim->tick->number - record->tick;
    if (record->x + ((record->d >> 2 & 3) - 1) * ticks != actor->tile.x ||
        record->y + ((record->d >> 4 & 3) - 1) * ticks != actor->tile.y)
        return true;
    /* A start is told with its first step, so that it takes no revision of its own. */
    return record->d != pack(sim, actor, direction) &&
           (actor->has_pending || (record->d & DIRECTION_BITS) != STILL);
}

static bool is_due_in_pixels(const Sim *sim, const Actor *actor, Direction direction) {
    double dx = (double)(actor->position.x - actor->shadow.x),
           dy = (double)(actor->position.y - actor->shadow.y);
    if (actor->record.d != pack(sim, actor, direction) || dx * dx + dy * dy > MOST_DRIFT * MOST_DRIFT)
        return true;
    return direction_moves(direction) &&
           (!sim->advanced || sim->tick->number - actor->record.tick >= sim->ticks_a_second);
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
