#include "wire/server_message.h"

#include "base/json.h"
#include "wire/client_message.h"
#include "wire/fields.h"

/* Of a message, beside its texts and its profile: the fixed fields, and three names with every byte escaped.
 */
enum { MOST_OTHER_BYTES = 1024 + 3 * 6 * NAME_MAX_BYTES };

MapNames map_names_new(const Catalog *catalog) {
    return (MapNames){catalog, memory_zeroed(catalog->maps.count, sizeof(char *))};
}

void map_names_free(MapNames *map_names) {
    for (size_t map = 0; map < map_names->catalog->maps.count; map++)
        free(map_names->map_ids[map]);
    free(map_names->map_ids);
}

static const char *map_id(const MapNames *map_names, uint32_t map) {
    if (map == NO_MAP)
        return "null";
    if (!map_names->map_ids[map]) {
        Buffer id = {0};
        buffer_add_quoted(&id, map_names->catalog->maps.items[map].id);
        map_names->map_ids[map] = buffer_take(&id);
    }
    return map_names->map_ids[map];
}

void wire_map_id(Buffer *out, const MapNames *map_names, uint32_t map) {
    buffer_add_text(out, "\"map_id\":");
    buffer_add_text(out, map_id(map_names, map));
}

static Tile local_tile(const MapNames *map_names, uint32_t map, Tile tile) {
    Rect rect = map_names->catalog->maps.items[map].rect;
    return (Tile){tile.x - rect.x, tile.y - rect.y};
}

VisibleActor visible_actor_of(const Change *change, Profile *profile) {
    bool hidden = change->hidden || (change->stays && change->kind == CHANGE_LEFT);
    return (VisibleActor){profile,        change->record,    change->tile, change->record_id,
                          change->facing, change->npc_state, hidden};
}

static void write_tile(Buffer *out, const MapNames *map_names, uint32_t map, Tile tile) {
    Tile local = local_tile(map_names, map, tile);
    WIRE_TILE(out, "tile", local);
    WIRE_TILE(out, "world_tile", tile);
}

void wire_changed_tile(Buffer *out, const MapNames *map_names, uint32_t map, Tile tile, const char *terrain) {
    Tile local = local_tile(map_names, map, tile);
    buffer_add_byte(out, '[');
    buffer_add_integer(out, local.x);
    buffer_add_byte(out, ',');
    buffer_add_integer(out, local.y);
    buffer_add_byte(out, ',');
    buffer_add_text(out, terrain);
    buffer_add_byte(out, ']');
}

void wire_prop(Buffer *out, const MapNames *map_names, uint32_t map, Tile tile, const char *members) {
    buffer_add_text(out, members);
    write_tile(out, map_names, map, tile);
}

static void write_place(Buffer *out, const MapNames *map_names, uint32_t map, Tile tile, Facing facing) {
    write_tile(out, map_names, map, tile);
    WIRE_WORD(out, "facing", facing_name(facing));
}

void wire_record(Buffer *out, uint32_t record_id, Record record) {
    const int64_t numbers[] = {record_id, record.x, record.y, record.d};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        buffer_add_byte(out, i ? ',' : '[');
        buffer_add_integer(out, numbers[i]);
    }
    buffer_add_byte(out, ']');
}

static void write_visible_actor(Buffer *out, const MapNames *map_names, uint32_t map,
                                const VisibleActor *visible, Detail detail) {
    buffer_add_text(out, visible->profile->id_json);
    buffer_add_byte(out, ',');
    buffer_add_text(out, visible->profile->about_json);
    write_place(out, map_names, map, visible->tile, visible->facing);
    if (profile_is_npc(visible->profile))
        WIRE_WORD(out, "current_state", npc_state_name(visible->npc_state));
    if (visible->hidden)
        WIRE_JSON(out, "hidden", "true");
    if (detail == DETAIL_RECORDS) {
        WIRE_INTEGER(out, "record_id", visible->record_id);
        WIRE_INTEGER(out, "record_tick", visible->record.tick);
        buffer_add_text(out, ",\"record\":");
        wire_record(out, visible->record_id, visible->record);
    }
}

static bool write_actors(Buffer *out, const MapNames *map_names, MapState state, Detail detail,
                         int64_t reader_no, bool npcs) {
    const char *opening = "{";
    buffer_add_text(out, npcs ? ",\"npcs\":[" : ",\"characters\":[");
    ARRAY_EACH (actor, state.actors) {
        if (profile_is_npc(actor->profile) != npcs ||
            (actor->hidden && actor->profile->character_no != reader_no))
            continue;
        if (!buffer_try_reserve(out, strlen(actor->profile->about_json) + MOST_OTHER_BYTES))
            return false;
        buffer_add_text(out, opening);
        write_visible_actor(out, map_names, state.map, actor, detail);
        buffer_add_byte(out, '}');
        opening = ",{";
    }
    buffer_add_byte(out, ']');
    return true;
}

