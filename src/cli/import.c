#include "cli/config.h"
#include "cli/import_flags.h"
#include "cli/world_flags.h"

#include <stdio.h>

typedef struct {
    const char *world;
    bool guests, no_art;
    WorldOptions options;
} Request;

enum { GUESTS_FLAG = 1 };

static const Flag flags[] = {
    {"world", "NAME", "the world to create or replace (required)", FLAG_TEXT,
     .offset = offsetof(Request, world)},
    [GUESTS_FLAG] = {"guests", NULL, "open it to guests, or with =false close it (only the first is open)",
                     FLAG_SWITCH, .offset = offsetof(Request, guests)},
    {"if-absent", NULL, "leave the world alone if it exists", FLAG_SWITCH,
     .offset = offsetof(Request, options.only_if_absent)},
    {"no-art", NULL, "do not store a Tiled map's tile images", FLAG_SWITCH,
     .offset = offsetof(Request, no_art)},
    {0},
};

static int import_world(const char *path, const ImportOptions *reading, const Request *request,
                        const Config *config) {
    Error error;
    Import import = {0};
    if (!import_file(path, reading, &import, &error))
        return command_failed(&error);
    fputs(buffer_text(&import.summary), stderr);

    Database *database = config_open_database(config, &error);
    bool stored = database && world_import(database, request->world, import.catalog, &import.assets,
                                           &request->options, &error);
    database_close(database);
    import_free(&import);
    if (!stored)
        return command_failed(&error);
    printf("world \"%s\" is ready\n", request->world);
    return EXIT_SUCCESS;
}

static int run(int argc, char **argv) {
    Config config = CONFIG_DEFAULTS;
    Request request = {0};
    ImportOptions reading = import_flags_defaults();
    const FlagGroup groups[] = {{flags, &request},
                                {database_flags, &config},
                                {import_flags, &reading},
                                {world_flags, &request.options},
                                {0}};
    Arguments arguments = command_parse(&import_command, argc, argv, groups);
    reading.with_assets = !request.no_art;
    if (arguments_have(&arguments, &flags[GUESTS_FLAG]))
        request.options.guests = request.guests ? "true" : "false";

    int status = request.world ? config_finish(&config, &import_command, &arguments)
                               : command_misused(&import_command, "name the world with --world NAME");
    if (status == EXIT_SUCCESS)
        status = import_world(arguments.items[0], &reading, &request, &config);
    import_flags_free(&reading);
    config_free(&config);
    return status;
}

const Command import_command = {
    .name = "import",
    .summary = "load or replace a world from a map file",
    .usage = "FILE --world NAME [OPTION]...",
    .description =
        "Loads FILE as a world, in one transaction. A running server takes it up between two ticks.\n"
        "FILE is a text grid (.txt), a Moving AI map (.map), or a Tiled map or world (.tmj, .json,\n"
        ".tmx, .world). A world that is replaced keeps its characters, and the settings not given.",
    .least_arguments = 1,
    .most_arguments = 1,
    .run = run,
};
