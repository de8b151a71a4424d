#include "wire/server_message.h"

#include "base/json.h"
#include "wire/client_message.h"
#include "wire/fields.h"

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
    return (VisibleActor){profile,           change->record, change->tile,
                          change->record_id, change->facing, change->npc_state};
}

static void write_place(Buffer *out, const MapNames *map_names, uint32_t map, Tile tile, Facing facing) {
    Tile local = local_tile(map_names, map, tile);
    WIRE_TILE(out, "tile", local);
    WIRE_TILE(out, "world_tile", tile);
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
    if (detail == DETAIL_RECORDS) {
        WIRE_INTEGER(out, "record_id", visible->record_id);
        WIRE_INTEGER(out, "record_tick", visible->record.tick);
        buffer_add_text(out, ",\"record\":");
        wire_record(out, visible->record_id, visible->record);
    }
}

void wire_map(Buffer *out, const MapNames *map_names, uint32_t map, int64_t revision,
              const VisibleActor *visible_actors, size_t count, Detail detail) {
    Rect rect = map_names->catalog->maps.items[map].rect;
    wire_map_id(out, map_names, map);
    WIRE_INTEGER(out, "map_index", map);
    WIRE_INTEGER(out, "map_revision", revision);
    WIRE_TILE(out, "origin", rect);
    WIRE_INTEGER(out, "width", rect.width);
    WIRE_INTEGER(out, "height", rect.height);
    for (int npcs = 0; npcs < 2; npcs++) {
        const char *opening = "{";
        buffer_add_text(out, npcs ? ",\"npcs\":[" : ",\"characters\":[");
        for (size_t i = 0; i < count; i++) {
            if (profile_is_npc(visible_actors[i].profile) != npcs)
                continue;
            buffer_add_text(out, opening);
            write_visible_actor(out, map_names, map, &visible_actors[i], detail);
            buffer_add_byte(out, '}');
            opening = ",{";
        }
        buffer_add_byte(out, ']');
    }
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

static void write_about_someone(Buffer *out, const MapNames *map_names, const Change *change,
                                MessageContext context) {
    bool is_npc = profile_is_npc(context.profile);
    VisibleActor visible = visible_actor_of(change, context.profile);
    if (change->kind == CHANGE_LEFT) {
        if (is_npc)
            WIRE_OPEN(out, "npc_left");
        else
            WIRE_OPEN(out, "character_left");
        buffer_add_text(out, context.profile->id_json);
        WIRE_JSON(out, "to_map_id", map_id(map_names, change->other_map));
        return;
    }
    if (change->kind == CHANGE_MOVED && !is_npc) {
        write_movement(out, map_names, change, context);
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

void wire_change(Buffer *out, const MapNames *map_names, const Change *change, MessageContext context) {
    static const char *const rules[] = {
        [ACCESS_BY_LOCK] = "null", [ACCESS_ALLOWED] = "true", [ACCESS_DENIED] = "false"};
    const char *text = change_has_text(change) ? context.texts + change->text_at : NULL;
    switch (change->kind) {
    case CHANGE_CHAT:
        WIRE_OPEN(out, "chat");
        buffer_add_text(out, context.profile->id_json);
        WIRE_JSON(out, "text", text);
        buffer_add_text(out, ",\"display_name\":");
        buffer_add_quoted(out, context.profile->display_name);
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
