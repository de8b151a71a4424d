#include "cli/config.h"
#include "cli/demo_birds.h"
#include "cli/demo_game.h"
#include "cli/demo_worlds.h"
#include "server/server.h"

#include <stdio.h>

static void announce(const char *url, void *context) {
    (void)context;
    printf("listening on %s\n", url);
    fflush(stdout);
}

static bool prepare_database(const Config *config, Error *error) {
    Database *database = config_open_database(config, error);
    Tile spawn;
    bool prepared = database && (!config->settings.demo || demo_worlds_import(database, &spawn, error)) &&
                    (!config->settings.demo_game || demo_game_install(database, error));
    database_close(database);
    return prepared;
}

static int run(int argc, char **argv) {
    Config config = CONFIG_DEFAULTS;
    const FlagGroup groups[] = {
        {database_flags, &config}, {serve_flags, &config}, {server_flags, &config}, {0}};
    Arguments arguments = command_parse(&serve_command, argc, argv, groups);
    if (arguments.count)
        config.url_argument = arguments.items[0];
    int status = config_finish(&config, &serve_command, &arguments);
    config.settings.demo |= config.settings.demo_game;
    config.settings.guests |= config.settings.demo;

    Error error;
    if (status == EXIT_SUCCESS &&
        !(prepare_database(&config, &error) &&
          server_run(&config.settings,
                     (ServerHooks){announce, NULL, config.settings.demo ? &DEMO_BIRDS : NULL}, &error)))
        status = command_failed(&error);
    config_free(&config);
    return status;
}

const Command serve_command = {
    .name = "serve",
    .summary = "serve the worlds in a database",
    .usage = "[URL] [OPTION]...",
    .description =
        "Serves every world in the database at URL, also those imported later, until SIGTERM or\n"
        "SIGINT. Each option is also a key of the --config file, with _ for -. An option beats the\n"
        "environment, which beats the file.",
    .most_arguments = 1,
    .run = run,
};
