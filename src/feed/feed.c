#include "feed/state.h"

#include <math.h>
#include <sodium.h>

Feed *feed_new(Navigator *navigator, const Rules *rules, int64_t first_revision) {
    Feed *feed = NEW(Feed);
    const Catalog *catalog = navigator_catalog(navigator);
    feed->landscape = landscape_new(navigator);
    feed->most_backlog_bytes = FEED_BACKLOG_BYTES;
    feed->rules = *rules;
    feed->first_revision = first_revision;
    feed->map_names = map_names_new(catalog);
    feed->gates.catalog = catalog;
    feed->feed_id = (uint64_t)randombytes_random() + 1;
    feed->maps = memory_zeroed(catalog->maps.count, sizeof(MapView));
    for (size_t map = 0; map < catalog->maps.count; map++)
        feed->maps[map] = (MapView){.revision = first_revision, .told = {first_revision, first_revision}};
    return feed;
}

/* Every world is sent the same definitions, so the feeds share one copy of the newest. */
static struct {
    Definitions *definitions;
    size_t user_count;
} newest;

static void drop_definitions(Feed *feed) {
    if (feed->definitions && feed->definitions == newest.definitions && --newest.user_count == 0)
        newest.definitions = NULL;
    definitions_release(feed->definitions);
}

void feed_set_definitions(Feed *feed, const char *json) {
    drop_definitions(feed);
    if (newest.definitions && strcmp(definitions_json(newest.definitions), json) == 0) {
        feed->definitions = definitions_retain(newest.definitions);
        newest.user_count++;
    } else {
        feed->definitions = newest.definitions = definitions_from_json(json);
        newest.user_count = 1;
    }
    definitions_apply(feed->definitions, feed->landscape);
}

void feed_free(Feed *feed) {
    if (!feed)
        return;
    viewers_forget(feed, INFINITY);
    view_free(feed);
    scenery_free(feed);
    backlog_free(&feed->backlog);
    drop_definitions(feed);
    table_free(&feed->viewers);
    ARRAY_FREE(&feed->last_owners);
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
    landscape_free(feed->landscape);
    free(feed);
}

void feed_limit_backlog(Feed *feed, size_t most_bytes) {
    feed->most_backlog_bytes = most_bytes;
}

void feed_forget(Feed *feed, double now) {
    backlog_trim(&feed->backlog, feed->serial, feed->most_backlog_bytes, now);
    if (now > feed->viewers_checked_at + 5) {
        buffer_free(&feed->message); /* It may have grown large for one message. */
        feed->viewers_checked_at = now;
        viewers_forget(feed, now - FEED_BACKLOG_SECONDS);
    }
}

const Rules *feed_rules(const Feed *feed) {
    return &feed->rules;
}

Navigator *feed_navigator(const Feed *feed) {
    return landscape_navigator(feed->landscape);
}

const Definitions *feed_definitions(const Feed *feed) {
    return feed->definitions;
}

Mover feed_mover(const Feed *feed, const Profile *profile, const IndexList *barred) {
    MovementId movement = landscape_movement_id(feed->landscape, profile->movement);
    return (Mover){feed->landscape, movement == NO_MOVEMENT ? MOVEMENT_WALK : movement, barred,
                   feed->rules.avoid_portals};
}

const Gates *feed_gates(const Feed *feed) {
    return &feed->gates;
}

int64_t feed_first_revision(const Feed *feed) {
    return feed->first_revision;
}

int64_t feed_last_input_number(const Feed *feed) {
    return feed->last_input_number;
}
