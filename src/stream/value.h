/* JSON values as streams write, compare and refuse them. */
#ifndef WAYSTONE_STREAM_VALUE_H
#define WAYSTONE_STREAM_VALUE_H
#include "base/error.h"
#include "base/json.h"

enum { VALUE_MAX_DEPTH = 32 };

/* Writes compact JSON in which equal values have equal text: sorted keys, and one spelling for each number.
 * Returns false if the value nests deeper than VALUE_MAX_DEPTH. */
bool value_write(const json_t *value, Buffer *out);

/* Compares two texts from value_write. Numbers differ only if they are more than epsilon apart. */
bool value_texts_differ(const char *first, const char *second, double epsilon);

bool value_is_whole(const json_t *value, double least, double most); /* 3.0 is. */

/* An object's keys in byte order. Free the array; the object keeps the keys. */
NEVER_NULL const char **value_sorted_keys(const json_t *object);

/* Fills error with the formatted rule and then ", got " and what the value is, which may be NULL. */
PRINTF_LIKE(3) void value_refuse(Error *error, const json_t *value, const char *format, ...);
#define REFUSE(...) (value_refuse(__VA_ARGS__), false)
#endif
