/* The world as last committed. For this folder alone. */
#ifndef WAYSTONE_FEED_VIEW_H
#define WAYSTONE_FEED_VIEW_H
#include "base/list.h"
#include "feed/viewer.h"

/* How a character's walk ended, kept until it next moves. */
typedef struct {
    Change change; /* Without its profile. */
    uint64_t serial;
    int64_t tick;
} Ending;

typedef struct Occupant {
    Sighting sighting;
    Ending *ending;
    uint32_t map;
    Link in_map;
    bool frozen, busy;
    AccessList access;
    Viewer *viewer;
} Occupant;

typedef struct {
    Link occupants;
    int64_t revision;
    int64_t told[DETAIL_COUNT];         /* The last revision that watchers of each detail heard of. */
    uint64_t told_serial[DETAIL_COUNT]; /* And its page. */
    uint64_t news_serial;               /* Of the last page with news of it, */
    uint32_t news_at;                   /* and its place in that page's news. */
    uint32_t watcher_count;
} MapView;

Occupant *view_apply(Feed *feed, const Change *change); /* Who it is about, if they are present after it. */
void view_apply_row(Feed *feed, CharacterRow *row);
void view_list(const Feed *feed, uint32_t map, Sightings *sightings); /* Borrows the profiles. */
void view_free(Feed *feed);
#endif
