#include "cli/map_import.h"

#include "cli/import_flags.h"
#include "cli/kept_flags.h"
#include "store/import_memory.h"

#include <stdio.h>

const Flag map_import_flags[] = {
    {"forget", "KIND", "drop the last import's flags of a kind: " KEPT_FLAG_KINDS "; repeatable", FLAG_LIST,
     .offset = offsetof(MapImport, forgotten)},
    {0},
};

int map_import_prepare(MapImport *map, const Command *command, const Arguments *arguments) {
    Error error;
    const char *kind;
    ARRAY_EACH (word, &map->forgotten)
        if (!flag_set(&(Flag){.kind = FLAG_TEXT, .choices = KEPT_FLAG_KINDS}, (void *)&kind, *word, &error))
            return command_misused(command, "--forget %s", error.message);
    map->arguments = arguments;
    map->settings = world_columns_given(&map->columns, arguments, &error);
    return map->settings ? EXIT_SUCCESS : command_misused(command, "%s", error.message);
}

static char *dump(const json_t *json) {
    return json ? json_dumps(json, JSON_COMPACT) : NULL;
}

static bool store(const MapImport *map, Database *database, const Import *import, const json_t *flags,
                  Error *error) {
    char *settings = json_object_size(map->settings) ? dump(map->settings) : NULL,
         *private_properties = dump(import->private_properties), *flags_text = dump(flags);
    WorldOptions options = map->options;
    options.settings = settings;
    options.private_properties = private_properties;
    options.import_flags = flags_text;
    bool stored = world_import(database, map->world, import->catalog, &import->assets, &options, error);
    free(settings);
    free(private_properties);
    free(flags_text);
    return stored;
}

static bool read_and_store(MapImport *map, Database *database, KeptFlags *kept, Error *error) {
    fputs(buffer_text(&kept->notes), stderr); /* First, since they may explain a failure. */
    Import import;
    if (!import_file(map->path, &kept->options, &import, error))
        return false;
    fputs(buffer_text(&import.summary), stderr);
    map->spawn = import.catalog->spawn;
    bool stored = store(map, database, &import, kept->flags, error);
    import_free(&import);
    return stored;
}

bool map_import_run(MapImport *map, const Config *config, Error *error) {
    Database *database = config_open_database(config, error);
    json_t *stored_flags = database ? import_flags_load(database, map->world, error) : NULL,
           *terrains = stored_flags ? import_terrains_load(database, error) : NULL;
    KeptFlags kept = kept_flags_join(&map->reading, map->arguments, &map->forgotten, stored_flags);
    kept.options.defined_terrains = terrains;
    bool done = terrains && read_and_store(map, database, &kept, error);
    kept_flags_free(&kept);
    json_decref(terrains);
    json_decref(stored_flags);
    database_close(database);
    return done;
}

void map_import_free(MapImport *map) {
    import_flags_free(&map->reading);
    ARRAY_FREE(&map->forgotten);
    json_decref(map->settings);
}
