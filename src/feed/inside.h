/* The inside of a feed, for this folder alone. */
#ifndef WAYSTONE_FEED_INSIDE_H
#define WAYSTONE_FEED_INSIDE_H
#include "base/list.h"
#include "feed/feed.h"

typedef struct Item Item;

/* A character whose client has had a snapshot. It outlasts the character's presence, as its cursors do. */
typedef struct {
    int64_t character_no;
    Tile tile; /* Where it is, or was with the same maps in view. */
    IndexList maps;
    uint64_t first_serial;    /* No cursor before this is its own. */
    uint64_t last_own_serial; /* The page, perhaps forgotten, of the last item about it, */
    uint32_t last_own_at;     /* and the item's place there. */
    uint64_t kept_serial;     /* The same page, but set as soon as the item is filed. */
    double read_at;
} Viewer;

/* How a character's walk ended, kept until it next moves. */
typedef struct {
    Change change; /* Without its profile. */
    uint64_t serial;
    int64_t tick;
} Ending;

typedef struct {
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

/* A change that someone may ask for. The backlog is mostly these: keep it small. */
struct Item {
    Change change;
    int64_t since_revision; /* In full detail. */
    /* If it is about a viewer: that viewer's item before it, and where the viewer was. */
    uint32_t previous_own_pages_back, previous_own_at;
    Tile viewer_was;
};

typedef struct {
    uint32_t at, size; /* size is 0 until it is encoded. */
} Slice;

typedef ARRAY(Sighting) Sightings;

/* Items that are messages of their own. They are encoded side by side, since a reader of one reads all. */
typedef struct {
    IndexList items;
    uint32_t slices_end; /* In the page's slices; 0 until they are encoded. */
} Messages;

/* One watched map in one tick. */
typedef struct {
    uint32_t map;
    Messages told[DETAIL_COUNT];
    IndexList records;
    int64_t since_revision,
        revision; /* In records detail: the last one told before the tick, and after it. */
    bool has_implied;
    Slice encoded_records[2]; /* JSON, binary. */
    /* Its state after the tick, if it came into someone's view. */
    bool has_state;
    int64_t state_revision;
    Sightings state;
} MapNews;

/* One committed tick in the backlog. */
typedef struct {
    uint64_t serial;
    int64_t tick;
    double tick_time, stored_at;
    Item *items;
    size_t item_count;
    ARRAY(MapNews) news; /* By map. */
    Messages for_everyone;
    Buffer encoded;
    ARRAY(Slice) slices;
} Page;

typedef struct {
    const uint32_t *next, *end;
    size_t slice; /* The next one's, unless it is the reader's own. */
} Source;

struct Feed {
    Navigator *navigator;
    Rules rules;
    Atlas atlas;
    uint64_t feed_id, serial;
    int64_t tick, last_input_number;
    double tick_time, viewers_checked_at;

    MapView *maps;
    ARRAY(Occupant *) occupants; /* By record_id. */
    Table characters_by_no, characters_by_id, npcs_by_id, viewers;
    Gates gates;
    ARRAY(Page *) pages; /* Oldest first, with no serial missing; the last is `serial`. */

    /* Scratch. */
    Buffer message;
    IndexList maps_before, maps_after, own_extras;
    ARRAY(const Item *) own_items;
    ARRAY(const Change *) changes;
    ARRAY(Source) sources;
    Sightings sightings;
};

/* view.c: the world as last committed. */
Occupant *view_apply(Feed *feed, const Change *change); /* Who it is about, if they are present after it. */
void view_apply_row(Feed *feed, CharacterRow *row);
void view_list(const Feed *feed, uint32_t map, Sightings *sightings); /* Borrows the profiles. */
void view_free(Feed *feed);

/* viewer.c */
Viewer *viewer_of(Feed *feed, Occupant *occupant, double now); /* Makes one if need be. */
void viewer_maps_at(const Feed *feed, Tile tile, IndexList *maps);
void viewer_watch(Feed *feed, Viewer *viewer, const IndexList *maps);
void viewers_forget(Feed *feed, double read_before);

/* page.c */
MapNews *page_find(const Page *page, uint32_t map);
void page_drop_encodings(Page *page);
void page_free(Page *page);

static inline Page *feed_page(const Feed *feed, uint64_t serial) {
    return feed->pages.items[feed->pages.count - 1 - (feed->serial - serial)];
}

static inline Detail feed_detail(const Feed *feed, Detail asked) {
    return feed->rules.free_motion ? DETAIL_RECORDS : asked;
}
#endif
