#include "stream/codec.h"

#include <math.h>

static void add_little_endian(Buffer *out, uint64_t value, int bytes) {
    for (int i = 0; i < bytes; i++)
        buffer_add_byte(out, (value >> (8 * i)) & 0xFF);
}

void codec_write_header(int index, bool has_state, int64_t unix_ms, Buffer *out) {
    buffer_add_byte(out, (unsigned)index);
    buffer_add_byte(out, has_state);
    add_little_endian(out, (uint64_t)unix_ms, 2);
}

static bool encode_integer(const Schema *schema, const json_t *value, Buffer *out, Error *error) {
    double span = ldexp(1, 8 * schema->bytes), least = schema->kind == SCHEMA_SIGNED ? -span / 2 : 0;
    if (!value_is_whole(value, least, least + span - 1))
        return REFUSE(error, value, " must be a whole number from %.0f to %.0f", least, least + span - 1);
    add_little_endian(out, (uint64_t)(int64_t)json_number_value(value), schema->bytes);
    return true;
}

/* IEEE 754 at any width, rounded once. Returns false if the number would become infinite. */
static bool float_bits(double number, int bits, int exponent_bits, uint64_t *result) {
    int fraction_bits = bits - 1 - exponent_bits, least_exponent = 2 - (1 << (exponent_bits - 1));
    int exponent = number == 0 || ilogb(number) < least_exponent ? least_exponent : ilogb(number);
    if (exponent > 1 - least_exponent)
        return false;
    /* The significand's leading one, and any carry from rounding, add themselves to the exponent's field. */
    uint64_t magnitude = ((uint64_t)(exponent - least_exponent) << fraction_bits) +
                         (uint64_t)rint(ldexp(fabs(number), fraction_bits - exponent));
    *result = magnitude | (uint64_t)(signbit(number) != 0) << (bits - 1);
    return magnitude >> fraction_bits < (1U << exponent_bits) - 1;
}

static bool encode_float(const Schema *schema, const json_t *value, Buffer *out, Error *error) {
    uint64_t bits;
    if (!json_is_number(value) ||
        !float_bits(json_number_value(value), 8 * schema->bytes, schema->exponent_bits, &bits))
        return REFUSE(error, value, " must be a number that fits f%d", 8 * schema->bytes);
    add_little_endian(out, bits, schema->bytes);
    return true;
}

static bool encode(const Schema *schema, const json_t *value, Buffer *out, Error *error);

static bool encode_items(const Schema *item, const json_t *array, Buffer *out, Error *error) {
    for (size_t i = 0; i < json_array_size(array); i++) {
        if (!encode(item, json_array_get(array, i), out, error)) {
            schema_prefix_path(error, "[%zu]", i);
            return false;
        }
    }
    return true;
}

static bool refuse_extra_field(const Schema *schema, const json_t *object, Error *error) {
    const char **keys = value_sorted_keys(object);
    size_t at = 0;
    while (at < schema->length && strcmp(keys[at], schema->members[at].name) == 0)
        at++;
    json_t *key = json_string(keys[at]);
    value_refuse(error, key, " must have only the schema's fields");
    json_decref(key);
    free(keys);
    return false;
}

static bool encode_struct(const Schema *schema, const json_t *object, Buffer *out, Error *error) {
    if (!json_is_object(object))
        return REFUSE(error, object, " must be an object");
    for (const Schema *field = schema->members; field < schema->members + schema->length; field++) {
        if (!encode(field, json_object_get(object, field->name), out, error)) {
            schema_prefix_path(error, ".%s", field->name);
            return false;
        }
    }
    return json_object_size(object) == schema->length || refuse_extra_field(schema, object, error);
}

static bool encode(const Schema *schema, const json_t *value, Buffer *out, Error *error) {
    switch (schema->kind) {
    case SCHEMA_BOOLEAN:
        buffer_add_byte(out, json_is_true(value));
        return json_is_boolean(value) || REFUSE(error, value, " must be true or false");
    case SCHEMA_UNSIGNED:
    case SCHEMA_SIGNED:
        return encode_integer(schema, value, out, error);
    case SCHEMA_FLOAT:
        return encode_float(schema, value, out, error);
    case SCHEMA_VECTOR:
        if (json_array_size(value) != schema->length)
            return REFUSE(error, value, " must be an array of %zu numbers", schema->length);
        return encode_items(schema->members, value, out, error);
    case SCHEMA_STRING:
        if (!json_is_string(value) || json_string_length(value) > schema->length)
            return REFUSE(error, value, " must be a string of at most %zu bytes", schema->length);
        add_little_endian(out, json_string_length(value), schema->bytes);
        buffer_add(out, json_string_value(value), json_string_length(value));
        return true;
    case SCHEMA_ARRAY:
        if (!json_is_array(value) || json_array_size(value) > schema->length)
            return REFUSE(error, value, " must be an array of at most %zu", schema->length);
        add_little_endian(out, json_array_size(value), schema->bytes);
        return encode_items(schema->members, value, out, error);
    case SCHEMA_STRUCT:
        break;
    }
    return encode_struct(schema, value, out, error);
}

bool codec_encode(const Schema *schema, const json_t *state, Buffer *out, Error *error) {
    if (encode(schema, state, out, error))
        return true;
    schema_prefix_path(error, "state");
    return false;
}
