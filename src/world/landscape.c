#include "world/landscape.h"
#include "world/cost_grid.h"

static uint8_t own_cost(Terrain terrain) {
    return terrain.solid ? CANNOT_ENTER : terrain.cost;
}

static TerrainId add_terrain(Landscape *landscape, const char *name, bool solid, TileCounts tiles) {
    Terrain terrain = {.name = name, .solid = solid, .blocks_sight = solid, .cost = 1};
    size_t id = landscape->terrains.count;
    *ARRAY_ADD(&landscape->terrains) = (TerrainEntry){terrain, tiles};
    ARRAY_EACH (movement, &landscape->movements) {
        movement->costs = memory_resize(movement->costs, id + 1, sizeof(MovementCost));
        movement->costs[id] = (MovementCost){.cost = own_cost(terrain)};
    }
    return (TerrainId)id;
}

static MovementCost *own_costs(const Landscape *landscape) {
    MovementCost *costs = memory_zeroed(landscape->terrains.count, sizeof(MovementCost));
    for (size_t id = 0; id < landscape->terrains.count; id++)
        costs[id].cost = own_cost(landscape->terrains.items[id].definition);
    return costs;
}

static MovementId add_movement(Landscape *landscape, const char *name) {
    *ARRAY_ADD(&landscape->movements) =
        (MovementEntry){.name = text_copy(name), .costs = own_costs(landscape), .blocks = true};
    return (MovementId)(landscape->movements.count - 1);
}

/* The names of these are borrowed. */
static size_t first_terrain_count(const Landscape *landscape) {
    return TERRAIN_SOLID + 1 + landscape->catalog->terrain_names.count;
}

static size_t blocks_across(int32_t tiles) {
    return ((size_t)tiles + TERRAIN_BLOCK_SIDE - 1) / TERRAIN_BLOCK_SIDE;
}

static size_t block_count(const Landscape *landscape) {
    return landscape->blocks_per_row * blocks_across(landscape->catalog->bounds.height);
}

Landscape *landscape_new(Navigator *navigator) {
    Landscape *landscape = NEW(Landscape);
    const Catalog *catalog = landscape->catalog = navigator_catalog(navigator);
    landscape->navigator = navigator_retain(navigator);
    landscape->blocks_per_row = blocks_across(catalog->bounds.width);
    ARRAY_RESERVE(&landscape->terrains, first_terrain_count(landscape));
    ARRAY_RESERVE(&landscape->movements, 1);
    const TileCounts *counts = navigator_terrain_counts(navigator);
    add_terrain(landscape, "open", false, (TileCounts){.open = counts[0].open});
    add_terrain(landscape, "solid", true, (TileCounts){.solid = counts[0].solid});
    for (size_t number = 1; number <= catalog->terrain_names.count; number++)
        add_terrain(landscape, catalog->terrain_names.items[number - 1], !counts[number].open,
                    counts[number]);
    add_movement(landscape, "walk");
    return landscape;
}

void landscape_free(Landscape *landscape) {
    if (!landscape)
        return;
    ARRAY_EACH (movement, &landscape->movements) {
        cost_grid_free(movement->grid);
        free(movement->name);
        free(movement->costs);
    }
    for (size_t id = first_terrain_count(landscape); id < landscape->terrains.count; id++)
        free((char *)landscape->terrains.items[id].definition.name);
    for (size_t i = 0; landscape->blocks && i < block_count(landscape); i++)
        free(landscape->blocks[i]);
    free(landscape->blocks);
    ARRAY_FREE(&landscape->movements);
    ARRAY_FREE(&landscape->terrains);
    navigator_release(landscape->navigator);
    free(landscape);
}

TerrainId landscape_terrain_id(Landscape *landscape, const char *name) {
    for (size_t id = 0; id < landscape->terrains.count; id++)
        if (strcmp(landscape->terrains.items[id].definition.name, name) == 0)
            return (TerrainId)id;
    if (landscape->terrains.count == MAX_TERRAINS)
        return NO_TERRAIN;
    return add_terrain(landscape, text_copy(name), false, (TileCounts){0});
}

MovementId landscape_movement_id(Landscape *landscape, const char *name) {
    for (size_t id = 0; id < landscape->movements.count; id++)
        if (strcmp(landscape->movements.items[id].name, name) == 0)
            return (MovementId)id;
    return landscape->movements.count == MAX_MOVEMENTS ? NO_MOVEMENT : add_movement(landscape, name);
}

