#include "session/pacing.h"

#include "base/clock.h"
#include "session/channel.h"
#include "session/waking.h"

static const double BATCH_INTERVAL_SECONDS = 0.02;

typedef struct {
    ServedWorld *world;
    double now;
} Waker;

bool channel_hold_back(Channel *channel, double now) {
    double due = channel->sent_at + BATCH_INTERVAL_SECONDS;
    if (now >= due)
        return false;
    if (!channel->timer.when.place || due < channel->timer.when.due)
        loop_set_timer(channel->clients->loop, &channel->timer, due);
    return true;
}

static void wake_session(Session *session, bool own, double now) {
    LIST_EACH (Channel, channel, &session->channels, in_session)
        if (!channel->origin && (own || !channel_hold_back(channel, now)))
            channel_wake(channel);
}

static void wake_character(void *context, int64_t character_no, bool own) {
    const Waker *waker = context;
    Session *session = world_session(waker->world, character_no);
    if (session)
        wake_session(session, own, waker->now);
}

void world_wake_for_commit(ServedWorld *world, const CommittedTick *tick) {
    if (!tick->changes.count)
        return;
    if (tick->is_step) {
        world_wake(world);
        return;
    }
    Waker waker = {world, clock_seconds()};
    if (!feed_visit_owed(world->feed, wake_character, &waker))
        LIST_EACH (Session, session, &world->sessions, in_world)
            wake_session(session, false, waker.now);
    /* One who has just become present may be no viewer yet, and waits for its snapshot. */
    ARRAY_EACH (change, &tick->changes)
        if (change->kind == CHANGE_ENTERED && change->other_map == NO_MAP && change->character_no)
            wake_character(&waker, change->character_no, true);
}
