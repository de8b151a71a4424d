/* What is answered from the view alone. */
#include "feed/state.h"

#include "base/json.h"
#include "wire/fields.h"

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

Cursor feed_write_snapshot(Feed *feed, Buffer *out, const SnapshotRequest *request) {
    Occupant *occupant = table_get(&feed->characters_by_no, VALUE_KEY(request->character_no));
    const Viewer *viewer = viewer_of(feed, occupant, request->now);
    const Rules *rules = &feed->rules;
    Cursor cursor = {(uint64_t)rules->world_no, feed->feed_id, feed->serial, request->stream_serial,
                     feed_detail(feed, request->detail)};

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
    write_gates(feed, out, &occupant->access);
    buffer_add_text(out, ",\"maps\":[");
    ARRAY_EACH (map, &viewer->maps) {
        buffer_add_text(out, map == viewer->maps.items ? "{" : ",{");
        view_list(feed, *map, &feed->visible_actors);
        wire_map(out, &feed->map_names, *map, feed->maps[*map].revision, feed->visible_actors.items,
                 feed->visible_actors.count, cursor.detail);
        buffer_add_byte(out, '}');
    }
    buffer_add_byte(out, ']');
    WIRE_CLOSE(out);
    return cursor;
}

bool feed_write_missed_ending(const Feed *feed, Buffer *out, int64_t character_no, Cursor cursor) {
    const Occupant *occupant = table_get(&feed->characters_by_no, VALUE_KEY(character_no));
    const Ending *ending = occupant->ending;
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
