#include "store/population.h"

#include "store/character_row.h"

#define SELECT_CHARACTERS                                                                                    \
    "SELECT " CHARACTER_COLUMNS CHARACTER_PRIVATE_COLUMNS "FROM waystone.characters AS c "
#define SELECT_NPCS                                                                                          \
    "SELECT npc_id, settings, world_tile_x, world_tile_y, home_tile_x, home_tile_y, facing "                 \
    "FROM waystone.npcs WHERE world = $world"

/* A million rows would take longer to send than to find, so each terrain's come as one string of bytes. */
static const char READ_TILES[] =
    "SELECT terrain, string_agg(int8send(world_tile_x::bigint << 32 | (world_tile_y & 4294967295)), '') "
    "FROM waystone.changed_tiles WHERE world = $world GROUP BY terrain";

static void add_characters(const Ownership *ownership, const PGresult *result, CharacterRows *rows) {
    for (int row = 0; row < PQntuples(result); row++) {
        CharacterRow *character = ARRAY_ADD(rows);
        *character = character_row_read(result, row, ownership->catalog);
        character_row_read_private(result, row, character);
    }
}

static void add_tiles(const PGresult *result, Population *population) {
    for (int row = 0; row < PQntuples(result); row++) {
        StoredTiles *stored = ARRAY_ADD(&population->terrains);
        *stored = (StoredTiles){.terrain = text_copy(PQgetvalue(result, row, 0))};
        uint32_t halves[2];
        for (size_t at = 0; at < (size_t)PQgetlength(result, row, 1); at += sizeof halves) {
            memcpy(halves, PQgetvalue(result, row, 1) + at, sizeof halves);
            *ARRAY_ADD(&stored->tiles) = (Tile){(int32_t)be32toh(halves[0]), (int32_t)be32toh(halves[1])};
        }
    }
}

static void add_props(const PGresult *result, Population *population) {
    for (int row = 0; row < PQntuples(result); row++)
        *ARRAY_ADD(&population->props) =
            (StoredProp){text_copy(field_text(result, row, 0)),
                         text_copy(field_text(result, row, 1)),
                         text_copy(field_text(result, row, 2)),
                         {field_int32(result, row, 3), field_int32(result, row, 4)},
                         field_boolean(result, row, 5)};
}

static void add_locks(const PGresult *result, Population *population) {
    for (int row = 0; row < PQntuples(result); row++)
        *ARRAY_ADD(&population->locks) =
            (StoredLock){text_copy(field_text(result, row, 0)), field_boolean(result, row, 1)};
}

static void add_npcs(const PGresult *result, Population *population) {
    for (int row = 0; row < PQntuples(result); row++)
        *ARRAY_ADD(&population->npcs) =
            (StoredNpc){text_copy(field_text(result, row, 0)),
                        text_copy(field_text(result, row, 1)),
                        {field_int32(result, row, 2), field_int32(result, row, 3)},
                        {field_int32(result, row, 4), field_int32(result, row, 5)},
                        facing_from_name(field_text(result, row, 6))};
}

/* The definitions are read last, so that they cover whatever the other rows name. */
bool population_read(Database *database, const Ownership *ownership, Population *population, Error *error) {
    enum { TILES, PROPS, LOCKS, CHARACTERS, PLACE_NPCS, NPCS, DEFINITIONS, COUNT };
    Statement queries[COUNT] = {
        [TILES] = {.sql = READ_TILES, .binary_result = true},
        [PROPS] = {.sql = "SELECT prop_id, type, metadata, world_tile_x, world_tile_y, triggers "
                          "FROM waystone.props WHERE world = $world"},
        [LOCKS] = {.sql = "SELECT name, locked FROM waystone.gate_locks WHERE world = $world"},
        [CHARACTERS] = {.sql =
                            SELECT_CHARACTERS "WHERE world = $world AND present ORDER BY character_no + 0"},
        [PLACE_NPCS] = {.sql = "SELECT waystone.place_npcs($world) WHERE $is_misplaced"},
        [NPCS] = {.sql = SELECT_NPCS},
        [DEFINITIONS] = {.sql = "SELECT waystone.definitions_for_simulation()"},
    };
    for (size_t i = 0; i < DEFINITIONS; i++)
        bind_text(&queries[i], "world", ownership->world);
    bind_boolean(&queries[PLACE_NPCS], "is_misplaced",
                 ownership->placed_version != ownership->rules.catalog_version);
    bool done = database_run(database, queries, COUNT, error);
    if (done) {
        population->definitions = text_copy(field_text(queries[DEFINITIONS].result, 0, 0));
        add_tiles(queries[TILES].result, population);
        add_props(queries[PROPS].result, population);
        add_locks(queries[LOCKS].result, population);
        add_npcs(queries[NPCS].result, population);
        add_characters(ownership, queries[CHARACTERS].result, &population->characters);
    }
    statements_free(queries, COUNT);
    return done;
}

void population_free(Population *population) {
    ARRAY_EACH (stored, &population->terrains) {
        free(stored->terrain);
        ARRAY_FREE(&stored->tiles);
    }
    ARRAY_EACH (prop, &population->props) {
        free(prop->id);
        free(prop->type);
        free(prop->metadata);
    }
    ARRAY_EACH (lock, &population->locks)
        free(lock->gate);
    ARRAY_EACH (npc, &population->npcs) {
        free(npc->id);
        free(npc->settings);
    }
    free(population->definitions);
    ARRAY_FREE(&population->terrains);
    ARRAY_FREE(&population->props);
    ARRAY_FREE(&population->locks);
    ARRAY_FREE(&population->npcs);
    character_rows_free(&population->characters);
}

static void bind_names(Statement *query, const IdList *names) {
    TextArray array = bind_texts(query, "names");
    ARRAY_EACH (name, names)
        add_text(array, *name);
}

bool world_names_read(Database *database, const IdList *wanted, IdList *names, Error *error) {
    Statement query = {.sql = "SELECT world FROM waystone.worlds WHERE world = ANY ($names)"};
    bind_names(&query, wanted);
    PGresult *result = database_query(database, &query, error);
    if (!result)
        return false;
    for (int row = 0; row < PQntuples(result); row++)
        *ARRAY_ADD(names) = text_copy(field_text(result, row, 0));
    PQclear(result);
    return true;
}

bool npcs_read(Database *database, const Ownership *ownership, const IdList *npc_ids, Population *population,
               Error *error) {
    Statement query = {.sql = SELECT_NPCS " AND npc_id = ANY ($names)"};
    bind_text(&query, "world", ownership->world);
    bind_names(&query, npc_ids);
    PGresult *result = database_query(database, &query, error);
    if (!result)
        return false;
    add_npcs(result, population);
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
        .sql = SELECT_CHARACTERS
        "WHERE character_no = ANY ($numbers) AND world || '' = $world AND " CHARACTER_IS_IN_PLAY};
    Int64Array numbers = bind_int64s(&query, "numbers");
    ARRAY_EACH (number, character_nos)
        add_int64(numbers, *number);
    return read_characters(database, ownership, &query, rows, error);
}

bool characters_read_after(Database *database, const Ownership *ownership, int64_t character_no, int limit,
                           CharacterRows *rows, Error *error) {
    Statement query = {.sql = SELECT_CHARACTERS
                       "WHERE world = $world AND character_no > $after AND " CHARACTER_IS_IN_PLAY
                       "ORDER BY character_no LIMIT $limit"};
    bind_int64(&query, "after", character_no);
    bind_int64(&query, "limit", limit);
    return read_characters(database, ownership, &query, rows, error);
}
