/* Writes a world's catalog. */
#ifndef WAYSTONE_STORE_WORLD_IMPORT_H
#define WAYSTONE_STORE_WORLD_IMPORT_H
#include "store/database.h"
#include "world/asset.h"
#include "world/catalog.h"

/* Zero or NULL keeps what the world has, or gives a new world the default. */
typedef struct {
    const char *motion; /* "tile" or "free". */
    double tick_ms, speed_px, run_factor;
    int view_distance, tile_px, hitbox_width, hitbox_height;
    const char *guests;             /* "true" or "false". */
    const char *settings;           /* A JSON object, as for configure_world. */
    const char *private_properties; /* A JSON array of the names that clients do not get. NULL is none. */
    const char *import_flags;       /* A JSON object, for the next import to start from. */
    bool only_if_absent;
} WorldOptions;

/* Loads or replaces the world in one transaction. */
MUST_CHECK bool world_import(Database *database, const char *world, const Catalog *catalog,
                             const AssetList *assets, const WorldOptions *options, Error *error);
#endif
