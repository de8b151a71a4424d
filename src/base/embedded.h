/* Files compiled into the binary by embed.sh. An array of them ends with a NULL name. */
#ifndef WAYSTONE_BASE_EMBEDDED_H
#define WAYSTONE_BASE_EMBEDDED_H
#include <stddef.h>

typedef struct {
    const char *name; /* Without its folder. */
    const char *data; /* Followed by a NUL that size does not count. */
    size_t size;
} EmbeddedFile;

const EmbeddedFile *embedded_find(const EmbeddedFile *files, const char *name); /* NULL if absent. */
#endif
