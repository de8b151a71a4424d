/* Which tiles of a Tiled map are solid, and why. docs/maps.md states the rules. */
#ifndef WAYSTONE_IMPORT_SOLIDS_H
#define WAYSTONE_IMPORT_SOLIDS_H
#include "import/tiled_map.h"

typedef struct Solids Solids;

Solids *solids_new(Importer *importer); /* NULL if the options name too many properties. */
void solids_free(Solids *solids);       /* Accepts NULL. */
bool solids_need_tilesets(const Solids *solids);

/* For each map: begin; for each layer from the bottom up, enter it and add what it holds; end. */
MUST_CHECK bool solids_begin_map(Solids *solids, const TiledMap *map);
bool solids_enter_layer(Solids *solids, const Layer *layer); /* True if all in it is solid. */
void solids_add_row(Solids *solids, Tile first, const uint32_t *gids, int32_t count);
bool solids_object_says_solid(Solids *solids, const char *type, const json_t *properties);
MUST_CHECK bool solids_add_shape(Solids *solids, const Shape *shape);
void solids_end_map(Solids *solids, Catalog *grid); /* Opens tiles of a grid that has the map's bounds. */

void solids_report(const Solids *solids);
#endif
