/* Writes the server's messages as JSON. */
#ifndef WAYSTONE_WIRE_SERVER_MESSAGE_H
#define WAYSTONE_WIRE_SERVER_MESSAGE_H
#include "sim/tick.h"
#include "wire/cursor.h"

/* A catalog with its map ids escaped once. */
typedef struct {
    const Catalog *catalog;
    char **map_ids;
} MapNames;

MapNames map_names_new(const Catalog *catalog);
void map_names_free(MapNames *map_names);

/* A character or an NPC as watchers see it. */
typedef struct {
    Profile *profile;
    Record record;
    Tile tile;
    uint32_t record_id;
    uint8_t facing, npc_state;
    bool hidden;
} VisibleActor;

typedef ARRAY(VisibleActor) VisibleActors;

VisibleActor visible_actor_of(const Change *change, Profile *profile); /* Borrows the profile. */

typedef struct {
    uint32_t map;
    int64_t revision;
    const VisibleActors *actors;
    const char *scenery; /* The members `tiles` and `props`, each after a comma. It may be NULL. */
} MapState;

/* The members only. Of the hidden, it shows only the reader's own character. False if memory ran out. */
MUST_CHECK bool wire_map(Buffer *out, const MapNames *map_names, MapState state, Detail detail,
                         int64_t reader_no);

/* An element of `tiles`. The terrain is JSON. */
void wire_changed_tile(Buffer *out, const MapNames *map_names, uint32_t map, Tile tile, const char *terrain);
/* The members only, from those that a CHANGE_PROP has. */
void wire_prop(Buffer *out, const MapNames *map_names, uint32_t map, Tile tile, const char *members);

typedef struct {
    int64_t tick, since_revision;
    Detail detail;
    bool own;
    Profile *profile;  /* Of whom it is about, if it has a map. */
    const char *texts; /* That its text_at refers to. */
} MessageContext;

/* Not for CHANGE_RECORD or CHANGE_WORLD_CHANGED. Two kinds need another text than a tick gives them:
 * CHANGE_TILES the elements of `tiles`, and CHANGE_DEFINITIONS the version. */
void wire_change(Buffer *out, const MapNames *map_names, const Change *change, MessageContext context);
size_t wire_change_most_bytes(const Change *change, MessageContext context);
void wire_hidden_record(Buffer *out, const MapNames *map_names, const Change *change, int64_t tick,
                        double tick_time);
void wire_action_result(Buffer *out, const char *payload);
void wire_map_id(Buffer *out, const MapNames *map_names, uint32_t map); /* The member, with no comma. */
void wire_record(Buffer *out, uint32_t record_id, Record record);
void wire_map_left(Buffer *out, const MapNames *map_names, uint32_t map);
void wire_world_changed(Buffer *out, const char *world, const char *url);
void wire_error(Buffer *out, const char *code, const char *message, const char *url); /* The members only. */

/* Turns the message that ends the buffer into an answer. */
void wire_reply_to(Buffer *out, int64_t sequence);
#endif
