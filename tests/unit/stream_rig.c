#include "unit/stream_rig.h"

#include "stream/value.h"

#include <stdio.h>

StreamRig rig;

void rig_start(void) {
    rig = (StreamRig){.set = stream_set_new(), .step = -1, .unix_start = 1800000000};
}

void rig_stop(void) {
    stream_set_free(rig.set);
    buffer_free(&rig.heard);
    buffer_free(&rig.taken);
}

static json_t *parse(const char *text) {
    char *copy = text_copy(text);
    for (char *quote = copy; (quote = strchr(quote, '\''));)
        *quote = '"';
    json_t *value = json_loads(copy, JSON_DECODE_ANY, NULL);
    ck_assert_msg(value, "not JSON: %s", copy);
    free(copy);
    return value;
}

void rig_define_all(const char *definitions) {
    json_t *parsed = parse(definitions);
    ck_assert_msg(stream_set_define(rig.set, parsed, &rig.error), "%s", rig.error.message);
    json_decref(parsed);
}

void rig_define(const char *settings) {
    char *definitions = text_format("[{'name': 's', 'index': 7, 'stream_no': 1, %s}]", settings);
    rig_define_all(definitions);
    free(definitions);
    if (!rig.serial)
        rig.serial = stream_set_serial(rig.set);
}

StreamOutcome rig_try(StreamCallKind kind, const char *character_id, const json_t *value) {
    return stream_set_call(rig.set, &(StreamCall){kind, "s", character_id, value}, &rig.error);
}

void rig_call(StreamCallKind kind, const char *character_id, const char *value) {
    json_t *parsed = value ? parse(value) : NULL;
    ck_assert_msg(rig_try(kind, character_id, parsed) == STREAM_DONE, "%s", rig.error.message);
    json_decref(parsed);
}

void rig_set(const char *state) {
    rig_call(STREAM_SET_STATE, NULL, state);
}

static void hear(const StreamSend *send, void *context) {
    Buffer *out = context;
    json_t *message = json_loadb(send->json.data, send->json.size, 0, NULL);
    json_t *payload = json_object_get(message, "payload"), *state = json_object_get(payload, "state");
    ck_assert_pstr_eq(json_string_value(json_object_get(message, "type")),
                      state ? "stream_state" : "streams_changed");
    buffer_format(out, "%s%d:%s", out->size ? " " : "", rig.step, state ? "" : "list");
    if (state) {
        value_write(state, out);
        rig.server_time = json_number_value(json_object_get(payload, "server_time"));
        rig.sends++;
    }
    rig.packets += send->packet.size > 0;
    json_decref(message);
}

static bool wake(const char *character_id, void *context) {
    bool is_ada = !character_id || strcmp(character_id, "ada") == 0;
    *(bool *)context |= is_ada;
    rig.wakes++;
    return is_ada;
}

void rig_step(int count) {
    while (count--) {
        double seconds = (double)++rig.step / STREAM_STEPS_PER_SECOND;
        bool woken = false;
        stream_set_step(rig.set, (StreamTime){seconds, rig.unix_start + seconds}, wake, &woken);
        if (!woken)
            continue;
        stream_set_visit(rig.set, "ada", rig.serial, hear, &rig.heard);
        rig.serial = stream_set_serial(rig.set);
    }
}

void rig_move(int count) {
    while (count--) {
        char state[16];
        snprintf(state, sizeof state, "%d", rig.step + 1);
        rig_set(state);
        rig_step(1);
    }
}

const char *rig_heard(void) {
    buffer_free(&rig.taken);
    rig.taken = rig.heard;
    rig.heard = (Buffer){0};
    return buffer_text(&rig.taken);
}

const char *rig_visit(const char *character_id, uint64_t serial) {
    rig.taken.size = 0;
    stream_set_visit(rig.set, character_id, serial, hear, &rig.taken);
    return buffer_text(&rig.taken);
}
