#include "cli/import_flags.h"
#include "cli/map_import.h"

#include <stdio.h>

typedef struct {
    MapImport map;
    bool guests, no_art;
} Request;

enum { GUESTS_FLAG = 1 };

static const Flag flags[] = {
    {"world", "NAME", "the world to create or replace (required)", FLAG_TEXT,
     .offset = offsetof(Request, map.world)},
    [GUESTS_FLAG] = {"guests", NULL, "open it to guests, or with =false close it (only the first is open)",
                     FLAG_SWITCH, .offset = offsetof(Request, guests)},
    {"if-absent", NULL, "leave the world alone if it exists", FLAG_SWITCH,
     .offset = offsetof(Request, map.options.only_if_absent)},
    {"no-art", NULL, "do not store the map's images", FLAG_SWITCH, .offset = offsetof(Request, no_art)},
    {0},
};

static int import_world(MapImport *map, const Config *config) {
    Error error;
    if (!map_import_run(map, config, &error))
        return command_failed(&error);
    printf("world \"%s\" is ready\n", map->world);
    return EXIT_SUCCESS;
}

static int run(int argc, char **argv) {
    Config config = CONFIG_DEFAULTS;
    Request request = {.map.reading = import_flags_defaults()};
    MapImport *map = &request.map;
    const FlagGroup groups[] = {{flags, &request},
                                {database_flags, &config},
                                {import_flags, &map->reading},
                                {map_import_flags, map},
                                {world_flags, &map->options},
                                {world_column_flags, &map->columns},
                                {0}};
    Arguments arguments = command_parse(&import_command, argc, argv, groups);
    map->path = arguments.items[0];
    map->reading.with_assets = !request.no_art;
    if (arguments_have(&arguments, &flags[GUESTS_FLAG]))
        map->options.guests = request.guests ? "true" : "false";

    int status = map->world ? map_import_prepare(map, &import_command, &arguments)
                            : command_misused(&import_command, "name the world with --world NAME");
    if (status == EXIT_SUCCESS)
        status = config_finish(&config, &import_command, &arguments);
    if (status == EXIT_SUCCESS)
        status = import_world(map, &config);
    map_import_free(map);
    config_free(&config);
    return status;
}

const Command import_command = {
    .name = "import",
    .summary = "load or replace a world from a map file",
    .usage = "FILE --world NAME [OPTION]...",
    .description =
        "Loads FILE as a world, in one transaction. A running server takes it up between two ticks.\n"
        "FILE is a Tiled map or world (.tmx, .tmj, .json, .world), an LDtk project (.ldtk), a Moving AI\n"
        "map (.map) or a text grid (.txt). A world that is replaced keeps its characters, the settings\n"
        "not given, and its --solid-*, --terrain-*, --ignore-layer and --private-property flags.",
    .least_arguments = 1,
    .most_arguments = 1,
    .run = run,
};
