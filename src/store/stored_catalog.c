#include "store/stored_catalog.h"

#include "store/statement.h"

#include <stdio.h>

enum { WORLD, MAPS, OBJECTS, QUERY_COUNT };

struct CatalogRows {
    Statement queries[QUERY_COUNT];
};

static Rect field_rect(const PGresult *result, int row, int column) {
    return (Rect){field_int32(result, row, column), field_int32(result, row, column + 1),
                  field_int32(result, row, column + 2), field_int32(result, row, column + 3)};
}

/* A bit for each tile of the rectangle; NULL for null or for too few. */
static uint8_t *field_bits(const PGresult *result, int row, int column, Rect rect) {
    size_t size = 0;
    uint8_t *bytes = PQunescapeBytea((const unsigned char *)PQgetvalue(result, row, column), &size);
    uint8_t *bits =
        size && size * 8 >= (size_t)rect.width * (size_t)rect.height ? memory_copy(bytes, size) : NULL;
    PQfreemem(bytes);
    return bits;
}

Rules catalog_rows_rules(const CatalogRows *rows) {
    const PGresult *result = rows->queries[WORLD].result;
    Rules rules = {
        .world_no = field_int32(result, 0, 6),
        .catalog_version = field_integer(result, 0, 7),
        .tick_ms = field_real(result, 0, 8),
        .view_distance = field_int32(result, 0, 9),
        .free_motion = field_boolean(result, 0, 10),
        .motion = {field_int32(result, 0, 11), field_int32(result, 0, 12), field_int32(result, 0, 13), {0}}};
    for (int kind = 0; kind < 4; kind++)
        rules.motion.steps[kind] = field_integer(result, 0, 14 + kind);
    snprintf(rules.world, sizeof rules.world, "%s", field_text(result, 0, 18));
    return rules;
}

static bool read_map(Catalog *catalog, const PGresult *result, int row, Error *error) {
    Rect rect = field_rect(result, row, 1);
    uint8_t *bits = field_bits(result, row, 5, rect);
    if (!bits || !rect_contains(catalog->bounds, (Tile){rect.x, rect.y}) ||
        !rect_contains(catalog->bounds, (Tile){rect.x + rect.width - 1, rect.y + rect.height - 1})) {
        free(bits);
        return FAIL(error, "map \"%s\" does not fit its world; import the world again",
                    field_text(result, row, 0));
    }
    size_t bit = 0;
    for (int32_t y = rect.y; y < rect.y + rect.height; y++)
        for (int32_t x = rect.x; x < rect.x + rect.width; x++, bit++)
            catalog_set_open(catalog, (Tile){x, y}, bits[bit / 8] >> (bit % 8) & 1);
    free(bits);
    catalog_add_map(catalog, field_text(result, row, 0), rect);
    return true;
}

static void read_object(Catalog *catalog, const PGresult *result, int row) {
    ObjectKind kind = OBJECT_SPAWN;
    while (kind != OBJECT_OTHER && strcmp(object_kind_name(kind), field_text(result, row, 1)) != 0)
        kind++;
    Rect rect = field_rect(result, row, 2);
    catalog_add_object(catalog, (MapObject){.kind = kind,
                                            .name = text_copy(field_text(result, row, 0)),
                                            .rect = rect,
                                            .mask = field_bits(result, row, 6, rect),
                                            .settings = text_copy(field_text(result, row, 7))});
}

Catalog *catalog_rows_build(const CatalogRows *rows, Error *error) {
    const Statement *queries = rows->queries;
    const PGresult *world = queries[WORLD].result, *maps = queries[MAPS].result;
    Catalog *catalog = catalog_new(field_rect(world, 0, 0), error);
    bool done = catalog != NULL;
    for (int row = 0; done && row < PQntuples(maps); row++)
        done = read_map(catalog, maps, row, error);
    for (int row = 0; done && row < PQntuples(queries[OBJECTS].result); row++)
        read_object(catalog, queries[OBJECTS].result, row);
    done = done && catalog_finish(catalog, error);
    Tile spawn = {field_int32(world, 0, 4), field_int32(world, 0, 5)};
    if (done && catalog_map_at(catalog, spawn) == NO_MAP)
        done = FAIL(error, "the spawn %d,%d is on no map", spawn.x, spawn.y);
    if (!done) {
        catalog_free(catalog);
        return NULL;
    }
    catalog->spawn = spawn;
    return catalog;
}

int32_t *catalog_rows_map_nos(const CatalogRows *rows) {
    const PGresult *maps = rows->queries[MAPS].result;
    int32_t *map_nos = memory_zeroed((size_t)PQntuples(maps), sizeof(int32_t));
    for (int row = 0; row < PQntuples(maps); row++)
        map_nos[row] = field_int32(maps, row, 6);
    return map_nos;
}

void catalog_rows_free(CatalogRows *rows) {
    if (rows)
        statements_free(rows->queries, QUERY_COUNT);
    free(rows);
}

CatalogRows *catalog_rows_read(Database *database, const char *world, Error *error) {
    CatalogRows *rows = NEW(CatalogRows);
    Statement *queries = rows->queries;
    *rows = (CatalogRows){{
        [WORLD] = {.sql =
                       "SELECT origin_x, origin_y, width, height, spawn_tile_x, spawn_tile_y, world_no, "
                       "catalog_version, "
                       "tick_ms, view_distance, motion = 'free', tile_px, hitbox_width, hitbox_height, "
                       "steps[1], steps[2], steps[3], steps[4], world "
                       "FROM waystone.worlds AS w, waystone.motion_steps(w) AS steps WHERE world = $world"},
        [MAPS] = {.sql = "SELECT map_id, origin_x, origin_y, width, height, open_tiles, "
                         "(SELECT map_no FROM waystone.map_names AS n "
                         " WHERE n.world = m.world AND n.map_id = m.map_id) "
                         "FROM waystone.maps AS m WHERE world = $world ORDER BY map_index"},
        [OBJECTS] = {.sql = "SELECT name, kind, world_tile_x, world_tile_y, width, height, mask, settings "
                            "FROM waystone.objects WHERE world = $world ORDER BY object_index"},
    }};
    for (size_t i = 0; i < QUERY_COUNT; i++)
        bind_text(&queries[i], "world", world);
    bool done = database_script(database, "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY", error) &&
                database_run(database, queries, QUERY_COUNT, error);
    if (database_finish(database, done, error) &&
        (PQntuples(queries[WORLD].result) || FAIL(error, "the world is not in the database")))
        return rows;
    catalog_rows_free(rows);
    return NULL;
}
