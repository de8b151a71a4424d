#include "unit/sim_watcher.h"

#include "sim/state.h"
#include "unit/unit.h"

#include <math.h>

SimWatcher sim_watcher_new(Navigator *navigator, const Rules *rules, int64_t first_revision) {
    size_t map_count = navigator_catalog(navigator)->maps.count;
    SimWatcher watcher = {*rules, landscape_new(navigator), memory_zeroed(map_count, sizeof(int64_t)), {0}};
    for (size_t map = 0; map < map_count; map++)
        watcher.revisions[map] = first_revision;
    return watcher;
}

void sim_watcher_free(SimWatcher *watcher) {
    ARRAY_EACH (body, &watcher->bodies)
        profile_release(body->profile);
    ARRAY_FREE(&watcher->bodies);
    landscape_free(watcher->landscape);
    free(watcher->revisions);
}

const WatchedBody *sim_watcher_find(const SimWatcher *watcher, const char *id) {
    ARRAY_EACH (body, &watcher->bodies)
        if (body->profile && strcmp(body->profile->id, id) == 0)
            return body;
    return NULL;
}

static const Catalog *catalog_of(const SimWatcher *watcher) {
    return navigator_catalog(landscape_navigator(watcher->landscape));
}

static void apply_tiles(SimWatcher *watcher, const Tick *tick, const Change *change) {
    for (uint32_t i = 0; i < change->run_count; i++) {
        TileRun run = tick->tile_runs.items[change->first_run + i];
        TerrainId terrain = landscape_terrain_id(watcher->landscape, tick->texts.data + run.terrain_at);
        for (Tile tile = run.first; run.length--; tile.x++) {
            ck_assert_uint_eq(catalog_map_at(catalog_of(watcher), tile), change->map);
            ck_assert(landscape_set_tile(watcher->landscape, tile, terrain));
        }
    }
}

static void apply_to_body(SimWatcher *watcher, const Tick *tick, const Change *change) {
    while (watcher->bodies.count <= change->record_id)
        *ARRAY_ADD(&watcher->bodies) = (WatchedBody){0};
    WatchedBody *body = &watcher->bodies.items[change->record_id];
    bool is_new = change->kind == CHANGE_ENTERED && change->other_map == NO_MAP && !change->stays;
    ck_assert(is_new == !body->profile);
    ck_assert(change->kind == CHANGE_ENTERED || change->map == body->map);
    if (change->stays)
        ck_assert(!change->hidden && body->hidden == (change->kind == CHANGE_ENTERED));
    else
        ck_assert(is_new || change->hidden == body->hidden);
    body->hidden = change->stays ? change->kind == CHANGE_LEFT : change->hidden;
    body->map = change->map;
    body->tile = change->tile;
    if (change->new_record || change->kind == CHANGE_ENTERED)
        body->record = change->record;
    bool is_gone = change->kind == CHANGE_LEFT && change->other_map == NO_MAP && !change->stays;
    if (change_has_profile(change) || is_gone) {
        profile_release(body->profile);
        body->profile =
            is_gone ? NULL : profile_read(change->character_no, tick->texts.data + change->profile_at);
    }
}

static void apply_change(SimWatcher *watcher, const Tick *tick, const Change *change) {
    if (change->kind == CHANGE_DEFINITIONS) {
        Definitions *definitions = definitions_from_json(tick->texts.data + change->text_at);
        definitions_apply(definitions, watcher->landscape);
        definitions_release(definitions);
    }
    if (!change_has_map(change))
        return;
    watcher->revisions[change->map] += !change->hidden;
    ck_assert_int_eq(change->revision, watcher->revisions[change->map]);
    if (change->kind == CHANGE_TILES)
        apply_tiles(watcher, tick, change);
    else if (change->record_id != NO_RECORD)
        apply_to_body(watcher, tick, change);
}

static unsigned plain_cost(const void *catalog, Tile tile) {
    return catalog_is_open(catalog, tile);
}

static unsigned terrain_cost(const void *mover, Tile tile) {
    return landscape_cost(((const Mover *)mover)->landscape, ((const Mover *)mover)->movement, tile);
}

static Direction direction_in(Record record) {
    return (Direction){(int8_t)((record.d >> 2 & 3) - 1), (int8_t)((record.d >> 4 & 3) - 1), record.d >> 6};
}

static void check_tiles(const WatchedBody *body, int64_t ticks, TileCosts costs) {
    Direction direction = direction_in(body->record);
    Tile tile = {body->record.x, body->record.y};
    ck_assert_msg(tile.x + direction.dx * ticks == body->tile.x &&
                      tile.y + direction.dy * ticks == body->tile.y,
                  "the plain rule misplaces %s", body->profile->id);
    for (int32_t gained = 0; ticks--;)
        tile = motion_step_tiles(tile, &gained, direction, body->profile->speed, costs);
    ck_assert_msg(tile_equal(tile, body->tile), "the whole rule misplaces %s", body->profile->id);
}

static double drift(const SimWatcher *watcher, Record record, int64_t ticks, int32_t speed, TileCosts costs,
                    PixelPosition real) {
    PixelPosition position = {(int64_t)record.x * PIXEL, (int64_t)record.y * PIXEL};
    while (ticks--)
        position = motion_step(&watcher->rules.motion, position, direction_in(record), speed, costs);
    return hypot((double)(position.x - real.x), (double)(position.y - real.y)) / PIXEL;
}

/* It starts from the record each time, on the map as it now is, as one who has just come to see it would. */
static void check_body(const SimWatcher *watcher, const WatchedBody *body, const Actor *actor,
                       int64_t number) {
    Mover mover = {.landscape = watcher->landscape,
                   .movement = landscape_movement_id(watcher->landscape, body->profile->movement)};
    TileCosts costs = {terrain_cost, &mover};
    int64_t ticks = direction_moves(direction_in(body->record)) ? number - body->record.tick : 0;
    ck_assert(actor && tile_equal(actor->tile, body->tile) && body->record.tick <= number);
    if (!watcher->rules.free_motion) {
        check_tiles(body, ticks, costs);
        return;
    }
    TileCosts plain = {plain_cost, catalog_of(watcher)};
    ck_assert_double_le(drift(watcher, body->record, ticks, SPEED_NORMAL, plain, actor->position), 1.5);
    ck_assert_double_le(drift(watcher, body->record, ticks, body->profile->speed, costs, actor->position),
                        1.5);
}

void sim_watcher_apply(SimWatcher *watcher, const Sim *sim, const Tick *tick) {
    bool records_began = false;
    ARRAY_EACH (change, &tick->changes) {
        ck_assert(!records_began || change->kind == CHANGE_MOVED || change->kind == CHANGE_RECORD);
        records_began |= change->new_record;
        apply_change(watcher, tick, change);
    }
    size_t present_count = 0;
    for (size_t id = 0; id < watcher->bodies.count; id++) {
        const WatchedBody *body = &watcher->bodies.items[id];
        if (body->profile)
            check_body(watcher, body, sim->actors.items[id], tick->number);
        present_count += body->profile && !profile_is_npc(body->profile);
    }
    ck_assert_uint_eq(tick->present_count, present_count);
}
