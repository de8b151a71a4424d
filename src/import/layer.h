/* What the layers of every editor have in common. */
#ifndef WAYSTONE_IMPORT_LAYER_H
#define WAYSTONE_IMPORT_LAYER_H
#include "import/affine.h"
#include "import/document.h"

/* All of a finite layer, or one chunk. */
typedef struct {
    const Span *span;
    Rect rect; /* In world tiles. */
    bool is_chunk;
} Block;

typedef enum { LAYER_TILES, LAYER_OBJECTS, LAYER_GROUP, LAYER_IMAGE } LayerKind;

typedef struct Layer {
    LayerKind kind;
    const json_t *node;
    const char *name;
    json_t *properties;        /* May be NULL. */
    const struct Layer *group; /* May be NULL. */
    /* The rest takes in the groups'. Whole tiles of a tile layer's offset have gone into its blocks. */
    ShapePoint offset_pixels; /* On the screen. */
    double opacity;
    uint32_t tint; /* 0xRRGGBB. */
    bool visible;
    bool is_ignored; /* By --ignore-layer: it is drawn, and means nothing else. */
    ARRAY(Block) blocks;
} Layer;

enum { NO_TINT = 0xFFFFFF, MAX_LAYERS = 10000, MAX_TILE_PIXELS = 65536 };
#endif
