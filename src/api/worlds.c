/* What other threads post about the worlds arrives here. */
#include "api/worlds.h"

#include "api/answers.h"
#include "api/channel.h"
#include "api/chores.h"
#include "api/delivery.h"
#include "api/messages.h"
#include "api/session.h"
#include "api/stream_runner.h"
#include "api/waking.h"
#include "base/clock.h"

ServedWorld *world_find(const Api *api, const char *name) {
    return table_get(&api->worlds, TEXT_KEY(name));
}

static const WorldEntry *find_entry(const Api *api, const char *name) {
    return api->directory ? directory_find(api->directory, name) : NULL;
}

const char *world_url(const Api *api, const char *name) {
    const WorldEntry *entry = world_find(api, name) ? NULL : find_entry(api, name);
    return entry && entry->owner_url ? entry->owner_url : api_url(api);
}

static bool lease_has_ended(const Api *api) {
    return clock_seconds() >= api->directory->lease_ends_at;
}

bool world_may_be_stale(const ServedWorld *world) {
    const Api *api = world->api;
    const WorldEntry *entry = find_entry(api, inbox_world(world->inbox));
    return api->database_fault || lease_has_ended(api) || !entry ||
           (entry->claimant_id != api->server_id && entry->epoch >= world->epoch);
}

/* Cut off from the database, a server cannot learn who took its world. Waiting polls and sockets would never
 * hear of it, so they are sent to look: later if it knew of no other server. */
void world_dismiss_if_adrift(ServedWorld *world) {
    enum { LONE_PATIENCE_SECONDS = 30 };
    const WorldEntry *entry = find_entry(world->api, inbox_world(world->inbox));
    Error reason;
    double patience = entry && entry->least_other_load >= 0 ? 0 : LONE_PATIENCE_SECONDS;
    if (clock_seconds() < world->api->directory->lease_ends_at + patience || !world_is_paused(world, &reason))
        return;
    LIST_EACH (Session, session, &world->sessions, in_world)
        LIST_EACH (Channel, channel, &session->channels, in_session)
            channel_refuse(channel, REFUSAL(503, "unavailable", reason.message));
}

bool world_is_paused(const ServedWorld *world, Error *reason) {
    if (world->api->stopping)
        error_set(reason, "the server is stopping");
    else if (world->api->database_fault)
        error_set(reason, "%s", world->api->database_fault);
    else if (world_may_be_stale(world))
        error_set(reason, "this server's lease was not renewed in time, and another may have taken over");
    else if (!inbox_is_paused(world->inbox, reason))
        return false;
    error_prefix(reason, "world \"%s\" is paused", inbox_world(world->inbox));
    return true;
}

Refusal world_refusal(const Api *api, const char *name, Error *cause) {
    const WorldEntry *entry = find_entry(api, name);
    if (entry && entry->owner_id && entry->owner_id != api->server_id && !api->database_fault) {
        error_set(cause, "world \"%s\" is on another server", name);
        return (Refusal){421, "wrong_server", cause->message, entry->owner_url, NULL};
    }
    error_set(cause, "world \"%s\" is not being served: %s", name,
              api->database_fault ? api->database_fault
              : !api->directory   ? "the server is starting"
              : !entry            ? "it has not been imported"
              : entry->owner_id   ? "it is loading"
                                  : "no server has taken it yet");
    return REFUSAL(503, "unavailable", cause->message);
}

/* Before a session goes, its clients get what is owed. */
static void deliver_and_close(Session *session) {
    LIST_EACH (Channel, channel, &session->channels, in_session) {
        if (channel->api->stopping)
            channel_deliver_last(channel);
        else
            channel_deliver(channel);
    }
    session_close(session);
}

Session *world_session(const ServedWorld *world, int64_t character_no) {
    Session *session = table_get(&world->api->sessions_by_character, VALUE_KEY(character_no));
    return session && session->world == world ? session : NULL;
}

static ServedWorld *open_world(Api *api, Inbox *inbox, const Opening *opening) {
    ServedWorld *world = world_find(api, inbox_world(inbox));
    if (!world) {
        world = NEW(ServedWorld);
        *world = (ServedWorld){.api = api, .inbox = inbox_retain(inbox), .streams = stream_set_new()};
        world->stream_runner = stream_runner_new(world);
        table_put(&api->worlds, TEXT_KEY(inbox_world(inbox)), world);
    }
    world->epoch = opening->epoch;
    feed_free(world->feed);
    world->feed = feed_new(opening->navigator, &opening->rules, opening->first_revision);
    navigator_release(opening->navigator);
    LIST_EACH (Session, session, &world->sessions, in_world)
        session_attach(session);
    return world;
}

