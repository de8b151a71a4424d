/* Part of landscape.h: the fields that its inline functions read. Nothing outside src/world uses them. */
#ifndef WAYSTONE_WORLD_LANDSCAPE_FIELDS_H
#define WAYSTONE_WORLD_LANDSCAPE_FIELDS_H

enum { TERRAIN_BLOCK_SIDE = 32 };

/* A copy of a square of the world, which exists while some tile in it differs from the catalog. */
typedef struct {
    TerrainId terrains[TERRAIN_BLOCK_SIDE * TERRAIN_BLOCK_SIDE];
    uint16_t changed_count;
} TerrainBlock;

typedef struct {
    Terrain definition;
    TileCounts tiles; /* That have it now, by what the catalog made them. */
} TerrainEntry;

typedef struct {
    uint8_t cost;
    bool is_override;
} MovementCost;

/* How one movement finds the world, beside the catalog's open and solid tiles. */
typedef struct {
    uint32_t opened_count, closed_count;
    uint32_t enterable_count, dearer_count; /* The second counts those above the least cost. */
    uint8_t least_cost;
} CostSummary;

typedef struct {
    char *name;
    MovementCost *costs;   /* By terrain. */
    struct CostGrid *grid; /* NULL until a question needs it. */
    CostSummary summary;
    bool summary_is_current, blocks;
} MovementEntry;

typedef struct {
    const Catalog *catalog;
    TerrainBlock **blocks; /* NULL until a tile changes. */
    size_t blocks_per_row;
    Navigator *navigator;
    ARRAY(TerrainEntry) terrains; /* The two built in, then the catalog's, then others. */
    ARRAY(MovementEntry) movements;
    uint64_t revision, dropped_grid_count;
} Landscape;

/* These three take a tile in bounds. */
static inline TerrainBlock **landscape_block_slot(const Landscape *landscape, Tile tile) {
    Tile local = local_tile(landscape->catalog, tile);
    return &landscape->blocks[(uint32_t)local.y / TERRAIN_BLOCK_SIDE * landscape->blocks_per_row +
                              (uint32_t)local.x / TERRAIN_BLOCK_SIDE];
}

static inline size_t landscape_place_in_block(const Landscape *landscape, Tile tile) {
    Tile local = local_tile(landscape->catalog, tile);
    return (uint32_t)local.y % TERRAIN_BLOCK_SIDE * TERRAIN_BLOCK_SIDE +
           (uint32_t)local.x % TERRAIN_BLOCK_SIDE;
}

static inline TerrainId landscape_imported_terrain(const Landscape *landscape, Tile tile) {
    uint8_t number = catalog_terrain_at(landscape->catalog, tile);
    if (number)
        return (TerrainId)(TERRAIN_SOLID + number);
    return catalog_is_open(landscape->catalog, tile) ? TERRAIN_OPEN : TERRAIN_SOLID;
}

CostSummary landscape_summary(Landscape *landscape, MovementId movement);
/* Made when first asked for. It follows changed tiles, and lasts until dropped_grid_count rises. */
struct CostGrid *landscape_grid(Landscape *landscape, MovementId movement);
#endif
