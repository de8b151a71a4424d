/* Lifts the tile data out of the text, and gives jansson the rest. */
#include "import/document.h"

#define JSON_SPACE " \t\r\n"

typedef struct {
    Document *document;
    Buffer rest;
    const char *copied; /* The text before this is dealt with. */
    size_t depth, value_count;
    size_t properties_depth; /* Not 0 inside the designer's properties, where "data" is theirs. */
} Lifter;

/* The closing quote, or the end of the text. */
static const char *string_end(const char *opening) {
    const char *at = opening + 1;
    while (*(at += strcspn(at, "\"\\")) == '\\')
        at += at[1] ? 2 : 1;
    return at;
}

/* The closing bracket of a flat list, or the closing quote of a string whose only escape is \/; else NULL. */
static const char *data_end(const char *value) {
    if (*value == '[') {
        const char *end = value + 1 + strcspn(value + 1, "[]{}:");
        return *end == ']' ? end : NULL;
    }
    if (*value != '"')
        return NULL;
    const char *at = value + 1;
    while (*(at += strcspn(at, "\"\\")) == '\\' && at[1] == '/')
        at += 2;
    return *at == '"' ? at : NULL;
}

static void lift(Lifter *lifter, const char *key, const char *value, const char *end) {
    Document *document = lifter->document;
    buffer_add(&lifter->rest, lifter->copied, (size_t)(key - lifter->copied));
    buffer_format(&lifter->rest, "\"" SPAN_KEY "\":%zu ", document->spans.count);
    /* Line breaks stay, so that a syntax error further on is reported on its own line. */
    for (const char *at = key; (at = memchr(at, '\n', (size_t)(end - at))); at++)
        buffer_add_byte(&lifter->rest, '\n');
    *ARRAY_ADD(&document->spans) = (Span){(size_t)(value + 1 - document->text.data),
                                          (size_t)(end - value - 1), .is_list = *value == '['};
    lifter->copied = end + 1;
}

/* Returns the last character that it has dealt with. */
static const char *scan_string(Lifter *lifter, const char *opening) {
    const char *closing = string_end(opening);
    if (!*closing)
        return closing - 1;
    const char *colon = closing + 1 + strspn(closing + 1, JSON_SPACE);
    if (*colon != ':' || lifter->properties_depth)
        return closing;
    const char *value = colon + 1 + strspn(colon + 1, JSON_SPACE);
    if (closing - opening > 10 && strncmp(closing - 10, "properties", 10) == 0 && strspn(value, "[{"))
        lifter->properties_depth = lifter->depth + 1;
    bool holds_tiles = strncmp(opening, "\"data\"", 6) == 0 || strncmp(opening, "\"intGridCsv\"", 12) == 0;
    const char *end = holds_tiles ? data_end(value) : NULL;
    if (!end)
        return closing;
    lift(lifter, opening, value, end);
    return end;
}

static bool scan(Lifter *lifter, Error *error) {
    const char *at = lifter->copied;
    for (; *(at += strcspn(at, "\"[]{},")); at++) {
        if (*at == '"') {
            at = scan_string(lifter, at);
        } else if (*at == ']' || *at == '}') {
            if (lifter->depth == lifter->properties_depth)
                lifter->properties_depth = 0;
            lifter->depth -= lifter->depth > 0;
        } else if (++lifter->value_count > DOCUMENT_MAX_VALUES) {
            return FAIL(error, "it has over %d values besides its tiles", DOCUMENT_MAX_VALUES);
        } else if (*at != ',' && ++lifter->depth > DOCUMENT_MAX_DEPTH) {
            return FAIL(error, "it is nested over %d deep", DOCUMENT_MAX_DEPTH);
        }
    }
    buffer_add(&lifter->rest, lifter->copied, (size_t)(at - lifter->copied));
    return true;
}

/* Some writers escape more than /, such as + and line breaks. jansson has then read the string. */
static void lift_escaped_data(Document *document, json_t *node) {
    const json_t *data = json_object_get(node, "data");
    if (json_is_string(data)) {
        size_t offset = document->text.size;
        buffer_add(&document->text, json_string_value(data), json_string_length(data));
        document_add_span(document, node, offset, false);
        json_object_del(node, "data");
    }
}

static bool lift_chunks(Document *document, const json_t *layer, Error *error) {
    json_t *chunks, *chunk;
    if (!node_list(layer, "chunks", &chunks, error))
        return false;
    size_t index;
    json_array_foreach (chunks, index, chunk) {
        lift_escaped_data(document, chunk);
        if (!document_lift_chunk(document, chunks, index, error))
            return false;
    }
    return true;
}

static bool lift_layers(Document *document, const json_t *parent, Error *error) {
    size_t index;
    json_t *layer;
    json_array_foreach (json_object_get(parent, "layers"), index, layer) {
        lift_escaped_data(document, layer);
        if (!lift_chunks(document, layer, error))
            return layer_blame(layer, error);
        if (!lift_layers(document, layer, error))
            return false;
    }
    return true;
}

static bool parse(Document *document, Buffer *text, Error *error) {
    json_error_t failure;
    document->root = json_loadb(buffer_text(text), text->size, 0, &failure);
    if (!document->root)
        return FAIL(error, "line %d is not valid JSON: %s", failure.line, failure.text);
    if (!json_is_object(document->root))
        return FAIL(error, "it is a JSON list, not a Tiled file or an LDtk project");
    return lift_layers(document, document->root, error);
}

bool document_parse_json(Document *document, Error *error) {
    Lifter lifter = {.document = document, .copied = buffer_text(&document->text)};
    bool ok = scan(&lifter, error) && parse(document, &lifter.rest, error);
    buffer_free(&lifter.rest);
    return ok;
}
