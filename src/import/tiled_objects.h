/* The object layers of a Tiled map: their walls, their objects and their pictures. */
#ifndef WAYSTONE_IMPORT_TILED_OBJECTS_H
#define WAYSTONE_IMPORT_TILED_OBJECTS_H
#include "import/assembly.h"
#include "import/tiled_art.h"

MUST_CHECK bool tiled_objects_read_layer(Assembly *assembly, TiledLibrary *library, TiledArt *art,
                                         const TiledMap *map, const Layer *layer, bool is_solid);
#endif
