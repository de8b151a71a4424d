/* Settings from flags, the environment and an INI file, which win over each other in that order. */
#ifndef WAYSTONE_CLI_CONFIG_H
#define WAYSTONE_CLI_CONFIG_H
#include "cli/command.h"
#include "runtime/settings.h"
#include "store/database.h"

typedef struct {
    Settings settings;
    const char *url_argument; /* The database, given without --database. */
    const char *file, *listen;
    bool behind_proxy;
    TextList jwt_key_files;
    ARRAY(char *) texts; /* What the other fields borrow. */
} Config;

#define CONFIG_DEFAULTS ((Config){.settings = SETTINGS_DEFAULTS})

/* Their groups' target is a Config. A file's keys are these flags' names, with _ for -. */
extern const Flag database_flags[]; /* For every command that uses the operator's database. */
extern const Flag server_flags[];   /* For serve and dev. */
extern const Flag serve_flags[];    /* For serve alone. */

/* After command_parse: fills in what the flags left unsaid, and checks the result. Returns an exit status,
 * having printed the cause if that is not 0. */
MUST_CHECK int config_finish(Config *config, const Command *command, const Arguments *arguments);
void config_free(Config *config);

/* Connects, and applies pending migrations. */
Database *config_open_database(const Config *config, Error *error);
#endif
