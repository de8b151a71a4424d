/* What a game defines a stream with. sql/stream_checks.sql refuses the same settings in the same words. */
#ifndef WAYSTONE_STREAM_STREAM_SETTINGS_H
#define WAYSTONE_STREAM_STREAM_SETTINGS_H
#include "stream/schema.h"

typedef struct {
    double rate, fast_rate; /* Sends a second. fast_rate is 0 if the stream has none. */
    double keepalive_seconds, epsilon;
    bool per_character;
    Schema *schema;    /* NULL if it has none. */
    char *schema_text; /* As JSON; "null" if it has none. */
} StreamSettings;

/* A null setting counts as left out. On failure there is nothing to free. */
MUST_CHECK bool stream_settings_read(const json_t *source, StreamSettings *settings, Error *error);
void stream_settings_free(StreamSettings *settings);
#endif
