#include "cli/import_flags.h"

#include <unistd.h>

const Flag import_flags[] = {
    {"chunk-size", "N", "cut the file into maps of at most N tiles a side (32)", FLAG_INTEGER,
     .offset = offsetof(ImportOptions, chunk_size), .least = 1, .most = WORLD_MAX_SIDE},
    {"solid-layer", "NAME", "this layer is solid, in place of the guess; repeatable", FLAG_LIST,
     .offset = offsetof(ImportOptions, solid_layers)},
    {"solid-property", "NAME", "this property, or NAME=VALUE, means solid, in place of the guess; repeatable",
     FLAG_LIST, .offset = offsetof(ImportOptions, solid_properties)},
    {"solid-value", "NAME", "this LDtk IntGrid value is solid, in place of the guess; repeatable", FLAG_LIST,
     .offset = offsetof(ImportOptions, solid_values)},
    {"solid-shapes", NULL, "tiles with a collision shape are solid, in place of the guess", FLAG_SWITCH,
     .offset = offsetof(ImportOptions, solid_shapes)},
    {"solid-void", NULL, "cells with no tile in any layer are solid too", FLAG_SWITCH,
     .offset = offsetof(ImportOptions, solid_void)},
    {"terrain-property", "NAME", "this property of tiles, layers or objects names their terrain; repeatable",
     FLAG_LIST, .offset = offsetof(ImportOptions, terrain_properties)},
    {"terrain-layer", "LAYER=TERRAIN", "what this layer holds has that terrain; repeatable", FLAG_LIST,
     .offset = offsetof(ImportOptions, terrain_layers)},
    {"terrain-value", "VALUE=TERRAIN", "this LDtk IntGrid value has that terrain; repeatable", FLAG_LIST,
     .offset = offsetof(ImportOptions, terrain_values)},
    {"private-property", "NAME", "keep this property of objects from clients; may end in *; repeatable",
     FLAG_LIST, .offset = offsetof(ImportOptions, private_properties)},
    {"ignore-layer", "NAME", "draw this layer, but take no walls or objects from it; repeatable", FLAG_LIST,
     .offset = offsetof(ImportOptions, ignored_layers)},
    {"level", "NAME", "read only this level of an LDtk project", FLAG_TEXT,
     .offset = offsetof(ImportOptions, level)},
    {0},
};

ImportOptions import_flags_defaults(void) {
    return (ImportOptions){.show_progress = isatty(STDERR_FILENO)};
}

void import_flags_free(ImportOptions *options) {
    for (const Flag *flag = import_flags; flag->name; flag++)
        if (flag->kind == FLAG_LIST)
            ARRAY_FREE((NameList *)((char *)options + flag->offset));
}
