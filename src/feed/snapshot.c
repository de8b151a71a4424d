/* What is answered from the view alone. */
#include "feed/state.h"

#include "base/json.h"
#include "wire/fields.h"

enum { NOTHING_DEFINED_VERSION = 1 };

static void write_gates(const Feed *feed, Buffer *out, const AccessList *access) {
    buffer_add_text(out, ",\"locked_gates\":[");
    ARRAY_EACH (index, &feed->gates.locked) {
        if (index != feed->gates.locked.items)
            buffer_add_byte(out, ',');
        buffer_add_quoted(out, feed->map_names.catalog->objects.items[*index].name);
    }
    buffer_add_text(out, "],\"access\":{");
    ARRAY_EACH (exception, access) {
        if (exception != access->items)
            buffer_add_byte(out, ',');
        buffer_add_quoted(out, exception->gate);
        buffer_add_text(out, exception->allowed ? ":true" : ":false");
    }
    buffer_add_byte(out, '}');
}

static bool write_private_state(Buffer *out, const PrivateValues *values) {
    enum { MOST_ESCAPED = 6, PUNCTUATION_BYTES = 64 };
    ARRAY_EACH (value, values) {
        if (!buffer_try_reserve(out,
                                MOST_ESCAPED * strlen(value->key) + strlen(value->value) + PUNCTUATION_BYTES))
            return false;
        buffer_add_text(out, value == values->items ? ",\"private_state\":{" : ",");
        buffer_add_quoted(out, value->key);
        buffer_add_byte(out, ':');
        buffer_add_text(out, value->value);
    }
    buffer_add_text(out, values->count ? "}" : "");
    return true;
}

static bool write_maps(Feed *feed, Buffer *out, const Viewer *viewer, Detail detail) {
    buffer_add_text(out, ",\"maps\":[");
    ARRAY_EACH (map, &viewer->maps) {
        buffer_add_text(out, map == viewer->maps.items ? "{" : ",{");
        view_list(feed, *map, &feed->visible_actors);
        const SceneryText *scenery = scenery_text(feed, *map);
        MapState state = {*map, feed->maps[*map].revision, &feed->visible_actors,
                          scenery ? scenery->json : NULL};
        if (!wire_map(out, &feed->map_names, state, detail, viewer->character_no))
            return false;
        buffer_add_byte(out, '}');
    }
    buffer_add_byte(out, ']');
    return true;
}

static bool is_recent(const ActionResult *result, int64_t token_no, double server_time) {
    return result->token_no == token_no && result->time > server_time - RESULT_KEPT_SECONDS;
}

static bool has_results(const Occupant *occupant, const SnapshotRequest *request) {
    ARRAY_EACH (result, &occupant->own->results)
        if (is_recent(result, request->token_no, request->server_time))
            return true;
    return false;
}

void feed_add_results(Feed *feed, Reading *reading, Batch *batch) {
    if (!reading->cursor.owes_results)
        return;
    const Occupant *occupant = table_get(&feed->characters_by_no, VALUE_KEY(reading->character_no));
    reading->cursor.owes_results = false;
    if (!occupant) /* They are stated again when it returns. */
        return;
    ARRAY_EACH (result, &occupant->own->results) {
        if (!is_recent(result, reading->token_no, batch->server_time))
            continue;
        feed->message.size = 0;
        wire_action_result(&feed->message, result->payload);
        batch_add(batch, feed->message.data, feed->message.size);
    }
}

bool feed_write_snapshot(Feed *feed, Buffer *out, const SnapshotRequest *request, Cursor *given) {
    Occupant *occupant = table_get(&feed->characters_by_no, VALUE_KEY(request->character_no));
    const Viewer *viewer = viewer_of(feed, occupant, request->now);
    const Rules *rules = &feed->rules;
    Cursor cursor = {(uint64_t)rules->world_no,
                     feed->feed_id,
                     feed->serial,
                     request->stream_serial,
                     feed_detail(feed, request->detail),
                     has_results(occupant, request)};

    WIRE_OPEN(out, "world_snapshot");
    buffer_add_text(out, occupant->visible.profile->id_json);
    buffer_add_text(out, ",\"world\":");
    buffer_add_quoted(out, rules->world);
    WIRE_INTEGER(out, "catalog_version", rules->catalog_version);
    WIRE_WORD(out, "motion", rules->free_motion ? "free" : "tile");
    WIRE_INTEGER(out, "tick", feed->tick);
    buffer_format(out, ",\"tick_ms\":%.16g,\"tick_time\":", rules->tick_ms);
    wire_seconds(out, feed->tick_time);
    buffer_add_text(out, ",\"server_time\":");
    wire_seconds(out, request->server_time);
    WIRE_INTEGER(out, "last_sequence", request->last_sequence);
    CursorText cursor_text = cursor_write(cursor);
    WIRE_WORD(out, "cursor", cursor_text.text);
    WIRE_JSON(out, "streams", request->streams);
    write_gates(feed, out, &occupant->own->access);
    if (feed->definitions && definitions_version(feed->definitions) > NOTHING_DEFINED_VERSION)
        WIRE_INTEGER(out, "definitions_version", definitions_version(feed->definitions));
    if (!write_private_state(out, &occupant->own->values) || !write_maps(feed, out, viewer, cursor.detail))
        return false;
    WIRE_CLOSE(out);
    *given = cursor;
    return true;
}

bool feed_write_missed_ending(const Feed *feed, Buffer *out, int64_t character_no, Cursor cursor) {
    const Occupant *occupant = table_get(&feed->characters_by_no, VALUE_KEY(character_no));
    const WalkEnding *ending = occupant->ending;
    if (!ending || cursor.world_no != (uint64_t)feed->rules.world_no ||
        (cursor.feed_id == feed->feed_id && cursor.serial >= ending->serial))
        return false;
    wire_change(out, &feed->map_names, &ending->change,
                (MessageContext){ending->tick, ending->change.revision, DETAIL_FULL, true,
                                 occupant->visible.profile, NULL});
    return true;
}

void feed_write_receipt(const Feed *feed, Buffer *out, const CharacterState *state, Status status,
                        Reason reason, Tile requested, Tile resolved) {
    uint32_t map = catalog_map_at(feed->map_names.catalog, state->tile);
    Change change = {.kind = CHANGE_MOVED,
                     .revision = feed->maps[map].revision,
                     .map = map,
                     .other_map = map,
                     .tile = state->tile,
                     .previous = state->tile,
                     .requested = requested,
                     .resolved = resolved,
                     .facing = state->facing,
                     .status = status,
                     .reason = reason};
    wire_change(out, &feed->map_names, &change,
                (MessageContext){feed->tick, change.revision, DETAIL_FULL, true, state->profile, NULL});
}
