/* An INI file of "key = value" lines. Section headings group them and mean nothing. */
#ifndef WAYSTONE_CLI_CONFIG_FILE_H
#define WAYSTONE_CLI_CONFIG_FILE_H
#include "base/error.h"

/* The texts last only for the call. */
typedef bool ConfigEntry(void *context, const char *key, const char *value, Error *error);

/* Stops at the first fault. The error names the file and the line. */
MUST_CHECK bool config_file_read(const char *path, ConfigEntry *entry, void *context, Error *error);
#endif
