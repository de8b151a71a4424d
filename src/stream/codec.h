/* A typed state as bytes. A packet is: index, presence bits, a 16-bit stamp in milliseconds, the state. */
#ifndef WAYSTONE_STREAM_CODEC_H
#define WAYSTONE_STREAM_CODEC_H
#include "stream/schema.h"

/* Refuses a state that does not fit, with the path of the field; `out` then holds a part of it. */
MUST_CHECK bool codec_encode(const Schema *schema, const json_t *state, Buffer *out, Error *error);

void codec_write_header(int index, bool has_state, int64_t unix_ms, Buffer *out);
#endif
