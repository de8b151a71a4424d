#include "cli/demo_worlds.h"

#include "cli/demo_birds.h"
#include "import/demo.h"
#include "import/import.h"
#include "store/world_import.h"

bool demo_worlds_import(Database *database, Tile *spawn, Error *error) {
    const WorldOptions tiles = {.motion = "tile", .guests = "true", .only_if_absent = true};
    const WorldOptions pixels = {.motion = "free", .guests = "true", .only_if_absent = true};
    Import import = {0};
    if (!import_file(DEMO_MAP_NAME, &(ImportOptions){.files = demo_files, .with_assets = true}, &import,
                     error))
        return false;
    *spawn = import.catalog->spawn;
    bool stored = world_import(database, "demo", import.catalog, &import.assets, &tiles, error) &&
                  world_import(database, "demo-free", import.catalog, &import.assets, &pixels, error) &&
                  demo_birds_define(database, "demo", error) &&
                  demo_birds_define(database, "demo-free", error);
    import_free(&import);
    return stored;
}
