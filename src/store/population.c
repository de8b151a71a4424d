#include "store/population.h"

#include "store/character_row.h"

static void add_characters(const Ownership *ownership, const PGresult *result, CharacterRows *rows) {
    for (int row = 0; row < PQntuples(result); row++)
        *ARRAY_ADD(rows) = character_row_read(result, row, ownership->catalog);
}

bool population_read(Database *database, const Ownership *ownership, Population *population, Error *error) {
    enum { LOCKS, CHARACTERS, PLACE_NPCS, NPCS, COUNT };
    Statement queries[COUNT] = {
        [LOCKS] = {.sql = "SELECT name, locked FROM waystone.gate_locks WHERE world = $world"},
        [CHARACTERS] = {.sql = "SELECT " CHARACTER_COLUMNS "FROM waystone.characters AS c "
                               "WHERE world = $world AND present ORDER BY character_no + 0"},
        [PLACE_NPCS] = {.sql = "SELECT waystone.place_npcs($world) WHERE $is_misplaced"},
        [NPCS] = {.sql =
                      "SELECT npc_id, settings, world_tile_x, world_tile_y, home_tile_x, home_tile_y, facing "
                      "FROM waystone.npcs WHERE world = $world"},
    };
    for (size_t i = 0; i < COUNT; i++)
        bind_text(&queries[i], "world", ownership->world);
    bind_boolean(&queries[PLACE_NPCS], "is_misplaced",
                 ownership->placed_version != ownership->rules.catalog_version);
    bool done = database_run(database, queries, COUNT, error);
    const PGresult *locks = queries[LOCKS].result, *npcs = queries[NPCS].result;
    for (int row = 0; done && row < PQntuples(locks); row++)
        *ARRAY_ADD(&population->locks) =
            (StoredLock){text_copy(field_text(locks, row, 0)), field_boolean(locks, row, 1)};
    for (int row = 0; done && row < PQntuples(npcs); row++)
        *ARRAY_ADD(&population->npcs) = (StoredNpc){text_copy(field_text(npcs, row, 0)),
                                                    text_copy(field_text(npcs, row, 1)),
                                                    {field_int32(npcs, row, 2), field_int32(npcs, row, 3)},
                                                    {field_int32(npcs, row, 4), field_int32(npcs, row, 5)},
                                                    facing_from_name(field_text(npcs, row, 6))};
    if (done)
        add_characters(ownership, queries[CHARACTERS].result, &population->characters);
    statements_free(queries, COUNT);
    return done;
}

void population_free(Population *population) {
    ARRAY_EACH (lock, &population->locks)
        free(lock->gate);
    ARRAY_EACH (npc, &population->npcs) {
        free(npc->id);
        free(npc->settings);
    }
    ARRAY_FREE(&population->locks);
    ARRAY_FREE(&population->npcs);
    character_rows_free(&population->characters);
}

bool world_names_read(Database *database, WorldNames *names, Error *error) {
    Statement query = {.sql = "SELECT world FROM waystone.worlds"};
    PGresult *result = database_query(database, &query, error);
    if (!result)
        return false;
    for (int row = 0; row < PQntuples(result); row++)
        *ARRAY_ADD(names) = text_copy(field_text(result, row, 0));
    PQclear(result);
    return true;
}

static bool read_characters(Database *database, const Ownership *ownership, Statement *query,
                            CharacterRows *rows, Error *error) {
    bind_text(query, "world", ownership->world);
    PGresult *result = database_query(database, query, error);
    if (!result)
        return false;
    add_characters(ownership, result, rows);
    PQclear(result);
    return true;
}

bool characters_read(Database *database, const Ownership *ownership, const NumberList *character_nos,
                     CharacterRows *rows, Error *error) {
    if (!character_nos->count)
        return true;
    Statement query = {
        .sql = "SELECT " CHARACTER_COLUMNS "FROM waystone.characters AS c "
               "WHERE character_no = ANY ($numbers) AND world || '' = $world AND " CHARACTER_IS_IN_PLAY};
    Int64Array numbers = bind_int64s(&query, "numbers");
    ARRAY_EACH (number, character_nos)
        add_int64(numbers, *number);
    return read_characters(database, ownership, &query, rows, error);
}

bool characters_read_after(Database *database, const Ownership *ownership, int64_t character_no, int limit,
                           CharacterRows *rows, Error *error) {
    Statement query = {.sql = "SELECT " CHARACTER_COLUMNS "FROM waystone.characters AS c "
                              "WHERE world = $world AND character_no > $after AND " CHARACTER_IS_IN_PLAY
                              "ORDER BY character_no LIMIT $limit"};
    bind_int64(&query, "after", character_no);
    bind_int64(&query, "limit", limit);
    return read_characters(database, ownership, &query, rows, error);
}
