/* Applies a committed tick to the view, and keeps as a page the changes that some viewer may ask for. */
#include "feed/state.h"

/* An item's place in one of a map's lists, or with NO_MAP in the list for everyone. */
typedef struct {
    uint32_t item, map, list;
} Filing;

typedef struct {
    Feed *feed;
    Page *page;
    ARRAY(Item) items;
    ARRAY(Viewer *) owners; /* For each item: whom it is about, or NULL. */
    ARRAY(Filing) filings;
} Publisher;

static MapNews *news_of(Publisher *publisher, uint32_t map) {
    MapView *view = &publisher->feed->maps[map];
    Page *page = publisher->page;
    if (view->news_serial != page->serial) {
        view->news_serial = page->serial;
        view->news_at = (uint32_t)page->news.count;
        *ARRAY_ADD(&page->news) = (MapNews){
            .map = map, .since_revision = view->told[DETAIL_RECORDS], .revision = view->told[DETAIL_RECORDS]};
    }
    return &page->news.items[view->news_at];
}

static ItemList *list_of(Publisher *publisher, Filing filing) {
    return filing.map == NO_MAP ? &publisher->page->for_everyone
                                : &news_of(publisher, filing.map)->lists[filing.list];
}

static void file(Publisher *publisher, Filing filing) {
    *ARRAY_ADD(&publisher->filings) = filing;
    list_of(publisher, filing)->count++;
}

/* All lists share one array, now that their sizes are known. Each is filled from its end. */
static void lay_out_lists(Publisher *publisher) {
    Page *page = publisher->page;
    uint32_t end = page->for_everyone.first = page->for_everyone.count;
    ARRAY_EACH (news, &page->news)
        for (size_t list = 0; list < LISTS_A_MAP; list++)
            news->lists[list].first = end += news->lists[list].count;
    page->indexes = memory_resize(NULL, end, sizeof *page->indexes);
    for (size_t i = publisher->filings.count; i--;) {
        Filing filing = publisher->filings.items[i];
        page->indexes[--list_of(publisher, filing)->first] = filing.item;
    }
    ARRAY_FREE(&publisher->filings);
}

static uint32_t keep(Publisher *publisher, Change *change, Viewer *owner, int64_t since_revision) {
    *ARRAY_ADD(&publisher->items) = (Item){.change = *change, .since_revision = since_revision};
    *ARRAY_ADD(&publisher->owners) = owner;
    if (owner)
        owner->kept_serial = publisher->page->serial;
    profile_retain(change->profile);
    if (change_has_text(change))
        change->text = NULL;
    return (uint32_t)publisher->items.count - 1;
}

/* Most steps in free motion are told to nobody, and matter only if they change what their owner watches. */
static bool leaves_view_alone(Feed *feed, const Viewer *viewer, Tile tile) {
    const IndexList *maps = &feed->maps_after;
    if (viewer->kept_serial == feed->serial) /* An earlier item of this tick may move it. */
        return false;
    viewer_maps_at(feed, tile, &feed->maps_after);
    return maps->count && maps->count == viewer->maps.count &&
           memcmp(maps->items, viewer->maps.items, maps->count * sizeof *maps->items) == 0;
}

static void file_on_map(Publisher *publisher, Change *change, Viewer *owner) {
    MapView *view = &publisher->feed->maps[change->map];
    bool is_movement = change->kind == CHANGE_MOVED || change->kind == CHANGE_RECORD;
    bool in_full = change->kind != CHANGE_RECORD && !publisher->feed->rules.free_motion;
    bool in_records = !is_movement || change->new_record;
    if (owner && !in_full && !in_records && change->status == STATUS_STEPPING &&
        leaves_view_alone(publisher->feed, owner, change->tile))
        return;
    if (owner || (view->watcher_count && (in_full || in_records))) {
        MapNews *news = news_of(publisher, change->map);
        uint32_t item = keep(publisher, change, owner, view->told[DETAIL_FULL]);
        if (in_full)
            file(publisher, (Filing){item, change->map, DETAIL_FULL});
        if (in_records) {
            file(publisher, (Filing){item, change->map, is_movement ? LIST_OF_RECORDS : DETAIL_RECORDS});
            news->revision = change->revision;
            news->has_implied |= change->implied;
        }
    }
    for (Detail detail = DETAIL_FULL; detail < DETAIL_COUNT; detail++) {
        if (detail == DETAIL_FULL ? in_full : in_records) {
            view->told[detail] = change->revision;
            view->told_serial[detail] = publisher->page->serial;
        }
    }
}

