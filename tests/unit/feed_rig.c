#include "unit/feed_rig.h"

#include "base/json.h"
#include "bus/tick_codec.h"
#include "sim/committed_tick_new.h"

#include <stdarg.h>
#include <stdio.h>

enum { MAP_SIDE = 4, VIEW_DISTANCE = 2 };

FeedRig *feed_rig_new(const char *grid, bool free_motion, int64_t count) {
    Catalog *catalog = unit_catalog(grid, MAP_SIDE);
    Error error;
    ck_assert(catalog_finish(catalog, &error));
    Rules rules = {.world = "test",
                   .world_no = 1,
                   .tick_ms = 100,
                   .view_distance = VIEW_DISTANCE,
                   .free_motion = free_motion,
                   .motion = {16, 10, 6, {7200, 5091, 14400, 10182}}};
    FeedRig *rig = NEW(FeedRig);
    rig->now = 1000;
    rig->navigator = navigator_new(catalog);
    rig->sim = sim_new(rig->navigator, &rules, (SimStart){.grace_seconds = 1e6, .seed = 1});
    rig->feed = feed_new(rig->navigator, &rules, sim_first_revision(rig->sim));
    for (int64_t number = 1; number <= count; number++) {
        char id[24];
        snprintf(id, sizeof id, "c%lld", (long long)number);
        CharacterRow row = {.profile = profile_from((ProfileFields){
                                .character_no = number, .id = id, .display_name = id, .detail = "{}"}),
                            .present = true};
        sim_add_character(rig->sim, &row);
        character_row_free(&row);
    }
    feed_rig_commit(rig, false);
    return rig;
}

void feed_rig_free(FeedRig *rig) {
    feed_free(rig->feed);
    sim_free(rig->sim);
    navigator_release(rig->navigator);
    buffer_free(&rig->batch.bytes);
    buffer_free(&rig->encoded);
    free(rig);
}

void feed_rig_command(FeedRig *rig, int64_t character_no, const char *kind, const char *payload,
                      const char *arguments_format, ...) {
    char text[256];
    va_list values;
    va_start(values, arguments_format);
    vsnprintf(text, sizeof text, arguments_format, values);
    va_end(values);
    json_t *arguments = json_loads(text, 0, NULL);
    ck_assert_ptr_nonnull(arguments);
    sim_apply_command(rig->sim, &(GameCommand){.command_id = ++rig->command_count,
                                               .character_no = character_no,
                                               .kind = (char *)kind,
                                               .arguments = arguments,
                                               .payload = (char *)payload});
    json_decref(arguments);
}

void feed_rig_commit(FeedRig *rig, bool is_step) {
    while (sim_plan(rig->sim))
        continue;
    if (is_step)
        sim_advance(rig->sim);
    Tick *tick = sim_finish_tick(rig->sim);
    tick->time = rig->now;
    const CommittedTick *committed = committed_tick_new(tick);
    feed_publish(rig->feed, committed, rig->now);
    rig->encoded.size = 0;
    tick_encode(&rig->encoded, committed);
    rig->last_was_step = committed->is_step;
    committed_tick_free(committed);
    tick_free(tick);
    sim_set_time(rig->sim, rig->now);
}

static json_t *group_of(const FeedClient *client, const char *map_id, const char *group) {
    json_t *map = json_object_get(json_object_get(client->world, "maps"), map_id);
    ck_assert_msg(map, "map %s is not watched", map_id);
    return json_object_get(map, group);
}

/* In records detail, a position is the last record, and one's own steps come in its place in a tile world. */
static void put(FeedClient *client, const char *map_id, const char *group, const char *key, json_t *fields) {
    static const char *const passing[] = {"map_id", "map_revision", "since_revision"};
    static const char *const placing[] = {"tile_x",       "tile_y", "world_tile_x",
                                          "world_tile_y", "facing", "current_state"};
    json_t *kept = json_deep_copy(fields);
    for (size_t i = 0; i < COUNT_OF(passing); i++)
        json_object_del(kept, passing[i]);
    for (size_t i = 0; json_object_get(kept, "record") && i < COUNT_OF(placing); i++)
        json_object_del(kept, placing[i]);
    const char *own_id = json_text_field(client->world, "character_id");
    if (!feed_rules(client->rig->feed)->free_motion && strcmp(json_text_field(fields, key), own_id) == 0) {
        json_object_del(kept, "record");
        json_object_del(kept, "record_tick");
    }
    json_object_set_new(group_of(client, map_id, group), json_text_field(fields, key), kept);
}

