#include "stream/codec.h"
#include "stream/stream_settings.h"
#include "unit/stream_decoder.h"
#include "unit/unit.h"

#include <math.h>
#include <sodium.h>

static json_t *load_vectors(const char *path) {
    json_t *vectors = json_load_file(path, 0, NULL);
    ck_assert_msg(vectors, "could not read %s", path);
    return vectors;
}

static void assert_same_value(const json_t *first, const json_t *second) {
    Buffer first_text = {0}, second_text = {0};
    ck_assert(first && second && value_write(first, &first_text) && value_write(second, &second_text));
    ck_assert_str_eq(buffer_text(&first_text), buffer_text(&second_text));
    buffer_free(&first_text);
    buffer_free(&second_text);
}

static int64_t milliseconds(const json_t *vector, const char *key) {
    return llround(json_number_value(json_object_get(vector, key)) * 1000);
}

START_TEST(packets_are_those_of_the_vectors) {
    json_t *vectors = load_vectors(VECTORS "/streams.json"), *vector;
    size_t i;
    json_array_foreach (json_object_get(vectors, "packets"), i, vector) {
        Error error;
        Buffer packet = {0};
        json_t *state = json_object_get(vector, "state");
        Schema *schema = schema_new(json_object_get(vector, "schema"), &error);
        ck_assert_ptr_nonnull(schema);
        codec_write_header((int)json_integer_value(json_object_get(vector, "index")), !json_is_null(state),
                           milliseconds(vector, "server_time"), &packet);
        if (!json_is_null(state)) {
            ck_assert(codec_encode(schema, state, &packet, &error));
            json_t *decoded = stream_decode(schema, packet.data + 4, packet.size - 4);
            assert_same_value(decoded, json_object_get(vector, "decoded"));
            json_decref(decoded);
        }
        char hex[256];
        sodium_bin2hex(hex, sizeof hex, (unsigned char *)packet.data, packet.size);
        ck_assert_str_eq(hex, json_string_value(json_object_get(vector, "bytes")));
        buffer_free(&packet);
        schema_free(schema);
    }
    ck_assert_uint_gt(i, 0);
    json_decref(vectors);
}
END_TEST

START_TEST(stamp_gives_back_its_time_across_the_wrap_both_ways) {
    json_t *vectors = load_vectors(VECTORS "/streams.json"), *vector;
    size_t i;
    json_array_foreach (json_object_get(vectors, "stamps"), i, vector) {
        Buffer header = {0};
        int64_t sent = milliseconds(vector, "server_time"), estimate = milliseconds(vector, "estimate");
        codec_write_header(0, true, sent, &header);
        int stamp = (unsigned char)header.data[2] | (unsigned char)header.data[3] << 8;
        ck_assert_int_eq(stamp, json_integer_value(json_object_get(vector, "stamp")));
        ck_assert_int_eq(estimate + (int16_t)(stamp - estimate), sent);
        buffer_free(&header);
    }
    ck_assert_uint_gt(i, 0);
    json_decref(vectors);
}
END_TEST

static json_t *random_schema(Random *random, int depth) {
    static const char *const scalars[] = {"boolean", "u8",  "u16", "u32", "i8", "i16",
                                          "i32",     "f16", "f24", "f32", "f64"};
    int most = random_below(random, 2) ? 3 : 300;
    switch (random_below(random, depth < 4 ? 6 : 3)) {
    case 0:
        return json_string(scalars[random_below(random, COUNT_OF(scalars))]);
    case 1:
        return json_pack("{ss,si}", "vector", scalars[1 + random_below(random, COUNT_OF(scalars) - 1)],
                         "size", 2 + random_below(random, 3));
    case 2:
        return json_pack("{si}", "string", most);
    case 3:
        return json_pack("{so,si}", "array", random_schema(random, depth + 1), "max", most);
    default:
        break;
    }
    json_t *fields = json_object();
    for (uint32_t i = 1 + random_below(random, 4); i; i--)
        json_object_set_new(fields, (char[]){"aZbY"[random_below(random, 4)], '\0'},
                            random_schema(random, depth + 1));
    return json_pack("{so}", "struct", fields);
}

/* Any finite number of the type, as `expected`; `given` is off by just under half its last place. */
static void random_float(Random *random, const Schema *schema, json_t **given, json_t **expected) {
    int fraction_bits = 8 * schema->bytes - 1 - schema->exponent_bits,
        bias = (1 << (schema->exponent_bits - 1)) - 1;
    int field = (int)random_below(random, 2 * (uint32_t)bias + 1),
        last_place = (field ? field : 1) - bias - fraction_bits;
    double units =
        (double)(random_next(random) >> (64 - fraction_bits)) + (field ? ldexp(1, fraction_bits) : 0);
    double sign = random_below(random, 2) ? -1 : 1;
    double off = schema->bytes == 8
                     ? 0
                     : 0.49 * (units == ldexp(1, fraction_bits) || random_below(random, 2) ? 1 : -1);
    *given = json_real(sign * ldexp(units + off, last_place));
    *expected = json_real(sign * ldexp(units, last_place));
}

