#include "session/waking.h"

#include "base/clock.h"
#include "session/channel.h"
#include "session/session.h"

#include <math.h>

enum { SORT_SECONDS = 4 };

typedef struct {
    uint64_t place;
    Session *session;
} PlacedSession;

static int compare_places(const void *a, const void *b) {
    uint64_t first = ((const PlacedSession *)a)->place, second = ((const PlacedSession *)b)->place;
    return (first > second) - (first < second);
}

/* Neighbours are sent the same bytes, which are still in the cache if their turns are close. */
static void sort_sessions(ServedWorld *world) {
    enum { BAND_TILES = 64 };
    ARRAY(PlacedSession) placed = {0};
    LIST_EACH (Session, session, &world->sessions, in_world) {
        Tile tile = session_character(session).tile;
        *ARRAY_ADD(&placed) =
            (PlacedSession){(uint64_t)((uint32_t)tile.y / BAND_TILES) << 32 | (uint32_t)tile.x, session};
    }
    if (placed.count)
        qsort(placed.items, placed.count, sizeof *placed.items, compare_places);
    ARRAY_EACH (each, &placed)
        list_append(&world->sessions, &each->session->in_world);
    ARRAY_FREE(&placed);
}

void world_wake(ServedWorld *world) {
    if (clock_seconds() > world->sorted_at + SORT_SECONDS) {
        world->sorted_at = clock_seconds();
        sort_sessions(world);
    }
    LIST_EACH (Session, session, &world->sessions, in_world)
        session_wake(session);
}

static void wake_overdue(Timer *timer) {
    ServedWorld *world = CONTAINER_OF(timer, ServedWorld, later_timer);
    LIST_EACH (Channel, channel, &world->later, in_later) {
        if (channel->wake_at > clock_seconds()) {
            loop_set_timer(world->clients->loop, timer, channel->wake_at);
            return;
        }
        link_remove(&channel->in_later);
        channel_wake(channel);
    }
}

/* All of a world's channels wait equally long, so a queue and one timer do. */
void channel_wake_later(Channel *channel) {
    if (!channel->session || link_is_listed(&channel->in_later))
        return;
    ServedWorld *world = channel->session->world;
    channel->wake_at = clock_seconds() + fmin(0.25, 1.25 * feed_rules(world->feed)->tick_ms / 1000);
    list_append(&world->later, &channel->in_later);
    world->later_timer.fire = wake_overdue;
    if (!world->later_timer.when.place)
        loop_set_timer(world->clients->loop, &world->later_timer, channel->wake_at);
}