static void put_tiles(FeedClient *client, const char *map_id, const json_t *tiles) {
    const Catalog *catalog = navigator_catalog(client->rig->navigator);
    Rect rect = catalog_find_map(catalog, map_id)->rect;
    size_t index;
    json_t *entry;
    json_array_foreach (tiles, index, entry) {
        Tile tile = {rect.x + (int32_t)json_integer_value(json_array_get(entry, 0)),
                     rect.y + (int32_t)json_integer_value(json_array_get(entry, 1))};
        ck_assert(rect_contains(rect, tile));
        char place[32];
        snprintf(place, sizeof place, "%d,%d", tile.x, tile.y);
        json_t *terrain = json_array_get(entry, 2);
        if (strcmp(json_string_value(terrain), catalog_is_open(catalog, tile) ? "open" : "solid") == 0)
            json_object_del(group_of(client, map_id, "tiles"), place);
        else
            json_object_set(group_of(client, map_id, "tiles"), place, terrain);
    }
}

static void enter_map(FeedClient *client, const json_t *map) {
    static const char *const groups[][2] = {
        {"characters", "character_id"}, {"npcs", "npc_id"}, {"props", "prop_id"}};
    const char *id = json_text_field(map, "map_id");
    ck_assert_ptr_null(json_object_get(client->revisions, id));
    json_object_set(client->revisions, id, json_object_get(map, "map_revision"));
    json_object_set_new(json_object_get(client->world, "maps"), id,
                        json_pack("{s{}s{}s{}s{}}", "characters", "npcs", "props", "tiles"));
    size_t index;
    json_t *entry;
    for (size_t i = 0; i < COUNT_OF(groups); i++)
        json_array_foreach (json_object_get(map, groups[i][0]), index, entry)
            put(client, id, groups[i][0], groups[i][1], entry);
    put_tiles(client, id, json_object_get(map, "tiles"));
}

static void take_step(FeedClient *client, const char *map_id, const json_t *step) {
    static const char *const placing[] = {"tile_x", "tile_y", "world_tile_x", "world_tile_y", "facing"};
    if (client->reading.cursor.detail == DETAIL_RECORDS)
        return;
    json_t *body =
        json_object_get(group_of(client, map_id, "characters"), json_text_field(step, "character_id"));
    for (size_t i = 0; body && i < COUNT_OF(placing); i++)
        json_object_set(body, placing[i], json_object_get(step, placing[i]));
}

static void take_records(FeedClient *client, const char *map_id, const json_t *payload) {
    size_t index;
    const char *id;
    json_t *record, *body;
    json_array_foreach (json_object_get(payload, "records"), index, record) {
        int owners = 0;
        for (int npcs = 0; npcs < 2; npcs++) {
            json_object_foreach (group_of(client, map_id, npcs ? "npcs" : "characters"), id, body) {
                if (!json_equal(json_object_get(body, "record_id"), json_array_get(record, 0)))
                    continue;
                json_object_set(body, "record", record);
                json_object_set(body, "record_tick", json_object_get(payload, "tick"));
                owners++;
            }
        }
        ck_assert_int_eq(owners, 1);
    }
}

static void remove_from(FeedClient *client, const char *group, const char *key, const json_t *payload) {
    json_t *members = group_of(client, json_text_field(payload, "map_id"), group);
    ck_assert_int_eq(json_object_del(members, json_text_field(payload, key)), 0);
}

static bool take_revision(FeedClient *client, const char *type, const json_t *payload) {
    const char *map_id = json_text_field(payload, "map_id"),
               *about = json_text_field(payload, "character_id");
    bool is_own = about && strcmp(about, json_text_field(client->world, "character_id")) == 0;
    bool is_own_step = is_own && strcmp(type, "movement_applied") == 0;
    int64_t revision = json_whole_field(payload, "map_revision", -1);
    int64_t held = json_whole_field(client->revisions, map_id, -1);
    ck_assert(is_own || !json_object_get(payload, "hidden"));
    ck_assert(held >= 0 || is_own_step);
    if (held < 0 || revision <= held)
        return held >= 0 && (is_own_step || json_object_get(payload, "hidden"));
    ck_assert_int_le(json_whole_field(payload, "since_revision", revision - 1), held);
    json_object_set_new(client->revisions, map_id, json_integer(revision));
    return true;
}

static void take_private_state(FeedClient *client, const json_t *payload) {
    json_t *state = json_object_get(client->world, "private_state"),
           *value = json_object_get(payload, "value");
    if (json_is_null(value))
        json_object_del(state, json_text_field(payload, "key"));
    else
        json_object_set(state, json_text_field(payload, "key"), value);
}