static void file_change(Publisher *publisher, Change *change) {
    Feed *feed = publisher->feed;
    const Occupant *occupant = view_apply(feed, change);
    Viewer *owner = occupant ? occupant->viewer : NULL;
    if (!occupant && change->profile)
        owner = table_get(&feed->viewers, VALUE_KEY(change->profile->character_no));
    if (change_has_map(change))
        file_on_map(publisher, change, owner);
    else if (!change->profile)
        file(publisher, (Filing){keep(publisher, change, NULL, 0), NO_MAP, 0});
    else if (owner)
        keep(publisher, change, owner, 0);
}

static void keep_state(Publisher *publisher, uint32_t map) {
    MapNews *news = news_of(publisher, map);
    if (news->has_state)
        return;
    news->has_state = true;
    news->state_revision = publisher->feed->maps[map].revision;
    Sightings *listed = &publisher->feed->sightings;
    view_list(publisher->feed, map, listed);
    if (listed->count)
        news->state = (Sightings){memory_copy(listed->items, listed->count * sizeof(Sighting)), listed->count,
                                  listed->count};
    ARRAY_EACH (sighting, &news->state)
        profile_retain(sighting->profile);
}

static void move_viewers(Publisher *publisher) {
    Feed *feed = publisher->feed;
    Item *items = publisher->page->items;
    for (size_t i = 0; i < publisher->owners.count; i++) {
        Viewer *viewer = publisher->owners.items[i];
        if (!viewer)
            continue;
        uint64_t pages_back = feed->serial - viewer->last_own_serial;
        items[i].previous_own_pages_back = pages_back < UINT32_MAX ? (uint32_t)pages_back : UINT32_MAX;
        items[i].previous_own_at = viewer->last_own_at;
        items[i].viewer_was = viewer->tile;
        viewer->last_own_at = (uint32_t)i;
        viewer->last_own_serial = feed->serial;
        if (change_has_map(&items[i].change))
            viewer->tile = items[i].change.tile;
    }
    for (size_t i = 0; i < publisher->owners.count; i++) {
        Viewer *viewer = publisher->owners.items[i];
        if (!viewer || viewer->last_own_at != i)
            continue;
        viewer_maps_at(feed, viewer->tile, &feed->maps_after);
        ARRAY_EACH (map, &feed->maps_after)
            if (!index_list_has(&viewer->maps, *map))
                keep_state(publisher, *map);
        viewer_watch(feed, viewer, &feed->maps_after);
    }
}

static int compare_news(const void *a, const void *b) {
    uint32_t first = ((const MapNews *)a)->map, second = ((const MapNews *)b)->map;
    return (first > second) - (first < second);
}

void feed_publish(Feed *feed, CommittedTick *committed, double now) {
    Tick *tick = committed_tick_contents(committed);
    Page *page = NEW(Page);
    *page = (Page){.serial = ++feed->serial, .tick = tick->number, .tick_time = tick->time, .stored_at = now};
    feed->tick = tick->number;
    feed->tick_time = tick->time;
    feed->last_input_number = tick->last_input_number;

    Publisher publisher = {.feed = feed, .page = page};
    ARRAY_EACH (change, &tick->changes)
        file_change(&publisher, change);
    ARRAY_EACH (row, &tick->rows)
        view_apply_row(feed, row);
    page->item_count = publisher.items.count;
    page->items = memory_resize(publisher.items.items, page->item_count, sizeof(Item));
    lay_out_lists(&publisher);
    move_viewers(&publisher);
    ARRAY_FREE(&publisher.owners);
    if (page->news.count) {
        page->news.capacity = page->news.count;
        page->news.items = memory_resize(page->news.items, page->news.count, sizeof(MapNews));
        qsort(page->news.items, page->news.count, sizeof(MapNews), compare_news);
    }
    for (uint32_t i = 0; i < page->news.count; i++)
        feed->maps[page->news.items[i].map].news_at = i;
    *ARRAY_ADD(&feed->pages) = page;
    feed_forget(feed, now);
}
