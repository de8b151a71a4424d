/* A layer's or chunk's tiles, a row at a time, from any of Tiled's encodings. Nothing is decompressed past
 * the declared size, and memory does not grow with it. */
#ifndef WAYSTONE_IMPORT_TILE_DATA_H
#define WAYSTONE_IMPORT_TILE_DATA_H
#include "import/document.h"

enum { GID_MASK = 0x0FFFFFFF, GID_FLIPS_SHIFT = 29 };
#define GID_FLIP_X 0x80000000u
#define GID_FLIP_Y 0x40000000u
#define GID_FLIP_DIAGONAL 0x20000000u

typedef struct TileData TileData;

TileData *tile_data_new(void); /* One serves any number of layers in turn. */
void tile_data_free(TileData *data);

/* The span is the layer's or one of its chunks', and has count tiles. Open it only once: base64 is
 * decoded in place. */
MUST_CHECK bool tile_data_open(TileData *data, const Document *document, const json_t *layer,
                               const Span *span, size_t count, Error *error);
MUST_CHECK bool tile_data_read(TileData *data, uint32_t *gids, size_t count, Error *error);
MUST_CHECK bool tile_data_finish(TileData *data, Error *error); /* Fails if any data is left. */
#endif
