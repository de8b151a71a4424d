#include "stream/schema.h"

#include <stdarg.h>
#include <stdio.h>

#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

static const struct {
    const char *name;
    SchemaKind kind;
    int bytes, exponent_bits;
} scalars[] = {
    {"boolean", SCHEMA_BOOLEAN, 1, 0}, {"u8", SCHEMA_UNSIGNED, 1, 0}, {"u16", SCHEMA_UNSIGNED, 2, 0},
    {"u32", SCHEMA_UNSIGNED, 4, 0},    {"i8", SCHEMA_SIGNED, 1, 0},   {"i16", SCHEMA_SIGNED, 2, 0},
    {"i32", SCHEMA_SIGNED, 4, 0},      {"f16", SCHEMA_FLOAT, 2, 5},   {"f24", SCHEMA_FLOAT, 3, 8},
    {"f32", SCHEMA_FLOAT, 4, 8},       {"f64", SCHEMA_FLOAT, 8, 11},
};

void schema_prefix_path(Error *error, const char *format, ...) {
    Error cause = *error;
    char path[SCHEMA_MAX_NAME + 16];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(path, sizeof path, format, arguments);
    va_end(arguments);
    error_set(error, "%s%s", path, cause.message);
}

static bool read_scalar(const json_t *source, Schema *schema) {
    for (size_t i = 0; json_is_string(source) && i < COUNT_OF(scalars); i++) {
        if (strcmp(json_string_value(source), scalars[i].name) == 0) {
            schema->kind = scalars[i].kind;
            schema->bytes = scalars[i].bytes;
            schema->exponent_bits = scalars[i].exponent_bits;
            return true;
        }
    }
    return false;
}

static bool read_type(const json_t *source, int depth, int *types, Schema *schema, Error *error);

/* `key` and `other_key` are all that the source may have. */
static bool has_only(const json_t *source, const char *key, const char *other_key, Error *error) {
    if (json_object_size(source) == 1 + (size_t)(other_key && json_object_get(source, other_key)))
        return true;
    return FAIL(error, " must have no key but %s%s%s", key, other_key ? " and " : "",
                other_key ? other_key : "");
}

static bool read_most(const json_t *source, const char *key, Schema *schema, Error *error) {
    const json_t *most = json_object_get(source, key);
    if (!value_is_whole(most, 1, SCHEMA_MAX_LENGTH))
        return REFUSE(error, most, ".%s must be a whole number from 1 to %d", key, SCHEMA_MAX_LENGTH);
    schema->length = (size_t)json_number_value(most);
    schema->bytes = schema->length > UINT8_MAX ? 2 : 1;
    return true;
}

static bool read_vector(const json_t *source, Schema *schema, Error *error) {
    const json_t *item = json_object_get(source, "vector"), *size = json_object_get(source, "size");
    schema->kind = SCHEMA_VECTOR;
    schema->members = NEW(Schema);
    if (!read_scalar(item, schema->members) || schema->members->kind == SCHEMA_BOOLEAN)
        return REFUSE(error, item, ".vector must be a number type such as f24");
    if (size && !value_is_whole(size, 2, 4))
        return REFUSE(error, size, ".size must be a whole number from 2 to 4");
    schema->length = size ? (size_t)json_number_value(size) : 2;
    return true;
}

static bool read_array(const json_t *source, int depth, int *types, Schema *schema, Error *error) {
    schema->kind = SCHEMA_ARRAY;
    schema->members = NEW(Schema);
    if (!read_most(source, "max", schema, error))
        return false;
    if (read_type(json_object_get(source, "array"), depth + 1, types, schema->members, error))
        return true;
    schema_prefix_path(error, ".array");
    return false;
}

static bool read_field(const json_t *fields, const char *name, int depth, int *types, Schema *field,
                       Error *error) {
    size_t size = strlen(name);
    if (size > SCHEMA_MAX_NAME || !strspn(name, LETTERS) || strspn(name, LETTERS "0123456789_") < size) {
        json_t *quoted = json_string(name);
        value_refuse(error, quoted,
                     ".struct must have field names of at most %d letters, digits or _, a letter first",
                     SCHEMA_MAX_NAME);
        json_decref(quoted);
        return false;
    }
    memcpy(field->name, name, size + 1);
    if (read_type(json_object_get(fields, name), depth + 1, types, field, error))
        return true;
    schema_prefix_path(error, ".struct.%s", name);
    return false;
}

static bool read_struct(const json_t *fields, int depth, int *types, Schema *schema, Error *error) {
    schema->kind = SCHEMA_STRUCT;
    if (!json_object_size(fields))
        return REFUSE(error, fields, ".struct must be an object with at least one field");
    const char **names = value_sorted_keys(fields);
    schema->members = memory_zeroed(json_object_size(fields), sizeof(Schema));
    bool read = true;
    for (const char **name = names; read && *name; name++)
        read = read_field(fields, *name, depth, types, &schema->members[schema->length++], error);
    free(names);
    return read;
}

static bool read_type(const json_t *source, int depth, int *types, Schema *schema, Error *error) {
    if (depth > SCHEMA_MAX_DEPTH)
        return FAIL(error, " is more than %d levels deep", SCHEMA_MAX_DEPTH);
    if (++*types > SCHEMA_MAX_TYPES)
        return FAIL(error, " is past the limit of %d types in a schema", SCHEMA_MAX_TYPES);
    if (json_object_get(source, "array"))
        return has_only(source, "array", "max", error) && read_array(source, depth, types, schema, error);
    if (json_object_get(source, "struct"))
        return has_only(source, "struct", NULL, error) &&
               read_struct(json_object_get(source, "struct"), depth, types, schema, error);
    if (json_object_get(source, "vector"))
        return has_only(source, "vector", "size", error) && read_vector(source, schema, error);
    if (json_object_get(source, "string")) {
        schema->kind = SCHEMA_STRING;
        return has_only(source, "string", NULL, error) && read_most(source, "string", schema, error);
    }
    return read_scalar(source, schema) ||
           REFUSE(
               error, source,
               " must be boolean, u8, u16, u32, i8, i16, i32, f16, f24, f32, f64, or an object with the key "
               "vector, string, array or struct");
}

static void free_members(Schema *schema) {
    for (size_t i = 0; schema->members && i < (schema->kind == SCHEMA_STRUCT ? schema->length : 1); i++)
        free_members(&schema->members[i]);
    free(schema->members);
}

void schema_free(Schema *schema) {
    if (schema)
        free_members(schema);
    free(schema);
}

Schema *schema_new(const json_t *source, Error *error) {
    Schema *schema = NEW(Schema);
    int types = 0;
    if (read_type(source, 1, &types, schema, error))
        return schema;
    schema_prefix_path(error, "schema");
    schema_free(schema);
    return NULL;
}
