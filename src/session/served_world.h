/* The worlds that this server has open. */
#ifndef WAYSTONE_SESSION_SERVED_WORLD_H
#define WAYSTONE_SESSION_SERVED_WORLD_H
#include "session/answers.h"
#include "session/clients.h"
#include "stream/stream_set.h"

struct ServedWorld {
    Clients *clients;
    Inbox *inbox;
    Peer *owner;    /* NULL if it is this server's. Otherwise the inbox holds only its name, */
    bool is_linked; /* and this says whether the owner is in reach. */
    Feed *feed;
    StreamSet *streams;
    bool streams_are_loaded;            /* A snapshot lists them, and so waits for this. */
    struct StreamRunner *stream_runner; /* For the StreamHooks. */
    Link sessions;
    double sorted_at; /* The sessions. */
    Link later;       /* Channels, by wake_at. */
    Timer later_timer;
    int64_t epoch; /* When it was opened. */
    double publish_seconds;
};

/* Takes the feed. A world that is open already gets it in place of its own. */
ServedWorld *world_open(Clients *clients, Inbox *inbox, Peer *owner, Feed *feed, int64_t epoch);
void world_announce_opening(ServedWorld *world); /* To all who wait, once the feed has its first tick. */
void world_close(ServedWorld *world);            /* And frees it. */
ServedWorld *world_find(const Clients *clients, const char *name);
/* Its owner's as far as is known, or else this server's, as it always is with a bus. The second has the
 * database's word on the owner. */
const char *world_url(const Clients *clients, const char *name);
const char *world_url_at(const Clients *clients, const char *name, int64_t claimant_id);
/* Another server may have moved it on, so the feed's view must not be shown as the present one. */
bool world_may_be_stale(const ServedWorld *world);
void world_dismiss_if_cut_off(ServedWorld *world);
bool world_is_paused(const ServedWorld *world, Error *reason);
/* Why this server cannot serve a world that world_find does not find. The message is in `cause`. */
Refusal world_refusal(const Clients *clients, const char *name, Error *cause);
Refusal world_refusal_at(const Clients *clients, const char *name, const WorldPlace *place, Error *cause);
Session *world_session(const ServedWorld *world, int64_t character_no); /* NULL if it has none there. */
#endif
