#include "feed/state.h"

void viewer_maps_at(const Feed *feed, Tile tile, IndexList *maps) {
    catalog_maps_in(feed->map_names.catalog, rect_within(tile, feed->rules.view_distance), maps);
}

bool viewer_watches_just(const Viewer *viewer, const IndexList *maps) {
    return maps->count == viewer->maps.count &&
           (!maps->count || memcmp(maps->items, viewer->maps.items, maps->count * sizeof *maps->items) == 0);
}

void viewer_watch(Feed *feed, Viewer *viewer, const IndexList *maps) {
    Watcher *earlier = viewer->watchers;
    viewer->watchers = maps->count ? memory_zeroed(maps->count, sizeof(Watcher)) : NULL;
    for (size_t i = 0; i < maps->count; i++) {
        viewer->watchers[i].viewer = viewer;
        list_append(&feed->maps[maps->items[i]].watchers, &viewer->watchers[i].in_map);
    }
    for (size_t i = 0; i < viewer->maps.count; i++) {
        MapView *map = &feed->maps[viewer->maps.items[i]];
        link_remove(&earlier[i].in_map);
        if (list_is_empty(&map->watchers))
            scenery_drop_text(map->scenery);
    }
    free(earlier);
    viewer->maps.count = 0;
    ARRAY_EACH (map, maps)
        *ARRAY_ADD(&viewer->maps) = *map;
}

static bool tells_watchers(const MapChanges *changed) {
    return changed->lists[DETAIL_FULL].count || changed->lists[DETAIL_RECORDS].count ||
           changed->lists[LIST_OF_RECORDS].count;
}

bool feed_visit_owed(Feed *feed, OwedVisitor *visit, void *context) {
    ARRAY_EACH (character_no, &feed->last_owners)
        visit(context, *character_no, true);
    if (!backlog_length(&feed->backlog)) /* It was too large to keep. */
        return false;
    const Page *page = feed_page(feed, feed->serial);
    if (page && page->for_everyone.count)
        return false;
    for (uint32_t i = 0; page && i < page->map_count; i++) {
        if (!tells_watchers(&page->maps[i]))
            continue;
        LIST_EACH (Watcher, watcher, &feed->maps[page->maps[i].map].watchers, in_map) {
            Viewer *viewer = watcher->viewer;
            if (viewer->visited_serial != feed->serial && viewer->last_own_serial != feed->serial)
                visit(context, viewer->character_no, false);
            viewer->visited_serial = feed->serial;
        }
    }
    return true;
}

Viewer *viewer_of(Feed *feed, Occupant *occupant, double now) {
    if (!occupant->viewer) {
        Viewer *viewer = occupant->viewer = NEW(Viewer);
        *viewer = (Viewer){.character_no = occupant->visible.profile->character_no,
                           .tile = occupant->visible.tile,
                           .first_serial = feed->serial};
        table_put(&feed->viewers, VALUE_KEY(viewer->character_no), viewer);
        viewer_maps_at(feed, viewer->tile, &feed->maps_after);
        viewer_watch(feed, viewer, &feed->maps_after);
    }
    occupant->viewer->read_at = now;
    return occupant->viewer;
}

void viewers_forget(Feed *feed, double read_before) {
    ARRAY(Viewer *) aged = {0};
    Viewer *viewer;
    for (size_t position = 0; (viewer = table_next(&feed->viewers, &position));)
        if (viewer->read_at < read_before)
            *ARRAY_ADD(&aged) = viewer;
    ARRAY_EACH (slot, &aged) {
        viewer = *slot;
        Occupant *occupant = table_get(&feed->characters_by_no, VALUE_KEY(viewer->character_no));
        if (occupant)
            occupant->viewer = NULL;
        table_remove(&feed->viewers, VALUE_KEY(viewer->character_no));
        viewer_watch(feed, viewer, &(IndexList){0});
        ARRAY_FREE(&viewer->maps);
        free(viewer);
    }
    ARRAY_FREE(&aged);
}
