#include "session/clients.h"

#include "base/clock.h"
#include "session/channel.h"
#include "session/delivery.h"
#include "session/served_world.h"
#include "session/token_review.h"

#include <math.h>

/* Between two slices, requests that have just arrived get their turn. */
static const double DELIVERY_SLICE_SECONDS = 0.002;

/* libmicrohttpd looks at every waiting request whenever it resumes some, so slices must be few; and it holds
 * all of a slice's answers at once, so they must be small. */
enum { POLLS_PER_SLICE = 512, MOST_SLICES_OF_POLLS = 32 };

/* One huge answer must not keep its memory for good. */
static void trim_scratch(Buffer *scratch) {
    if (scratch->capacity > (size_t)2 * BATCH_ENOUGH_BYTES)
        buffer_free(scratch);
}

static void age_feeds(Timer *timer) {
    Clients *clients = CONTAINER_OF(timer, Clients, second_timer);
    ServedWorld *world;
    for (size_t position = 0; (world = table_next(&clients->worlds, &position));) {
        feed_forget(world->feed, clock_seconds());
        world_dismiss_if_cut_off(world);
    }
    action_budgets_forget(&clients->action_budgets, clock_seconds());
    trim_scratch(&clients->batch.bytes);
    trim_scratch(&clients->text);
    loop_set_timer(clients->loop, timer, clock_seconds() + 1);
}

Clients *clients_new(Runtime *runtime, StreamHooks stream_hooks) {
    Clients *clients = NEW(Clients);
    *clients = (Clients){.runtime = runtime,
                         .loop = runtime->loop,
                         .settings = runtime->settings,
                         .stream_hooks = stream_hooks,
                         .second_timer = {.fire = age_feeds}};
    /* Above any that an earlier server stored with an unfinished action. */
    clients->input_number = (int64_t)(clock_unix_seconds() * 1e6);
    token_review_start(clients);
    age_feeds(&clients->second_timer);
    return clients;
}

void clients_deliver_slice(Clients *clients) {
    double until = clock_seconds() + DELIVERY_SLICE_SECONDS;
    size_t most = POLLS_PER_SLICE + clients->channel_counts[CHANNEL_POLL] / MOST_SLICES_OF_POLLS;
    for (size_t recalled = 0; recalled < most && !list_is_empty(&clients->due) && clock_seconds() < until;) {
        Channel *channel = LIST_FIRST_OF(&clients->due, Channel, in_due);
        if (channel_recall(channel))
            recalled++;
        else
            channel_deliver(channel);
    }
}

void clients_dismiss(Clients *clients) {
    periodic_job_cancel(&clients->review);
    loop_cancel_timer(clients->loop, &clients->second_timer);
    for (Channel *channel; (channel = LIST_FIRST_OF(&clients->channels, Channel, in_clients));)
        channel_deliver_last(channel);
}

void clients_free(Clients *clients) {
    action_budgets_forget(&clients->action_budgets, INFINITY);
    table_free(&clients->worlds);
    table_free(&clients->sessions_by_hash);
    table_free(&clients->sessions_by_token);
    table_free(&clients->sessions_by_character);
    buffer_free(&clients->batch.bytes);
    buffer_free(&clients->text);
    buffer_free(&clients->packets);
    ARRAY_FREE(&clients->reviews);
    ARRAY_FREE(&clients->reviews_running);
    ARRAY_FREE(&clients->barred);
    ARRAY_FREE(&clients->goals);
    free(clients);
}
