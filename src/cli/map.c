#include "cli/command.h"
#include "cli/import_flags.h"
#include "import/svg.h"

static const Flag map_flags[] = {
    {"svg", NULL, "print a picture: walls, what the spawn cannot reach, map borders and objects", FLAG_SWITCH,
     .offset = 0},
    {0},
};

static void print_grid(const Catalog *catalog) {
    Rect bounds = catalog->bounds;
    char *line = memory_zeroed((size_t)bounds.width + 1, 1);
    line[bounds.width] = '\n';
    for (int32_t y = 0; y < bounds.height; y++) {
        for (int32_t x = 0; x < bounds.width; x++)
            line[x] = catalog_is_open(catalog, (Tile){bounds.x + x, bounds.y + y}) ? '.' : '#';
        fwrite(line, 1, (size_t)bounds.width + 1, stdout);
    }
    free(line);
}

static int run(int argc, char **argv) {
    ImportOptions options = import_flags_defaults();
    bool as_svg = false;
    Arguments arguments = command_parse(&map_command, argc, argv,
                                        (FlagGroup[]){{map_flags, &as_svg}, {import_flags, &options}, {0}});
    Import import;
    Error error;
    bool ok = import_file(arguments.items[0], &options, &import, &error);
    import_flags_free(&options);
    if (!ok)
        return command_failed(&error);
    if (as_svg)
        svg_write(import.catalog, stdout);
    else
        print_grid(import.catalog);
    fflush(stdout); /* On a terminal the summary then comes last. main reports a failure to write. */
    fputs(buffer_text(&import.summary), stderr);
    import_free(&import);
    return EXIT_SUCCESS;
}

const Command map_command = {
    .name = "map",
    .summary = "show a map file as import would read it",
    .usage = "FILE [OPTION]...",
    .description =
        "Prints the grid, a row a line, with # for solid and . for open. A summary of what made tiles\n"
        "solid, with any warnings, goes to standard error. Needs no database.\n\n"
        "FILE is a Tiled map or world (.tmx, .tmj, .json, .world), a Moving AI map (.map) or a text\n"
        "grid (.txt).",
    .least_arguments = 1,
    .most_arguments = 1,
    .run = run,
};
