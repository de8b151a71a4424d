#include "cli/config.h"

static int run(int argc, char **argv) {
    Config config = CONFIG_DEFAULTS;
    Arguments arguments =
        command_parse(&migrate_command, argc, argv, (FlagGroup[]){{database_flags, &config}, {0}});
    if (arguments.count)
        config.url_argument = arguments.items[0];
    int status = config_finish(&config, &migrate_command, &arguments);
    if (status == EXIT_SUCCESS) {
        Error error;
        Database *database = config_open_database(&config, &error);
        status = database ? EXIT_SUCCESS : command_failed(&error);
        database_close(database);
    }
    config_free(&config);
    return status;
}

const Command migrate_command = {
    .name = "migrate",
    .summary = "create or upgrade the schema",
    .usage = "[URL] [OPTION]...",
    .description = "Creates the schema \"waystone\" or applies its pending migrations, and exits.\n"
                   "serve and import do the same before they start.",
    .most_arguments = 1,
    .run = run,
};
