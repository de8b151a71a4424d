#include "sim/tiles.h"

#include "sim/actor.h"
#include "sim/footing.h"
#include "sim/records.h"

void sim_set_definitions(Sim *sim, Definitions *definitions) {
    if (sim->definitions && (sim->definitions == definitions ||
                             strcmp(definitions_json(sim->definitions), definitions_json(definitions)) == 0))
        return;
    definitions_release(sim->definitions);
    sim->definitions = definitions_retain(definitions);
    uint64_t revision = landscape_revision(sim->landscape);
    definitions_apply(definitions, sim->landscape);
    if (landscape_revision(sim->landscape) != revision)
        sim->tiles.costs_changed = sim->tiles.all_routes_in_doubt = true;
    change_set_text(sim, sim_announce(sim, CHANGE_DEFINITIONS, NO_MAP), definitions_json(definitions));
    sim->wants_commit = true;
}

static size_t name_in_tick(Sim *sim, TerrainId terrain) {
    TileChanges *tiles = &sim->tiles;
    while (tiles->name_ends.count <= terrain)
        *ARRAY_ADD(&tiles->name_ends) = 0;
    size_t *end = &tiles->name_ends.items[terrain];
    if (!*end)
        *end = buffer_keep_text(&sim->tick->texts, landscape_terrain(sim->landscape, terrain).name) + 1;
    return *end - 1;
}

static void note_change(Sim *sim, Tile tile) {
    TileRuns *runs = &sim->tick->tile_runs;
    TileRun run = {tile, 1, catalog_map_at(sim->catalog, tile),
                   name_in_tick(sim, landscape_terrain_at(sim->landscape, tile))};
    TileRun *last = runs->count > sim->tiles.announced_runs ? &runs->items[runs->count - 1] : NULL;
    if (last && last->map == run.map && last->terrain_at == run.terrain_at &&
        tile_equal(tile, (Tile){last->first.x + (int32_t)last->length, last->first.y}))
        last->length++;
    else
        *ARRAY_ADD(runs) = run;
    if (sim->actors.count)
        *ARRAY_ADD(&sim->tiles.changed) = tile;
    sim->wants_commit = true;
}

static TerrainId find_terrain(Sim *sim, const char *name) {
    if (strcmp(landscape_terrain(sim->landscape, sim->tiles.last_terrain).name, name) == 0)
        return sim->tiles.last_terrain;
    TerrainId terrain = landscape_terrain_id(sim->landscape, name);
    if (terrain != NO_TERRAIN)
        sim->tiles.last_terrain = terrain;
    return terrain;
}

void sim_set_tiles(Sim *sim, Tile first, int32_t length, const char *terrain) {
    TerrainId id = terrain ? find_terrain(sim, terrain) : NO_TERRAIN;
    if (length <= 0 || (terrain && id == NO_TERRAIN))
        return;
    Rect row = rect_shared(sim->catalog->bounds, (Rect){first.x, first.y, length, 1});
    for (Tile tile = rect_first(row); tile.x < row.x + row.width; tile.x++)
        if (landscape_set_tile(sim->landscape, tile, id))
            note_change(sim, tile);
}

static int compare_numbers(const void *a, const void *b) {
    uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

/* A map's own runs keep their order, since two may cover one tile. */
static void group_by_map(TileRun *runs, size_t count) {
    uint64_t *order = memory_resize(NULL, count, sizeof *order);
    for (size_t i = 0; i < count; i++)
        order[i] = (uint64_t)runs[i].map << 32 | i;
    qsort(order, count, sizeof *order, compare_numbers);
    TileRun *unsorted = memory_copy(runs, count * sizeof *runs);
    for (size_t i = 0; i < count; i++)
        runs[i] = unsorted[(uint32_t)order[i]];
    free(unsorted);
    free(order);
}

/* A hitbox, and the rule's next step, reach one tile further than the actor. */
static Rect with_margin(Rect rect) {
    return (Rect){rect.x - 1, rect.y - 1, rect.width + 2, rect.height + 2};
}

static void note_actors(Sim *sim, const Link *actors, Rect rect) {
    LIST_EACH (Actor, actor, actors, in_map) {
        if (!rect_overlaps(rect, record_tiles_covered(sim, actor)))
            continue;
        record_outdate(sim, actor);
        if (rect_contains(rect, actor->tile))
            *ARRAY_ADD(&sim->tiles.misplaced) = actor;
    }
}

static void note_actors_near(Sim *sim, Rect changed) {
    Rect rect = with_margin(changed);
    catalog_maps_in(sim->catalog, rect, &sim->nearby);
    ARRAY_EACH (map, &sim->nearby) {
        note_actors(sim, &sim->maps[*map].characters, rect);
        note_actors(sim, &sim->maps[*map].others, rect);
    }
}

static void announce_runs(Sim *sim) {
    const TileRuns *runs = &sim->tick->tile_runs;
    size_t at = sim->tiles.announced_runs;
    group_by_map(runs->items + at, runs->count - at);
    while (at < runs->count) {
        Change *change = sim_announce(sim, CHANGE_TILES, runs->items[at].map);
        Rect changed = {0};
        change->first_run = (uint32_t)at;
        for (; at < runs->count && runs->items[at].map == change->map; at++) {
            const TileRun *run = &runs->items[at];
            changed = rect_around(changed, (Rect){run->first.x, run->first.y, (int32_t)run->length, 1});
        }
        change->run_count = (uint32_t)at - change->first_run;
        note_actors_near(sim, changed);
    }
    sim->tiles.announced_runs = at;
}

void tiles_settle(Sim *sim) {
    TileChanges *tiles = &sim->tiles;
    if (tiles->announced_runs < sim->tick->tile_runs.count)
        announce_runs(sim);
    if (tiles->costs_changed)
        note_actors_near(sim, sim->catalog->bounds);
    tiles->costs_changed = false;
    ARRAY_EACH (actor, &tiles->misplaced)
        if ((*actor)->present)
            actor_find_footing(sim, *actor);
    tiles->misplaced.count = 0;
}

void tiles_finish_tick(TileChanges *tiles) {
    tiles->announced_runs = tiles->name_ends.count = 0;
}

void tiles_free(TileChanges *tiles) {
    ARRAY_FREE(&tiles->misplaced);
    ARRAY_FREE(&tiles->changed);
    ARRAY_FREE(&tiles->name_ends);
}
