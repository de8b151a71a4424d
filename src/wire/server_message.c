#include "wire/server_message.h"

#include "base/json.h"
#include "wire/client_message.h"
#include "wire/fields.h"

Atlas atlas_new(const Catalog *catalog) {
    return (Atlas){catalog, memory_zeroed(catalog->maps.count, sizeof(char *))};
}

void atlas_free(Atlas *atlas) {
    for (size_t map = 0; map < atlas->catalog->maps.count; map++)
        free(atlas->map_ids[map]);
    free(atlas->map_ids);
}

static const char *map_id(const Atlas *atlas, uint32_t map) {
    if (map == NO_MAP)
        return "null";
    if (!atlas->map_ids[map]) {
        Buffer id = {0};
        buffer_add_quoted(&id, atlas->catalog->maps.items[map].id);
        atlas->map_ids[map] = buffer_take(&id);
    }
    return atlas->map_ids[map];
}

void wire_map_id(Buffer *out, const Atlas *atlas, uint32_t map) {
    buffer_add_text(out, "\"map_id\":");
    buffer_add_text(out, map_id(atlas, map));
}

static Tile local_tile(const Atlas *atlas, uint32_t map, Tile tile) {
    Rect rect = atlas->catalog->maps.items[map].rect;
    return (Tile){tile.x - rect.x, tile.y - rect.y};
}

Sighting sighting_of(const Change *change) {
    return (Sighting){change->profile,   change->record, change->tile,
                      change->record_id, change->facing, change->npc_state};
}

static void write_place(Buffer *out, const Atlas *atlas, uint32_t map, Tile tile, Facing facing) {
    Tile local = local_tile(atlas, map, tile);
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

static void write_sighting(Buffer *out, const Atlas *atlas, uint32_t map, const Sighting *sighting,
                           Detail detail) {
    buffer_add_text(out, sighting->profile->id_json);
    buffer_add_byte(out, ',');
    buffer_add_text(out, sighting->profile->about_json);
    write_place(out, atlas, map, sighting->tile, sighting->facing);
    if (profile_is_npc(sighting->profile))
        WIRE_WORD(out, "current_state", npc_state_name(sighting->npc_state));
    if (detail == DETAIL_RECORDS) {
        WIRE_INTEGER(out, "record_id", sighting->record_id);
        WIRE_INTEGER(out, "record_tick", sighting->record.tick);
        buffer_add_text(out, ",\"record\":");
        wire_record(out, sighting->record_id, sighting->record);
    }
}

void wire_map(Buffer *out, const Atlas *atlas, uint32_t map, int64_t revision, const Sighting *sightings,
              size_t count, Detail detail) {
    Rect rect = atlas->catalog->maps.items[map].rect;
    wire_map_id(out, atlas, map);
    WIRE_INTEGER(out, "map_index", map);
    WIRE_INTEGER(out, "map_revision", revision);
    WIRE_TILE(out, "origin", rect);
    WIRE_INTEGER(out, "width", rect.width);
    WIRE_INTEGER(out, "height", rect.height);
    for (int npcs = 0; npcs < 2; npcs++) {
        const char *opening = "{";
        buffer_add_text(out, npcs ? ",\"npcs\":[" : ",\"characters\":[");
        for (size_t i = 0; i < count; i++) {
            if (profile_is_npc(sightings[i].profile) != npcs)
                continue;
            buffer_add_text(out, opening);
            write_sighting(out, atlas, map, &sightings[i], detail);
            buffer_add_byte(out, '}');
            opening = ",{";
        }
        buffer_add_byte(out, ']');
    }
}

static void write_movement(Buffer *out, const Atlas *atlas, const Change *change, Telling telling) {
    Tile previous = local_tile(atlas, change->other_map, change->previous);
    WIRE_OPEN(out, "movement_applied");
    buffer_add_text(out, change->profile->id_json);
    write_place(out, atlas, change->map, change->tile, change->facing);
    WIRE_JSON(out, "previous_map_id", map_id(atlas, change->other_map));
    WIRE_TILE(out, "previous_tile", previous);
    WIRE_TILE(out, "previous_world_tile", change->previous);
    WIRE_WORD(out, "movement_status", status_name(change->status));
    WIRE_INTEGER(out, "tick", telling.tick);
    if (change->reason)
        WIRE_WORD(out, "reason", reason_name(change->reason));
    if (change->teleported)
        WIRE_JSON(out, "teleported", "true");
    if (telling.own) {
        WIRE_TILE(out, "requested_tile", change->requested);
        WIRE_TILE(out, "resolved_target_tile", change->resolved);
    }
}

static void write_about_someone(Buffer *out, const Atlas *atlas, const Change *change, Telling telling) {
    bool is_npc = profile_is_npc(change->profile);
    Sighting sighting = sighting_of(change);
    if (change->kind == CHANGE_LEFT) {
        if (is_npc)
            WIRE_OPEN(out, "npc_left");
        else
            WIRE_OPEN(out, "character_left");
        buffer_add_text(out, change->profile->id_json);
        WIRE_JSON(out, "to_map_id", map_id(atlas, change->other_map));
        return;
    }
    if (change->kind == CHANGE_MOVED && !is_npc) {
        write_movement(out, atlas, change, telling);
        return;
    }
    if (is_npc)
        WIRE_OPEN(out, "npc_state_update");
    else if (change->kind == CHANGE_ENTERED)
        WIRE_OPEN(out, "character_entered");
    else
        WIRE_OPEN(out, "character_updated");
    write_sighting(out, atlas, change->map, &sighting, telling.detail);
}

void wire_change(Buffer *out, const Atlas *atlas, const Change *change, Telling telling) {
    static const char *const rules[] = {
        [ACCESS_BY_LOCK] = "null", [ACCESS_ALLOWED] = "true", [ACCESS_DENIED] = "false"};
    switch (change->kind) {
    case CHANGE_CHAT:
        WIRE_OPEN(out, "chat");
        buffer_add_text(out, change->profile->id_json);
        WIRE_JSON(out, "text", change->text);
        buffer_add_text(out, ",\"display_name\":");
        buffer_add_quoted(out, change->profile->display_name);
        break;
    case CHANGE_MAP_MESSAGE:
    case CHANGE_PRIVATE_MESSAGE:
    case CHANGE_WORLD_MESSAGE:
        WIRE_OPEN(out, "game_message");
        buffer_add_text(out, "\"data\":");
        buffer_add_text(out, change->text);
        break;
    case CHANGE_ACCESS:
        WIRE_OPEN(out, "gate_access");
        buffer_format(out, "\"allowed\":%s,\"name\":", rules[change->setting]);
        buffer_add_quoted(out, change->text);
        break;
    case CHANGE_LOCK:
        WIRE_OPEN(out, "gate_locked");
        buffer_format(out, "\"locked\":%s,\"name\":", change->setting ? "true" : "false");
        buffer_add_quoted(out, change->text);
        break;
    default:
        write_about_someone(out, atlas, change, telling);
    }
    if (change_has_map(change)) {
        WIRE_JSON(out, "map_id", map_id(atlas, change->map));
        WIRE_INTEGER(out, "map_revision", change->revision);
        if (telling.since_revision < change->revision - 1)
            WIRE_INTEGER(out, "since_revision", telling.since_revision);
    }
    WIRE_CLOSE(out);
}

void wire_map_left(Buffer *out, const Atlas *atlas, uint32_t map) {
    WIRE_OPEN(out, "map_left");
    wire_map_id(out, atlas, map);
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
