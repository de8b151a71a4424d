#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* A message that was cut short must stay valid UTF-8, since it may go into JSON. */
static void drop_cut_character(Error *error) {
    size_t length = strlen(error->message);
    if (length + 1 < sizeof error->message)
        return;
    while (length && (error->message[length - 1] & 0x80))
        length--;
    error->message[length] = '\0';
}

void error_set(Error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->sqlstate[0] = '\0';
    drop_cut_character(error);
}

void error_prefix(Error *error, const char *format, ...) {
    Error cause = *error;
    char prefix[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(prefix, sizeof prefix, format, arguments);
    va_end(arguments);
    error_set(error, "%s: %s", prefix, cause.message);
    memcpy(error->sqlstate, cause.sqlstate, sizeof cause.sqlstate);
}
