/* One Tiled map's outline: its size, its tilesets, and its layers with their groups dissolved. */
#ifndef WAYSTONE_IMPORT_TILED_MAP_H
#define WAYSTONE_IMPORT_TILED_MAP_H
#include "import/layer.h"
#include "import/tileset.h"

typedef struct {
    const char *path;
    const Document *document;
    bool is_isometric, is_infinite;
    ShapePoint tile_pixels;
    Tile origin; /* The world tile of the map's 0,0. */
    Rect rect;   /* In world tiles. For an infinite map, around its chunks. */
    /* The screen's pixels count from the top corner of world tile 0,0. */
    Affine tiles_to_screen, objects_to_screen;
    TilesetUses tilesets;
    ARRAY(Layer *) layers; /* From the bottom up. */
} TiledMap;

/* Borrows the path and the document. first_rows is the height of the world's first map, or 0 if this is it.
 * Free the map after a failure too. */
MUST_CHECK bool tiled_map_read(TiledLibrary *library, const char *path, const Document *document,
                               ShapePoint origin_pixels, int32_t first_rows, TiledMap *map);
void tiled_map_free(TiledMap *map);
#endif
