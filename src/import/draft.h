/* Objects as they were drawn, held until the whole world's grid is known. */
#ifndef WAYSTONE_IMPORT_DRAFT_H
#define WAYSTONE_IMPORT_DRAFT_H
#include "import/shape.h"

/* One map file of the world, or one level of an LDtk project. */
typedef struct {
    char *path; /* A level's is its name, as if it were a file. */
    char *stem; /* Unique in the world. */
    Tile origin;
    Rect rect;
    ShapePoint tile_pixels;
    RectList chunks;  /* Empty for a finite map. */
    Catalog *grid;    /* Its open tiles alone. */
    uint8_t *terrain; /* Kept for terrains.c; NULL while it has none. */
} Piece;

typedef ARRAY(Piece) PieceList;

typedef struct {
    ObjectKind kind;
    size_t piece;
    int32_t id;        /* Tiled's; 0 in old files. */
    char *iid;         /* LDtk's; else NULL. */
    json_t *link;      /* The first entity that an LDtk entity refers to; else NULL. */
    char *name, *type; /* Clean, and perhaps empty. */
    json_t *properties;
    Shape shape;    /* In world tiles. */
    TileList tiles; /* In place of the shape, for one that is made of a layer's tiles. */
    Tile anchor;    /* Where it stands. */
    bool is_tile_object;
    char *unique_name; /* Given by objects.c. */
} Draft;

typedef ARRAY(Draft) DraftList;

Tile draft_anchor(const Draft *draft); /* Once it has its kind and shape. */
void draft_add_tile(Draft *draft, Tile tile);
void draft_free(Draft *draft);
#endif
