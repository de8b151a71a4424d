/* Reads a typed state back, as a client does. The server itself only encodes. */
#ifndef WAYSTONE_TESTS_STREAM_DECODER_H
#define WAYSTONE_TESTS_STREAM_DECODER_H
#include "stream/schema.h"

/* NULL unless the bytes are exactly one state. */
json_t *stream_decode(const Schema *schema, const char *bytes, size_t size);
#endif
