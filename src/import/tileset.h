/* Tilesets and object templates. Each file is read once, however many maps of a world use it. */
#ifndef WAYSTONE_IMPORT_TILESET_H
#define WAYSTONE_IMPORT_TILESET_H
#include "import/shape.h"
#include "import/tiled_project.h"

/* A tile that its tileset says something about. */
typedef struct {
    uint32_t id;
    const json_t *node;
    json_t *properties;  /* Over its class's defaults. */
    ShapePoint size;     /* Of its own picture, in a collection of images; else 0 by 0. */
    ARRAY(Shape) shapes; /* Its collision shapes that have an area, in the pixels of its picture. */
    bool has_lines;
    uint32_t art_tile; /* Kept for tiled_art.c, as is the next. */
    bool is_animation_added;
} TileInfo;

typedef struct {
    char *path; /* Of the file that holds it, which may be a map. */
    json_t *root;
    ARRAY(TileInfo) tiles; /* By rising id. */
    ShapePoint tile_size;  /* 0 by 0 if it gives none. */
    ShapePoint offset;
    bool fits_grid, keeps_aspect;
    uint32_t art_first_tile, art_tile_count; /* Kept for tiled_art.c. */
} Tileset;

typedef struct {
    uint32_t first_gid;
    Tileset *tileset;
} TilesetUse;

typedef ARRAY(TilesetUse) TilesetUses; /* By rising first_gid. */

typedef struct {
    char *path;
    json_t *object;
    TilesetUses tilesets;
} Template;

typedef struct {
    Importer *importer;
    bool tilesets_optional; /* One that cannot be read is then a warning. */
    TiledProject project;
    ARRAY(Tileset *) tilesets;
    Table tilesets_by_path, templates_by_path;
} TiledLibrary;

void library_free(TiledLibrary *library);

/* From the "tilesets" of a map, or the "tileset" of a template, at path. */
MUST_CHECK bool library_use_tilesets(TiledLibrary *library, const char *path, const json_t *root,
                                     TilesetUses *uses);
const Template *library_template(TiledLibrary *library, const char *referrer, const char *reference);

/* Takes a gid without its flip bits. NULL if no tileset has it. */
const TilesetUse *tileset_use_of(const TilesetUses *uses, uint32_t gid);
TileInfo *tileset_tile(const Tileset *tileset, uint32_t id); /* NULL for a plain tile. */
/* The size of a tile's picture, or the fallback if the file gives none. The tileset and the tile may be NULL.
 */
ShapePoint tileset_picture_size(const Tileset *tileset, const TileInfo *tile, ShapePoint fallback);

/* How Tiled draws a picture into a box: from the picture's pixels to those from the box's bottom left corner.
 * Only the flip bits of the gid count. The tileset may be NULL. */
Affine tileset_picture_frame(const Tileset *tileset, ShapePoint size, ShapePoint box, uint32_t gid);
#endif
