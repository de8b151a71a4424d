#include "base/json.h"

#include <math.h>
#include <stdio.h>

static int append(const char *bytes, size_t size, void *buffer) {
    buffer_add(buffer, bytes, size);
    return 0;
}

static bool survives_15_digits(const json_t *value) {
    const char *key;
    size_t index;
    json_t *member;
    json_object_foreach ((json_t *)value, key, member)
        if (!survives_15_digits(member))
            return false;
    json_array_foreach (value, index, member)
        if (!survives_15_digits(member))
            return false;
    if (!json_is_real(value))
        return true;
    char digits[32];
    snprintf(digits, sizeof digits, "%.15g", json_real_value(value));
    return strtod(digits, NULL) == json_real_value(value);
}

void buffer_add_json(Buffer *buffer, const json_t *value) {
    size_t precision = JSON_REAL_PRECISION(survives_15_digits(value) ? 15 : 17);
    if (value)
        json_dump_callback(value, append, buffer, JSON_COMPACT | JSON_ENCODE_ANY | precision);
    else
        buffer_add_text(buffer, "null");
}

void buffer_add_quoted(Buffer *buffer, const char *text) {
    json_t *string = json_string(text);
    buffer_add_json(buffer, string);
    json_decref(string);
}

bool json_whole_number(const json_t *value, int64_t least, int64_t most, int64_t *number) {
    double real = json_real_value(value);
    int64_t whole = json_integer_value(value);
    if (json_is_real(value) && real == floor(real) && fabs(real) <= (double)JSON_MAX_WHOLE)
        whole = (int64_t)real;
    else if (!json_is_integer(value))
        return false;
    if (whole < least || whole > most)
        return false;
    *number = whole;
    return true;
}

json_t *json_optional(const json_t *object, const char *key) {
    json_t *value = json_object_get(object, key);
    return json_is_null(value) ? NULL : value;
}

int64_t json_whole_field(const json_t *object, const char *key, int64_t otherwise) {
    json_whole_number(json_object_get(object, key), INT64_MIN, INT64_MAX, &otherwise);
    return otherwise;
}

const char *json_text_field(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

json_t *json_read_any(const char *text) {
    json_t *value = json_loads(text, JSON_DECODE_ANY, NULL);
    return value ? value : json_loads(text, JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL, NULL);
}