static void settle_sessions(ServedWorld *world, const Tick *tick) {
    ARRAY_EACH (receipt, &tick->receipts) {
        Session *session = world_session(world, receipt->character_no);
        if (session && receipt->kind != RECEIPT_NOT_HERE)
            message_settle(session, receipt);
        else if (session && receipt->input_number >= session->attach_number)
            deliver_and_close(session);
    }
    ARRAY_EACH (transfer, &tick->transfers) {
        Session *session = world_session(world, transfer->character_no);
        if (session)
            deliver_and_close(session);
    }
}

typedef struct {
    Api *api;
    Inbox *inbox;
    Opening opening;
    CommittedTick *committed;
    Directory *directory;
    char *text;
} Letter;

static void post(Letter letter, void (*take)(void *letter)) {
    loop_post(letter.api->loop, take, memory_copy(&letter, sizeof letter));
}

static void take_tick(void *context) {
    Letter *letter = context;
    Api *api = letter->api;
    double began = clock_seconds();
    ServedWorld *world = letter->opening.navigator ? open_world(api, letter->inbox, &letter->opening)
                                                   : world_find(api, inbox_world(letter->inbox));
    const Tick *tick = committed_tick_contents(letter->committed);
    feed_publish(world->feed, letter->committed, began);
    settle_sessions(world, tick);
    if (tick->changes.count || letter->opening.navigator)
        world_wake(world);
    if (tick->has_deletions)
        chore_hurry(&api->upkeep);
    committed_tick_free(letter->committed);
    world->publish_seconds += clock_seconds() - began;
    inbox_release(letter->inbox);
    free(letter);
}

void api_post_tick(Api *api, Inbox *inbox, const Opening *opening, CommittedTick *committed) {
    post((Letter){.api = api,
                  .inbox = inbox_retain(inbox),
                  .opening = opening ? *opening : (Opening){0},
                  .committed = committed},
         take_tick);
}

static void close_world(void *context) {
    Letter *letter = context;
    ServedWorld *world = world_find(letter->api, inbox_world(letter->inbox));
    if (world) {
        table_remove(&letter->api->worlds, TEXT_KEY(inbox_world(world->inbox)));
        for (Session *session; (session = LIST_FIRST_OF(&world->sessions, Session, in_world));)
            deliver_and_close(session);
        loop_cancel_timer(letter->api->loop, &world->later_timer);
        stream_runner_close(world->stream_runner);
        feed_free(world->feed);
        stream_set_free(world->streams);
        inbox_release(world->inbox);
        free(world);
    }
    inbox_release(letter->inbox);
    free(letter);
}

void api_post_world_closed(Api *api, Inbox *inbox) {
    post((Letter){.api = api, .inbox = inbox_retain(inbox)}, close_world);
}

static void take_directory(void *context) {
    Letter *letter = context;
    Api *api = letter->api;
    bool snapshots_waited = api->database_fault || (api->directory && lease_has_ended(api));
    ServedWorld *world;
    for (size_t position = 0; snapshots_waited && (world = table_next(&api->worlds, &position));)
        world_wake(world);
    if (letter->directory) {
        directory_release(api->directory);
        api->directory = letter->directory;
    }
    free(api->database_fault);
    api->database_fault = letter->text;
    free(letter);
}

void api_post_directory(Api *api, Directory *directory, const char *fault) {
    post((Letter){.api = api, .directory = directory, .text = text_copy(fault)}, take_directory);
}

static void take_notice(void *context) {
    Letter *letter = context;
    Api *api = letter->api;
    if (letter->text[0] == 't') {
        int64_t token_no = strtoll(letter->text + 1, NULL, 10);
        Session *session = table_get(&api->sessions_by_token, VALUE_KEY(token_no));
        api->token_notices++;
        if (session)
            session_doubt(session);
    } else if (letter->text[0] == 's') {
        ServedWorld *world = world_find(api, letter->text + 1);
        if (world)
            stream_runner_refresh(world->stream_runner, NULL);
    } else if (letter->text[0] == 'r') {
        api->token_notices++;
        review_all(api);
    }
    free(letter->text);
    free(letter);
}

void api_post_notice(Api *api, char *notice) {
    post((Letter){.api = api, .text = notice}, take_notice);
}
