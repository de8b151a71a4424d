/* One committed tick in the backlog. For this folder alone. */
#ifndef WAYSTONE_FEED_PAGE_H
#define WAYSTONE_FEED_PAGE_H
#include "wire/server_message.h"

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

/* One watched map in one tick. */
typedef struct {
    uint32_t map;
    ItemList lists[LISTS_A_MAP];
    int64_t since_revision,
        revision; /* In records detail: the last one told before the tick, and after it. */
    bool has_implied;
    Slice encoded_records[2]; /* JSON, binary. */
    /* Its state after the tick, if it came into someone's view. */
    bool has_state;
    int64_t state_revision;
    VisibleActors state;
} MapChanges;

typedef struct {
    uint64_t serial;
    int64_t tick;
    double tick_time, stored_at;
    Item *items;
    size_t item_count;
    ARRAY(MapChanges) maps; /* By rising index. */
    ItemList for_everyone;
    uint32_t *indexes;
    Buffer texts, encoded;
    ARRAY(Slice) slices;
} Page;

MapChanges *page_find(const Page *page, uint32_t map);
void page_drop_encodings(Page *page);
void page_free(Page *page);
#endif
