#include "cli/import_flags.h"

#include <unistd.h>

const Flag import_flags[] = {
    {"chunk-size", "N", "cut the file into maps of at most N tiles a side (32)", FLAG_INTEGER,
     .offset = offsetof(ImportOptions, chunk_size), .least = 1, .most = WORLD_MAX_SIDE},
    {"solid-layer", "NAME", "this Tiled layer is solid, in place of the guess; repeatable", FLAG_LIST,
     .offset = offsetof(ImportOptions, solid_layers)},
    {"solid-property", "NAME", "this property means solid, in place of the guess; repeatable", FLAG_LIST,
     .offset = offsetof(ImportOptions, solid_properties)},
    {"solid-shapes", NULL, "tiles with a collision shape are solid, in place of the guess", FLAG_SWITCH,
     .offset = offsetof(ImportOptions, solid_shapes)},
    {"solid-void", NULL, "cells with no tile in any layer are solid too", FLAG_SWITCH,
     .offset = offsetof(ImportOptions, solid_void)},
    {0},
};

ImportOptions import_flags_defaults(void) {
    return (ImportOptions){.show_progress = isatty(STDERR_FILENO)};
}

void import_flags_free(ImportOptions *options) {
    ARRAY_FREE(&options->solid_layers);
    ARRAY_FREE(&options->solid_properties);
}
