/* The state of the bus. For this folder alone. */
#ifndef WAYSTONE_BUS_STATE_H
#define WAYSTONE_BUS_STATE_H
#include "bus/bus.h"
#include "bus/carrier.h"
#include "bus/message.h"
#include "bus/parts.h"

#define BEAT_SECONDS 0.5
#define SILENCE_SECONDS 3.0 /* Either end gives a link up after so long. */

/* Why an owner ended a link. These numbers cross the bus. */
typedef enum { PART_JOIN_AGAIN, PART_NOT_HERE, PART_OTHER_CATALOG } PartReason;

/* What has gathered for one subject. */
typedef struct {
    Subject subject;
    Buffer batch;
    Link in_unsent;
} Outgoing;

struct Bus {
    Relay relay;
    Clients *clients;
    BusCalls calls;
    Carrier *carrier;
    Assembly assembly;
    Timer beat_timer;
    double warned_at, heard_at, moved_at;
    bool is_stopped;
    int64_t last_no; /* Numbers links, tickets and publications. */

    Table publications, mirrors; /* By their worlds' names. */
    Link unsent_publications;
    Table unsent_by_server;
};

Subject subject_of_world(int64_t owner_id, int64_t world_no);
void bus_tell(Bus *bus, int64_t server_id, const RelayMessage *message);
void bus_note_silent_owner(Bus *bus);
void bus_send_gathered(Bus *bus, Outgoing *outgoing);
PRINTF_LIKE(2) void bus_warn(Bus *bus, const char *format, ...); /* Not more than once in 10 seconds. */

/* The owner's side: publication.c. */
void publications_take(Bus *bus, int64_t edge_id, const RelayMessage *message);
void publications_beat(Bus *bus);
void publication_add_tick(Bus *bus, const char *world, const CommittedTick *tick);
void publication_end(Bus *bus, const char *world, PartReason reason);

/* The edge's side: mirror.c. */
bool mirror_want(Relay *relay, const char *world, int64_t claimant_id);
void mirrors_take(Bus *bus, int64_t owner_id, const RelayMessage *message);
void mirrors_beat(Bus *bus);
void mirror_end(Bus *bus, const char *world);
void mirrors_end(Bus *bus);
#endif
