#include "feed/state.h"

void viewer_maps_at(const Feed *feed, Tile tile, IndexList *maps) {
    catalog_maps_in(feed->map_names.catalog, rect_within(tile, feed->rules.view_distance), maps);
}

void viewer_watch(Feed *feed, Viewer *viewer, const IndexList *maps) {
    ARRAY_EACH (map, &viewer->maps)
        feed->maps[*map].watcher_count--;
    viewer->maps.count = 0;
    ARRAY_EACH (map, maps) {
        feed->maps[*map].watcher_count++;
        *ARRAY_ADD(&viewer->maps) = *map;
    }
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
