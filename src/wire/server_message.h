/* Writes the server's messages as JSON. */
#ifndef WAYSTONE_WIRE_SERVER_MESSAGE_H
#define WAYSTONE_WIRE_SERVER_MESSAGE_H
#include "sim/tick.h"
#include "wire/cursor.h"

/* A catalog with its map ids escaped once. */
typedef struct {
    const Catalog *catalog;
    char **map_ids;
} Atlas;

Atlas atlas_new(const Catalog *catalog);
void atlas_free(Atlas *atlas);

/* A character or an NPC as watchers see it. */
typedef struct {
    Profile *profile;
    Record record;
    Tile tile;
    uint32_t record_id;
    uint8_t facing, npc_state;
} Sighting;

typedef ARRAY(Sighting) Sightings;

Sighting sighting_of(const Change *change); /* Borrows the profile. */

/* A map's state, the members only. */
void wire_map(Buffer *out, const Atlas *atlas, uint32_t map, int64_t revision, const Sighting *sightings,
              size_t count, Detail detail);

typedef struct {
    int64_t tick, since_revision;
    Detail detail;
    bool own;
} Telling;

/* Not for CHANGE_RECORD or CHANGE_WORLD_CHANGED. */
void wire_change(Buffer *out, const Atlas *atlas, const Change *change, Telling telling);
void wire_map_id(Buffer *out, const Atlas *atlas, uint32_t map); /* The member, with no comma. */
void wire_record(Buffer *out, uint32_t record_id, Record record);
void wire_map_left(Buffer *out, const Atlas *atlas, uint32_t map);
void wire_world_changed(Buffer *out, const char *world, const char *url);
void wire_error(Buffer *out, const char *code, const char *message, const char *url); /* The members only. */

/* Turns the message that ends the buffer into an answer. */
void wire_reply_to(Buffer *out, int64_t sequence);
#endif