static void set_cost(Landscape *landscape, MovementEntry *movement, size_t terrain, MovementCost cost) {
    TileCounts tiles = landscape->terrains.items[terrain].tiles;
    if (movement->costs[terrain].cost != cost.cost && (tiles.open || tiles.solid)) {
        landscape->revision++;
        landscape->dropped_grid_count += movement->grid != NULL;
        cost_grid_free(movement->grid);
        movement->grid = NULL;
        movement->summary_is_current = false;
    }
    movement->costs[terrain] = cost;
}

bool landscape_define_terrain(Landscape *landscape, Terrain terrain) {
    if (terrain.cost < 1 || terrain.cost > MAX_TILE_COST)
        return false;
    TerrainId id = landscape_terrain_id(landscape, terrain.name);
    if (id == NO_TERRAIN)
        return false;
    terrain.name = landscape_terrain(landscape, id).name;
    landscape->terrains.items[id].definition = terrain;
    ARRAY_EACH (movement, &landscape->movements)
        if (!movement->costs[id].is_override)
            set_cost(landscape, movement, id, (MovementCost){.cost = own_cost(terrain)});
    return true;
}

bool landscape_define_movement(Landscape *landscape, const char *name, const CostOverride *overrides,
                               size_t override_count, bool blocks) {
    for (size_t i = 0; i < override_count; i++)
        if (overrides[i].cost > MAX_TILE_COST ||
            landscape_terrain_id(landscape, overrides[i].terrain) == NO_TERRAIN)
            return false;
    MovementId id = landscape_movement_id(landscape, name);
    if (id == NO_MOVEMENT)
        return false;
    MovementCost *costs = own_costs(landscape);
    for (size_t i = 0; i < override_count; i++)
        costs[landscape_terrain_id(landscape, overrides[i].terrain)] =
            (MovementCost){overrides[i].cost, true};
    MovementEntry *movement = &landscape->movements.items[id];
    for (size_t terrain = 0; terrain < landscape->terrains.count; terrain++)
        set_cost(landscape, movement, terrain, costs[terrain]);
    movement->blocks = blocks;
    free(costs);
    return true;
}

/* The tiles of the block that holds a tile, as far as they are in bounds. */
static Rect block_around(const Landscape *landscape, Tile tile) {
    Tile local = local_tile(landscape->catalog, tile);
    return rect_shared(landscape->catalog->bounds,
                       (Rect){tile.x - local.x % TERRAIN_BLOCK_SIDE, tile.y - local.y % TERRAIN_BLOCK_SIDE,
                              TERRAIN_BLOCK_SIDE, TERRAIN_BLOCK_SIDE});
}

static TerrainBlock *copy_block(const Landscape *landscape, Rect rect) {
    TerrainBlock *block = NEW(TerrainBlock);
    for (int32_t y = 0; y < rect.height; y++)
        for (int32_t x = 0; x < rect.width; x++)
            block->terrains[y * TERRAIN_BLOCK_SIDE + x] =
                landscape_imported_terrain(landscape, (Tile){rect.x + x, rect.y + y});
    return block;
}

static uint32_t *tile_count_of(Landscape *landscape, TerrainId terrain, Tile tile) {
    TileCounts *counts = &landscape->terrains.items[terrain].tiles;
    return catalog_is_open(landscape->catalog, tile) ? &counts->open : &counts->solid;
}

bool landscape_set_tile(Landscape *landscape, Tile tile, TerrainId terrain) {
    if (catalog_map_at(landscape->catalog, tile) == NO_MAP)
        return false;
    TerrainId imported = landscape_imported_terrain(landscape, tile);
    TerrainId before = landscape_terrain_at(landscape, tile);
    TerrainId after = terrain == NO_TERRAIN ? imported : terrain;
    if (after == before)
        return false;

    if (!landscape->blocks)
        landscape->blocks = memory_zeroed(block_count(landscape), sizeof(TerrainBlock *));
    TerrainBlock **slot = landscape_block_slot(landscape, tile);
    TerrainBlock *block = *slot = *slot ? *slot : copy_block(landscape, block_around(landscape, tile));
    block->terrains[landscape_place_in_block(landscape, tile)] = after;
    block->changed_count += (before == imported) - (after == imported);
    if (!block->changed_count) {
        free(block);
        *slot = NULL;
    }

    --*tile_count_of(landscape, before, tile);
    ++*tile_count_of(landscape, after, tile);
    landscape->revision++;
    ARRAY_EACH (movement, &landscape->movements) {
        if (movement->costs[before].cost == movement->costs[after].cost)
            continue;
        movement->summary_is_current = false;
        if (movement->grid)
            cost_grid_set(movement->grid, tile, movement->costs[after].cost);
    }
    return true;
}