static json_t *random_exact_value(Random *random, const Schema *schema) {
    if (schema->kind == SCHEMA_BOOLEAN)
        return json_boolean(random_below(random, 2));
    if (schema->kind != SCHEMA_STRING)
        return json_integer((json_int_t)(random_next(random) >> (64 - 8 * schema->bytes)) -
                            (schema->kind == SCHEMA_SIGNED ? INT64_C(1) << (8 * schema->bytes - 1) : 0));
    Buffer text = {0};
    for (size_t size = random_below(random, (uint32_t)schema->length + 1); text.size < size;)
        buffer_add_text(&text, size - text.size >= 3 && random_below(random, 2) ? "€" : "\"");
    json_t *string = json_string(buffer_text(&text));
    buffer_free(&text);
    return string;
}

static void random_state(Random *random, const Schema *schema, json_t **given, json_t **expected) {
    if (schema->kind == SCHEMA_FLOAT) {
        random_float(random, schema, given, expected);
        return;
    }
    if (!schema->members) {
        *given = json_incref(*expected = random_exact_value(random, schema));
        return;
    }
    bool is_struct = schema->kind == SCHEMA_STRUCT;
    size_t count = schema->length;
    if (schema->kind == SCHEMA_ARRAY)
        count = random_below(random, schema->members->members ? 4 : (uint32_t)count + 1);
    *given = is_struct ? json_object() : json_array();
    *expected = json_copy(*given);
    while (count--) {
        const Schema *member = &schema->members[is_struct ? count : 0];
        json_t *item, *expected_item;
        random_state(random, member, &item, &expected_item);
        if (is_struct) {
            json_object_set_new(*given, member->name, item);
            json_object_set_new(*expected, member->name, expected_item);
        } else {
            json_array_append_new(*given, item);
            json_array_append_new(*expected, expected_item);
        }
    }
}

START_TEST(random_states_come_back_rounded_to_the_nearest) {
    Random random = unit_random();
    for (int round = 0; round < 2000; round++) {
        Error error;
        Buffer bytes = {0};
        json_t *source = random_schema(&random, 1), *given, *expected;
        Schema *schema = schema_new(source, &error);
        ck_assert_msg(schema, "%s", error.message);
        random_state(&random, schema, &given, &expected);
        ck_assert_msg(codec_encode(schema, given, &bytes, &error), "%s", error.message);
        json_t *decoded = stream_decode(schema, bytes.data, bytes.size);
        assert_same_value(decoded, expected);
        json_decref(json_pack("[oooo]", source, given, expected, decoded));
        buffer_free(&bytes);
        schema_free(schema);
    }
}
END_TEST

static void assert_settings_refused(const json_t *source, const char *message) {
    StreamSettings settings;
    Error error;
    ck_assert_msg(!stream_settings_read(source, &settings, &error), "not refused: %s", message);
    ck_assert_str_eq(error.message, message);
}

START_TEST(wrong_settings_are_refused_by_name) {
    json_t *vectors = load_vectors(VECTORS "/stream_refusals.json"), *vector;
    json_t *cases = json_object_get(vectors, "settings");
    ck_assert_uint_gt(json_array_size(cases), 0);
    /* SQL's own types rule these out. */
    const char *only_in_json[][2] = {
        {"{\"rate\": \"10\"}", "rate must be a number above 0 and at most 1000, got \"10\""},
        {"{\"rate\": 1, \"per_character\": 1}", "per_character must be true or false, got 1"},
        {"{\"rate\": 1, \"keepAlive\": 5}", "the setting \"keepAlive\" is spelled keepalive"},
        {"[]", "the settings must be an object, got an array of 0"}};
    for (size_t i = 0; i < COUNT_OF(only_in_json); i++)
        json_array_append_new(cases, json_pack("{so,ss}", "settings", json_loads(only_in_json[i][0], 0, NULL),
                                               "message", only_in_json[i][1]));
    size_t i;
    json_array_foreach (cases, i, vector)
        assert_settings_refused(json_object_get(vector, "settings"),
                                json_string_value(json_object_get(vector, "message")));
    json_decref(vectors);
}
END_TEST

START_TEST(schema_has_at_most_256_types) {
    json_t *fields = json_object(), *source = json_pack("{si,s{so}}", "rate", 1, "schema", "struct", fields);
    for (int i = 0; i < 255; i++)
        json_object_set_new(fields, (char[]){(char)('a' + i / 16), (char)('a' + i % 16), '\0'},
                            json_string("u8"));
    StreamSettings settings;
    Error error;
    ck_assert(stream_settings_read(source, &settings, &error));
    stream_settings_free(&settings);
    json_object_set_new(fields, "z", json_string("u8"));
    assert_settings_refused(source, "schema.struct.z is past the limit of 256 types in a schema");
    json_decref(source);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, packets_are_those_of_the_vectors);
    tcase_add_test(tests, stamp_gives_back_its_time_across_the_wrap_both_ways);
    tcase_add_test(tests, random_states_come_back_rounded_to_the_nearest);
    tcase_add_test(tests, wrong_settings_are_refused_by_name);
    tcase_add_test(tests, schema_has_at_most_256_types);
}
