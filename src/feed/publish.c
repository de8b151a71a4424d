/* Applies a committed tick to the view, and keeps as a page the changes that some viewer may ask for. */
#include "feed/state.h"

/* An item's place in one of a map's lists, or with NO_MAP in the list for everyone. */
typedef struct {
    uint32_t item, map, list;
} ListEntry;

typedef struct {
    Feed *feed;
    const CommittedTick *tick;
    Page *page;
    Profile *profile; /* Of whom the change at hand is about. */
    Buffer texts;
    ARRAY(MapChanges) maps;
    ARRAY(Item) items;
    ARRAY(Viewer *) owners; /* For each item: whom it is about, or NULL. */
    ARRAY(ListEntry) entries;
} Publisher;

static MapChanges *changes_of(Publisher *publisher, uint32_t map) {
    MapView *view = &publisher->feed->maps[map];
    Page *page = publisher->page;
    if (view->changed_serial != page->serial) {
        view->changed_serial = page->serial;
        view->changes_at = (uint32_t)publisher->maps.count;
        *ARRAY_ADD(&publisher->maps) = (MapChanges){
            .map = map, .since_revision = view->told[DETAIL_RECORDS], .revision = view->told[DETAIL_RECORDS]};
    }
    return &publisher->maps.items[view->changes_at];
}

static ItemList *list_of(Publisher *publisher, ListEntry entry) {
    return entry.map == NO_MAP ? &publisher->page->for_everyone
                               : &changes_of(publisher, entry.map)->lists[entry.list];
}

static void file(Publisher *publisher, ListEntry entry) {
    *ARRAY_ADD(&publisher->entries) = entry;
    list_of(publisher, entry)->count++;
}

/* All lists share one array, now that their sizes are known. Each is filled from its end. */
static void lay_out_lists(Publisher *publisher) {
    Page *page = publisher->page;
    uint32_t end = page->for_everyone.first = page->for_everyone.count;
    ARRAY_EACH (changed, &publisher->maps)
        for (size_t list = 0; list < LISTS_A_MAP; list++)
            changed->lists[list].first = end += changed->lists[list].count;
    page->indexes = memory_resize(NULL, end, sizeof *page->indexes);
    page->bytes += end * sizeof *page->indexes;
    for (size_t i = publisher->entries.count; i--;) {
        ListEntry entry = publisher->entries.items[i];
        page->indexes[--list_of(publisher, entry)->first] = entry.item;
    }
    ARRAY_FREE(&publisher->entries);
}

/* Returns where it starts in the page's texts. */
static size_t keep_text(Publisher *publisher, const Change *change) {
    Buffer *texts = &publisher->texts;
    size_t at = texts->size;
    if (change->kind == CHANGE_TILES)
        return scenery_write_runs(publisher->feed, texts, publisher->tick, change);
    if (change->kind == CHANGE_DEFINITIONS) {
        buffer_add_integer(texts, definitions_version(publisher->feed->definitions));
        buffer_add_byte(texts, '\0');
        return at;
    }
    const char *text = publisher->tick->texts.data + change->text_at;
    buffer_add(texts, text, change_text_size(change, text));
    return at;
}

static uint32_t keep(Publisher *publisher, const Change *change, Viewer *owner, int64_t since_revision) {
    Item *item = ARRAY_ADD(&publisher->items);
    *item = (Item){
        .change = *change, .profile = profile_retain(publisher->profile), .since_revision = since_revision};
    *ARRAY_ADD(&publisher->owners) = owner;
    if (owner)
        owner->kept_serial = publisher->page->serial;
    if (change_has_text(change) || change->kind == CHANGE_TILES)
        item->change.text_at = keep_text(publisher, change);
    if (publisher->profile && change_has_profile(change))
        publisher->page->bytes += strlen(publisher->profile->about_json);
    return (uint32_t)publisher->items.count - 1;
}

/* Most steps in free motion are told to nobody, and matter only if they change what their owner watches. */
static bool leaves_view_alone(Feed *feed, const Viewer *viewer, Tile tile) {
    if (viewer->kept_serial == feed->serial) /* An earlier item of this tick may move it. */
        return false;
    viewer_maps_at(feed, tile, &feed->maps_after);
    return viewer_watches_just(viewer, &feed->maps_after);
}

static void file_on_map(Publisher *publisher, const Change *change, Viewer *owner) {
    MapView *view = &publisher->feed->maps[change->map];
    bool is_movement = change->kind == CHANGE_MOVED || change->kind == CHANGE_RECORD;
    bool in_full = change->kind != CHANGE_RECORD && !publisher->feed->rules.free_motion;
    bool in_records = !is_movement || change->new_record;
    if (owner && !in_full && !in_records && change->status == STATUS_STEPPING &&
        leaves_view_alone(publisher->feed, owner, change->tile))
        return;
    if (change->hidden) { /* It is in no list that others read, and changes nothing that they are told. */
        if (owner) {
            changes_of(publisher, change->map);
            keep(publisher, change, owner, view->told[DETAIL_FULL]);
        }
        return;
    }
    if (owner || (!list_is_empty(&view->watchers) && (in_full || in_records))) {
        MapChanges *changed = changes_of(publisher, change->map);
        uint32_t item = keep(publisher, change, owner, view->told[DETAIL_FULL]);
        if (in_full)
            file(publisher, (ListEntry){item, change->map, DETAIL_FULL});
        if (in_records) {
            file(publisher, (ListEntry){item, change->map, is_movement ? LIST_OF_RECORDS : DETAIL_RECORDS});
            changed->revision = change->revision;
            changed->has_implied |= change->implied;
        }
    }
    for (Detail detail = DETAIL_FULL; detail < DETAIL_COUNT; detail++) {
        if (detail == DETAIL_FULL ? in_full : in_records) {
            view->told[detail] = change->revision;
            view->told_serial[detail] = publisher->page->serial;
        }
    }
}

