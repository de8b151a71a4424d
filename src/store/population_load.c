#include "store/character_row.h"
#include "store/tenure.h"

#include <math.h>

static void add_characters(const Tenure *tenure, const PGresult *result, Sim *sim, bool only_misplaced) {
    const Catalog *catalog = navigator_catalog(tenure->navigator);
    for (int i = 0; i < PQntuples(result); i++) {
        CharacterRow row = character_row_read(result, i, catalog);
        if (!only_misplaced || row.map == NO_MAP || !catalog_is_open(catalog, row.tile) ||
            (row.has_position && !tenure->rules.free_motion))
            sim_add_character(sim, &row);
        character_row_free(&row);
    }
}

static void add_npcs(const PGresult *result, Sim *sim) {
    for (int row = 0; row < PQntuples(result); row++)
        sim_add_npc(sim, field_text(result, row, 0),
                    (Tile){field_int32(result, row, 1), field_int32(result, row, 2)},
                    (Tile){field_int32(result, row, 3), field_int32(result, row, 4)},
                    facing_from_name(field_text(result, row, 5)), field_text(result, row, 6));
}

bool tenure_load_population(const Tenure *tenure, Database *database, Sim *sim, Error *error) {
    enum { LOCKS, CHARACTERS, PLACE_NPCS, NPCS, COUNT };
    Statement queries[COUNT] = {
        [LOCKS] = {.sql = "SELECT name, locked FROM waystone.gate_locks WHERE world = $1"},
        [CHARACTERS] =
            {.sql = "SELECT " CHARACTER_COLUMNS
                    "FROM waystone.characters AS c WHERE world = $1 AND present ORDER BY character_no + 0"},
        [PLACE_NPCS] = {.sql = "SELECT waystone.place_npcs($1) WHERE $2"},
        [NPCS] = {.sql =
                      "SELECT npc_id, world_tile_x, world_tile_y, home_tile_x, home_tile_y, facing, settings "
                      "FROM waystone.npcs WHERE world = $1"},
    };
    for (size_t i = 0; i < COUNT; i++)
        statement_text(&queries[i], tenure->world);
    statement_integer(&queries[PLACE_NPCS], tenure->placed_version != tenure->rules.catalog_version);
    bool done = database_run(database, queries, COUNT, error);
    if (done) {
        for (int row = 0; row < PQntuples(queries[LOCKS].result); row++)
            sim_set_locked(sim, field_text(queries[LOCKS].result, row, 0),
                           field_boolean(queries[LOCKS].result, row, 1));
        add_npcs(queries[NPCS].result, sim);
        add_characters(tenure, queries[CHARACTERS].result, sim, false);
    }
    statements_free(queries, COUNT);
    return done && tenure_load_world_names(database, sim, error);
}

bool tenure_load_world_names(Database *database, Sim *sim, Error *error) {
    Statement query = {.sql = "SELECT world FROM waystone.worlds"};
    PGresult *result = database_query(database, &query, error);
    if (!result)
        return false;
    for (int row = 0; row < PQntuples(result); row++)
        sim_add_world(sim, field_text(result, row, 0));
    PQclear(result);
    return true;
}

bool tenure_load_characters(const Tenure *tenure, Database *database, const NumberList *character_nos,
                            Sim *sim, Error *error) {
    if (!character_nos->count)
        return true;
    Statement query = {
        .sql = "SELECT " CHARACTER_COLUMNS "FROM waystone.characters AS c "
               "WHERE character_no = ANY ($2::bigint[]) AND world = $1 AND " CHARACTER_IS_IN_PLAY};
    statement_text(&query, tenure->world);
    statement_columns(&query, "8");
    ARRAY_EACH (number, character_nos)
        cell_integer(&query, *number);
    PGresult *result = database_query(database, &query, error);
    if (!result)
        return false;
    add_characters(tenure, result, sim, false);
    PQclear(result);
    return true;
}

bool tenure_load_misplaced(Tenure *tenure, Database *database, Sim *sim, Error *error) {
    /* As many as leave most of a tick for everything else. */
    int limit = (int)fmin(fmax(tenure->rules.tick_ms * 15, 500), 20000);
    Statement query = {.sql = "SELECT " CHARACTER_COLUMNS "FROM waystone.characters AS c "
                              "WHERE world = $1 AND character_no > $2 AND " CHARACTER_IS_IN_PLAY
                              "ORDER BY character_no LIMIT $3"};
    statement_text(&query, tenure->world);
    statement_integer(&query, tenure->placed_through);
    statement_integer(&query, limit);
    PGresult *result = database_query(database, &query, error);
    if (!result)
        return false;
    add_characters(tenure, result, sim, true);
    if (PQntuples(result) == limit)
        tenure->placed_through = field_integer(result, limit - 1, 0);
    else
        tenure->placed_version = tenure->rules.catalog_version;
    PQclear(result);
    return true;
}
