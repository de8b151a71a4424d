/* The state of a feed. For this folder alone. */
#ifndef WAYSTONE_FEED_STATE_H
#define WAYSTONE_FEED_STATE_H
#include "feed/page.h"
#include "feed/view.h"

/* What is left of one list, while a read merges several. */
typedef struct {
    const uint32_t *next, *end;
    size_t slice; /* The next one's, unless it is the reader's own. */
} Source;

struct Feed {
    Navigator *navigator;
    Rules rules;
    MapNames map_names;
    uint64_t feed_id, serial;
    int64_t tick, last_input_number;
    double tick_time, viewers_checked_at;
    bool logs_movement;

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
    VisibleActors visible_actors;
};

void movement_log(const Feed *feed, const Change *change, const Profile *profile);

static inline Page *feed_page(const Feed *feed, uint64_t serial) {
    return feed->pages.items[feed->pages.count - 1 - (feed->serial - serial)];
}

static inline Detail feed_detail(const Feed *feed, Detail asked) {
    return feed->rules.free_motion ? DETAIL_RECORDS : asked;
}
#endif
