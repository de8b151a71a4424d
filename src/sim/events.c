#include "sim/events.h"

#include "base/json.h"

static Buffer *open_event(Sim *sim, const char *type, const char *character_id) {
    Buffer *texts = &sim->tick->event_texts;
    size_t character_id_at = texts->size;
    buffer_add_text(texts, character_id ? character_id : "");
    buffer_add_byte(texts, '\0');
    *ARRAY_ADD(&sim->tick->events) = (Event){
        .type = type, .character_id_at = character_id_at, .data_at = texts->size, .sequence = SEQUENCE_NONE};
    return texts;
}

static Event *last_event(Sim *sim) {
    return &sim->tick->events.items[sim->tick->events.count - 1];
}

Buffer *event_begin_at(Sim *sim, const char *type, const char *character_id, uint32_t map, Tile tile) {
    Buffer *data = open_event(sim, type, character_id);
    buffer_add_text(data, "{\"map_id\":");
    buffer_add_quoted(data, sim->catalog->maps.items[map].id);
    buffer_add_text(data, ",\"world_tile_x\":");
    buffer_add_integer(data, tile.x);
    buffer_add_text(data, ",\"world_tile_y\":");
    buffer_add_integer(data, tile.y);
    return data;
}

Buffer *event_begin(Sim *sim, const char *type, Actor *actor) {
    actor->named_by_event = true;
    actor_touch(sim, actor);
    Buffer *data = event_begin_at(sim, type, actor->npc ? NULL : actor->profile->id, actor->map, actor->tile);
    last_event(sim)->character_no = actor->character_no;
    return data;
}

Buffer *event_begin_for_world(Sim *sim, const char *type) {
    Buffer *data = open_event(sim, type, NULL);
    buffer_add_byte(data, '{');
    return data;
}

void event_set_sender(Sim *sim, int64_t token_no, int64_t sequence) {
    Event *event = last_event(sim);
    event->token_no = token_no;
    event->sequence = sequence;
}

void event_end(Sim *sim) {
    buffer_add(&sim->tick->event_texts, "}", sizeof "}");
}

void event_add(Sim *sim, const char *type, Actor *actor, const char *key, const char *text) {
    Buffer *data = event_begin(sim, type, actor);
    if (key) {
        buffer_format(data, ",\"%s\":", key);
        buffer_add_quoted(data, text);
    }
    event_end(sim);
}

void event_command_done(Sim *sim, int64_t command_id, const char *character_id, const char *outcome) {
    event_command_done_with_reason(sim, command_id, character_id, outcome, NULL);
}

void event_command_done_with_reason(Sim *sim, int64_t command_id, const char *character_id,
                                    const char *outcome, const char *reason) {
    Buffer *data = open_event(sim, "command_done", character_id);
    last_event(sim)->command_id = command_id;
    buffer_add_text(data, "{\"command_id\":");
    buffer_add_integer(data, command_id);
    buffer_add_text(data, ",\"outcome\":");
    buffer_add_quoted(data, outcome);
    if (reason) {
        buffer_add_text(data, ",\"reason\":");
        buffer_add_quoted(data, reason);
    }
    event_end(sim);
}
