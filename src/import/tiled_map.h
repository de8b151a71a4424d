/* One Tiled map's outline: its size, its tilesets, and its layers with their groups dissolved. */
#ifndef WAYSTONE_IMPORT_TILED_MAP_H
#define WAYSTONE_IMPORT_TILED_MAP_H
#include "import/tileset.h"

/* All of a finite layer, or one chunk. */
typedef struct {
    const Span *span;
    Rect rect; /* In world tiles. */
    bool is_chunk;
} Block;

typedef enum { LAYER_TILES, LAYER_OBJECTS, LAYER_GROUP } LayerKind;

typedef struct Layer {
    LayerKind kind;
    const json_t *node;
    const char *name;
    json_t *properties;
    const struct Layer *group; /* May be NULL. */
    /* These three take in the groups'. Whole tiles of a tile layer's offset have gone into its blocks. */
    ShapePoint offset_pixels;
    double opacity;
    bool visible;
    ARRAY(Block) blocks;
} Layer;

typedef struct {
    const char *path;
    const Document *document;
    bool is_isometric, is_infinite;
    ShapePoint tile_pixels;
    Tile origin; /* The world tile of the map's 0,0. */
    Rect rect;   /* In world tiles. For an infinite map, around its chunks. */
    TilesetUses tilesets;
    ARRAY(Layer *) layers; /* From the bottom up. */
} TiledMap;

/* Borrows the path and the document. first_rows is the height of the world's first map, or 0 if this is it.
 * Free the map after a failure too. */
MUST_CHECK bool tiled_map_read(Library *library, const char *path, const Document *document,
                               ShapePoint origin_pixels, int32_t first_rows, TiledMap *map);
void tiled_map_free(TiledMap *map);
#endif
