/* A world that is being put together from an editor's maps. Each map is read in one pass over its layers,
 * into a grid of its own. When all are read, the grids are laid into the catalog, and the objects are placed
 * on it. */
#ifndef WAYSTONE_IMPORT_ASSEMBLY_H
#define WAYSTONE_IMPORT_ASSEMBLY_H
#include "import/art.h"
#include "import/draft.h"
#include "import/solids.h"
#include "import/terrains.h"

typedef struct {
    Importer *importer;
    SolidRules *rules;
    Solids *solids;
    Terrains *terrains;
    Art *art;
    PieceList pieces;
    DraftList drafts;
    bool has_several_maps; /* The reader sets it before the first. */
    size_t doubtful_npcs;  /* Of the layer in hand. */
} Assembly;

/* For walls_count, see solid_rules_new. Free it after a failure too. */
MUST_CHECK bool assembly_start(Assembly *assembly, Importer *importer, bool walls_count);
void assembly_free(Assembly *assembly);

/* Exactly half a tile is a nudge, and counts for none. */
Tile nearest_whole_tiles(ShapePoint pixels, ShapePoint tile_pixels);
/* The world tile for a map's position. Warns if that is not on the grid. */
Tile assembly_origin(Importer *importer, const char *map_name, ShapePoint pixels, ShapePoint tile_pixels);

/* The map in hand is the last of the pieces. */
MUST_CHECK bool assembly_begin_map(Assembly *assembly, const char *path, Tile origin, Rect rect,
                                   ShapePoint tile_pixels, bool has_chunks);
Piece *assembly_map(const Assembly *assembly);
void assembly_end_map(Assembly *assembly);

/* Each takes the draft's memory, also when it fails. */
MUST_CHECK bool assembly_add_draft(Assembly *assembly, Draft *draft);
/* For an object that was drawn, which may be a wall, scenery or a thing of the world. own_properties are
 * those that do not come from its tile. */
MUST_CHECK bool assembly_add_object(Assembly *assembly, const Layer *layer, bool in_solid_layer, Draft *draft,
                                    const json_t *own_properties);
void assembly_end_object_layer(Assembly *assembly, const Layer *layer);

/* Makes the importer's catalog and assets. The folder of project_path is where the art is expected to lie. */
MUST_CHECK bool assembly_finish(Assembly *assembly, const char *path, const char *project_path);
#endif