static void file_change(Publisher *publisher, const Change *change) {
    Feed *feed = publisher->feed;
    if (change->kind == CHANGE_MOVED && change->restated) {
        view_restore_ending(feed, change);
        return;
    }
    const Occupant *occupant = view_apply(feed, publisher->tick, change);
    Viewer *owner = occupant ? occupant->viewer : table_get(&feed->viewers, VALUE_KEY(change->character_no));
    publisher->profile = occupant ? occupant->visible.profile : NULL;
    if (feed->logs_movement && occupant)
        movement_log(feed, change, publisher->profile);
    if (change_has_map(change))
        file_on_map(publisher, change, owner);
    else if (change->kind >= CHANGE_WORLD_MESSAGE && feed->viewers.count)
        file(publisher, (ListEntry){keep(publisher, change, NULL, 0), NO_MAP, 0});
    else if (owner)
        keep(publisher, change, owner, 0);
    view_finish_change(feed, change);
}

static void keep_state(Publisher *publisher, uint32_t map) {
    MapChanges *changed = changes_of(publisher, map);
    if (changed->state)
        return;
    Feed *feed = publisher->feed;
    KeptState *state = changed->state = NEW(KeptState);
    VisibleActors *listed = &feed->visible_actors;
    view_list(feed, map, listed);
    size_t size = listed->count * sizeof(VisibleActor);
    *state = (KeptState){feed->maps[map].revision,
                         scenery_text(feed, map),
                         {size ? memory_copy(listed->items, size) : NULL, listed->count, listed->count}};
    ARRAY_EACH (visible, &state->actors)
        profile_retain(visible->profile);
    publisher->page->bytes += sizeof *state + size;
    if (state->scenery) {
        publisher->page->bytes += state->scenery->in_backlog ? 0 : state->scenery->size;
        state->scenery->in_backlog = true;
        state->scenery->references++;
    }
}

static void move_viewers(Publisher *publisher) {
    Feed *feed = publisher->feed;
    Item *items = publisher->items.items;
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
        if (!publisher->tick->is_step)
            *ARRAY_ADD(&feed->last_owners) = viewer->character_no;
        viewer_maps_at(feed, viewer->tile, &feed->maps_after);
        if (viewer_watches_just(viewer, &feed->maps_after))
            continue;
        ARRAY_EACH (map, &feed->maps_after)
            if (!index_list_has(&viewer->maps, *map))
                keep_state(publisher, *map);
        viewer_watch(feed, viewer, &feed->maps_after);
    }
}

static int compare_maps(const void *a, const void *b) {
    uint32_t first = ((const MapChanges *)a)->map, second = ((const MapChanges *)b)->map;
    return (first > second) - (first < second);
}

/* Gives the page what the publisher has gathered, with no room to spare. */
static void fill_page(Publisher *publisher) {
    Page *page = publisher->page;
    lay_out_lists(publisher);
    move_viewers(publisher);
    ARRAY_FREE(&publisher->owners);
    page->item_count = (uint32_t)publisher->items.count;
    page->items = memory_resize(publisher->items.items, page->item_count, sizeof(Item));
    page->map_count = (uint32_t)publisher->maps.count;
    page->maps = memory_resize(publisher->maps.items, page->map_count, sizeof(MapChanges));
    qsort(page->maps, page->map_count, sizeof(MapChanges), compare_maps);
    for (uint32_t i = 0; i < page->map_count; i++)
        publisher->feed->maps[page->maps[i].map].changes_at = i;
    if (publisher->texts.data)
        page->texts = memory_resize(publisher->texts.data, publisher->texts.size, 1);
    page->bytes += sizeof *page + page->item_count * sizeof(Item) + page->map_count * sizeof(MapChanges) +
                   publisher->texts.size;
}

static bool publish(Feed *feed, const CommittedTick *tick, double now, bool checks) {
    Page page = {.serial = ++feed->serial, .tick = tick->number, .tick_time = tick->time};
    feed->tick = tick->number;
    feed->tick_time = tick->time;
    feed->last_input_number = tick->last_input_number;
    feed->last_owners.count = 0;
    if (tick->is_step && tick->changes.count)
        feed->step_serial = feed->serial;

    Publisher publisher = {.feed = feed, .tick = tick, .page = &page};
    bool fits = true;
    ARRAY_EACH (change, &tick->changes)
        if ((fits = fits && (!checks || change_fits(feed, tick, change))))
            file_change(&publisher, change);
    ARRAY_EACH (status, &tick->statuses)
        view_apply_status(feed, tick, status);
    if (publisher.items.count)
        fill_page(&publisher);
    backlog_add(&feed->backlog, publisher.items.count ? memory_copy(&page, sizeof page) : NULL, now);
    feed_forget(feed, now);
    return fits;
}

void feed_publish(Feed *feed, const CommittedTick *tick, double now) {
    publish(feed, tick, now, false);
}

bool feed_publish_checked(Feed *feed, const CommittedTick *tick, double now) {
    return publish(feed, tick, now, true);
}
