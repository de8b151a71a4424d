/* Collects tileset images and art.json, whose format is in docs/maps.md. Nothing here fails an import. */
#ifndef WAYSTONE_IMPORT_ART_H
#define WAYSTONE_IMPORT_ART_H
#include "import/tiled_map.h"

typedef struct Art Art;

Art *art_new(Importer *importer); /* Does nothing unless the options ask for assets. */
void art_free(Art *art);

/* Enter each layer from the bottom up; give each of its blocks a row at a time. */
void art_enter_layer(Art *art, const TiledMap *map, const Layer *layer);
void art_begin_block(Art *art, Rect rect);
void art_add_row(Art *art, const uint32_t *gids, int32_t count);
void art_end_block(Art *art);

void art_finish(Art *art); /* Completes the import's assets, and says what was found. */
#endif
