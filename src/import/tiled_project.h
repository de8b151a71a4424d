/* The Tiled project that a map belongs to, which holds the default properties of its classes. */
#ifndef WAYSTONE_IMPORT_TILED_PROJECT_H
#define WAYSTONE_IMPORT_TILED_PROJECT_H
#include "import/importer.h"

#include <jansson.h>

typedef struct {
    char *path;       /* NULL if there is none. */
    json_t *defaults; /* By class, its properties. */
} TiledProject;

/* Looks beside the map and above it. A project that cannot be read is a warning. */
void tiled_project_find(Importer *importer, const char *map_path, TiledProject *project);
void tiled_project_free(TiledProject *project);

/* Adds the class's defaults that the properties lack. */
void tiled_project_add_defaults(const TiledProject *project, const char *class_name, json_t *properties);
#endif
