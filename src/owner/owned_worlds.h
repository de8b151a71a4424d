/* The worlds that this server has a ticker for or is thinking of taking, and what it decides about them. For
 * the coordinator's thread. */
#ifndef WAYSTONE_OWNER_OWNED_WORLDS_H
#define WAYSTONE_OWNER_OWNED_WORLDS_H
#include "owner/ticker.h"
#include "store/lease.h"

typedef struct {
    TickerContext context;
    Table by_name;
    Link wanted;  /* Those to look up, because something asked for them or their ticker ended. */
    int64_t load; /* Tickers of imported worlds that are not handing over. */
    size_t ticker_count;
    size_t opening_count, imported_opening_count;
    size_t peak_count; /* Of tickers, since memory was last trimmed. */
    double crowded_at; /* When there were last at least half as many. */
    bool is_leaving;
    bool needs_survey;    /* Something changed that only a whole directory settles. */
    bool has_left_some;   /* For lack of room among those that are opening. */
    double hand_over_at;  /* One at a time, so that the loads are seen to change in between. */
    double returned_at;   /* When the database came back, or 0. */
    double doubted_until; /* Until then a survey lists all of them, since others may have taken some. */
} OwnedWorlds;

void owned_worlds_free(OwnedWorlds *self);                           /* Once no ticker is left. */
void owned_worlds_request(OwnedWorlds *self, TickerRequest request); /* Of every ticker. */
void owned_worlds_reap(OwnedWorlds *self);

/* `is_news`: this server alone knows, and must tell the one that should take it. */
void owned_worlds_wake(OwnedWorlds *self, const char *world, bool is_news);
void owned_worlds_note_removal(OwnedWorlds *self, const char *world);

AskedWorlds owned_worlds_in_doubt(const OwnedWorlds *self);
void owned_worlds_follow(OwnedWorlds *self, const Directory *survey, Database *database);

bool owned_worlds_can_look_up(const OwnedWorlds *self);
MUST_CHECK bool owned_worlds_look_up(OwnedWorlds *self, const Lease *lease, Database *database, Error *error);
bool owned_worlds_have_room(const OwnedWorlds *self); /* For many more to open. */
#endif
