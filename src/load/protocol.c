/* Waystone's routes and messages, as docs/protocol.md gives them. */
#include "load/load.h"

#include "base/json.h"

#include <ctype.h>
#include <stdio.h>

enum { MOST_REFUSED_TILES = 200 };

static void fail_with(Load *load, const char *what, int status, const char *body, size_t size) {
    load_count_error(load, status, body, size);
    load_fail(load, "could not %s at %s: %s", what, load->endpoint.authority, load->last_error);
}

static bool read_stage(const json_t *world, Stage *stage) {
    const json_t *motion = json_object_get(world, "free_motion");
    stage->bounds = (Rect){
        (int32_t)json_whole_field(world, "origin_x", 0), (int32_t)json_whole_field(world, "origin_y", 0),
        (int32_t)json_whole_field(world, "width", 0), (int32_t)json_whole_field(world, "height", 0)};
    stage->spawn = (Tile){(int32_t)json_whole_field(world, "spawn_tile_x", 0),
                          (int32_t)json_whole_field(world, "spawn_tile_y", 0)};
    stage->tick_seconds = json_number_value(json_object_get(world, "tick_ms")) / 1000;
    stage->free_motion = json_is_object(motion);
    double tiles_a_tick = 1;
    if (stage->free_motion)
        tiles_a_tick = json_number_value(json_array_get(json_object_get(motion, "steps"), 0)) / 1000 /
                       (double)json_whole_field(motion, "tile_px", 1);
    stage->tiles_a_second = tiles_a_tick / stage->tick_seconds;
    return stage->bounds.width > 0 && stage->bounds.height > 0 && stage->tick_seconds > 0 && tiles_a_tick > 0;
}

static void take_description(Load *load, Player *player, int status, const char *body, size_t size) {
    (void)player;
    json_t *world = status == 200 ? json_loadb(body, size, 0, NULL) : NULL;
    if (read_stage(world, &load->stage)) {
        load_begin(load);
    } else if (status == 401) {
        load_fail(load, "the server at %s does not accept the admin key", load->endpoint.authority);
    } else if (!status && load->endpoint.address->ai_next) {
        load->endpoint.address = load->endpoint.address->ai_next;
        load->protocol->describe(load);
    } else {
        fail_with(load, "read the world", status, body, size);
    }
    json_decref(world);
}

static Buffer *begin_text(Load *load, const char *text) {
    load->text.size = 0;
    buffer_add_text(&load->text, text);
    return &load->text;
}

static void describe(Load *load) {
    Buffer *path = begin_text(load, "/v1/worlds/");
    for (const unsigned char *at = (const unsigned char *)load->options.world; *at; at++)
        buffer_format(path, isalnum(*at) ? "%c" : "%%%02X", *at);
    request_queue_send(load, NULL, buffer_text(path), load->options.admin_key, NULL, take_description);
}

static void take_login(Load *load, Player *player, int status, const char *body, size_t size) {
    json_t *answer = status == 200 ? json_loadb(body, size, 0, NULL) : NULL;
    player->token = text_copy(json_text_field(answer, "token"));
    json_decref(answer);
    if (load->ending)
        return;
    if (player->token)
        load->protocol->connect(player);
    else if (status == 400 && ++player->refusals < MOST_REFUSED_TILES) /* The tile is solid. */
        load->protocol->log_in(player);
    else
        fail_with(load, "log in", status, body, size);
}

static void log_in(Player *player) {
    Load *load = player->load;
    Tile tile = walker_place(player);
    Buffer *body = begin_text(load, "{\"world\":");
    buffer_add_quoted(body, load->options.world);
    buffer_format(body, ",\"character_id\":\"%s\",\"world_tile_x\":%d,\"world_tile_y\":%d}", player->id,
                  tile.x, tile.y);
    request_queue_send(load, player, "/v1/login", load->options.admin_key, buffer_text(body), take_login);
}

