/* The input is a JSON array: a schema, then states. Whatever fits must decode, and encode to the same again.
 */
#include "stream/codec.h"
#include "unit/stream_decoder.h"

#include <assert.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_round_trip(const Schema *schema, const json_t *state) {
    Error error;
    Buffer bytes = {0}, again = {0};
    if (codec_encode(schema, state, &bytes, &error)) {
        json_t *decoded = stream_decode(schema, bytes.data, bytes.size);
        bool encoded = decoded && codec_encode(schema, decoded, &again, &error);
        assert(encoded && again.size == bytes.size && memcmp(again.data, bytes.data, bytes.size) == 0);
        json_decref(decoded);
    } else {
        json_t *message = json_string(error.message);
        assert(message); /* It is UTF-8. */
        json_decref(message);
    }
    buffer_free(&bytes);
    buffer_free(&again);
}

/* With no epsilon, two states differ exactly if their texts do. */
static void check_comparison(const json_t *first, const json_t *second) {
    Buffer first_text = {0}, second_text = {0};
    if (value_write(first, &first_text) && value_write(second, &second_text)) {
        bool differ = value_texts_differ(buffer_text(&first_text), buffer_text(&second_text), 0);
        assert(differ == value_texts_differ(second_text.data, first_text.data, 0));
        assert(differ == (strcmp(first_text.data, second_text.data) != 0));
        json_t *read_back = json_loads(first_text.data, JSON_DECODE_ANY, NULL);
        assert(read_back);
        json_decref(read_back);
    }
    buffer_free(&first_text);
    buffer_free(&second_text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Error error;
    json_t *input = json_loadb((const char *)data, size, 0, NULL);
    Schema *schema = schema_new(json_array_get(input, 0), &error);
    for (size_t i = 1; i < json_array_size(input); i++) {
        if (schema)
            check_round_trip(schema, json_array_get(input, i));
        check_comparison(json_array_get(input, i - 1), json_array_get(input, i));
    }
    schema_free(schema);
    json_decref(input);
    return 0;
}