void landscape_list_changes(const Landscape *landscape, Rect rect, ChangedTileList *changes) {
    changes->count = 0;
    if (!landscape->blocks)
        return;
    rect = rect_shared(landscape->catalog->bounds, rect);
    for (Tile tile = rect_first(rect); tile.y < rect.y + rect.height; tile.y++) {
        for (tile.x = rect.x; tile.x < rect.x + rect.width; tile.x++) {
            if (!*landscape_block_slot(landscape, tile)) {
                tile.x = rect_last(block_around(landscape, tile)).x;
                continue;
            }
            TerrainId terrain = landscape_terrain_at(landscape, tile);
            if (terrain != landscape_imported_terrain(landscape, tile))
                *ARRAY_ADD(changes) = (ChangedTile){tile, terrain};
        }
    }
}

static CostSummary summarise(const Landscape *landscape, const MovementEntry *movement) {
    CostSummary summary = {.least_cost = 1};
    uint32_t counts[MAX_TILE_COST + 1] = {0};
    for (size_t terrain = 0; terrain < landscape->terrains.count; terrain++) {
        TileCounts tiles = landscape->terrains.items[terrain].tiles;
        uint8_t cost = movement->costs[terrain].cost;
        counts[cost] += tiles.open + tiles.solid;
        summary.opened_count += cost ? tiles.solid : 0;
        summary.closed_count += cost ? 0 : tiles.open;
    }
    for (uint8_t cost = MAX_TILE_COST; cost; cost--) {
        if (!counts[cost])
            continue;
        summary.least_cost = cost;
        summary.dearer_count = summary.enterable_count;
        summary.enterable_count += counts[cost];
    }
    return summary;
}

CostSummary landscape_summary(Landscape *landscape, MovementId movement) {
    MovementEntry *entry = &landscape->movements.items[movement];
    if (!entry->summary_is_current) {
        entry->summary = summarise(landscape, entry);
        entry->summary_is_current = true;
        if (entry->grid && !entry->summary.opened_count)
            entry->grid->opened_count = 0;
    }
    return entry->summary;
}

/* Whether each tile that has not changed costs 1 if the catalog made it open, and is closed if not. */
static bool agrees_with_catalog(const Landscape *landscape, const MovementCost *costs) {
    const TileCounts *counts = navigator_terrain_counts(landscape->navigator);
    for (size_t number = 1; number <= landscape->catalog->terrain_names.count; number++) {
        uint8_t cost = costs[TERRAIN_SOLID + number].cost;
        if ((counts[number].open && cost != 1) || (counts[number].solid && cost != CANNOT_ENTER))
            return false;
    }
    return costs[TERRAIN_OPEN].cost == 1 && costs[TERRAIN_SOLID].cost == CANNOT_ENTER;
}

static void fill_grid(const Landscape *landscape, MovementId movement, Rect rect, CostGrid *grid) {
    for (Tile tile = rect_first(rect); tile.y < rect.y + rect.height; tile.y++) {
        for (tile.x = rect.x; tile.x < rect.x + rect.width; tile.x++) {
            unsigned cost = landscape_cost(landscape, movement, tile);
            if (cost != (catalog_is_open(landscape->catalog, tile) ? 1 : CANNOT_ENTER))
                cost_grid_set(grid, tile, cost);
        }
    }
}

CostGrid *landscape_grid(Landscape *landscape, MovementId movement) {
    MovementEntry *entry = &landscape->movements.items[movement];
    if (entry->grid)
        return entry->grid;
    entry->grid = cost_grid_new(landscape->catalog);
    bool agrees = agrees_with_catalog(landscape, entry->costs);
    Rect bounds = landscape->catalog->bounds;
    for (Tile tile = rect_first(bounds); tile.y < bounds.y + bounds.height; tile.y += TERRAIN_BLOCK_SIDE)
        for (tile.x = bounds.x; tile.x < bounds.x + bounds.width; tile.x += TERRAIN_BLOCK_SIDE)
            if (!agrees || (landscape->blocks && *landscape_block_slot(landscape, tile)))
                fill_grid(landscape, movement, block_around(landscape, tile), entry->grid);
    return entry->grid;
}
