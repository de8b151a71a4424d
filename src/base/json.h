/* What jansson leaves to its callers. */
#ifndef WAYSTONE_BASE_JSON_H
#define WAYSTONE_BASE_JSON_H
#include "base/buffer.h"

#include <jansson.h>
#include <stdbool.h>

/* Appends compact JSON. Reals keep their value, in the fewest digits that people would write. */
void buffer_add_json(Buffer *buffer, const json_t *value);
void buffer_add_quoted(Buffer *buffer, const char *text); /* A JSON string; null for NULL or bad UTF-8. */

/* Reads 3 and 3.0 alike. False for anything else, and outside the range. */
bool json_whole_number(const json_t *value, int64_t least, int64_t most, int64_t *number);

json_t *json_optional(const json_t *object, const char *key); /* NULL if it is absent or null. */

/* Any value, or NULL. jsonb spells 1e30 out, which is no integer that jansson can hold, so that gives a real.
 */
json_t *json_read_any(const char *text);

/* For objects of our own making. */
int64_t json_whole_field(const json_t *object, const char *key, int64_t otherwise);
const char *json_text_field(const json_t *object, const char *key); /* NULL unless it is a string. */

#define JSON_MAX_WHOLE ((INT64_C(1) << 53) - 1) /* The largest that every client reads exactly. */
#endif
