#include "wire/client_message.h"

#include "base/json.h"
#include "world/catalog.h"

static bool is_deeper_than(json_t *value, int depth) {
    const char *key;
    size_t index;
    json_t *member;
    if (depth == 0)
        return json_is_object(value) || json_is_array(value);
    json_object_foreach (value, key, member)
        if (is_deeper_than(member, depth - 1))
            return true;
    json_array_foreach (value, index, member)
        if (is_deeper_than(member, depth - 1))
            return true;
    return false;
}

json_t *client_json_read(const char *bytes, size_t size, Error *error) {
    size_t mark = size >= 3 && memcmp(bytes, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    json_error_t cause;
    json_t *value = json_loadb(size ? bytes + mark : "", size - mark, JSON_DECODE_ANY, &cause);
    if (!value) {
        /* jansson goes on to quote the input, which may not be UTF-8. */
        const char *quote = strstr(cause.text, " near ");
        error_set(error, "cannot read the JSON at byte %d: %.*s", cause.position,
                  quote ? (int)(quote - cause.text) : (int)strlen(cause.text), cause.text);
        if (json_error_code(&cause) == json_error_invalid_utf8)
            error_set(error, "cannot read the JSON at byte %d: it is not valid UTF-8", cause.position);
    } else if (is_deeper_than(value, MESSAGE_MAX_DEPTH)) {
        error_set(error, "cannot read the JSON: it is nested too deep, over the limit of %d levels",
                  MESSAGE_MAX_DEPTH);
        json_decref(value);
        value = NULL;
    }
    return value;
}

static bool fail_field(const char *key, const char *wanted, const json_t *value, Error *error) {
    if (!value)
        return FAIL(error, "%s is missing; it must be %s", key, wanted);
    Buffer got = {0};
    buffer_add_json(&got, value);
    error_set(error, "%s must be %s, got %s", key, wanted,
              got.size <= 60 ? buffer_text(&got) : "something longer");
    buffer_free(&got);
    return false;
}

static bool read_whole(const json_t *object, const char *key, int64_t least, int64_t most, int64_t *number,
                       Error *error) {
    if (json_whole_number(json_object_get(object, key), least, most, number))
        return true;
    char *wanted = text_format("a whole number from %lld to %lld", (long long)least, (long long)most);
    fail_field(key, wanted, json_object_get(object, key), error);
    free(wanted);
    return false;
}

static bool read_flag(const json_t *object, const char *key, bool *flag, Error *error) {
    const json_t *value = json_optional(object, key);
    *flag = json_is_true(value);
    return !value || json_is_boolean(value) || fail_field(key, "true or false", value, error);
}

static bool check_text(const json_t *object, const char *key, size_t most_bytes, Error *error) {
    const json_t *value = json_object_get(object, key);
    if (json_string_length(value) > most_bytes)
        return FAIL(error, "%s has %zu bytes, over the limit of %zu", key, json_string_length(value),
                    most_bytes);
    return json_string_length(value) || fail_field(key, "a string that is not empty", value, error);
}

static bool read_intent(const json_t *payload, ClientMessage *message, Error *error) {
    int64_t x, y;
    if (!read_whole(payload, "target_tile_x", INT32_MIN, INT32_MAX, &x, error) ||
        !read_whole(payload, "target_tile_y", INT32_MIN, INT32_MAX, &y, error) ||
        !read_flag(payload, "nearest", &message->input.nearest, error) ||
        (json_optional(payload, "world") && !check_text(payload, "world", NAME_MAX_BYTES, error)))
        return false;
    message->input.requested = (Tile){(int32_t)x, (int32_t)y};
    message->world = text_copy(json_text_field(payload, "world"));
    return true;
}

static bool read_direction(const json_t *payload, ClientMessage *message, Error *error) {
    int64_t dx, dy;
    bool run;
    if (!read_whole(payload, "dx", -1, 1, &dx, error) || !read_whole(payload, "dy", -1, 1, &dy, error) ||
        !read_flag(payload, "run", &run, error))
        return false;
    message->input.direction = (Direction){(int8_t)dx, (int8_t)dy, run && (dx || dy)};
    return true;
}

static bool read_follow(const json_t *payload, ClientMessage *message, Error *error) {
    Target target = message->input.target = target_from(payload);
    if (!target_is_actor(target))
        return FAIL(error, "follow needs character_id or npc_id, as a string");
    return check_text(payload, target_key(target.kind), NAME_MAX_BYTES, error);
}

static bool read_chat(const json_t *payload, ClientMessage *message, Error *error) {
    if (!check_text(payload, "text", CHAT_MAX_BYTES, error))
        return false;
    Buffer text = {0};
    buffer_add_json(&text, json_object_get(payload, "text"));
    message->input.text = buffer_take(&text);
    return true;
}

static bool read_action(const json_t *payload, ClientMessage *message, Error *error) {
    const json_t *given = json_optional(payload, "target");
    Target target = message->input.target = target_from(given);
    if (!check_text(payload, "name", NAME_MAX_BYTES, error))
        return false;
    if (given && !target.kind)
        return fail_field("target",
                          "an object with character_id, npc_id or object, with prop_id, or with whole "
                          "numbers in world_tile_x and world_tile_y",
                          given, error);
    if (target.id && !check_text(given, target_key(target.kind), NAME_MAX_BYTES, error))
        return false;
    message->input.action_name = text_copy(json_text_field(payload, "name"));
    Buffer members = {0};
    buffer_add_text(&members, "\"name\":");
    buffer_add_json(&members, json_object_get(payload, "name"));
    buffer_add_text(&members, ",\"data\":");
    buffer_add_json(&members, json_object_get(payload, "data"));
    buffer_add_text(&members, given ? ",\"target\":{" : ",\"target\":null");
    /* Only the target that the server checked reaches game code. */
    if (given) {
        target_write(&members, target);
        buffer_add_byte(&members, '}');
    }
    message->input.text = buffer_take(&members);
    return true;
}

static const struct {
    const char *type;
    InputKind kind;
    bool (*read)(const json_t *payload, ClientMessage *message, Error *error);
} TYPES[] = {
    {"movement_intent", INPUT_INTENT, read_intent},
    {"movement_input", INPUT_DIRECTION, read_direction},
    {"stop", INPUT_STOP, NULL},
    {"follow", INPUT_FOLLOW, read_follow},
    {"chat", INPUT_CHAT, read_chat},
    {"action", INPUT_ACTION, read_action},
    {"world_resync_request", INPUT_NOTHING, NULL},
    {"sync", INPUT_NOTHING, NULL},
};

static const char *read_envelope(const json_t *root, ClientMessage *message, Error *error) {
    const json_t *payload = json_optional(root, "payload");
    if (!(json_is_object(root) || fail_field("a message", "an object", root, error)) ||
        (json_optional(root, "sequence") &&
         !read_whole(root, "sequence", 0, JSON_MAX_WHOLE, &message->sequence, error)) ||
        !check_text(root, "type", NAME_MAX_BYTES, error) ||
        !(!payload || json_is_object(payload) || fail_field("payload", "an object", payload, error)))
        return "invalid_request";
    for (size_t i = 0; i < COUNT_OF(TYPES); i++) {
        if (strcmp(TYPES[i].type, json_text_field(root, "type")) != 0)
            continue;
        message->input.kind = TYPES[i].kind;
        message->wants_snapshot = TYPES[i].kind == INPUT_NOTHING;
        return !TYPES[i].read || TYPES[i].read(payload, message, error) ? NULL : "invalid_request";
    }
    error_set(error, "there is no message of type \"%s\"", json_text_field(root, "type"));
    return "unknown_message_type";
}

const char *client_message_read(const char *bytes, size_t size, ClientMessage *message, Error *error) {
    *message = (ClientMessage){.sequence = NO_SEQUENCE};
    json_t *root = client_json_read(bytes, size, error);
    const char *code = root ? read_envelope(root, message, error) : "invalid_json";
    json_decref(root);
    return code;
}

void client_message_free(ClientMessage *message) {
    free(message->world);
    input_free(&message->input);
}
