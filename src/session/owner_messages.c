/* Applies what the owner side posts: ticks, worlds that open and close, the directory and notices. */
#include "base/clock.h"
#include "session/actions.h"
#include "session/delivery.h"
#include "session/pacing.h"
#include "session/token_review.h"
#include "session/waking.h"
#include "session/world_waiting.h"

/* Before a session goes, its clients get what is owed. */
static void deliver_and_close(Session *session) {
    LIST_EACH (Channel, channel, &session->channels, in_session) {
        if (channel->clients->runtime->stopping)
            channel_deliver_last(channel);
        else
            channel_deliver(channel);
    }
    session_close(session);
}

static void open_world(Clients *clients, Inbox *inbox, const WorldOpening *opening) {
    ServedWorld *world = world_find(clients, inbox_world(inbox));
    if (!world) {
        world = NEW(ServedWorld);
        *world = (ServedWorld){.clients = clients, .inbox = inbox_retain(inbox), .streams = stream_set_new()};
        clients->stream_hooks.opened(clients->stream_hooks.context, world);
        table_put(&clients->worlds, TEXT_KEY(inbox_world(inbox)), world);
    }
    world->epoch = opening->epoch;
    feed_free(world->feed);
    world->feed = feed_new(opening->navigator, &opening->rules, opening->first_revision);
    if (clients->settings->movement_debug)
        feed_log_movement(world->feed);
    LIST_EACH (Session, session, &world->sessions, in_world)
        session_attach(session);
}

static void settle_sessions(ServedWorld *world, const CommittedTick *tick) {
    ARRAY_EACH (receipt, &tick->receipts) {
        Session *session = world_session(world, receipt->character_no);
        if (session && receipt->kind != RECEIPT_NOT_HERE)
            action_settle(session, receipt);
        else if (session && receipt->input_number >= session->attach_number)
            deliver_and_close(session);
    }
    ARRAY_EACH (character_no, &tick->departures) {
        Session *session = world_session(world, *character_no);
        if (session)
            deliver_and_close(session);
    }
}

static void take_tick(Clients *clients, const OwnerMessage *message) {
    double began = clock_seconds();
    if (message->opening)
        open_world(clients, message->inbox, message->opening);
    ServedWorld *world = world_find(clients, inbox_world(message->inbox));
    feed_publish(world->feed, message->tick, began);
    settle_sessions(world, message->tick);
    if (message->opening)
        world_wake(world);
    else
        world_wake_for_commit(world, message->tick);
    world->publish_seconds += clock_seconds() - began;
    if (message->opening)
        world_waiters_resume(clients, inbox_world(message->inbox));
}

static void close_world(Clients *clients, const char *name) {
    ServedWorld *world = world_find(clients, name);
    if (!world)
        return;
    table_remove(&clients->worlds, TEXT_KEY(name));
    for (Session *session; (session = LIST_FIRST_OF(&world->sessions, Session, in_world));)
        deliver_and_close(session);
    loop_cancel_timer(clients->loop, &world->later_timer);
    clients->stream_hooks.closing(world);
    if (feed_rules(world->feed)->is_created) {
        TickStats stats = inbox_stats(world->inbox);
        tick_stats_add_counts(&clients->runtime->closed_worlds_stats, &stats);
        clients->runtime->closed_worlds_publish_seconds += world->publish_seconds;
    }
    feed_free(world->feed);
    stream_set_free(world->streams);
    inbox_release(world->inbox);
    free(world);
}

static void take_directory(Clients *clients, Directory *directory, const char *fault) {
    Runtime *runtime = clients->runtime;
    bool snapshots_waited =
        runtime->database_fault || (runtime->directory && directory_lease_has_ended(runtime->directory));
    ServedWorld *world;
    for (size_t position = 0; snapshots_waited && (world = table_next(&clients->worlds, &position));)
        world_wake(world);
    if (directory) {
        directory_release(runtime->directory);
        runtime->directory = directory_retain(directory);
    }
    free(runtime->database_fault);
    runtime->database_fault = text_copy(fault);
}

static void take_notice(Clients *clients, NoticeKind kind, const char *subject) {
    if (kind == NOTICE_TOKEN_ENDED) {
        int64_t token_no = strtoll(subject, NULL, 10);
        Session *session = table_get(&clients->sessions_by_token, VALUE_KEY(token_no));
        clients->token_notices++;
        if (session)
            session_recheck(session);
    } else if (kind == NOTICE_STREAMS) {
        ServedWorld *world = world_find(clients, subject);
        if (world)
            clients->stream_hooks.changed(world);
    } else if (kind == NOTICE_SOME_MISSED) {
        clients->token_notices++;
        token_review_all(clients);
        ServedWorld *world;
        for (size_t position = 0; (world = table_next(&clients->worlds, &position));)
            clients->stream_hooks.changed(world);
    }
}

void clients_receive(void *clients, const OwnerMessage *message) {
    switch (message->kind) {
    case OWNER_OPENED_WORLD:
    case OWNER_COMMITTED_TICK:
        take_tick(clients, message);
        break;
    case OWNER_CLOSED_WORLD:
        close_world(clients, inbox_world(message->inbox));
        break;
    case OWNER_READ_DIRECTORY:
    case OWNER_LOST_DATABASE:
        take_directory(clients, message->directory, message->text);
        break;
    case OWNER_HEARD_NOTICE:
        take_notice(clients, message->notice, message->text);
        break;
    }
}
