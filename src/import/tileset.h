/* Tilesets and object templates. Each file is read once, however many maps of a world use it. */
#ifndef WAYSTONE_IMPORT_TILESET_H
#define WAYSTONE_IMPORT_TILESET_H
#include "import/shape.h"

/* A tile that its tileset says something about. */
typedef struct {
    uint32_t id;
    const json_t *node; /* May be NULL. */
    json_t *properties;
    bool has_solid_shape;
    uint8_t solid_traits; /* Kept for solids.c. */
    uint32_t art_tile;    /* Kept for art.c. */
} TileInfo;

typedef struct {
    char *path; /* Of the file that holds it, which may be a map. */
    json_t *root;
    ARRAY(TileInfo) tiles;                   /* By rising id. */
    bool has_solid_traits;                   /* Kept for solids.c. */
    uint32_t art_first_tile, art_tile_count; /* Kept for art.c. */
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
    ARRAY(Tileset *) tilesets;
    Table tilesets_by_path, templates_by_path;
} Library;

void library_free(Library *library);

/* From the "tilesets" of a map, or the "tileset" of a template, at path. */
MUST_CHECK bool library_use_tilesets(Library *library, const char *path, const json_t *root,
                                     TilesetUses *uses);
const Template *library_template(Library *library, const char *referrer, const char *reference);

/* Takes a gid without its flip bits. NULL if no tileset has it. */
const TilesetUse *tileset_use_of(const TilesetUses *uses, uint32_t gid);
TileInfo *tileset_tile(const Tileset *tileset, uint32_t id); /* NULL for a plain tile. */
#endif