static void apply(FeedClient *client, const char *type, json_t *payload) {
    const char *map_id = json_text_field(payload, "map_id");
    if (strcmp(type, "map_entered") == 0)
        enter_map(client, payload);
    else if (json_object_get(payload, "map_revision") && !take_revision(client, type, payload))
        return;
    else if (strcmp(type, "map_left") == 0)
        ck_assert(!json_object_del(client->revisions, map_id) &&
                  !json_object_del(json_object_get(client->world, "maps"), map_id));
    else if (strcmp(type, "character_entered") == 0 || strcmp(type, "character_updated") == 0)
        put(client, map_id, "characters", "character_id", payload);
    else if (strcmp(type, "npc_state_update") == 0)
        put(client, map_id, "npcs", "npc_id", payload);
    else if (strcmp(type, "prop_updated") == 0)
        put(client, map_id, "props", "prop_id", payload);
    else if (strcmp(type, "character_left") == 0)
        remove_from(client, "characters", "character_id", payload);
    else if (strcmp(type, "npc_left") == 0)
        remove_from(client, "npcs", "npc_id", payload);
    else if (strcmp(type, "prop_removed") == 0)
        remove_from(client, "props", "prop_id", payload);
    else if (strcmp(type, "tiles_changed") == 0)
        put_tiles(client, map_id, json_object_get(payload, "tiles"));
    else if (strcmp(type, "movement_applied") == 0)
        take_step(client, map_id, payload);
    else if (strcmp(type, "movement_records") == 0)
        take_records(client, map_id, payload);
    else if (strcmp(type, "private_state") == 0)
        take_private_state(client, payload);
}

FeedClient feed_client_new(FeedRig *rig, int64_t character_no, Detail detail) {
    FeedClient client = {
        .rig = rig,
        .reading = {.character_no = character_no, .token_no = character_no, .detail = detail},
        .revisions = json_object()};
    SnapshotRequest request = {character_no, character_no, 0, detail, rig->now, rig->now, "[]", 0};
    Buffer text = {0};
    ck_assert(feed_write_snapshot(rig->feed, &text, &request, &client.reading.cursor));
    json_t *message = json_loadb(text.data, text.size, 0, NULL), *map;
    const json_t *snapshot = json_object_get(message, "payload");
    ck_assert_ptr_nonnull(snapshot);
    client.world = json_pack("{sss{}s{}}", "character_id", json_text_field(snapshot, "character_id"), "maps",
                             "private_state");
    json_object_update(json_object_get(client.world, "private_state"),
                       json_object_get(snapshot, "private_state"));
    size_t index;
    json_array_foreach (json_object_get(snapshot, "maps"), index, map)
        enter_map(&client, map);
    json_decref(message);
    buffer_free(&text);
    return client;
}

void feed_client_free(FeedClient *client) {
    json_decref(client->world);
    json_decref(client->revisions);
    json_decref(client->messages);
}

static ReadResult read_batch(FeedRig *rig, Reading *reading, json_t **messages) {
    size_t size;
    reading->now = rig->now;
    batch_begin(&rig->batch, false, rig->now);
    ReadResult result = feed_read(rig->feed, reading, &rig->batch);
    const char *bytes = batch_end(&rig->batch, reading->cursor, &size);
    json_t *batch = json_loadb(bytes, size, JSON_REJECT_DUPLICATES, NULL);
    ck_assert_ptr_nonnull(batch);
    *messages = json_incref(json_object_get(batch, "messages"));
    json_decref(batch);
    return result;
}

ReadResult feed_client_read(FeedClient *client) {
    json_decref(client->messages);
    ReadResult result = read_batch(client->rig, &client->reading, &client->messages);
    size_t index;
    json_t *message;
    json_array_foreach (client->messages, index, message)
        apply(client, json_text_field(message, "type"), json_object_get(message, "payload"));
    return result;
}

size_t feed_client_count(const FeedClient *client, const char *type) {
    size_t index, count = 0;
    json_t *message;
    json_array_foreach (client->messages, index, message)
        count += strcmp(json_text_field(message, "type"), type) == 0;
    return count;
}

char *feed_rig_peek(FeedRig *rig, Reading reading) {
    json_t *messages;
    ReadResult result = read_batch(rig, &reading, &messages);
    char *text = result == READ_NEEDS_SNAPSHOT ? NULL : json_dumps(messages, JSON_COMPACT);
    json_decref(messages);
    return text;
}
