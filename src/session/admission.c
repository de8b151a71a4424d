/* The database decides whenever memory does not know. */
#include "session/admission.h"

#include "base/clock.h"
#include "session/answers.h"
#include "session/channel.h"
#include "session/delivery.h"
#include "session/holds.h"
#include "session/messages.h"
#include "session/served_world.h"
#include "session/session.h"
#include "session/token_review.h"
#include "session/world_waiting.h"

enum { CHANNELS_A_TOKEN = 256 };

/* For a deletion to be carried out or refused. */
static const double DELETION_PATIENCE_SECONDS = 3, DELETION_REST_SECONDS = 0.05;

/* It runs as a job, and may then wait for the world. */
typedef struct Lookup {
    Job job;
    Clients *clients;
    Channel *channel; /* NULL if it has gone. */
    TokenHash hash;
    int64_t token_no; /* For an edge's hold, which comes without the hash. */
    uint64_t token_notices;
    TokenHolder holder;
    bool is_waiting;
    WorldWaiter waiter;
} Lookup;

/* The edge looks the token up again, and so finds the character's world. */
static bool ends_hold(Channel *channel, const ServedWorld *world) {
    bool ends = channel->origin && channel->origin->holds->world != world;
    if (ends)
        channel_refuse(channel, (Refusal){0});
    return ends;
}

static void join(Channel *channel, Session *session) {
    if (ends_hold(channel, session->world))
        return;
    if (session->channel_count >= CHANNELS_A_TOKEN) {
        channel_refuse(channel,
                       REFUSAL(429, "rate_limited",
                               "this token has 256 polls, sockets and requests open, which is the limit"));
        return;
    }
    channel->admitting_since = 0;
    loop_cancel_timer(channel->clients->loop, &channel->timer);
    session_add_channel(session, channel);
    if (channel->kind == CHANNEL_SOCKET)
        socket_set_reading(channel->socket, true);
    if (channel->origin) {
        hold_confirm(channel);
    } else if (channel->kind == CHANNEL_POST && !channel->message_handled) {
        channel->message_handled = true;
        message_handle(channel, channel->request->body.data, channel->request->body.size);
    } else {
        channel_deliver(channel);
    }
}

static bool look_up(Job *job, Database *database, Error *error) {
    Lookup *lookup = CONTAINER_OF(job, Lookup, job);
    return (!lookup->token_no || token_read_hash(database, lookup->token_no, &lookup->hash, error)) &&
           token_find(database, &lookup->hash, lookup->clients->settings->token_seconds, &lookup->holder,
                      error);
}

static void admit_again(WorldWaiter *waiter) {
    channel_admit(CONTAINER_OF(waiter, Lookup, waiter)->channel);
}

static void wait_for_world(Lookup *lookup, Channel *channel) {
    Clients *clients = lookup->clients;
    const TokenHolder *holder = &lookup->holder;
    Error cause;
    Refusal refusal = world_refusal_at(clients, holder->world, &holder->place, &cause);
    lookup->waiter = (WorldWaiter){.world = holder->world, .opened = admit_again};
    double again_at = refusal.status == 503 ? world_waiter_begin(&lookup->waiter, clients, &holder->place,
                                                                 channel->admitting_since)
                                            : 0;
    if (!again_at) {
        channel_refuse(channel, refusal);
        return;
    }
    lookup->is_waiting = true;
    channel->lookup = lookup;
    loop_set_timer(clients->loop, &channel->timer, again_at);
}

static void wait_for_deletion(Channel *channel) {
    if (clock_seconds() < channel->admitting_since + DELETION_PATIENCE_SECONDS)
        loop_set_timer(channel->clients->loop, &channel->timer, clock_seconds() + DELETION_REST_SECONDS);
    else
        channel_refuse(channel, REFUSAL(503, "unavailable", "the character is being deleted"));
}

static void admit_holder(Lookup *lookup, Channel *channel) {
    Clients *clients = lookup->clients;
    ServedWorld *world = world_find(clients, lookup->holder.world);
    if (ends_hold(channel, world))
        return;
    if (!world) {
        wait_for_world(lookup, channel);
        return;
    }
    Session *session = session_open(world, &lookup->hash, &lookup->holder);
    if (!session) {
        channel_refuse(channel, refusal_of_token(TOKEN_REPLACED));
        return;
    }
    /* The token may have ended after it was read, with no session yet to hear of it. */
    if (lookup->token_notices != clients->token_notices) {
        token_review_add(clients, session);
        periodic_job_hurry(&clients->review);
    }
    join(channel, session);
}

static void lookup_free(Lookup *lookup) {
    link_remove(&lookup->waiter.in_waiters);
    token_holder_free(&lookup->holder);
    free(lookup);
}

static void finish_lookup(Job *job) {
    Lookup *lookup = CONTAINER_OF(job, Lookup, job);
    Channel *channel = lookup->channel;
    if (channel) {
        channel->lookup = NULL;
        if (!job->succeeded)
            channel_refuse(channel, REFUSAL(503, "unavailable", job->error.message));
        else if (lookup->holder.state != TOKEN_LIVE)
            channel_refuse(channel, refusal_of_token(lookup->holder.state));
        else if (lookup->holder.is_being_deleted)
            wait_for_deletion(channel);
        else
            admit_holder(lookup, channel);
    }
    if (!lookup->is_waiting)
        lookup_free(lookup);
}

void lookup_abandon(Lookup *lookup) {
    lookup->channel->lookup = NULL;
    lookup->channel = NULL;
    if (lookup->is_waiting)
        lookup_free(lookup);
}

bool channel_give_up_waiting(Channel *channel) {
    Refusal refusal = REFUSAL(
        503, "unavailable",
        "the session changed before this message's outcome was known; retry it with the same sequence");
    if (channel->kind != CHANNEL_SOCKET && channel->awaited.count) {
        channel_refuse(channel, refusal);
        return false;
    }
    while (channel->awaited.count)
        channel_answer_refusal(channel, channel->awaited.items[--channel->awaited.count].sequence, refusal);
    return true;
}

static Session *find_session(const Channel *channel) {
    if (!channel->origin)
        return session_find(channel->clients, &channel->hash);
    const Session *session =
        table_get(&channel->clients->sessions_by_token, VALUE_KEY(channel->origin->token_no));
    return session ? session_find(channel->clients, &session->hash) : NULL;
}

void channel_admit(Channel *channel) {
    Clients *clients = channel->clients;
    if (channel->lookup)
        lookup_abandon(channel->lookup);
    /* What waited on an earlier session can no longer be told how it ended. */
    if (!channel_give_up_waiting(channel) ||
        (channel->origin && channel->origin->was_admitted && ends_hold(channel, NULL)))
        return;
    loop_cancel_timer(clients->loop, &channel->timer);
    Session *session = find_session(channel);
    if (session) {
        join(channel, session);
        return;
    }
    if (clients->runtime->stopping) {
        channel_refuse(channel, REFUSAL(503, "unavailable", "the server is stopping"));
        return;
    }
    if (channel->kind == CHANNEL_SOCKET)
        socket_set_reading(channel->socket, false);
    if (!channel->admitting_since)
        channel->admitting_since = clock_seconds();
    channel->lookup = NEW(Lookup);
    *channel->lookup = (Lookup){.job = {.work = look_up, .finish = finish_lookup},
                                .clients = clients,
                                .channel = channel,
                                .hash = channel->hash,
                                .token_no = channel->origin ? channel->origin->token_no : 0,
                                .token_notices = clients->token_notices};
    job_pool_submit(clients->runtime->pools[POOL_SESSION], &channel->lookup->job);
}
