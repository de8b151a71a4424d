#include "cli/config.h"
#include "store/world_removal.h"

#include <poll.h>
#include <stdio.h>

static const Flag flags[] = {
    {"world", "NAME", "the world to remove (required)", FLAG_TEXT, .offset = 0},
    {0},
};

static bool remove_world(Database *database, const char *world, Error *error) {
    enum { REST_MS = 50, TRIES_IN_SILENCE = 40 };
    int64_t command_id;
    if (!world_removal_ask(database, world, &command_id, error))
        return false;
    bool is_done = false;
    for (int64_t tries = 0; world_removal_try(database, world, command_id, &is_done, error) && !is_done;
         tries++) {
        if (tries == TRIES_IN_SILENCE)
            fputs("waiting for open transactions that use the world; if you stop this, a server finishes the "
                  "removal\n",
                  stderr);
        poll(NULL, 0, REST_MS);
    }
    return is_done;
}

static int run(int argc, char **argv) {
    Config config = CONFIG_DEFAULTS;
    const char *world = NULL;
    Arguments arguments = command_parse(&remove_command, argc, argv,
                                        (FlagGroup[]){{flags, &world}, {database_flags, &config}, {0}});
    int status = world ? config_finish(&config, &remove_command, &arguments)
                       : command_misused(&remove_command, "name the world with --world NAME");
    if (status == EXIT_SUCCESS) {
        Error error;
        Database *database = config_open_database(&config, &error);
        if (database && remove_world(database, world, &error))
            printf("world \"%s\" is removed\n", world);
        else
            status = command_failed(&error);
        database_close(database);
    }
    config_free(&config);
    return status;
}

const Command remove_command = {
    .name = "remove",
    .summary = "remove a world",
    .usage = "--world NAME [OPTION]...",
    .description =
        "Moves every character of the world to its exit, and deletes the world with all that it holds,\n"
        "in one transaction. It works with or without a running server.",
    .run = run,
};
