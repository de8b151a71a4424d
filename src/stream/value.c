#include "stream/value.h"

#include <float.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

static void write_number(const json_t *value, Buffer *out) {
    double number = json_number_value(value);
    if (json_is_integer(value)) {
        buffer_add_integer(out, json_integer_value(value));
    } else if (number == trunc(number) && fabs(number) < 0x1p63) {
        buffer_add_integer(out, (int64_t)number);
    } else {
        /* jansson would write 0.1 as 0.10000000000000001. */
        char text[32];
        int digits = DBL_DIG;
        do
            snprintf(text, sizeof text, "%.*g", digits, number);
        while (digits++ < DBL_DECIMAL_DIG && strtod(text, NULL) != number);
        buffer_add_text(out, text);
    }
}

static void write_scalar(const json_t *value, Buffer *out) {
    if (json_is_number(value))
        write_number(value, out);
    else if (json_is_string(value))
        buffer_add_json(out, value);
    else
        buffer_add_text(out, json_is_null(value) ? "null" : json_is_true(value) ? "true" : "false");
}

static int compare_keys(const void *first, const void *second) {
    return strcmp(*(const char *const *)first, *(const char *const *)second);
}

const char **value_sorted_keys(const json_t *object) {
    const char **keys = memory_zeroed(json_object_size(object) + 1, sizeof *keys);
    size_t count = 0;
    const char *key;
    json_t *member;
    json_object_foreach ((json_t *)object, key, member)
        keys[count++] = key;
    qsort(keys, count, sizeof *keys, compare_keys);
    return keys;
}

static bool write_nested(const json_t *value, int depth, Buffer *out) {
    if (depth > VALUE_MAX_DEPTH)
        return false;
    if (!json_is_array(value) && !json_is_object(value)) {
        write_scalar(value, out);
        return true;
    }
    const char **keys = json_is_object(value) ? value_sorted_keys(value) : NULL;
    size_t count = keys ? json_object_size(value) : json_array_size(value);
    bool written = true;
    buffer_add_byte(out, keys ? '{' : '[');
    for (size_t i = 0; written && i < count; i++) {
        if (i)
            buffer_add_byte(out, ',');
        if (keys) {
            buffer_add_quoted(out, keys[i]);
            buffer_add_byte(out, ':');
        }
        written =
            write_nested(keys ? json_object_get(value, keys[i]) : json_array_get(value, i), depth + 1, out);
    }
    buffer_add_byte(out, keys ? '}' : ']');
    free(keys);
    return written;
}

bool value_write(const json_t *value, Buffer *out) {
    return write_nested(value, 0, out);
}

static bool starts_number(char character) {
    return character == '-' || (character >= '0' && character <= '9');
}

static size_t string_size(const char *quoted) {
    size_t size = 1;
    while (quoted[size] != '"')
        size += quoted[size] == '\\' ? 2 : 1;
    return size + 1;
}

/* Moves both texts past their numbers. Integers stay exact, since ids may be beyond a double. */
static double distance_of_numbers(const char **first, const char **second) {
    const char *integer = "-0123456789", *number = "-+.e0123456789";
    size_t first_size = strspn(*first, number), second_size = strspn(*second, number);
    double distance;
    if (first_size == second_size && memcmp(*first, *second, first_size) == 0) {
        distance = 0;
    } else if (strspn(*first, integer) == first_size && strspn(*second, integer) == second_size) {
        long long a = strtoll(*first, NULL, 10), b = strtoll(*second, NULL, 10);
        distance = (double)(a > b ? (uint64_t)a - (uint64_t)b : (uint64_t)b - (uint64_t)a);
    } else {
        distance = fmax(fabs(strtod(*first, NULL) - strtod(*second, NULL)), DBL_TRUE_MIN);
    }
    *first += first_size;
    *second += second_size;
    return distance;
}

bool value_texts_differ(const char *first, const char *second, double epsilon) {
    while (*first) {
        if (starts_number(*first) && starts_number(*second)) {
            if (distance_of_numbers(&first, &second) > epsilon)
                return true;
            continue;
        }
        size_t size = *first == '"' ? string_size(first) : 1;
        if (strncmp(first, second, size) != 0)
            return true;
        first += size;
        second += size;
    }
    return *second != '\0';
}

bool value_is_whole(const json_t *value, double least, double most) {
    double number = json_number_value(value);
    return json_is_number(value) && number == trunc(number) && number >= least && number <= most;
}

static void describe(const json_t *value, Buffer *out) {
    if (!value)
        buffer_add_text(out, "nothing");
    else if (json_is_object(value))
        buffer_add_text(out, "an object");
    else if (json_is_array(value))
        buffer_format(out, "an array of %zu", json_array_size(value));
    else if (json_is_string(value) && json_string_length(value) > 40)
        buffer_format(out, "a string of %zu bytes", json_string_length(value));
    else
        write_scalar(value, out);
}

void value_refuse(Error *error, const json_t *value, const char *format, ...) {
    char rule[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(rule, sizeof rule, format, arguments);
    va_end(arguments);
    Buffer got = {0};
    describe(value, &got);
    error_set(error, "%s, got %s", rule, buffer_text(&got));
    buffer_free(&got);
}
