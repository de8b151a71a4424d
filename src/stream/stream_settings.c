#include "stream/stream_settings.h"

#include <ctype.h>

enum { MAX_RATE = 1000, MAX_KEEPALIVE_SECONDS = 86400 };

static bool same_letters(const char *first, const char *second) {
    for (;; first++, second++) {
        first += strspn(first, "_-");
        second += strspn(second, "_-");
        if (tolower((unsigned char)*first) != tolower((unsigned char)*second))
            return false;
        if (!*first)
            return true;
    }
}

/* Unknown fields are ignored, but ignoring keepAlive would leave its author puzzled. */
static bool check_spelling(const json_t *source, Error *error) {
    static const char *const names[] = {"rate", "fast", "keepalive", "epsilon", "per_character", "schema"};
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)source, key, value) {
        for (size_t i = 0; i < COUNT_OF(names); i++) {
            if (same_letters(key, names[i]) && strcmp(key, names[i]) != 0)
                return FAIL(error, "the setting \"%.40s\" is spelled %s", key, names[i]);
        }
    }
    return true;
}

static bool is_within(const json_t *value, double above, double most) {
    return json_is_number(value) && json_number_value(value) > above && json_number_value(value) <= most;
}

static bool read_numbers(const json_t *source, StreamSettings *settings, Error *error) {
    const json_t *rate = json_optional(source, "rate"), *fast = json_optional(source, "fast");
    const json_t *keepalive = json_optional(source, "keepalive"), *epsilon = json_optional(source, "epsilon");
    if (!is_within(rate, 0, MAX_RATE))
        return REFUSE(error, rate, "rate must be a number above 0 and at most %d", MAX_RATE);
    if (fast && !is_within(fast, json_number_value(rate), MAX_RATE))
        return REFUSE(error, fast, "fast must be a number above rate and at most %d", MAX_RATE);
    if (keepalive && !is_within(keepalive, 0, MAX_KEEPALIVE_SECONDS))
        return REFUSE(error, keepalive, "keepalive must be a number above 0 and at most %d",
                      MAX_KEEPALIVE_SECONDS);
    if (epsilon && (!json_is_number(epsilon) || json_number_value(epsilon) < 0))
        return REFUSE(error, epsilon, "epsilon must be a number, 0 or more");
    settings->rate = json_number_value(rate);
    settings->fast_rate = json_number_value(fast);
    settings->keepalive_seconds = keepalive ? json_number_value(keepalive) : 1;
    settings->epsilon = json_number_value(epsilon);
    return true;
}

bool stream_settings_read(const json_t *source, StreamSettings *settings, Error *error) {
    const json_t *per_character = json_optional(source, "per_character"),
                 *schema = json_optional(source, "schema");
    *settings = (StreamSettings){.per_character = json_is_true(per_character)};
    if (!json_is_object(source))
        return REFUSE(error, source, "the settings must be an object");
    if (!check_spelling(source, error) || !read_numbers(source, settings, error))
        return false;
    if (per_character && !json_is_boolean(per_character))
        return REFUSE(error, per_character, "per_character must be true or false");
    settings->schema = schema ? schema_new(schema, error) : NULL;
    if (schema && !settings->schema)
        return false;
    Buffer text = {0};
    value_write(schema ? schema : json_null(), &text);
    settings->schema_text = buffer_take(&text);
    return true;
}

void stream_settings_free(StreamSettings *settings) {
    schema_free(settings->schema);
    free(settings->schema_text);
    *settings = (StreamSettings){0};
}
