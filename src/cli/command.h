/* What the commands share. Each has a file that defines its Command, and a row in main.c. */
#ifndef WAYSTONE_CLI_COMMAND_H
#define WAYSTONE_CLI_COMMAND_H
#include "cli/flags.h"

enum { EXIT_USAGE = 2, MAX_FLAGS = 96 };

typedef struct {
    const char *name;
    bool is_program;         /* It is run as waystone-NAME. */
    const char *summary;     /* Its line in the list of commands. */
    const char *usage;       /* The arguments, as in "FILE [OPTION]...". A line for each form. */
    const char *description; /* Paragraphs of the help, above the options. */
    int least_arguments, most_arguments;
    int (*run)(int argc, char **argv); /* argv[0] is the name. Returns the exit status. */
} Command;

extern const Command dev_command, import_command, map_command, migrate_command, path_command, remove_command,
    serve_command;

typedef struct {
    char **items; /* Part of argv. */
    int count;
    const Flag *given[MAX_FLAGS]; /* NULL in place of each flag that was not given. */
} Arguments;

bool arguments_have(const Arguments *arguments, const Flag *flag);

/* Sets the flags' fields and returns the other arguments, which may be negative numbers.
 * Exits after --help, and on wrong usage. */
Arguments command_parse(const Command *command, int argc, char **argv, const FlagGroup *groups);

/* Each prints to standard error and returns the exit status: EXIT_USAGE and EXIT_FAILURE. */
PRINTF_LIKE(2) int command_misused(const Command *command, const char *format, ...);
int command_failed(const Error *error);
#endif
