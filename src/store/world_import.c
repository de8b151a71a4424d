#include "store/world_import.h"

#include "store/import_memory.h"
#include "world/map_terrain.h"

#define CATALOG_ID "(SELECT catalog_id FROM waystone.worlds WHERE world = $world)"

static void write_world(Statement *statement, const Catalog *catalog, const WorldOptions *options) {
    statement->sql =
        "SELECT waystone.begin_import(world_name => $world, new_origin_x => $x, new_origin_y => $y, "
        "new_width => $width, new_height => $height, spawn_x => $spawn_x, spawn_y => $spawn_y, "
        "new_motion => $motion, new_tick_ms => nullif($tick_ms, 0), new_speed_px => nullif($speed_px, 0), "
        "new_run_factor => nullif($run_factor, 0), new_view_distance => nullif($view_distance, 0), "
        "new_tile_px => nullif($tile_px, 0), new_hitbox_width => nullif($hitbox_width, 0), "
        "new_hitbox_height => nullif($hitbox_height, 0), new_guests => $guests::boolean, "
        "only_if_absent => $only_if_absent)";
    bind_int32(statement, "x", catalog->bounds.x);
    bind_int32(statement, "y", catalog->bounds.y);
    bind_int32(statement, "width", catalog->bounds.width);
    bind_int32(statement, "height", catalog->bounds.height);
    bind_int32(statement, "spawn_x", catalog->spawn.x);
    bind_int32(statement, "spawn_y", catalog->spawn.y);
    bind_text(statement, "motion", options->motion);
    bind_real(statement, "tick_ms", options->tick_ms);
    bind_real(statement, "speed_px", options->speed_px);
    bind_real(statement, "run_factor", options->run_factor);
    bind_int32(statement, "view_distance", options->view_distance);
    bind_int32(statement, "tile_px", options->tile_px);
    bind_int32(statement, "hitbox_width", options->hitbox_width);
    bind_int32(statement, "hitbox_height", options->hitbox_height);
    bind_text(statement, "guests", options->guests);
    bind_boolean(statement, "only_if_absent", options->only_if_absent);
}

typedef struct {
    Int32Array x, y, width, height;
} RectArrays;

static RectArrays bind_rects(Statement *statement) {
    Int32Array xs = bind_int32s(statement, "xs"), ys = bind_int32s(statement, "ys"),
               widths = bind_int32s(statement, "widths");
    return (RectArrays){xs, ys, widths, bind_int32s(statement, "heights")};
}

static void add_rect(RectArrays arrays, Rect rect) {
    add_int32(arrays.x, rect.x);
    add_int32(arrays.y, rect.y);
    add_int32(arrays.width, rect.width);
    add_int32(arrays.height, rect.height);
}

static size_t bytes_for(Rect rect) {
    return ((size_t)rect.width * (size_t)rect.height + 7) / 8;
}

static void write_maps(Statement *statement, const Catalog *catalog) {
    statement->sql =
        "INSERT INTO waystone.catalog_maps (catalog_id, map_id, map_no, origin_x, origin_y, width, height, "
        "open_tiles, terrain_names, terrain_numbers, map_index) "
        "SELECT " CATALOG_ID ", id, map_no, x, y, width, height, open_tiles, "
        "names::jsonb, numbers, place - 1 "
        "FROM unnest($ids, waystone.number_maps($world, $ids), $xs, $ys, $widths, $heights, $open_tiles, "
        "$names, $numbers) "
        "WITH ORDINALITY AS map (id, map_no, x, y, width, height, open_tiles, names, numbers, place)";
    TextArray ids = bind_texts(statement, "ids"), terrain_names = bind_texts(statement, "names");
    BytesArray terrain_numbers = bind_byte_strings(statement, "numbers");
    RectArrays rects = bind_rects(statement);
    BytesArray open_tiles = bind_byte_strings(statement, "open_tiles");
    ARRAY_EACH (map, &catalog->maps) {
        uint8_t *bits = memory_zeroed(bytes_for(map->rect), 1);
        size_t bit = 0;
        for (int32_t y = map->rect.y; y < map->rect.y + map->rect.height; y++)
            for (int32_t x = map->rect.x; x < map->rect.x + map->rect.width; x++, bit++)
                bits[bit / 8] |= catalog_is_open(catalog, (Tile){x, y}) << (bit % 8);
        add_text(ids, map->id);
        add_rect(rects, map->rect);
        add_bytes(open_tiles, bits, bytes_for(map->rect));
        free(bits);
        Buffer names = {0}, numbers = {0};
        bool has_terrain = map_terrain_pack(catalog, map->rect, &names, &numbers);
        add_text(terrain_names, has_terrain ? buffer_text(&names) : NULL);
        add_bytes(terrain_numbers, numbers.data, numbers.size);
        buffer_free(&names);
        buffer_free(&numbers);
    }
}

