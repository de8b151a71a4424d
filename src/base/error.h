/* Lower layers fill an Error and return; the caller that decides what happens logs it, once. */
#ifndef WAYSTONE_BASE_ERROR_H
#define WAYSTONE_BASE_ERROR_H
#include "base/memory.h"

#include <stdbool.h>

#define MUST_CHECK __attribute__((warn_unused_result))

typedef struct {
    char message[768];
    char sqlstate[6]; /* Empty unless PostgreSQL reported the error. */
} Error;

PRINTF_LIKE(2) void error_set(Error *error, const char *format, ...);
PRINTF_LIKE(2) void error_prefix(Error *error, const char *format, ...); /* Gives "PREFIX: message". */

/* For `return FAIL(error, ...)` in a function that returns bool. */
#define FAIL(...) (error_set(__VA_ARGS__), false)
#endif
