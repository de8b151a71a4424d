#include "cli/world_flags.h"

#define OPTION(field) .offset = offsetof(WorldOptions, field)

const Flag world_flags[] = {
    {"motion", "tile|free", "a step a tick, or free motion in pixels (tile)", FLAG_TEXT, OPTION(motion),
     .choices = "tile|free"},
    {"tick-ms", "N", "the length of a tick (600, or 1000/15 with free motion)", FLAG_NUMBER, OPTION(tick_ms),
     .least = 5, .most = 60000},
    {"view-distance", "N", "a client watches the maps within N tiles (16)", FLAG_INTEGER,
     OPTION(view_distance), .least = 1, .most = 256},
    {"tile-px", "N", "free motion: the side of a tile (16)", FLAG_INTEGER, OPTION(tile_px), .least = 4,
     .most = 256},
    {"speed-px", "N", "free motion: pixels a second (72)", FLAG_NUMBER, OPTION(speed_px), .least = 1,
     .most = 10000},
    {"run-factor", "N", "free motion: how much faster running is (2)", FLAG_NUMBER, OPTION(run_factor),
     .least = 1, .most = 10},
    {"hitbox-width", "N", "free motion: in pixels, at most a tile (10)", FLAG_INTEGER, OPTION(hitbox_width),
     .least = 1, .most = 256},
    {"hitbox-height", "N", "free motion: in pixels, at most a tile (6)", FLAG_INTEGER, OPTION(hitbox_height),
     .least = 1, .most = 256},
    {0},
};