static void write_objects(Statement *statement, const Catalog *catalog) {
    statement->sql =
        "INSERT INTO waystone.catalog_objects (catalog_id, name, kind, type, world_tile_x, world_tile_y, "
        "width, height, "
        "mask, properties, settings, object_index) "
        "SELECT " CATALOG_ID
        ", name, kind, type, x, y, width, height, mask, properties::jsonb, settings::jsonb, "
        "place - 1 "
        "FROM unnest($names, $kinds, $types, $xs, $ys, $widths, $heights, $masks, $properties, $settings) "
        "WITH ORDINALITY AS object (name, kind, type, x, y, width, height, mask, properties, settings, "
        "place)";
    TextArray names = bind_texts(statement, "names"), kinds = bind_texts(statement, "kinds"),
              types = bind_texts(statement, "types"), properties = bind_texts(statement, "properties"),
              settings = bind_texts(statement, "settings");
    RectArrays rects = bind_rects(statement);
    BytesArray masks = bind_byte_strings(statement, "masks");
    ARRAY_EACH (object, &catalog->objects) {
        add_text(names, object->name);
        add_text(kinds, object_kind_name(object->kind));
        add_text(types, object->type);
        add_rect(rects, object->rect);
        add_bytes(masks, object->mask, bytes_for(object->rect));
        add_text(properties, object->properties);
        add_text(settings, object->settings);
    }
}

static void write_assets(Statement *statement, const AssetList *assets) {
    statement->sql = "INSERT INTO waystone.catalog_assets (catalog_id, world, name, content_type, content) "
                     "SELECT " CATALOG_ID ", $world, * FROM unnest($names, $types, $contents)";
    TextArray names = bind_texts(statement, "names"), types = bind_texts(statement, "types");
    BytesArray contents = bind_byte_strings(statement, "contents");
    ARRAY_EACH (asset, assets) {
        add_text(names, asset->name);
        add_text(types, asset->content_type);
        add_bytes(contents, asset->content.data, asset->content.size);
    }
}

bool world_import(Database *database, const char *world, const Catalog *catalog, const AssetList *assets,
                  const WorldOptions *options, Error *error) {
    enum { WORLD, PRIVATE, MAPS, OBJECTS, ASSETS, SETTINGS, FINISH, COUNT, MOST = COUNT + 2 };
    Statement statements[MOST] = {
        [PRIVATE] = {.sql = "UPDATE waystone.catalogs SET private_properties = "
                            "ARRAY(SELECT jsonb_array_elements_text($names)) WHERE catalog_id = " CATALOG_ID},
        [SETTINGS] = {.sql = "SELECT waystone.configure_world($world, $settings) WHERE $settings <> '{}'"},
        [FINISH] = {.sql = "SELECT waystone.finish_import($world)"}};
    for (size_t i = 0; i < COUNT; i++)
        bind_text(&statements[i], "world", world);
    bind_json(&statements[PRIVATE], "names", options->private_properties);
    bind_json(&statements[SETTINGS], "settings", options->settings);
    write_world(&statements[WORLD], catalog, options);
    write_maps(&statements[MAPS], catalog);
    write_objects(&statements[OBJECTS], catalog);
    write_assets(&statements[ASSETS], assets);
    size_t count = COUNT;
    if (options->import_flags)
        import_flags_store(&statements[count++], world, options->import_flags);
    if (catalog->terrain_names.count)
        import_terrains_define(&statements[count++], catalog);
    bool done = database_execute_all(database, statements, count, error);
    if (done || (options->only_if_absent && strcmp(error->sqlstate, "42710") == 0))
        return true;
    error_prefix(error, "could not import world \"%s\"", world);
    return false;
}
