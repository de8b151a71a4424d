/* Tiled objects as they were drawn, held until the whole world's grid is known. */
#ifndef WAYSTONE_IMPORT_DRAFT_H
#define WAYSTONE_IMPORT_DRAFT_H
#include "import/solids.h"

/* One map file of the world. */
typedef struct {
    char *path;
    char *stem; /* Unique in the world. */
    Tile origin;
    Rect rect;
    ShapePoint tile_pixels;
    RectList chunks; /* Empty for a finite map. */
    Catalog *grid;   /* Its open tiles alone. */
} Piece;

typedef ARRAY(Piece) PieceList;

typedef struct {
    ObjectKind kind;
    size_t piece;
    int32_t id;        /* Tiled's; 0 in old files. */
    char *name, *type; /* Clean, and perhaps empty. */
    json_t *properties;
    Shape shape;    /* In world tiles. */
    TileList tiles; /* In place of the shape, for one that is a tile layer. */
    Tile anchor;    /* Where it stands. */
    bool is_tile_object;
    char *unique_name; /* Given by objects.c. */
} Draft;

typedef ARRAY(Draft) DraftList;

/* Adds the layer's objects to the solids or to the drafts. */
MUST_CHECK bool drafts_read_layer(DraftList *drafts, Library *library, Solids *solids, const TiledMap *map,
                                  const Layer *layer, size_t piece);

/* For a tile layer that marks spawns or an exit: a draft to add its tiles to. Else NULL. */
Draft *drafts_begin_tile_layer(DraftList *drafts, const Layer *layer, size_t piece);
void draft_add_row(Draft *draft, Tile first, const uint32_t *gids, int32_t count);
void drafts_end_tile_layer(DraftList *drafts);

void drafts_free(DraftList *drafts);
#endif
