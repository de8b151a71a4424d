#include "import/document.h"

#include "base/json.h"
#include "import/names.h"

#include <math.h>

enum { FIRST_BYTES = 4096 };

/* The content decides, since exporters disagree about extensions. Expat reads UTF-16 by its mark. */
static bool is_xml(Buffer *start) {
    const char *text = buffer_text(start);
    return text[strspn(text, "\xEF\xBB\xBF\xFE\xFF \t\r\n")] == '<' || strncmp(text, "\xFE\xFF", 2) == 0;
}

bool document_load(Importer *importer, const char *path, Document *document) {
    *document = (Document){0};
    Error *error = importer->error;
    Source source;
    Buffer start = {0};
    bool ok = source_open(importer->options, path, SOURCE_MAX_MIB, &source, error) &&
              source_take(&source, FIRST_BYTES, &start, error);
    if (ok && is_xml(&start)) {
        ok = document_parse_xml(importer, &source, &start, document);
    } else if (ok) {
        buffer_add(&document->text, start.data, start.size);
        ok = source_take(&source, SIZE_MAX, &document->text, error) &&
             source_check_text(&document->text, error) && document_parse_json(document, error);
    }
    buffer_text(&document->text);
    buffer_free(&start);
    source_close(&source);
    return ok;
}

void document_free(Document *document) {
    json_decref(document->root);
    document->root = NULL;
    buffer_free(&document->text);
    ARRAY_FREE(&document->spans);
}

void document_add_span(Document *document, json_t *node, size_t offset, bool is_list) {
    json_object_set_new(node, SPAN_KEY, json_integer((json_int_t)document->spans.count));
    *ARRAY_ADD(&document->spans) = (Span){offset, document->text.size - offset, .is_list = is_list};
}

Span *document_span(const Document *document, const json_t *number) {
    size_t index = (size_t)json_integer_value(number);
    return json_is_integer(number) && index < document->spans.count ? &document->spans.items[index] : NULL;
}

Span *document_span_of(const Document *document, const json_t *node, Error *error) {
    Span *span = document_span(document, json_object_get(node, SPAN_KEY));
    if (!span)
        error_set(error, json_object_get(node, "data") ? "its data is not a flat list of tile numbers"
                                                       : "it has no data");
    return span;
}

bool document_lift_chunk(Document *document, json_t *chunks, size_t index, Error *error) {
    const json_t *chunk = json_array_get(chunks, index);
    Span *span = document_span_of(document, chunk, error);
    if (!span || !node_rect(chunk, &span->rect, error)) {
        error_prefix(error, "chunk %zu", index + 1);
        return false;
    }
    json_array_set_new(chunks, index, json_integer(span - document->spans.items));
    return true;
}

bool value_number(const json_t *value, double *number) {
    if (json_is_number(value)) {
        *number = json_number_value(value);
        return true;
    }
    const char *text = json_string_value(value);
    if (!text)
        return false;
    char *end;
    double parsed = strtod(text, &end);
    if (end == text || end[strspn(end, " \t\r\n")] || !isfinite(parsed))
        return false;
    *number = parsed;
    return true;
}

bool value_flag(const json_t *value, bool *flag) {
    const char *text = json_string_value(value);
    double number = -1;
    value_number(value, &number);
    bool is_true = json_is_true(value) || number == 1 || (text && name_is(text, "true|yes"));
    if (!is_true && !json_is_false(value) && number != 0 && !(text && name_is(text, "false|no")))
        return false;
    *flag = is_true;
    return true;
}

char *value_text(const json_t *value) {
    Buffer text = {0};
    if (json_is_string(value))
        buffer_add_text(&text, json_string_value(value));
    else
        buffer_add_json(&text, value);
    return buffer_take(&text);
}

bool node_color(const json_t *node, const char *key, uint32_t *color) {
    const char *digits = node_text(node, key);
    digits += *digits == '#';
    size_t length = strspn(digits, "0123456789abcdefABCDEF");
    if (digits[length] || (length != 6 && length != 8))
        return false;
    *color = (uint32_t)strtoul(digits, NULL, 16) | (length == 6 ? 0xFF000000 : 0);
    return true;
}

const char *node_text(const json_t *node, const char *key) {
    const char *text = json_string_value(json_object_get(node, key));
    return text ? text : "";
}

const char *node_class(const json_t *node) {
    const char *type = node_text(node, "type");
    return *type ? type : node_text(node, "class");
}

bool node_flag(const json_t *node, const char *key, bool if_absent) {
    value_flag(json_object_get(node, key), &if_absent);
    return if_absent;
}

static bool read_number(const json_t *node, const char *key, double min, double max, bool whole,
                        double *value, Error *error) {
    const json_t *field = json_object_get(node, key);
    if (!field || json_is_null(field))
        return true;
    if (value_number(field, value) && *value >= min && *value <= max && (!whole || *value == floor(*value)))
        return true;
    char *written = json_dumps(field, JSON_ENCODE_ANY | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(12));
    error_set(error, "%s must be a %snumber from %.0f to %.0f, got %.40s", key, whole ? "whole " : "", min,
              max, written);
    free(written);
    return false;
}

bool node_pixels(const json_t *node, const char *key, double *value, Error *error) {
    return read_number(node, key, -MAX_PIXELS, MAX_PIXELS, false, value, error);
}

bool node_integer(const json_t *node, const char *key, int32_t min, int32_t max, int32_t *value,
                  Error *error) {
    double number = *value;
    if (!read_number(node, key, min, max, true, &number, error))
        return false;
    *value = (int32_t)number;
    return true;
}

bool node_rect(const json_t *node, Rect *rect, Error *error) {
    return node_integer(node, "x", -WORLD_MAX_COORDINATE, WORLD_MAX_COORDINATE, &rect->x, error) &&
           node_integer(node, "y", -WORLD_MAX_COORDINATE, WORLD_MAX_COORDINATE, &rect->y, error) &&
           node_integer(node, "width", 0, WORLD_MAX_SIDE, &rect->width, error) &&
           node_integer(node, "height", 0, WORLD_MAX_SIDE, &rect->height, error);
}

bool node_list(const json_t *node, const char *key, json_t **list, Error *error) {
    *list = json_object_get(node, key);
    if (*list && !json_is_null(*list) && !json_is_array(*list))
        return FAIL(error, "%s must be a list", key);
    size_t index;
    const json_t *item;
    json_array_foreach (*list, index, item)
        if (!json_is_object(item))
            return FAIL(error, "item %zu of %s must be an object", index + 1, key);
    return true;
}

bool layer_blame(const json_t *layer, Error *error) {
    error_prefix(error, "layer \"%.200s\"", node_text(layer, "name"));
    return false;
}
