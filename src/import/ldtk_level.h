/* What the readers of an LDtk level's layers share. */
#ifndef WAYSTONE_IMPORT_LDTK_LEVEL_H
#define WAYSTONE_IMPORT_LDTK_LEVEL_H
#include "import/assembly.h"

typedef struct {
    Assembly assembly;
    const char *path;
    json_t *definitions; /* By "KIND UID", for the lists of the project's "defs". */
    json_t *sheets;      /* The art's tile numbers, for ldtk_art.c. */
    int32_t tile_pixels; /* The side of a world tile. */

    /* Of the level in hand. */
    const Document *document;
    Rect rect;
} Ldtk;

/* The definition whose uid is in the node's field. kind is "layers", "tilesets" or "entities". May be NULL.
 */
const json_t *ldtk_definition(const Ldtk *ldtk, const char *kind, const json_t *node, const char *key);
/* Reads a list of two numbers, and leaves the pair as it is if the field is absent. */
MUST_CHECK bool ldtk_pair(const json_t *node, const char *key, ShapePoint *pair, Error *error);
Affine ldtk_pixels_to_tiles(const Ldtk *ldtk); /* From the level in hand to the world. */
/* The side of a layer's cells, in pixels. */
MUST_CHECK bool ldtk_cell_pixels(const Ldtk *ldtk, const Layer *layer, int32_t *pixels);

MUST_CHECK bool ldtk_read_int_grid(Ldtk *ldtk, const Layer *layer);
MUST_CHECK bool ldtk_read_tile_cells(Ldtk *ldtk,
                                     const Layer *layer); /* Of a layer of tiles, for its solids. */
const json_t *ldtk_tiles_of(const Layer *layer);          /* Placed by hand, or by rules. */
MUST_CHECK bool ldtk_read_entities(Ldtk *ldtk, const Layer *layer);

void ldtk_art_begin_level(Ldtk *ldtk, const json_t *level);
MUST_CHECK bool ldtk_art_add_tiles(Ldtk *ldtk, const Layer *layer); /* Fails only past the limit of work. */
/* Into the art's layer in hand. corner and size are the entity's, in the level's pixels. */
void ldtk_art_add_entity(Ldtk *ldtk, const json_t *entity, ShapePoint corner, ShapePoint size);
#endif
