/* A world's maps, tiles and objects. One thread builds it; after catalog_finish any thread may read. */
#ifndef WAYSTONE_WORLD_CATALOG_H
#define WAYSTONE_WORLD_CATALOG_H
#include "base/error.h"
#include "base/table.h"
#include "world/tile.h"

enum {
    WORLD_MAX_SIDE = 16384,
    WORLD_MAX_COORDINATE = 1000000, /* Either way from 0,0. */
    WORLD_MAX_MAPS = 262144,
    WORLD_MAX_OBJECTS = 100000,
    CATALOG_MAX_TERRAINS = 255,
    NAME_MAX_BYTES = 200, /* Of a map, an object or a character. */
    CELL_TILES = 32,      /* The side of a CellIndex's squares, which start at the bounds' corner. */
};

#define NO_MAP UINT32_MAX

typedef struct {
    char *id;
    Rect rect;
} Map;

typedef enum { OBJECT_SPAWN, OBJECT_NPC, OBJECT_AREA, OBJECT_PORTAL, OBJECT_DOOR, OBJECT_OTHER } ObjectKind;

typedef struct {
    ObjectKind kind;
    char *name;       /* Unique in the world. */
    char *type;       /* The designer's class; may be empty. */
    Rect rect;        /* At least one tile. */
    uint8_t *mask;    /* NULL for all of rect; else bit y * width + x, lowest bit first. */
    char *properties; /* JSON object: the designer's properties as they were. */
    char *settings;   /* JSON object: what the server acts on, as in the objects table. */
} MapObject;

typedef ARRAY(uint32_t) IndexList;

/* For each square of the world, the maps or objects that touch it. */
typedef struct {
    uint32_t *starts, *indexes;
} CellIndex;

typedef struct {
    Rect bounds;
    Tile spawn;
    uint64_t *open; /* A set bit is an open tile; bit 0 of a row's first word is its west end. */
    size_t words_per_row;
    /* NULL if there are no names. Else a number for each tile, in reading order: 0 for a tile that is plain
     * `open` or `solid`, and N for terrain_names.items[N - 1]. */
    uint8_t *terrain;
    ARRAY(char *) terrain_names;
    ARRAY(Map) maps; /* Where two overlap, a tile belongs to the later one. */
    ARRAY(MapObject) objects;
    CellIndex map_cells, object_cells;
    Table maps_by_id, objects_by_name;
} Catalog;

/* Every tile starts solid. Fails past the limits above. */
Catalog *catalog_new(Rect bounds, Error *error);
void catalog_free(Catalog *catalog); /* Accepts NULL. */
void catalog_add_map(Catalog *catalog, const char *id, Rect rect);
void catalog_add_object(Catalog *catalog, MapObject object); /* Takes the object's memory. */
/* Builds the look-ups. Fails past a limit, or on a repeated id or name. */
MUST_CHECK bool catalog_finish(Catalog *catalog, Error *error);

static inline uint64_t *catalog_word(const Catalog *catalog, Tile tile) {
    return &catalog->open[(size_t)(tile.y - catalog->bounds.y) * catalog->words_per_row +
                          (size_t)(tile.x - catalog->bounds.x) / 64];
}

static inline bool catalog_is_open(const Catalog *catalog, Tile tile) {
    return rect_contains(catalog->bounds, tile) &&
           (*catalog_word(catalog, tile) >> ((tile.x - catalog->bounds.x) & 63) & 1);
}

/* The tile must be in bounds. */
static inline void catalog_set_open(Catalog *catalog, Tile tile, bool open) {
    uint64_t *word = catalog_word(catalog, tile), bit = (uint64_t)1 << ((tile.x - catalog->bounds.x) & 63);
    *word = open ? *word | bit : *word & ~bit;
}

/* Gives the name's number, adding it if it is new; 0 for `open` and `solid`. Fails past the limit. */
MUST_CHECK bool catalog_add_terrain(Catalog *catalog, const char *name, uint8_t *number, Error *error);

/* These three take a tile in bounds. */
static inline size_t catalog_tile_index(const Catalog *catalog, Tile tile) {
    return (size_t)(tile.y - catalog->bounds.y) * (size_t)catalog->bounds.width +
           (size_t)(tile.x - catalog->bounds.x);
}

static inline uint8_t catalog_terrain_at(const Catalog *catalog, Tile tile) {
    return catalog->terrain ? catalog->terrain[catalog_tile_index(catalog, tile)] : 0;
}

/* The number is 0 or from catalog_add_terrain, and the tile is on a map. Set whether it is open as well: the
 * terrain's definition decides who may enter, but searches are fastest where the two agree. */
static inline void catalog_set_terrain(Catalog *catalog, Tile tile, uint8_t number) {
    if (catalog->terrain)
        catalog->terrain[catalog_tile_index(catalog, tile)] = number;
}

typedef struct {
    uint32_t open, solid;
} TileCounts;

/* How many tiles have each terrain number, from 0 on. The caller frees it. */
TileCounts *catalog_count_terrain(const Catalog *catalog);

uint32_t catalog_map_at(const Catalog *catalog, Tile tile); /* An index, or NO_MAP. */
const Map *catalog_find_map(const Catalog *catalog, const char *id);
const MapObject *catalog_find_object(const Catalog *catalog, const char *name);
/* Each replaces the list's content with indexes in rising order. */
void catalog_maps_in(const Catalog *catalog, Rect rect, IndexList *maps);
void catalog_objects_at(const Catalog *catalog, Tile tile, IndexList *objects);
/* The objects whose rectangles touch the square of a tile in bounds. A view of the catalog's memory. */
IndexList catalog_objects_near(const Catalog *catalog, Tile tile);

/* Whether one of some objects (indexes, rising; NULL means none) covers a tile in bounds. */
bool catalog_any_covers(const Catalog *catalog, const IndexList *objects, Tile tile);

bool object_covers(const MapObject *object, Tile tile);
const char *object_kind_name(ObjectKind kind);

/* A gate is an object that can be closed to a character. */
static inline bool object_is_gate(const MapObject *object) {
    return object->kind == OBJECT_DOOR || object->kind == OBJECT_AREA;
}

/* Whether it is a portal that someone on a tile has yet to enter. */
static inline bool object_is_portal_from(const MapObject *object, Tile tile) {
    return object->kind == OBJECT_PORTAL && !object_covers(object, tile);
}

bool index_list_has(const IndexList *list, uint32_t index);
size_t rising_list_place(const IndexList *list, uint32_t index); /* Where it is, or belongs. */
bool rising_list_has(const IndexList *list, uint32_t index);
#endif
