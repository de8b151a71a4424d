/* The pieces that server messages are made of, written straight into a buffer. */
#ifndef WAYSTONE_WIRE_FIELDS_H
#define WAYSTONE_WIRE_FIELDS_H
#include "base/buffer.h"
#include "world/tile.h"

/* Each takes a literal key, and starts with a comma. */
#define WIRE_INTEGER(out, key, value) (buffer_add_text(out, ",\"" key "\":"), buffer_add_integer(out, value))
#define WIRE_JSON(out, key, json) (buffer_add_text(out, ",\"" key "\":"), buffer_add_text(out, json))
#define WIRE_WORD(out, key, word)                                                                            \
    (buffer_add_text(out, ",\"" key "\":\""), buffer_add_text(out, word), buffer_add_byte(out, '"'))
#define WIRE_TILE(out, key, tile)                                                                            \
    (WIRE_INTEGER(out, key "_x", (tile).x), WIRE_INTEGER(out, key "_y", (tile).y))

#define WIRE_OPEN(out, type) buffer_add_text(out, "{\"type\":\"" type "\",\"payload\":{")
#define WIRE_CLOSE(out) buffer_add_text(out, "}}")

void wire_seconds(Buffer *out, double seconds); /* To the millisecond. */
void wire_varint(Buffer *out, uint64_t value);
void wire_signed_varint(Buffer *out, int64_t value);
#endif
