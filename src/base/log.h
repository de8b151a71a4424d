/* One line an entry on standard error, from any thread. Control characters are escaped. */
#ifndef WAYSTONE_BASE_LOG_H
#define WAYSTONE_BASE_LOG_H
#include "base/memory.h"

PRINTF_LIKE(2) void log_write(const char *level, const char *format, ...);

#define log_debug(...) log_write("debug", __VA_ARGS__)
#define log_info(...) log_write("info", __VA_ARGS__)
#define log_warning(...) log_write("warning", __VA_ARGS__)
#define log_error(...) log_write("error", __VA_ARGS__)
#endif
