/* The shape of a stream's state. sql/stream_checks.sql refuses the same schemas in the same words. */
#ifndef WAYSTONE_STREAM_SCHEMA_H
#define WAYSTONE_STREAM_SCHEMA_H
#include "stream/value.h"

enum { SCHEMA_MAX_DEPTH = 8, SCHEMA_MAX_TYPES = 256, SCHEMA_MAX_NAME = 64, SCHEMA_MAX_LENGTH = 65535 };

typedef enum {
    SCHEMA_BOOLEAN,
    SCHEMA_UNSIGNED,
    SCHEMA_SIGNED,
    SCHEMA_FLOAT,
    SCHEMA_VECTOR,
    SCHEMA_STRING,
    SCHEMA_ARRAY,
    SCHEMA_STRUCT
} SchemaKind;

typedef struct Schema {
    SchemaKind kind;
    int bytes;              /* Of a boolean, a number, or the count before a string or an array. */
    int exponent_bits;      /* Of a float. */
    size_t length;          /* A vector's size, the most in a string or an array, or a struct's fields. */
    struct Schema *members; /* The one type of a vector or an array, or the fields in order of name. */
    char name[SCHEMA_MAX_NAME + 1]; /* If this is a field. */
} Schema;

Schema *schema_new(const json_t *source, Error *error); /* NULL if refused. */
void schema_free(Schema *schema);                       /* Accepts NULL. */

/* Puts the way to a field or an item before a refusal that was made there. */
PRINTF_LIKE(2) void schema_prefix_path(Error *error, const char *format, ...);
#endif
