#include "store/import_memory.h"

static json_t *query_object(Database *database, Statement *statement, const char *what, Error *error) {
    PGresult *result = database_query(database, statement, error);
    if (!result) {
        error_prefix(error, "could not read %s", what);
        return NULL;
    }
    const char *text = PQntuples(result) ? field_text(result, 0, 0) : NULL;
    json_t *object = text ? json_loads(text, 0, NULL) : NULL;
    PQclear(result);
    return object ? object : json_object();
}

json_t *import_flags_load(Database *database, const char *world, Error *error) {
    Statement statement = {.sql = "SELECT flags FROM waystone.import_flags WHERE world = $world"};
    bind_text(&statement, "world", world);
    return query_object(database, &statement, "the flags of the last import", error);
}

json_t *import_terrains_load(Database *database, Error *error) {
    Statement statement = {.sql = "SELECT jsonb_object_agg(terrain, solid) FROM waystone.terrains"};
    return query_object(database, &statement, "the terrains", error);
}

void import_flags_store(Statement *statement, const char *world, const char *flags) {
    statement->sql = "INSERT INTO waystone.import_flags (world, flags) VALUES ($world, $flags) "
                     "ON CONFLICT (world) DO UPDATE SET flags = excluded.flags";
    bind_text(statement, "world", world);
    bind_json(statement, "flags", flags);
}

void import_terrains_define(Statement *statement, const Catalog *catalog) {
    statement->sql = "SELECT waystone.define_terrain(terrain => named.terrain, solid => named.solid) "
                     "FROM unnest($terrains, $solid) AS named (terrain, solid) "
                     "WHERE NOT EXISTS (SELECT FROM waystone.terrains AS t WHERE t.terrain = named.terrain)";
    TextArray terrains = bind_texts(statement, "terrains");
    BooleanArray solid = bind_booleans(statement, "solid");
    TileCounts *counts = catalog_count_terrain(catalog);
    for (size_t i = 0; i < catalog->terrain_names.count; i++) {
        add_text(terrains, catalog->terrain_names.items[i]);
        add_boolean(solid, counts[i + 1].open == 0);
    }
    free(counts);
}
