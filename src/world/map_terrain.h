/* A map's own terrain, as it is stored and as clients get it. The stored form is a JSON array of the names
 * that the map uses, and a byte for each of its tiles in reading order: 0 for plain `open` or `solid`, and N
 * for the Nth name. */
#ifndef WAYSTONE_WORLD_MAP_TERRAIN_H
#define WAYSTONE_WORLD_MAP_TERRAIN_H
#include "base/buffer.h"
#include "world/catalog.h"

/* Appends the stored form of a rectangle in bounds. False, with nothing appended, if all its tiles are plain.
 */
bool map_terrain_pack(const Catalog *catalog, Rect rect, Buffer *names_json, Buffer *numbers);

/* Gives the tiles of a rectangle in bounds their stored terrain. Fails if that does not fit it. */
MUST_CHECK bool map_terrain_unpack(Catalog *catalog, Rect rect, const char *names_json,
                                   const uint8_t *numbers, size_t number_count, Error *error);

/* Appends {"names":[...],"rows":[[...],...]}. */
void map_terrain_write_json(Buffer *out, int32_t width, const char *names_json, const uint8_t *numbers,
                            size_t number_count);
#endif
