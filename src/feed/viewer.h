/* A character whose client has had a snapshot. It outlasts the character's presence, as its cursors do. For
 * this folder alone. */
#ifndef WAYSTONE_FEED_VIEWER_H
#define WAYSTONE_FEED_VIEWER_H
#include "base/list.h"
#include "feed/feed.h"

/* A viewer's place among one map's watchers. */
typedef struct {
    Link in_map;
    struct Viewer *viewer;
} Watcher;

typedef struct Viewer {
    int64_t character_no;
    Tile tile; /* Where it is, or was with the same maps in view. */
    IndexList maps;
    Watcher *watchers;        /* One for each of the maps. */
    uint64_t visited_serial;  /* The last commit for which it was found to be owed something. */
    uint64_t first_serial;    /* No cursor before this is its own. */
    uint64_t last_own_serial; /* The page, perhaps forgotten, of the last item about it, */
    uint32_t last_own_at;     /* and the item's place there. */
    uint64_t kept_serial;     /* The same page, but set as soon as the item is filed. */
    double read_at;
} Viewer;

struct Occupant;
Viewer *viewer_of(Feed *feed, struct Occupant *occupant, double now); /* Makes one if need be. */
void viewer_maps_at(const Feed *feed, Tile tile, IndexList *maps);
bool viewer_watches_just(const Viewer *viewer, const IndexList *maps);
void viewer_watch(Feed *feed, Viewer *viewer, const IndexList *maps);
void viewers_forget(Feed *feed, double read_before);
#endif
