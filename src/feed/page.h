/* One commit in the backlog. For this folder alone. */
#ifndef WAYSTONE_FEED_PAGE_H
#define WAYSTONE_FEED_PAGE_H
#include "feed/scenery.h"

/* A change that someone may ask for. The backlog is mostly these: keep it small. */
typedef struct {
    Change change;          /* Its text is in the page's texts. */
    Profile *profile;       /* NULL if it is about nobody, or on no map. */
    int64_t since_revision; /* In full detail. */
    /* If it is about a viewer: that viewer's item before it, and where the viewer was. */
    uint32_t previous_own_pages_back, previous_own_at;
    Tile viewer_was;
} Item;

typedef struct {
    uint32_t at, size; /* size is 0 until it is encoded. */
} Slice;

/* Some of a page's items. Those that are messages are encoded side by side, since a reader of one reads all.
 */
typedef struct {
    uint32_t first, count; /* In the page's indexes. */
    uint32_t slices_end;   /* In the page's slices; 0 until they are encoded. */
} ItemList;

/* The first are the messages of each Detail. */
enum { LIST_OF_RECORDS = DETAIL_COUNT, LISTS_A_MAP };

/* A map after a commit in which it came into someone's view. */
typedef struct {
    int64_t revision;
    SceneryText *scenery;
    VisibleActors actors;
} KeptState;

/* One watched map in one commit. */
typedef struct {
    uint32_t map;
    ItemList lists[LISTS_A_MAP];
    /* In records detail: the last one told before the commit, and after it. */
    int64_t since_revision, revision;
    Slice encoded_records[2]; /* JSON, binary. */
    KeptState *state;
    bool has_implied;
} MapChanges;

/* The bytes that a page's readers share. */
typedef struct {
    struct Page *page;
    Buffer bytes;
    ARRAY(Slice) slices;
    Link in_backlog;
    double read_at;
} Encodings;

typedef struct Page {
    uint64_t serial;
    int64_t tick;
    double tick_time;
    size_t bytes; /* About how much memory it holds, without its encodings. */
    Item *items;
    MapChanges *maps; /* By rising index. */
    uint32_t item_count, map_count;
    ItemList for_everyone;
    uint32_t *indexes;
    char *texts;
    Encodings *encodings;
} Page;

MapChanges *page_find(const Page *page, uint32_t map);
Encodings *page_encodings(Page *page); /* Makes them if need be. */
void page_drop_encodings(Page *page);
void page_free(Page *page); /* Accepts NULL. */
#endif
