#include "cli/config.h"
#include "cli/demo_birds.h"
#include "cli/demo_game.h"
#include "cli/demo_worlds.h"
#include "cli/import_flags.h"
#include "cli/map_watch.h"
#include "cli/private_postgres.h"
#include "import/names.h"
#include "import/source.h"
#include "server/server.h"

#include <sodium.h>
#include <stdio.h>

typedef struct {
    Config config;
    const char *data_dir;
    char *world; /* NULL for the demo. */
    MapImport map;
    FileStamps files_read;
    MapWatch *watch;
    Tile spawn;
    Note admin_key; /* If no setting gives one. */
} Dev;

static const Flag flags[] = {
    {"data-dir", "FOLDER", "where the data is kept (~/.local/share/waystone)", FLAG_TEXT,
     .offset = offsetof(Dev, data_dir)},
    {0},
};

/* For use between single quotes in a shell. The caller frees it. */
static char *shell_escape(const char *text) {
    Buffer escaped = {0};
    for (; *text; text++) {
        if (*text == '\'')
            buffer_add_text(&escaped, "'\\'");
        buffer_add_byte(&escaped, (unsigned char)*text);
    }
    return buffer_take(&escaped);
}

#define AS_PLAYER "-H \"Authorization: Bearer $TOKEN\""
#define PICK(field) "| sed 's/.*\"" field "\": *\"\\([^\"]*\\)\".*/\\1/'"

static void announce(const char *url, void *context) {
    Dev *dev = context;
    const Settings *settings = &dev->config.settings;
    char *key = shell_escape(settings->admin_key);
    printf("listening on %s\n\n", url);
    printf("Play:       %s/\nDatabase:   %s\nAdmin key:  %s\n\n", url, settings->database_url,
           settings->admin_key);
    printf("To log in, walk, hear of it and see it in SQL, paste this into another terminal:\n\n");
    printf("    TOKEN=$(curl -s %s/v1/login -H 'Authorization: Bearer %s' -d '{\"character_id\": \"ada\"}' "
           "%s)\n",
           url, key, PICK("token"));
    printf("    CURSOR=$(curl -s %s/v1/messages %s %s)\n", url, AS_PLAYER, PICK("cursor"));
    printf("    curl -s %s/v1/messages %s -d '{\"type\": \"movement_intent\", \"payload\": "
           "{\"target_tile_x\": %d, \"target_tile_y\": %d, \"nearest\": true}}'; echo\n",
           url, AS_PLAYER, dev->spawn.x + 2, dev->spawn.y + 1);
    printf("    sleep 2; curl -s \"%s/v1/messages?cursor=$CURSOR&wait=1\" %s; echo\n", url, AS_PLAYER);
    printf(
        "    psql %s -c 'SELECT character_id, map_id, world_tile_x, world_tile_y FROM waystone.characters'\n",
        settings->database_url);
    if (dev->world)
        printf("\nSave the map or its tilesets, and it is imported again.");
    printf("\nCtrl-C stops it. The data is kept for next time.\n");
    fflush(stdout);
    free(key);
    if (dev->world) /* Only now are the server's signals blocked, as they must be in every thread. */
        dev->watch = map_watch_start(&dev->map, &dev->config);
}

/* A mistyped name should not cost the start of a database. */
static bool name_world(Dev *dev, const char *path, Error *error) {
    Source source;
    if (!source_open(&(ImportOptions){0}, path, SOURCE_MAX_MIB, &source, error)) {
        error_prefix(error, "could not read map \"%s\"", path);
        return false;
    }
    source_close(&source);
    char *stem = path_stem(path);
    dev->map.world = dev->world = name_clean(stem, NAME_MAX_BYTES);
    dev->map.path = path;
    free(stem);
    return true;
}

/* Logins land in a database's first world, so each map file has a database of its own. */
static char *open_world_database(const PrivatePostgres *postgres, const char *world, Error *error) {
    if (!world)
        return private_postgres_database(postgres, "demo", error);
    unsigned char hash[crypto_hash_sha256_BYTES];
    crypto_hash_sha256(hash, (const unsigned char *)world, strlen(world));
    char name[32] = "map_";
    sodium_bin2hex(name + strlen(name), sizeof name - strlen(name), hash, 6);
    return private_postgres_database(postgres, name, error);
}