bool wire_map(Buffer *out, const MapNames *map_names, MapState state, Detail detail, int64_t reader_no) {
    Rect rect = map_names->catalog->maps.items[state.map].rect;
    const char *scenery = state.scenery ? state.scenery : "";
    if (!buffer_try_reserve(out, strlen(scenery) + MOST_OTHER_BYTES))
        return false;
    wire_map_id(out, map_names, state.map);
    WIRE_INTEGER(out, "map_index", state.map);
    WIRE_INTEGER(out, "map_revision", state.revision);
    WIRE_TILE(out, "origin", rect);
    WIRE_INTEGER(out, "width", rect.width);
    WIRE_INTEGER(out, "height", rect.height);
    buffer_add_text(out, scenery);
    return write_actors(out, map_names, state, detail, reader_no, false) &&
           write_actors(out, map_names, state, detail, reader_no, true);
}

static void write_movement(Buffer *out, const MapNames *map_names, const Change *change,
                           MessageContext context) {
    Tile previous = local_tile(map_names, change->other_map, change->previous);
    WIRE_OPEN(out, "movement_applied");
    buffer_add_text(out, context.profile->id_json);
    write_place(out, map_names, change->map, change->tile, change->facing);
    WIRE_JSON(out, "previous_map_id", map_id(map_names, change->other_map));
    WIRE_TILE(out, "previous_tile", previous);
    WIRE_TILE(out, "previous_world_tile", change->previous);
    WIRE_WORD(out, "movement_status", status_name(change->status));
    WIRE_INTEGER(out, "tick", context.tick);
    if (change->reason)
        WIRE_WORD(out, "reason", reason_name(change->reason));
    if (change->teleported)
        WIRE_JSON(out, "teleported", "true");
    if (context.own) {
        WIRE_TILE(out, "requested_tile", change->requested);
        WIRE_TILE(out, "resolved_target_tile", change->resolved);
    }
}

static void write_if_hidden(Buffer *out, const Change *change) {
    if (change->hidden)
        WIRE_JSON(out, "hidden", "true");
}

static void write_about_someone(Buffer *out, const MapNames *map_names, const Change *change,
                                MessageContext context) {
    bool is_npc = profile_is_npc(context.profile);
    VisibleActor visible = visible_actor_of(change, context.profile);
    if (change->kind == CHANGE_LEFT && !(change->stays && context.own)) {
        if (is_npc)
            WIRE_OPEN(out, "npc_left");
        else
            WIRE_OPEN(out, "character_left");
        buffer_add_text(out, context.profile->id_json);
        WIRE_JSON(out, "to_map_id", map_id(map_names, change->other_map));
        write_if_hidden(out, change);
        return;
    }
    if (change->kind == CHANGE_MOVED && !is_npc) {
        write_movement(out, map_names, change, context);
        write_if_hidden(out, change);
        return;
    }
    if (is_npc)
        WIRE_OPEN(out, "npc_state_update");
    else if (change->kind == CHANGE_ENTERED)
        WIRE_OPEN(out, "character_entered");
    else
        WIRE_OPEN(out, "character_updated");
    write_visible_actor(out, map_names, change->map, &visible, context.detail);
}

static const char *text_of(const Change *change, MessageContext context) {
    return change_has_text(change) || change->kind == CHANGE_TILES ? context.texts + change->text_at : NULL;
}

size_t wire_change_most_bytes(const Change *change, MessageContext context) {
    const char *text = text_of(change, context);
    bool has_about = context.profile && (change->kind != CHANGE_MOVED || profile_is_npc(context.profile));
    return MOST_OTHER_BYTES + (text ? change_text_size(change, text) : 0) +
           (has_about ? strlen(context.profile->about_json) : 0);
}

void wire_action_result(Buffer *out, const char *payload) {
    buffer_add_text(out, "{\"type\":\"action_result\",\"payload\":");
    buffer_add_text(out, payload);
    buffer_add_byte(out, '}');
}

