#include "store/stored_catalog.h"

#include "store/statement.h"
#include "world/map_terrain.h"

#include <stdio.h>

enum { MAPS, OBJECTS, QUERY_COUNT };

struct CatalogRows {
    CatalogKey key;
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

static const char READ_WORLD[] =
    "SELECT origin_x, origin_y, width, height, spawn_tile_x, spawn_tile_y, world_no, catalog_version, "
    "  tick_ms, view_distance, motion = 'free', tile_px, hitbox_width, hitbox_height, "
    "  steps[1], steps[2], steps[3], steps[4], catalog_id, bodies_block, avoid_portals, chat, created, "
    "sleeps, "
    "  CASE WHEN created THEN waystone.imported_as(catalog_id) END "
    "FROM waystone.worlds AS w, waystone.motion_steps(w) AS steps WHERE world = $world";

static Rules rules_of(const PGresult *result, const char *world) {
    Rules rules = {
        .world_no = field_int32(result, 0, 6),
        .catalog_version = field_integer(result, 0, 7),
        .tick_ms = field_real(result, 0, 8),
        .view_distance = field_int32(result, 0, 9),
        .free_motion = field_boolean(result, 0, 10),
        .motion = {field_int32(result, 0, 11), field_int32(result, 0, 12), field_int32(result, 0, 13), {0}},
        .bodies_block = field_boolean(result, 0, 19),
        .avoid_portals = field_boolean(result, 0, 20),
        .chat = chat_rule_from_name(field_text(result, 0, 21)),
        .is_created = field_boolean(result, 0, 22),
        .sleeps = field_boolean(result, 0, 23)};
    for (int kind = 0; kind < 4; kind++)
        rules.motion.steps[kind] = field_integer(result, 0, 14 + kind);
    snprintf(rules.world, sizeof rules.world, "%s", world);
    snprintf(rules.template_name, sizeof rules.template_name, "%s", PQgetvalue(result, 0, 24));
    return rules;
}

bool stored_world_read(Database *database, const char *world, StoredWorld *stored, Error *error) {
    Statement query = {.sql = READ_WORLD};
    bind_text(&query, "world", world);
    PGresult *result = database_query(database, &query, error);
    if (!result)
        return false;
    *stored = (StoredWorld){.exists = PQntuples(result) > 0};
    if (stored->exists) {
        stored->rules = rules_of(result, world);
        stored->key = (CatalogKey){field_integer(result, 0, 18),
                                   field_rect(result, 0, 0),
                                   {field_int32(result, 0, 4), field_int32(result, 0, 5)}};
    }
    PQclear(result);
    return true;
}

static bool read_terrain(Catalog *catalog, Rect rect, const PGresult *result, int row, Error *error) {
    if (!field_text(result, row, 7))
        return true;
    size_t size = 0;
    uint8_t *numbers = PQunescapeBytea((const unsigned char *)PQgetvalue(result, row, 8), &size);
    bool done = map_terrain_unpack(catalog, rect, field_text(result, row, 7), numbers, size, error);
    PQfreemem(numbers);
    return done;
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
    return read_terrain(catalog, rect, result, row, error);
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
    const PGresult *maps = queries[MAPS].result;
    Catalog *catalog = catalog_new(rows->key.bounds, error);
    bool done = catalog != NULL;
    for (int row = 0; done && row < PQntuples(maps); row++)
        done = read_map(catalog, maps, row, error);
    for (int row = 0; done && row < PQntuples(queries[OBJECTS].result); row++)
        read_object(catalog, queries[OBJECTS].result, row);
    done = done && catalog_finish(catalog, error);
    Tile spawn = rows->key.spawn;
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

CatalogRows *catalog_rows_read(Database *database, const CatalogKey *key, Error *error) {
    CatalogRows *rows = NEW(CatalogRows);
    Statement *queries = rows->queries;
    *rows = (CatalogRows){
        *key,
        {
            [MAPS] =
                {.sql =
                     "SELECT map_id, origin_x, origin_y, width, height, open_tiles, map_no, terrain_names, "
                     "terrain_numbers FROM waystone.catalog_maps WHERE catalog_id = $id ORDER BY map_index"},
            [OBJECTS] = {.sql =
                             "SELECT name, kind, world_tile_x, world_tile_y, width, height, mask, settings "
                             "FROM waystone.catalog_objects WHERE catalog_id = $id ORDER BY object_index"},
        }};
    for (size_t i = 0; i < QUERY_COUNT; i++)
        bind_int64(&queries[i], "id", key->catalog_id);
    bool done = database_script(database, "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY", error) &&
                database_run(database, queries, QUERY_COUNT, error);
    if (database_finish(database, done, error))
        return rows;
    catalog_rows_free(rows);
    return NULL;
}
