/* Applies what the owner side posts: ticks, worlds that open and close, the directory and notices. */
#include "base/clock.h"
#include "session/actions.h"
#include "session/pacing.h"
#include "session/token_review.h"
#include "session/waking.h"

static void open_world(Clients *clients, Inbox *inbox, const WorldOpening *opening) {
    Feed *feed = feed_new(opening->navigator, &opening->rules, opening->first_revision);
    if (clients->settings->movement_debug)
        feed_log_movement(feed);
    world_open(clients, inbox, NULL, feed, opening->epoch);
}

static void settle_sessions(ServedWorld *world, const CommittedTick *tick) {
    ARRAY_EACH (receipt, &tick->receipts) {
        Session *session = world_session(world, receipt->character_no);
        if (session && receipt->kind != RECEIPT_NOT_HERE)
            action_settle(session, receipt);
        else if (session && receipt->input_number >= session->attach_number)
            session_deliver_and_close(session);
    }
    ARRAY_EACH (character_no, &tick->departures) {
        Session *session = world_session(world, *character_no);
        if (session)
            session_deliver_and_close(session);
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
        world_announce_opening(world);
    else
        world_wake_for_commit(world, message->tick);
    world->publish_seconds += clock_seconds() - began;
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

static void close_own_world(Clients *clients, const Inbox *inbox) {
    ServedWorld *world = world_find(clients, inbox_world(inbox));
    if (world && !world->owner)
        world_close(world);
}

void clients_receive(void *clients, const OwnerMessage *message) {
    switch (message->kind) {
    case OWNER_OPENED_WORLD:
    case OWNER_COMMITTED_TICK:
        take_tick(clients, message);
        break;
    case OWNER_CLOSED_WORLD:
        close_own_world(clients, message->inbox);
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
