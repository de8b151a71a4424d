/* Gives the art what one Tiled map draws. */
#ifndef WAYSTONE_IMPORT_TILED_ART_H
#define WAYSTONE_IMPORT_TILED_ART_H
#include "import/art.h"
#include "import/tiled_map.h"

/* A tile object. */
typedef struct {
    Tileset *tileset;
    uint32_t id;
    Affine frame;    /* From the picture's pixels to the screen's, before the layer's offset. */
    double screen_y; /* Of the object's position. */
    double opacity;
    size_t order; /* In the file. */
} ObjectPicture;

typedef ARRAY(ObjectPicture) ObjectPictures;

typedef struct TiledArt TiledArt;

TiledArt *tiled_art_new(Art *art, const TiledMap *map); /* Begins the map. Release it with free(). */

void tiled_art_enter_layer(TiledArt *tiled, const Layer *layer,
                           bool is_solid); /* Draws an image layer whole. */
void tiled_art_add_row(TiledArt *tiled, const uint32_t *gids, int32_t count); /* Of the art's block. */
void tiled_art_add_objects(TiledArt *tiled, const Layer *layer, ObjectPictures *pictures); /* Sorts them. */
#endif
