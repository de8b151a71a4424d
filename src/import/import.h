/* Map files to a catalog. */
#ifndef WAYSTONE_IMPORT_IMPORT_H
#define WAYSTONE_IMPORT_IMPORT_H
#include "base/buffer.h"
#include "base/embedded.h"
#include "import/file_stamps.h"
#include "import/names.h"
#include "world/asset.h"
#include "world/catalog.h"

enum { IMPORT_DEFAULT_CHUNK_SIZE = 32 };

typedef struct {
    int32_t chunk_size; /* 0 for the default. */
    NameList solid_layers, solid_properties, solid_values, ignored_layers;
    NameList terrain_properties, terrain_layers, terrain_values, private_properties;
    json_t *defined_terrains; /* By name, whether each is solid. NULL where there is no database. */
    const char *level;        /* Of an LDtk project; NULL for all. */
    bool solid_shapes, solid_void;
    bool with_assets;          /* Also collect what draws the world. */
    bool show_progress;        /* On standard error. */
    const EmbeddedFile *files; /* Read from these instead of the disk. */
    FileStamps *files_read;    /* If set, gains every file that the import looks for, also when it fails. */
} ImportOptions;

typedef struct {
    Catalog *catalog; /* Finished, with an open spawn. */
    AssetList assets;
    json_t *private_properties; /* A list of the exact names that clients must not see; NULL for none. */
    Buffer summary;             /* Lines for the designer, warnings included. */
} Import;

MUST_CHECK bool import_file(const char *path, const ImportOptions *options, Import *import, Error *error);
void import_free(Import *import);
#endif
