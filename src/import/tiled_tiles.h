/* The tile layers of one Tiled map: what their tiles make solid, mark and draw. */
#ifndef WAYSTONE_IMPORT_TILED_TILES_H
#define WAYSTONE_IMPORT_TILED_TILES_H
#include "import/assembly.h"
#include "import/tiled_art.h"

typedef struct TiledTiles TiledTiles;

TiledTiles *tiled_tiles_new(Assembly *assembly, TiledArt *art, const TiledMap *map); /* NULL on failure. */
void tiled_tiles_free(TiledTiles *tiles);                                            /* Accepts NULL. */

MUST_CHECK bool tiled_tiles_read_layer(TiledTiles *tiles, const Layer *layer);
#endif
