#include "store/connection_error.h"

#include "base/memory.h"

#include <string.h>

size_t connection_error_public_size(const char *message) {
    static const char *const beginnings[] = {COULD_NOT_CONNECT, LOST_CONNECTION};
    size_t size = strlen(message);
    for (size_t i = 0; i < COUNT_OF(beginnings); i++) {
        const char *found = memmem(message, size, beginnings[i], strlen(beginnings[i]));
        if (found)
            size = (size_t)(found - message) + strlen(beginnings[i]);
    }
    return size;
}
