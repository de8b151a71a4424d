/* Collects a world's images and art.json, whose format is in docs/art.md. Nothing here fails an import. */
#ifndef WAYSTONE_IMPORT_ART_H
#define WAYSTONE_IMPORT_ART_H
#include "import/art_images.h"
#include "import/layer.h"

#define NOT_DRAWN UINT32_MAX

typedef struct Art Art;

/* An image that is cut into tiles of one size. Measures are in pixels, and 0 where the editor gives none. */
typedef struct {
    const char *referrer, *image; /* The image's path counts from the referrer's folder. */
    Tile image_size;
    Tile tile_size; /* 0 by 0 for all of the image. */
    Tile source;    /* Where the first tile starts, before the margin. */
    int32_t margin, spacing, columns, count;
    ShapePoint offset;
    ShapePoint grid_scale; /* Not 0 if its tiles are scaled to the grid. */
    bool has_transparent_color;
    uint32_t transparent_color;
} ArtSheet;

/* Where a layer belongs, as far as the layer itself tells. art_end_map decides. */
typedef enum { HEIGHT_BELOW, HEIGHT_ANY, HEIGHT_LIKELY_ABOVE, HEIGHT_ABOVE } ArtHeight;

Art *art_new(Importer *importer); /* Does nothing unless the options ask for assets. */
void art_free(Art *art);

/* Returns the number of its first tile, or NOT_DRAWN. Fills in the sheet's columns and count. */
uint32_t art_add_sheet(Art *art, ArtSheet *sheet);
void art_add_animation(Art *art, uint32_t tile, json_t *frames); /* Takes the frames. */
void art_leave_out(Art *art, const char *what);                  /* Counts it for the summary. */

/* For each map: begin; for each layer from the bottom up, begin it and add what it holds; end.
 * background is 0xAARRGGBB. */
void art_begin_map(Art *art, Rect rect, ShapePoint tile_pixels, bool is_isometric, uint32_t background);
void art_begin_layer(Art *art, const Layer *layer, bool is_solid);
bool art_is_drawing(const Art *art); /* False while the layer in hand is not drawn. */
void art_set_field(Art *art, const char *key, json_t *value); /* Of the layer. Takes the value. */
void art_end_map(Art *art);

/* A layer holds blocks of cells, given row by row, and then sprites. */
static inline uint32_t art_cell(uint32_t tile, uint32_t flips) {
    return tile == NOT_DRAWN ? 0 : tile * 8 + flips;
}
enum { ART_FLIP_Y = 2, ART_FLIP_X = 4 };
void art_begin_block(Art *art, Rect rect);
void art_add_cells(Art *art, const uint32_t *cells, size_t count);
void art_end_block(Art *art);
void art_add_sprite(Art *art, uint32_t tile, Affine place, double opacity); /* From picture to screen. */

/* Completes the import's assets, and says what was found. */
void art_finish(Art *art, const char *project_path);
#endif
