#include "store/documents.h"

#include "base/json.h"
#include "store/statement.h"

#include <stdio.h>

enum { ETAG, CONTENT_TYPE, CONTENT, EXTENT };

/* Results are in binary form, in which text and bytea are their own bytes. */
#define FROM_WORLD                                                                                           \
    "FROM waystone.worlds AS w, "                                                                            \
    "format('\"%s-%s\"', extract(epoch FROM w.created_at), w.catalog_version) AS etag "

static const char READ_WORLD[] =
    "SELECT etag, 'application/json', "
    "  CASE WHEN strpos($known_etags, etag) = 0 THEN waystone.describe_world(w) END " FROM_WORLD
    "WHERE w.world = $world AND w.world = $name";

static const char READ_MAP[] =
    "SELECT etag, 'application/json', CASE WHEN strpos($known_etags, etag) = 0 THEN m.open_tiles END, "
    "  m.origin_x::text, m.origin_y::text, m.width::text, m.height::text " FROM_WORLD ", waystone.maps AS m "
    "WHERE w.world = $world AND m.world = $world AND m.map_id = $name";

static const char READ_ASSET[] =
    "SELECT etag, a.content_type, CASE WHEN strpos($known_etags, etag) = 0 THEN a.content END " FROM_WORLD
    ", waystone.assets AS a "
    "WHERE w.world = $world AND a.world = $world AND a.name = $name";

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
    buffer_add_text(out, "]}");
}

static bool check_found(const PGresult *result, const char *what, const char *name, Error *error) {
    if (PQntuples(result))
        return true;
    error_set(error, "%s \"%s\" does not exist", what, name);
    snprintf(error->sqlstate, sizeof error->sqlstate, "P0002");
    return false;
}

bool document_read(Database *database, DocumentKind kind, const char *world, const char *name,
                   const char *known_etags, Document *document, Error *error) {
    Statement query = {.sql = QUERIES[kind].sql, .binary_result = true};
    bind_text(&query, "world", world);
    bind_text(&query, "name", name);
    bind_text(&query, "known_etags", known_etags ? known_etags : "");
    PGresult *result = database_query(database, &query, error);
    bool found = result && check_found(result, QUERIES[kind].what, name, error);
    if (found) {
        snprintf(document->etag, sizeof document->etag, "%s", PQgetvalue(result, 0, ETAG));
        snprintf(document->content_type, sizeof document->content_type, "%s",
                 PQgetvalue(result, 0, CONTENT_TYPE));
        document->unchanged = PQgetisnull(result, 0, CONTENT);
        if (kind == DOCUMENT_MAP && !document->unchanged)
            write_map(&document->content, name, result);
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
