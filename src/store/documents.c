#include "store/documents.h"

#include "base/json.h"
#include "store/statement.h"
#include "world/map_terrain.h"

#include <stdio.h>

enum { MAY_READ, ETAG, CONTENT_TYPE, CONTENT, TERRAIN_NAMES, TERRAIN_NUMBERS, EXTENT };

/* Results are in binary form, in which text and bytea are their own bytes. */
#define SELECT_ACCESS "SELECT nullif(may_read, false), etag, "
#define IF_WANTED "CASE WHEN may_read AND strpos($known_etags, etag) = 0 THEN "
#define FROM_WORLD                                                                                           \
    "FROM (SELECT w, w.catalog_id, NOT w.private OR $reader = '' OR w.world = ("                             \
    "    SELECT c.world FROM waystone.tokens AS t JOIN waystone.characters AS c USING (character_no) "       \
    "    WHERE t.token_hash = $reader) AS may_read "                                                         \
    "  FROM waystone.worlds AS w WHERE w.world = $world OFFSET 0) AS found "
/* Worlds that share a catalog give its parts the same ETag. */
#define FROM_CATALOG(parts, key)                                                                             \
    FROM_WORLD "JOIN waystone.catalogs AS c USING (catalog_id) "                                             \
               "LEFT JOIN waystone." parts " AS part ON part.catalog_id = c.catalog_id AND part." key        \
               " = $name, "                                                                                  \
               "format('\"%s-%s\"', extract(epoch FROM c.created_at), c.catalog_id) AS etag "                \
               "WHERE part." key " IS NOT NULL OR may_read IS NOT TRUE"

static const char READ_WORLD[] =
    SELECT_ACCESS "'application/json', " IF_WANTED "waystone.describe_world(w) END " FROM_WORLD
                  ", format('\"%s-%s-%s\"', extract(epoch FROM (w).created_at), (w).catalog_version, "
                  "  (SELECT version FROM waystone.definitions_version)) AS etag "
                  "WHERE (w).world = $name";

static const char READ_MAP[] = SELECT_ACCESS
    "'application/json', " IF_WANTED "open_tiles END, terrain_names::text, " IF_WANTED
    "terrain_numbers END, origin_x::text, origin_y::text, width::text, height::text " FROM_CATALOG(
        "catalog_maps", "map_id");

static const char READ_ASSET[] =
    SELECT_ACCESS "content_type, " IF_WANTED "content END " FROM_CATALOG("catalog_assets", "name");

static const struct {
    const char *what, *sql;
} QUERIES[] = {
    [DOCUMENT_WORLD] = {"world", READ_WORLD},
    [DOCUMENT_MAP] = {"map", READ_MAP},
    [DOCUMENT_ASSET] = {"asset", READ_ASSET},
};

static void write_map(Buffer *out, const char *map_id, const PGresult *result) {
    const uint8_t *bits = (const uint8_t *)PQgetvalue(result, 0, CONTENT);
    size_t bit = 0, bit_count = (size_t)PQgetlength(result, 0, CONTENT) * 8;
    int32_t width = field_int32(result, 0, EXTENT + 2), height = field_int32(result, 0, EXTENT + 3);
    buffer_add_text(out, "{\"map_id\":");
    buffer_add_quoted(out, map_id);
    buffer_format(out, ",\"origin_x\":%d,\"origin_y\":%d,\"width\":%d,\"height\":%d,\"solid\":[",
                  field_int32(result, 0, EXTENT), field_int32(result, 0, EXTENT + 1), width, height);
    for (int32_t y = 0; y < height; y++) {
        buffer_add_text(out, y ? ",\"" : "\"");
        for (int32_t x = 0; x < width && bit < bit_count; x++, bit++)
            buffer_add_byte(out, bits[bit / 8] >> (bit % 8) & 1 ? '.' : '#');
        buffer_add_byte(out, '"');
    }
    buffer_add_byte(out, ']');
    if (field_text(result, 0, TERRAIN_NAMES)) {
        buffer_add_text(out, ",\"terrain\":");
        map_terrain_write_json(out, width, field_text(result, 0, TERRAIN_NAMES),
                               (const uint8_t *)PQgetvalue(result, 0, TERRAIN_NUMBERS),
                               (size_t)PQgetlength(result, 0, TERRAIN_NUMBERS));
    }
    buffer_add_byte(out, '}');
}

static bool check_found(const PGresult *result, const DocumentQuery *wanted, Error *error) {
    bool exists = PQntuples(result) > 0;
    if (exists && !PQgetisnull(result, 0, MAY_READ))
        return true;
    if (exists)
        error_set(error, "world \"%s\" is private, and the character is not in it", wanted->world);
    else
        error_set(error, "%s \"%s\" does not exist", QUERIES[wanted->kind].what, wanted->name);
    snprintf(error->sqlstate, sizeof error->sqlstate, "%s", exists ? "42501" : "P0002");
    return false;
}

bool document_read(Database *database, const DocumentQuery *wanted, Document *document, Error *error) {
    Statement query = {.sql = QUERIES[wanted->kind].sql, .binary_result = true};
    bind_text(&query, "world", wanted->world);
    bind_text(&query, "name", wanted->name);
    bind_text(&query, "known_etags", wanted->known_etags ? wanted->known_etags : "");
    bind_bytes(&query, "reader", wanted->reader ? (const void *)wanted->reader->bytes : "",
               wanted->reader ? sizeof wanted->reader->bytes : 0);
    PGresult *result = database_query(database, &query, error);
    bool found = result && check_found(result, wanted, error);
    if (found) {
        snprintf(document->etag, sizeof document->etag, "%s", PQgetvalue(result, 0, ETAG));
        snprintf(document->content_type, sizeof document->content_type, "%s",
                 PQgetvalue(result, 0, CONTENT_TYPE));
        document->unchanged = PQgetisnull(result, 0, CONTENT);
        if (wanted->kind == DOCUMENT_MAP && !document->unchanged)
            write_map(&document->content, wanted->name, result);
        else
            buffer_add(&document->content, PQgetvalue(result, 0, CONTENT),
                       (size_t)PQgetlength(result, 0, CONTENT));
    }
    PQclear(result);
    return found;
}

static bool read_value(Database *database, Statement *query, Buffer *json, Error *error) {
    PGresult *result = database_query(database, query, error);
    if (!result)
        return false;
    buffer_add_text(json, PQntuples(result) && field_text(result, 0, 0) ? field_text(result, 0, 0) : "null");
    PQclear(result);
    return true;
}

bool document_read_character(Database *database, int64_t character_no, Buffer *json, Error *error) {
    Statement query = {
        .sql = "SELECT row_to_json(c) FROM ("
               "SELECT character_id, world, display_name, map_id, local_tile_x, local_tile_y, world_tile_x, "
               "world_tile_y, facing, pixel_x, pixel_y, destination_tile_x, destination_tile_y, metadata, "
               "present, frozen FROM waystone.characters WHERE character_no = $character_no) AS c"};
    bind_int64(&query, "character_no", character_no);
    return read_value(database, &query, json, error);
}

bool document_call(Database *database, const char *function, const char *arguments, Buffer *json,
                   Error *error) {
    Statement call = {.sql = "SELECT waystone.admin_call($function, $arguments)"};
    bind_text(&call, "function", function);
    bind_json(&call, "arguments", arguments);
    return read_value(database, &call, json, error);
}
