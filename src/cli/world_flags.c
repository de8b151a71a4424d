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

#define COLUMN(field) .offset = offsetof(WorldColumns, field)
#define COORDINATE .least = -WORLD_MAX_COORDINATE, .most = WORLD_MAX_COORDINATE

/* Numbers that may be null are texts with a range. */
const Flag world_column_flags[] = {
    {"private", NULL, "only the key and those in it may read its maps and art", FLAG_SWITCH,
     COLUMN(is_private)},
    {"sleeps", NULL, "it stops, and costs nothing, while nobody is present", FLAG_SWITCH, COLUMN(sleeps)},
    {"remove-after-seconds", "N", "remove it once it has been empty so long; \"\" for never", FLAG_TEXT,
     COLUMN(remove_after_seconds), .most = INT32_MAX},
    {"exit-world", "NAME", "where its characters go if it is removed; \"\" for the first world", FLAG_TEXT,
     COLUMN(exit_world)},
    {"exit-tile-x", "X", "the world tile there; \"\" for its spawn", FLAG_TEXT, COLUMN(exit_tile_x),
     COORDINATE},
    {"exit-tile-y", "Y", "the same, downwards", FLAG_TEXT, COLUMN(exit_tile_y), COORDINATE},
    {"bodies-block", NULL, "no step ends on a tile that a character or an NPC holds", FLAG_SWITCH,
     COLUMN(bodies_block)},
    {"avoid-portals", NULL, "paths go around portals where they can", FLAG_SWITCH, COLUMN(avoid_portals)},
    {"chat", "open|logged|off", "logged also raises an event for each line (open)", FLAG_TEXT, COLUMN(chat),
     .choices = "open|logged|off"},
    {0},
};

static json_t *column_value(const WorldColumns *columns, const Flag *flag, Error *error) {
    const void *field = (const char *)columns + flag->offset;
    if (flag->kind == FLAG_SWITCH)
        return json_boolean(*(const bool *)field);
    const char *text = *(const char *const *)field;
    if (!*text)
        return json_null();
    int number;
    if (flag->most > flag->least)
        return parse_integer(text, (int)flag->least, (int)flag->most, &number, error) ? json_integer(number)
                                                                                      : NULL;
    json_t *value = json_string(text);
    if (!value)
        error_set(error, "must be valid UTF-8");
    return value;
}

json_t *world_columns_given(const WorldColumns *columns, const Arguments *arguments, Error *error) {
    json_t *given = json_object();
    for (const Flag *flag = world_column_flags; flag->name; flag++) {
        if (!arguments_have(arguments, flag))
            continue;
        json_t *value = column_value(columns, flag, error);
        if (!value) {
            Error cause = *error;
            error_set(error, "--%s %s", flag->name, cause.message);
            json_decref(given);
            return NULL;
        }
        char *column = text_copy(flag->name);
        for (char *dash = column; (dash = strchr(dash, '-'));)
            *dash = '_';
        json_object_set_new(given, column, value);
        free(column);
    }
    /* A tile of the earlier exit means nothing in another world. */
    if (columns->exit_world)
        json_object_update_missing_new(given, json_pack("{snsn}", "exit_tile_x", "exit_tile_y"));
    return given;
}