static void connect_player(Player *player) {
    const LoadOptions *options = &player->load->options;
    Buffer *path = begin_text(player->load, options->polls ? "/v1/messages?cursor=" : "/v1/socket?cursor=");
    buffer_add_text(path, player->cursor);
    buffer_add_text(path, options->records || options->binary ? "&detail=records" : "");
    if (options->polls) {
        connection_request(&player->connection, buffer_text(path), player->token, NULL);
    } else {
        buffer_format(path, "&encoding=%s&token=%s", options->binary ? "binary" : "json", player->token);
        connection_upgrade(&player->connection, buffer_text(path));
    }
}

static void keep_cursor(Player *player, const char *text, size_t size) {
    if (size >= sizeof player->cursor)
        return;
    memcpy(player->cursor, text, size);
    player->cursor[size] = '\0';
}

/* Reads no more than the cursor, which the server writes first. False if no batch ends with these bytes. */
static bool skim(Player *player, bool binary, const char *bytes, size_t size) {
    static const char opening[] = "{\"cursor\":\"", last_part[] = "false}";
    size_t at = strlen(opening);
    if (binary) {
        bool is_batch = size > 2 && (unsigned char)bytes[0] == 255 && (unsigned char)bytes[1] < size - 2;
        if (is_batch)
            keep_cursor(player, bytes + 2, (unsigned char)bytes[1]);
        return is_batch;
    }
    const char *end =
        size > at && memcmp(bytes, opening, at) == 0 ? memchr(bytes + at, '"', size - at) : NULL;
    if (end)
        keep_cursor(player, bytes + at, (size_t)(end - bytes) - at);
    return end || (size > at && memcmp(bytes + size - strlen(last_part), last_part, strlen(last_part)) == 0);
}

/* On a socket, answers lead their batch. */
static void find_refusal(Load *load, const char *bytes, size_t size) {
    enum { LEADING_BYTES = 256 };
    static const char mark[] = "{\"type\":\"error\"";
    const char *found = memmem(bytes, size < LEADING_BYTES ? size : LEADING_BYTES, mark, strlen(mark));
    if (!found)
        return;
    json_t *answer = json_loadb(found, size - (size_t)(found - bytes), JSON_DISABLE_EOF_CHECK, NULL);
    const char *message = json_text_field(json_object_get(answer, "payload"), "message");
    load_count_error(load, 0, message ? message : "", message ? strlen(message) : 0);
    json_decref(answer);
}

static void take(Player *player, bool binary, const char *bytes, size_t size) {
    if (skim(player, binary, bytes, size))
        player_count_batch(player);
    if (!player->load->options.polls)
        find_refusal(player->load, bytes, size);
    if (player->answered_sequence < player->sent_sequence)
        actions_take_results(player, bytes, size);
    if (player->watcher)
        watcher_take(player->watcher, binary, bytes, size);
}

static void expect_success(Load *load, Player *player, int status, const char *body, size_t size) {
    (void)player;
    if (status != 200)
        load_count_error(load, status, body, size);
}

void protocol_send(Player *player, const char *message) {
    if (player->load->options.polls)
        request_queue_send(player->load, player, "/v1/messages", player->token, message, expect_success);
    else
        connection_send(&player->connection, false, message, strlen(message));
}

static void steer(Player *player, int dx, int dy) {
    char text[96];
    snprintf(text, sizeof text, "{\"type\":\"movement_input\",\"payload\":{\"dx\":%d,\"dy\":%d}}", dx, dy);
    protocol_send(player, text);
}

static void walk_to(Player *player, Tile target) {
    char text[160];
    snprintf(text, sizeof text,
             "{\"type\":\"movement_intent\",\"payload\":{\"target_tile_x\":%d,\"target_tile_y\":%d,"
             "\"nearest\":true}}",
             target.x, target.y);
    protocol_send(player, text);
}

static void remove_player(Player *player) {
    Load *load = player->load;
    Buffer *body = begin_text(load, "{\"character_id\":");
    buffer_format(body, "\"%s\"}", player->id);
    request_queue_send(load, player, "/v1/admin/delete_character", load->options.admin_key, buffer_text(body),
                       expect_success);
}

const Protocol waystone_protocol = {describe, log_in, connect_player, take, steer, walk_to, remove_player};