static bool store_worlds(Dev *dev, Error *error) {
    if (dev->world) {
        bool imported = map_import_run(&dev->map, &dev->config, error);
        dev->spawn = dev->map.spawn;
        return imported;
    }
    Database *database = config_open_database(&dev->config, error);
    bool stored =
        database && demo_worlds_import(database, &dev->spawn, error) && demo_game_install(database, error);
    database_close(database);
    return stored;
}

static bool serve_in(Dev *dev, const DataFolder *folder, Error *error) {
    Settings *settings = &dev->config.settings;
    if (!settings->admin_key) {
        if (!data_folder_secret(folder, "admin_key", &dev->admin_key, error))
            return false;
        settings->admin_key = dev->admin_key.text;
    }
    PrivatePostgres *postgres = private_postgres_start(folder, error);
    char *url = postgres ? open_world_database(postgres, dev->world, error) : NULL;
    settings->database_url = url;
    settings->guests = true;
    settings->demo = !dev->world;
    bool served =
        url && store_worlds(dev, error) &&
        server_run(settings, (ServerHooks){announce, dev, settings->demo ? &DEMO_BIRDS : NULL}, error);
    map_watch_stop(dev->watch);
    free(url);
    private_postgres_stop(postgres);
    return served;
}

static bool serve(Dev *dev, Error *error) {
    DataFolder folder;
    bool served = data_folder_open(&folder, dev->data_dir, error) && serve_in(dev, &folder, error);
    data_folder_close(&folder);
    return served;
}

static const Flag *first_given(const Arguments *arguments, const Flag *table) {
    for (; table->name; table++)
        if (arguments_have(arguments, table))
            return table;
    return NULL;
}

static int check_usage(Dev *dev, const Arguments *arguments) {
    const Flag *const need_file[] = {import_flags, map_import_flags, world_flags, world_column_flags};
    for (size_t i = 0; !arguments->count && i < COUNT_OF(need_file); i++) {
        const Flag *given = first_given(arguments, need_file[i]);
        if (given)
            return command_misused(&dev_command, "--%s needs a FILE to apply to", given->name);
    }
    int status = map_import_prepare(&dev->map, &dev_command, arguments);
    return status == EXIT_SUCCESS ? config_finish(&dev->config, &dev_command, arguments) : status;
}

static int run(int argc, char **argv) {
    Dev dev = {.config = CONFIG_DEFAULTS,
               .map = {.reading = import_flags_defaults(), .options = {.guests = "true"}}};
    MapImport *map = &dev.map;
    map->reading.with_assets = true;
    map->reading.files_read = &dev.files_read;
    const FlagGroup groups[] = {{flags, &dev},
                                {import_flags, &map->reading},
                                {map_import_flags, map},
                                {world_flags, &map->options},
                                {world_column_flags, &map->columns},
                                {server_flags, &dev.config},
                                {0}};
    Arguments arguments = command_parse(&dev_command, argc, argv, groups);
    int status = check_usage(&dev, &arguments);

    Error error;
    if (status == EXIT_SUCCESS &&
        !((!arguments.count || name_world(&dev, arguments.items[0], &error)) && serve(&dev, &error)))
        status = command_failed(&error);
    map_import_free(map);
    file_stamps_free(&dev.files_read);
    free(dev.world);
    config_free(&dev.config);
    return status;
}

const Command dev_command = {
    .name = "dev",
    .summary = "try it: serve the demo or your map on a private PostgreSQL",
    .usage = "[FILE] [OPTION]...",
    .description =
        "Starts a private PostgreSQL, serves the demo worlds to guests, and stops both at Ctrl-C.\n"
        "FILE takes the demo's place, as a world named after it, and is imported again at each start\n"
        "and whenever it or its tilesets are saved. Characters are kept between runs.",
    .most_arguments = 1,
    .run = run,
};