/* With no revision, so that no client takes it for one that it has had. */
void wire_hidden_record(Buffer *out, const MapNames *map_names, const Change *change, int64_t tick,
                        double tick_time) {
    WIRE_OPEN(out, "movement_records");
    wire_map_id(out, map_names, change->map);
    WIRE_INTEGER(out, "tick", tick);
    buffer_add_text(out, ",\"tick_time\":");
    wire_seconds(out, tick_time);
    buffer_add_text(out, ",\"hidden\":true,\"records\":[");
    wire_record(out, change->record_id, change->record);
    buffer_add_byte(out, ']');
    WIRE_CLOSE(out);
}

void wire_change(Buffer *out, const MapNames *map_names, const Change *change, MessageContext context) {
    static const char *const rules[] = {
        [ACCESS_BY_LOCK] = "null", [ACCESS_ALLOWED] = "true", [ACCESS_DENIED] = "false"};
    const char *text = text_of(change, context);
    switch (change->kind) {
    case CHANGE_ACTION_RESULT:
        wire_action_result(out, text);
        return;
    case CHANGE_TILES:
        WIRE_OPEN(out, "tiles_changed");
        buffer_add_text(out, "\"tiles\":[");
        buffer_add_text(out, text);
        buffer_add_byte(out, ']');
        break;
    case CHANGE_PROP:
        WIRE_OPEN(out, "prop_updated");
        wire_prop(out, map_names, change->map, change->tile, change_second_text(text));
        break;
    case CHANGE_PROP_REMOVED:
        WIRE_OPEN(out, "prop_removed");
        buffer_add_text(out, "\"prop_id\":");
        buffer_add_quoted(out, text);
        break;
    case CHANGE_PRIVATE_STATE:
        WIRE_OPEN(out, "private_state");
        buffer_add_text(out, "\"key\":");
        buffer_add_quoted(out, text);
        WIRE_JSON(out, "value", change_second_text(text));
        break;
    case CHANGE_DEFINITIONS:
        WIRE_OPEN(out, "definitions_changed");
        buffer_add_text(out, "\"definitions_version\":");
        buffer_add_text(out, text);
        break;
    case CHANGE_CHAT:
        WIRE_OPEN(out, "chat");
        buffer_add_text(out, context.profile->id_json);
        WIRE_JSON(out, "text", text);
        buffer_add_text(out, ",\"display_name\":");
        buffer_add_quoted(out, context.profile->display_name);
        write_if_hidden(out, change);
        break;
    case CHANGE_MAP_MESSAGE:
    case CHANGE_PRIVATE_MESSAGE:
    case CHANGE_WORLD_MESSAGE:
        WIRE_OPEN(out, "game_message");
        buffer_add_text(out, "\"data\":");
        buffer_add_text(out, text);
        break;
    case CHANGE_ACCESS:
        WIRE_OPEN(out, "gate_access");
        buffer_format(out, "\"allowed\":%s,\"name\":", rules[change->setting]);
        buffer_add_quoted(out, text);
        break;
    case CHANGE_LOCK:
        WIRE_OPEN(out, "gate_locked");
        buffer_format(out, "\"locked\":%s,\"name\":", change->setting ? "true" : "false");
        buffer_add_quoted(out, text);
        break;
    default:
        write_about_someone(out, map_names, change, context);
    }
    if (change_has_map(change)) {
        WIRE_JSON(out, "map_id", map_id(map_names, change->map));
        WIRE_INTEGER(out, "map_revision", change->revision);
        if (context.since_revision < change->revision - 1)
            WIRE_INTEGER(out, "since_revision", context.since_revision);
    }
    WIRE_CLOSE(out);
}

void wire_map_left(Buffer *out, const MapNames *map_names, uint32_t map) {
    WIRE_OPEN(out, "map_left");
    wire_map_id(out, map_names, map);
    WIRE_CLOSE(out);
}

void wire_world_changed(Buffer *out, const char *world, const char *url) {
    WIRE_OPEN(out, "world_changed");
    buffer_add_text(out, "\"world\":");
    buffer_add_quoted(out, world);
    buffer_add_text(out, ",\"url\":");
    buffer_add_quoted(out, url);
    WIRE_CLOSE(out);
}

void wire_error(Buffer *out, const char *code, const char *message, const char *url) {
    buffer_format(out, "\"code\":\"%s\",\"message\":", code);
    buffer_add_quoted(out, message);
    if (url) {
        buffer_add_text(out, ",\"url\":");
        buffer_add_quoted(out, url);
    }
}

void wire_reply_to(Buffer *out, int64_t sequence) {
    out->size--;
    if (sequence == NO_SEQUENCE)
        WIRE_JSON(out, "reply_to", "null");
    else
        WIRE_INTEGER(out, "reply_to", sequence);
    buffer_add_byte(out, '}');
}
