#include "store/world_import.h"

#include "store/statement.h"

static void add_setting(Statement *statement, double value) {
    if (value != 0)
        statement_real(statement, value);
    else
        statement_text(statement, NULL);
}

static void write_world(Statement *statement, const Catalog *catalog, const WorldOptions *options) {
    statement->sql = "SELECT waystone.begin_import($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, "
                     "$14, $15, $16, $17)";
    const int32_t extent[] = {catalog->bounds.x,      catalog->bounds.y, catalog->bounds.width,
                              catalog->bounds.height, catalog->spawn.x,  catalog->spawn.y};
    const double settings[] = {options->tick_ms,       options->speed_px, options->run_factor,
                               options->view_distance, options->tile_px,  options->hitbox_width,
                               options->hitbox_height};
    for (size_t i = 0; i < COUNT_OF(extent); i++)
        statement_integer(statement, extent[i]);
    statement_text(statement, options->motion);
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        add_setting(statement, settings[i]);
    statement_text(statement, options->guests);
    statement_integer(statement, options->only_if_absent);
}

static void add_rect(Statement *statement, Rect rect) {
    cell_integer(statement, rect.x);
    cell_integer(statement, rect.y);
    cell_integer(statement, rect.width);
    cell_integer(statement, rect.height);
}

static size_t bytes_for(Rect rect) {
    return ((size_t)rect.width * (size_t)rect.height + 7) / 8;
}

static void write_maps(Statement *statement, const Catalog *catalog) {
    statement->sql =
        "INSERT INTO waystone.maps (world, map_id, origin_x, origin_y, width, height, open_tiles, map_index) "
        "SELECT $1::text, id, x, y, width, height, open_tiles, place - 1 "
        "FROM unnest($2::text[], $3::int[], $4::int[], $5::int[], $6::int[], $7::bytea[]) "
        "WITH ORDINALITY AS map (id, x, y, width, height, open_tiles, place)";
    statement_columns(statement, "t4444x");
    ARRAY_EACH (map, &catalog->maps) {
        uint8_t *bits = memory_zeroed(bytes_for(map->rect), 1);
        size_t bit = 0;
        for (int32_t y = map->rect.y; y < map->rect.y + map->rect.height; y++)
            for (int32_t x = map->rect.x; x < map->rect.x + map->rect.width; x++, bit++)
                bits[bit / 8] |= catalog_is_open(catalog, (Tile){x, y}) << (bit % 8);
        cell_text(statement, map->id);
        add_rect(statement, map->rect);
        cell_bytes(statement, bits, bytes_for(map->rect));
        free(bits);
    }
}

static void write_objects(Statement *statement, const Catalog *catalog) {
    statement->sql = "INSERT INTO waystone.objects (world, name, kind, type, world_tile_x, world_tile_y, "
                     "width, height, mask, "
                     "properties, settings, object_index) "
                     "SELECT $1::text, name, kind, type, x, y, width, height, mask, properties::jsonb, "
                     "settings::jsonb, place - 1 "
                     "FROM unnest($2::text[], $3::text[], $4::text[], $5::int[], $6::int[], $7::int[], "
                     "$8::int[], $9::bytea[], "
                     "$10::text[], $11::text[]) "
                     "WITH ORDINALITY AS object (name, kind, type, x, y, width, height, mask, properties, "
                     "settings, place)";
    statement_columns(statement, "ttt4444xtt");
    ARRAY_EACH (object, &catalog->objects) {
        cell_text(statement, object->name);
        cell_text(statement, object_kind_name(object->kind));
        cell_text(statement, object->type);
        add_rect(statement, object->rect);
        cell_bytes(statement, object->mask, bytes_for(object->rect));
        cell_text(statement, object->properties);
        cell_text(statement, object->settings);
    }
}

static void write_assets(Statement *statement, const Import *import) {
    statement->sql = "INSERT INTO waystone.assets (world, name, content_type, content) "
                     "SELECT $1::text, * FROM unnest($2::text[], $3::text[], $4::bytea[])";
    statement_columns(statement, "ttx");
    ARRAY_EACH (asset, &import->assets) {
        cell_text(statement, asset->name);
        cell_text(statement, asset->content_type);
        cell_bytes(statement, asset->content.data, asset->content.size);
    }
}

bool world_import(Database *database, const char *world, const Import *import, const WorldOptions *options,
                  Error *error) {
    enum { WORLD, MAPS, OBJECTS, ASSETS, FINISH, COUNT };
    Statement statements[COUNT] = {[FINISH] = {.sql = "SELECT waystone.finish_import($1)"}};
    for (size_t i = 0; i < COUNT; i++)
        statement_text(&statements[i], world);
    write_world(&statements[WORLD], import->catalog, options);
    write_maps(&statements[MAPS], import->catalog);
    write_objects(&statements[OBJECTS], import->catalog);
    write_assets(&statements[ASSETS], import);
    bool done = database_execute_all(database, statements, COUNT, error);
    if (done || (options->only_if_absent && strcmp(error->sqlstate, "42710") == 0))
        return true;
    error_prefix(error, "could not import world \"%s\"", world);
    return false;
}
