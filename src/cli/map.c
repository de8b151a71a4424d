#include "cli/command.h"
#include "cli/import_flags.h"
#include "import/svg.h"

#include <jansson.h>

typedef struct {
    bool svg, json;
} Output;

static const Flag map_flags[] = {
    {"svg", NULL, "print a picture: walls, terrain, what the spawn cannot reach, and objects", FLAG_SWITCH,
     .offset = offsetof(Output, svg)},
    {"json", NULL, "print the spawn, the maps, the terrain and the objects with their settings", FLAG_SWITCH,
     .offset = offsetof(Output, json)},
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

static json_t *placed(json_t *fields, Rect rect) {
    json_object_update_new(fields, json_pack("{sisisisi}", "x", rect.x, "y", rect.y, "width", rect.width,
                                             "height", rect.height));
    return fields;
}

/* By name, each terrain's runs of tiles as [x, y, length]. */
static json_t *terrain_runs(const Catalog *catalog) {
    json_t *terrains = json_object();
    ARRAY_EACH (name, &catalog->terrain_names)
        json_object_set_new(terrains, *name, json_array());
    Rect bounds = catalog->bounds;
    for (int32_t y = bounds.y; y < bounds.y + bounds.height; y++) {
        for (int32_t x = bounds.x, first = x; x < bounds.x + bounds.width; first = x) {
            uint8_t number = catalog_terrain_at(catalog, (Tile){x, y});
            while (x < bounds.x + bounds.width && catalog_terrain_at(catalog, (Tile){x, y}) == number)
                x++;
            if (number)
                json_array_append_new(json_object_get(terrains, catalog->terrain_names.items[number - 1]),
                                      json_pack("[iii]", first, y, x - first));
        }
    }
    return terrains;
}

static void print_json(const Catalog *catalog) {
    json_t *maps = json_array(), *objects = json_array();
    ARRAY_EACH (map, &catalog->maps)
        json_array_append_new(maps, placed(json_pack("{ss}", "map_id", map->id), map->rect));
    ARRAY_EACH (object, &catalog->objects) {
        json_t *fields = placed(json_pack("{ssssss}", "name", object->name, "kind",
                                          object_kind_name(object->kind), "type", object->type),
                                object->rect);
        json_object_set_new(fields, "properties", json_loads(object->properties, 0, NULL));
        json_object_set_new(fields, "settings", json_loads(object->settings, 0, NULL));
        json_array_append_new(objects, fields);
    }
    json_t *world = placed(json_object(), catalog->bounds);
    json_object_update_new(world, json_pack("{s[ii]soso}", "spawn", catalog->spawn.x, catalog->spawn.y,
                                            "maps", maps, "objects", objects));
    if (catalog->terrain_names.count)
        json_object_set_new(world, "terrain", terrain_runs(catalog));
    json_dumpf(world, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    putchar('\n');
    json_decref(world);
}

static int run(int argc, char **argv) {
    ImportOptions options = import_flags_defaults();
    Output output = {0};
    Arguments arguments = command_parse(&map_command, argc, argv,
                                        (FlagGroup[]){{map_flags, &output}, {import_flags, &options}, {0}});
    if (output.svg && output.json) {
        import_flags_free(&options);
        return command_misused(&map_command, "choose one of --svg and --json");
    }
    Import import;
    Error error;
    bool ok = import_file(arguments.items[0], &options, &import, &error);
    import_flags_free(&options);
    if (!ok)
        return command_failed(&error);
    if (output.svg)
        svg_write(import.catalog, stdout);
    else if (output.json)
        print_json(import.catalog);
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
        "FILE is a Tiled map or world (.tmx, .tmj, .json, .world), an LDtk project (.ldtk), a Moving AI\n"
        "map (.map) or a text grid (.txt).",
    .least_arguments = 1,
    .most_arguments = 1,
    .run = run,
};
