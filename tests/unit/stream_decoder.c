#include "unit/stream_decoder.h"

#include <math.h>

typedef struct {
    const unsigned char *at, *end;
    bool overrun;
} Reader;

static uint64_t read_unsigned(Reader *reader, int bytes) {
    uint64_t value = 0;
    reader->overrun |= reader->end - reader->at < bytes;
    for (int i = 0; i < bytes && !reader->overrun; i++)
        value |= (uint64_t)*reader->at++ << (8 * i);
    return value;
}

/* Through the machine's own floats where it has them, so that it shares no mistake with the encoder. */
static double read_float(Reader *reader, int bytes) {
    uint64_t bits = read_unsigned(reader, bytes);
    if (bytes == 2) {
        int exponent = (int)(bits >> 10 & 31), fraction = (int)(bits & 1023);
        return (bits >> 15 ? -1 : 1) *
               (exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24));
    }
    union {
        uint64_t bits;
        double number;
    } wide = {bits};
    union {
        uint32_t bits;
        float number;
    } narrow = {(uint32_t)(bytes == 3 ? bits << 8 : bits)};
    return bytes == 8 ? wide.number : narrow.number;
}

static json_t *read_string(Reader *reader, size_t size) {
    reader->overrun |= (size_t)(reader->end - reader->at) < size;
    if (reader->overrun)
        return NULL;
    reader->at += size;
    return json_stringn((const char *)reader->at - size, size);
}

static json_t *read_value(Reader *reader, const Schema *schema) {
    if (schema->kind == SCHEMA_FLOAT)
        return json_real(read_float(reader, schema->bytes));
    int64_t number = (int64_t)read_unsigned(reader, schema->bytes), span = INT64_C(1) << (8 * schema->bytes);
    if (schema->kind == SCHEMA_BOOLEAN)
        return json_boolean(number);
    if (schema->kind == SCHEMA_UNSIGNED || schema->kind == SCHEMA_SIGNED)
        return json_integer(schema->kind == SCHEMA_SIGNED && number >= span / 2 ? number - span : number);
    if (schema->kind == SCHEMA_STRING)
        return read_string(reader, (size_t)number);
    json_t *value = schema->kind == SCHEMA_STRUCT ? json_object() : json_array();
    for (size_t i = 0; i < (schema->kind == SCHEMA_ARRAY ? (size_t)number : schema->length); i++) {
        if (schema->kind == SCHEMA_STRUCT)
            json_object_set_new(value, schema->members[i].name, read_value(reader, &schema->members[i]));
        else
            json_array_append_new(value, read_value(reader, schema->members));
    }
    return value;
}

json_t *stream_decode(const Schema *schema, const char *bytes, size_t size) {
    Reader reader = {(const unsigned char *)bytes, (const unsigned char *)bytes + size, false};
    json_t *state = read_value(&reader, schema);
    if (!reader.overrun && reader.at == reader.end)
        return state;
    json_decref(state);
    return NULL;
}
