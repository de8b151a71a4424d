/* One world's terrain: its changed tiles and its definitions, over a navigator that worlds share.
 * One thread at a time uses a landscape, even to ask. Two that hold the same tiles and definitions give the
 * same answers, but their ids may differ: pass names between them.
 *
 * mover.h, path_finder.h, detour.h and sight.h ask it questions. */
#ifndef WAYSTONE_WORLD_LANDSCAPE_H
#define WAYSTONE_WORLD_LANDSCAPE_H
#include "world/bit_rows.h"
#include "world/navigator.h"

typedef uint16_t TerrainId;
typedef uint8_t MovementId;

enum { TERRAIN_OPEN, TERRAIN_SOLID, MAX_TERRAINS = 4096, NO_TERRAIN = UINT16_MAX };
enum { MOVEMENT_WALK, MAX_MOVEMENTS = 255, NO_MOVEMENT = UINT8_MAX };
enum { CANNOT_ENTER = 0, MAX_TILE_COST = 16 };

typedef struct {
    const char *name;
    bool solid, blocks_sight;
    uint8_t cost; /* 1 to MAX_TILE_COST. */
} Terrain;

typedef struct {
    const char *terrain;
    uint8_t cost; /* 1 to MAX_TILE_COST, or CANNOT_ENTER. */
} CostOverride;

typedef struct {
    Tile tile;
    TerrainId terrain;
} ChangedTile;

typedef ARRAY(ChangedTile) ChangedTileList;

#include "world/landscape_fields.h"

/* Retains the navigator. It starts with `open`, `solid`, `walk` and the catalog's terrains. Until one of
 * those terrains is defined, it costs 1 and is solid only if all its tiles are. */
Landscape *landscape_new(Navigator *navigator);
void landscape_free(Landscape *landscape); /* Accepts NULL. */

static inline Navigator *landscape_navigator(const Landscape *landscape) {
    return landscape->navigator;
}

/* ---- Definitions. Names are copied, and an id lasts as long as the landscape. ---- */

/* A new name is added as a copy of the built-in `open` or `walk`, so definitions may come in any order.
 * NO_TERRAIN or NO_MOVEMENT past the limit. Each reads all the names: keep the id for a run of tiles. */
TerrainId landscape_terrain_id(Landscape *landscape, const char *name);
MovementId landscape_movement_id(Landscape *landscape, const char *name);

/* Each replaces the whole definition, and repeating one costs little. False, with nothing redefined, past a
 * limit or for a cost out of range. */
MUST_CHECK bool landscape_define_terrain(Landscape *landscape, Terrain terrain);
MUST_CHECK bool landscape_define_movement(Landscape *landscape, const char *name,
                                          const CostOverride *overrides, size_t override_count, bool blocks);

static inline Terrain landscape_terrain(const Landscape *landscape, TerrainId terrain) {
    return landscape->terrains.items[terrain].definition;
}

static inline bool landscape_movement_blocks(const Landscape *landscape, MovementId movement) {
    return landscape->movements.items[movement].blocks;
}

/* ---- Tiles ---- */

/* NO_TERRAIN restores the catalog's. False if the tile had that terrain already, or is on no map.
 * Regions are repaired at the next question, so this is also the way to load tiles in bulk. */
bool landscape_set_tile(Landscape *landscape, Tile tile, TerrainId terrain);

/* Replaces `changes` with the tiles of any rectangle that differ from the catalog, in reading order. */
void landscape_list_changes(const Landscape *landscape, Rect rect, ChangedTileList *changes);

/* Rises whenever a tile, or what a tile costs, changes. */
static inline uint64_t landscape_revision(const Landscape *landscape) {
    return landscape->revision;
}

/* TERRAIN_SOLID for a tile that is on no map. */
static inline TerrainId landscape_terrain_at(const Landscape *landscape, Tile tile) {
    if (!rect_contains(landscape->catalog->bounds, tile))
        return TERRAIN_SOLID;
    const TerrainBlock *block = landscape->blocks ? *landscape_block_slot(landscape, tile) : NULL;
    return block ? block->terrains[landscape_place_in_block(landscape, tile)]
                 : landscape_imported_terrain(landscape, tile);
}

/* What a step onto any tile costs, or CANNOT_ENTER. No movement enters a tile that is on no map. */
static inline unsigned landscape_cost(const Landscape *landscape, MovementId movement, Tile tile) {
    TerrainId terrain = landscape_terrain_at(landscape, tile);
    unsigned cost = landscape->movements.items[movement].costs[terrain].cost;
    if (terrain == TERRAIN_SOLID && cost && catalog_map_at(landscape->catalog, tile) == NO_MAP)
        return CANNOT_ENTER;
    return cost;
}
#endif
