#include "feed/state.h"

#include <math.h>
#include <sodium.h>

Feed *feed_new(Navigator *navigator, const Rules *rules, int64_t first_revision) {
    Feed *feed = NEW(Feed);
    const Catalog *catalog = navigator_catalog(navigator);
    feed->navigator = navigator_retain(navigator);
    feed->rules = *rules;
    feed->map_names = map_names_new(catalog);
    feed->gates.catalog = catalog;
    feed->feed_id = (uint64_t)randombytes_random() + 1;
    feed->maps = memory_zeroed(catalog->maps.count, sizeof(MapView));
    for (size_t map = 0; map < catalog->maps.count; map++)
        feed->maps[map] = (MapView){.revision = first_revision, .told = {first_revision, first_revision}};
    return feed;
}

void feed_free(Feed *feed) {
    if (!feed)
        return;
    viewers_forget(feed, INFINITY);
    view_free(feed);
    ARRAY_EACH (page, &feed->pages)
        page_free(*page);
    table_free(&feed->viewers);
    ARRAY_FREE(&feed->pages);
    ARRAY_FREE(&feed->maps_before);
    ARRAY_FREE(&feed->maps_after);
    ARRAY_FREE(&feed->own_extras);
    ARRAY_FREE(&feed->own_items);
    ARRAY_FREE(&feed->changes);
    ARRAY_FREE(&feed->sources);
    ARRAY_FREE(&feed->visible_actors);
    free(feed->maps);
    buffer_free(&feed->message);
    map_names_free(&feed->map_names);
    navigator_release(feed->navigator);
    free(feed);
}

void feed_forget(Feed *feed, double now) {
    size_t aged = 0;
    while (aged < feed->pages.count && feed->pages.items[aged]->stored_at < now - FEED_BACKLOG_SECONDS)
        page_free(feed->pages.items[aged++]);
    if (aged) {
        feed->pages.count -= aged;
        memmove(feed->pages.items, feed->pages.items + aged, feed->pages.count * sizeof(Page *));
    }
    for (size_t i = 0; i + 2 < feed->pages.count; i++)
        page_drop_encodings(feed->pages.items[i]);
    if (now > feed->viewers_checked_at + 5) {
        feed->viewers_checked_at = now;
        viewers_forget(feed, now - FEED_BACKLOG_SECONDS);
    }
}

const Rules *feed_rules(const Feed *feed) {
    return &feed->rules;
}

Navigator *feed_navigator(const Feed *feed) {
    return feed->navigator;
}

const Gates *feed_gates(const Feed *feed) {
    return &feed->gates;
}

int64_t feed_last_input_number(const Feed *feed) {
    return feed->last_input_number;
}
