/* The terrains that an editor's tiles, layers and objects name, gathered a map at a time. Unless an option
 * names some, every mark is NO_TERRAIN and nothing here does any work. */
#ifndef WAYSTONE_IMPORT_TERRAINS_H
#define WAYSTONE_IMPORT_TERRAINS_H
#include "import/draft.h"
#include "import/footprint.h"
#include "import/layer.h"

/* What a tile, a layer or an object says about the terrain where it lies. */
typedef uint16_t TerrainMark;
enum { NO_TERRAIN };

typedef struct {
    TerrainMark *items; /* By gid. May be NULL. */
    uint32_t count;
} TerrainTable;

typedef struct Terrains Terrains;

Terrains *terrains_new(Importer *importer);
void terrains_free(Terrains *terrains);

TerrainMark terrains_of_properties(Terrains *terrains, const json_t *properties);
TerrainMark terrains_of_layer(Terrains *terrains, const Layer *layer); /* Its own, or else its groups'. */
/* A value of an LDtk IntGrid layer. Its name and its group's may be empty. */
TerrainMark terrains_of_value(Terrains *terrains, const Layer *layer, int32_t number, const char *name,
                              const char *group);

/* These paint on a map, over what it has. A tile that is not in the table has the layer's mark. */
void terrains_add_row(Piece *map, Tile first, const uint32_t *gids, int32_t count, const TerrainTable *table,
                      TerrainMark of_layer);
void terrains_add_footprint(Piece *map, const Footprint *footprint, Tile shift, TerrainMark mark);
MUST_CHECK bool terrains_add_shape(Terrains *terrains, Piece *map, const Shape *shape, TerrainMark mark,
                                   bool belongs_to_tile);

/* Once the catalog has its solid tiles: gives it the maps' terrain, and writes the summary's lines. */
MUST_CHECK bool terrains_finish(Terrains *terrains, const PieceList *maps, Catalog *catalog);
#endif
