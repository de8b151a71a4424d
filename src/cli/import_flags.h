/* The options of every command that reads a map file. */
#ifndef WAYSTONE_CLI_IMPORT_FLAGS_H
#define WAYSTONE_CLI_IMPORT_FLAGS_H
#include "cli/flags.h"
#include "import/import.h"

/* Their group's target is an ImportOptions. */
extern const Flag import_flags[];

ImportOptions import_flags_defaults(void); /* Shows progress if standard error is a terminal. */
void import_flags_free(ImportOptions *options);
#endif
