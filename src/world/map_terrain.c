#include "world/map_terrain.h"

#include "base/json.h"

static bool is_plain(const Catalog *catalog, Rect rect) {
    for (Tile tile = rect_first(rect); catalog->terrain && tile.y < rect.y + rect.height; tile.y++)
        for (tile.x = rect.x; tile.x < rect.x + rect.width; tile.x++)
            if (catalog_terrain_at(catalog, tile))
                return false;
    return true;
}

bool map_terrain_pack(const Catalog *catalog, Rect rect, Buffer *names_json, Buffer *numbers) {
    if (is_plain(catalog, rect))
        return false;
    uint8_t stored_numbers[CATALOG_MAX_TERRAINS + 1] = {0}, name_count = 0;
    for (Tile tile = rect_first(rect); tile.y < rect.y + rect.height; tile.y++) {
        for (tile.x = rect.x; tile.x < rect.x + rect.width; tile.x++) {
            uint8_t number = catalog_terrain_at(catalog, tile);
            if (number && !stored_numbers[number]) {
                buffer_add_byte(names_json, name_count ? ',' : '[');
                buffer_add_quoted(names_json, catalog->terrain_names.items[number - 1]);
                stored_numbers[number] = ++name_count;
            }
            buffer_add_byte(numbers, stored_numbers[number]);
        }
    }
    buffer_add_byte(names_json, ']');
    return true;
}

bool map_terrain_unpack(Catalog *catalog, Rect rect, const char *names_json, const uint8_t *numbers,
                        size_t number_count, Error *error) {
    json_t *names = json_loads(names_json, 0, NULL);
    uint8_t catalog_numbers[CATALOG_MAX_TERRAINS + 1] = {0};
    bool done = (json_array_size(names) <= CATALOG_MAX_TERRAINS &&
                 number_count == (size_t)rect.width * (size_t)rect.height) ||
                FAIL(error, "the terrain of the map at %d,%d does not fit it; import the world again", rect.x,
                     rect.y);
    for (size_t i = 0; done && json_is_string(json_array_get(names, i)); i++)
        done = catalog_add_terrain(catalog, json_string_value(json_array_get(names, i)),
                                   &catalog_numbers[i + 1], error);
    json_decref(names);
    for (Tile tile = rect_first(rect); done && tile.y < rect.y + rect.height; tile.y++)
        for (tile.x = rect.x; tile.x < rect.x + rect.width; tile.x++)
            catalog_set_terrain(catalog, tile, catalog_numbers[*numbers++]);
    return done;
}

void map_terrain_write_json(Buffer *out, int32_t width, const char *names_json, const uint8_t *numbers,
                            size_t number_count) {
    buffer_add_text(out, "{\"names\":");
    buffer_add_text(out, names_json);
    buffer_add_text(out, ",\"rows\":[[");
    for (size_t i = 0; i < number_count; i++) {
        if (i)
            buffer_add_text(out, i % (size_t)width ? "," : "],[");
        buffer_add_integer(out, numbers[i]);
    }
    buffer_add_text(out, "]]}");
}
