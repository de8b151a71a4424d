#include "load/watcher.h"

#include "base/clock.h"
#include "base/json.h"

Watcher *watcher_new(Player *player) {
    Watcher *watcher = NEW(Watcher);
    watcher->player = player;
    watcher->moves_seen = memory_zeroed((size_t)player->load->options.clients, sizeof(uint32_t));
    return watcher;
}

static void forget_maps(Watcher *watcher) {
    ARRAY_EACH (map, &watcher->maps)
        free(map->id);
    ARRAY_FREE(&watcher->maps);
}

void watcher_free(Watcher *watcher) {
    if (!watcher)
        return;
    forget_maps(watcher);
    buffer_free(&watcher->parts);
    free(watcher->moves_seen);
    free(watcher);
}

static void count(const Watcher *watcher, CountKind kind) {
    watcher->player->load->tally.counts[kind]++;
}

/* Matches what was seen with the oldest unseen input that could have caused it. */
static void time_move(Watcher *watcher, const Player *mover, int64_t tick, int dx, int dy) {
    Load *load = watcher->player->load;
    load->newest_tick = tick > load->newest_tick ? tick : load->newest_tick;
    if (!mover || mover == watcher->player)
        return;
    uint32_t *seen = &watcher->moves_seen[mover - load->players];
    if (mover->move_count - *seen > MOVES_KEPT)
        *seen = mover->move_count - MOVES_KEPT;
    for (uint32_t number = *seen; number < mover->move_count; number++) {
        const SentMove *move = &mover->moves[number % MOVES_KEPT];
        if (move->dx == dx && move->dy == dy && move->after_tick < tick) {
            tally_add_latency(&load->tally, TIMED_MOVE, watcher->now - move->sent_at);
            *seen = number + 1;
            return;
        }
    }
}

void watcher_take_record(Watcher *watcher, int64_t tick, int64_t record_id, unsigned d) {
    const Load *load = watcher->player->load;
    count(watcher, COUNT_RECORDS);
    /* An intent that keeps the direction causes no record. */
    if (load->options.walk != WALK_INTENTS)
        time_move(watcher, table_get(&load->players_by_record, VALUE_KEY(record_id)), tick,
                  (int)(d >> 2 & 3) - 1, (int)(d >> 4 & 3) - 1);
}

static Player *player_in(const Watcher *watcher, const json_t *character) {
    const char *id = json_text_field(character, "character_id");
    return id ? table_get(&watcher->player->load->players_by_id, TEXT_KEY(id)) : NULL;
}

static int change_along(const json_t *step, const char *key, const char *previous_key) {
    return (int)(json_whole_field(step, key, 0) - json_whole_field(step, previous_key, 0));
}

static void take_step(Watcher *watcher, const json_t *step) {
    int dx = change_along(step, "world_tile_x", "previous_world_tile_x");
    int dy = change_along(step, "world_tile_y", "previous_world_tile_y");
    bool steered = watcher->player->load->options.walk != WALK_INTENTS;
    if (!dx && !dy)
        return;
    count(watcher, COUNT_STEPS);
    time_move(watcher, player_in(watcher, step), json_whole_field(step, "tick", 0), dx * steered,
              dy * steered);
}

/* Its earlier inputs may have been made out of sight, so they are not timed. */
static void meet(Watcher *watcher, const json_t *character) {
    Load *load = watcher->player->load;
    Player *player = player_in(watcher, character);
    if (!player)
        return;
    watcher->moves_seen[player - load->players] = player->move_count;
    if (table_get(&load->players_by_record, VALUE_KEY(player->record_id)) == player)
        table_remove(&load->players_by_record, VALUE_KEY(player->record_id));
    player->record_id = json_whole_field(character, "record_id", -1);
    table_put(&load->players_by_record, VALUE_KEY(player->record_id), player);
}

static void enter_map(Watcher *watcher, const json_t *map) {
    const char *id = json_text_field(map, "map_id");
    size_t i;
    json_t *character;
    *ARRAY_ADD(&watcher->maps) = (WatchedMap){text_copy(id ? id : ""), json_whole_field(map, "map_index", -1),
                                              json_whole_field(map, "map_revision", 0)};
    json_array_foreach (json_object_get(map, "characters"), i, character)
        meet(watcher, character);
}

static WatchedMap *find_map(const Watcher *watcher, const char *id) {
    ARRAY_EACH (map, &watcher->maps)
        if (id && strcmp(map->id, id) == 0)
            return map;
    return NULL;
}

bool watcher_follow(Watcher *watcher, WatchedMap *map, int64_t since_revision, int64_t revision) {
    if (!map)
        return true;
    if (revision <= map->revision)
        return false;
    if (since_revision > map->revision)
        count(watcher, COUNT_GAPS);
    map->revision = revision;
    return true;
}

static void take_change(Watcher *watcher, const char *type, const json_t *payload) {
    size_t i;
    json_t *record;
    if (strcmp(type, "movement_applied") == 0)
        take_step(watcher, payload);
    else if (strcmp(type, "character_entered") == 0)
        meet(watcher, payload);
    else if (strcmp(type, "movement_records") == 0)
        json_array_foreach (json_object_get(payload, "records"), i, record)
            watcher_take_record(watcher, json_whole_field(payload, "tick", 0),
                                json_integer_value(json_array_get(record, 0)),
                                (unsigned)json_integer_value(json_array_get(record, 3)));
}

void watcher_take_message(Watcher *watcher, const json_t *message) {
    const char *type = json_text_field(message, "type");
    const json_t *payload = json_object_get(message, "payload");
    WatchedMap *map = find_map(watcher, json_text_field(payload, "map_id"));
    int64_t revision = json_whole_field(payload, "map_revision", 0);
    size_t i;
    json_t *item;
    count(watcher, COUNT_MESSAGES);
    if (!type || json_object_get(message, "reply_to"))
        return;
    if (strcmp(type, "world_snapshot") == 0) {
        count(watcher, COUNT_SNAPSHOTS);
        forget_maps(watcher);
        json_array_foreach (json_object_get(payload, "maps"), i, item)
            enter_map(watcher, item);
    } else if (strcmp(type, "map_entered") == 0) {
        enter_map(watcher, payload);
    } else if (map && strcmp(type, "map_left") == 0) {
        free(map->id);
        *map = watcher->maps.items[--watcher->maps.count];
    } else if (watcher_follow(watcher, map, json_whole_field(payload, "since_revision", revision - 1),
                              revision)) {
        take_change(watcher, type, payload);
    }
}

static bool take_json(Watcher *watcher, const char *bytes, size_t size) {
    json_t *batch = json_loadb(bytes, size, 0, NULL), *message;
    const char *part = json_text_field(batch, "part");
    bool readable = batch != NULL;
    size_t i;
    if (part)
        buffer_add_text(&watcher->parts, part);
    if (part && !json_is_true(json_object_get(batch, "more"))) {
        Buffer whole = watcher->parts;
        watcher->parts = (Buffer){0};
        readable = take_json(watcher, buffer_text(&whole), whole.size);
        buffer_free(&whole);
    }
    json_array_foreach (json_object_get(batch, "messages"), i, message)
        watcher_take_message(watcher, message);
    json_decref(batch);
    return readable;
}

void watcher_take(Watcher *watcher, bool binary, const char *bytes, size_t size) {
    static const char cause[] = "a batch is unreadable";
    watcher->now = clock_seconds();
    if (!(binary ? watcher_take_binary(watcher, bytes, size) : take_json(watcher, bytes, size)))
        load_count_error(watcher->player->load, 0, cause, strlen(cause));
}
