/* The state of a feed. For this folder alone. */
#ifndef WAYSTONE_FEED_STATE_H
#define WAYSTONE_FEED_STATE_H
#include "feed/backlog.h"
#include "feed/view.h"

/* What is left of one list, while a read merges several. */
typedef struct {
    const uint32_t *next, *end;
    size_t slice; /* The next one's, unless it is the reader's own. */
} Source;

struct Feed {
    Landscape *landscape;
    Definitions *definitions; /* NULL until a commit has brought them. */
    Rules rules;
    MapNames map_names;
    uint64_t feed_id, serial;
    uint64_t step_serial; /* Of the last commit that was a step and changed something. */
    int64_t tick, last_input_number, first_revision;
    double tick_time, viewers_checked_at;
    bool logs_movement;

    MapView *maps;
    ARRAY(Occupant *) occupants; /* By record_id. */
    Table characters_by_no, characters_by_id, npcs_by_id, viewers, props;
    Gates gates;
    Backlog backlog; /* Its last page is `serial`. */
    size_t most_backlog_bytes;
    NumberList last_owners; /* The viewers whom the last commit is about, unless it was a step. */

    /* Scratch. */
    Buffer message;
    IndexList maps_before, maps_after, own_extras;
    ARRAY(const Item *) own_items;
    ARRAY(const Change *) changes;
    ARRAY(Source) sources;
    VisibleActors visible_actors;
};

void movement_log(const Feed *feed, const Change *change, const Profile *profile);

void feed_set_definitions(Feed *feed, const char *json);
bool change_fits(const Feed *feed, const CommittedTick *tick, const Change *change);

static inline Page *feed_page(const Feed *feed, uint64_t serial) {
    return backlog_page(&feed->backlog, feed->serial - serial);
}

static inline bool feed_watches(const Feed *feed, Tile from, uint32_t map) {
    return map != NO_MAP && rect_overlaps(feed->map_names.catalog->maps.items[map].rect,
                                          rect_within(from, feed->rules.view_distance));
}

static inline Detail feed_detail(const Feed *feed, Detail asked) {
    return feed->rules.free_motion ? DETAIL_RECORDS : asked;
}
#endif
