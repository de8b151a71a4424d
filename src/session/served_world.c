#include "session/served_world.h"

#include "base/clock.h"
#include "session/channel.h"
#include "session/waking.h"
#include "session/world_waiting.h"

ServedWorld *world_open(Clients *clients, Inbox *inbox, Peer *owner, Feed *feed, int64_t epoch) {
    ServedWorld *world = world_find(clients, inbox_world(inbox));
    if (!world) {
        world = NEW(ServedWorld);
        *world = (ServedWorld){
            .clients = clients, .inbox = inbox_retain(inbox), .owner = owner, .streams = stream_set_new()};
        clients->stream_hooks.opened(clients->stream_hooks.context, world);
        table_put(&clients->worlds, TEXT_KEY(inbox_world(inbox)), world);
    }
    world->epoch = epoch;
    world->is_linked = true;
    feed_free(world->feed);
    world->feed = feed;
    LIST_EACH (Session, session, &world->sessions, in_world)
        session_attach(session);
    return world;
}

void world_announce_opening(ServedWorld *world) {
    world_wake(world);
    world_waiters_resume(world->clients, inbox_world(world->inbox));
}

void world_close(ServedWorld *world) {
    Clients *clients = world->clients;
    table_remove(&clients->worlds, TEXT_KEY(inbox_world(world->inbox)));
    for (Session *session; (session = LIST_FIRST_OF(&world->sessions, Session, in_world));)
        session_deliver_and_close(session);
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

ServedWorld *world_find(const Clients *clients, const char *name) {
    return table_get(&clients->worlds, TEXT_KEY(name));
}

static const WorldEntry *find_entry(const Clients *clients, const char *name) {
    return clients->runtime->directory ? directory_find(clients->runtime->directory, name) : NULL;
}

const char *world_url(const Clients *clients, const char *name) {
    const WorldEntry *entry = clients->relay || world_find(clients, name) ? NULL : find_entry(clients, name);
    return entry && entry->owner_url ? entry->owner_url : runtime_url(clients->runtime);
}

/* NULL unless it is another, live server's. */
static const char *url_of_other(const Clients *clients, int64_t server_id) {
    const Runtime *runtime = clients->runtime;
    return runtime->directory && server_id != runtime->server_id
               ? directory_server_url(runtime->directory, server_id)
               : NULL;
}

const char *world_url_at(const Clients *clients, const char *name, int64_t claimant_id) {
    const char *url = clients->relay || world_find(clients, name) ? NULL : url_of_other(clients, claimant_id);
    return url ? url : runtime_url(clients->runtime);
}

/* After a lease has lapsed, the directory lists this server's created worlds too. */
bool world_may_be_stale(const ServedWorld *world) {
    if (world->owner)
        return !world->is_linked;
    const Clients *clients = world->clients;
    const WorldEntry *entry = find_entry(clients, inbox_world(world->inbox));
    return clients->runtime->database_fault || directory_lease_has_ended(clients->runtime->directory) ||
           (entry ? entry->claimant_id != clients->runtime->server_id && entry->epoch >= world->epoch
                  : !feed_rules(world->feed)->is_created);
}

/* Cut off from the database, a server cannot learn who took its world. Waiting polls and sockets would never
 * hear of it, so they are sent to look: later if it knew of no other server. */
void world_dismiss_if_cut_off(ServedWorld *world) {
    enum { LONE_PATIENCE_SECONDS = 30 };
    if (world->owner)
        return;
    const WorldEntry *entry = find_entry(world->clients, inbox_world(world->inbox));
    Error reason;
    bool has_rival =
        entry ? entry->least_other_load >= 0 : world->clients->runtime->directory->servers.count > 1;
    double patience = has_rival ? 0 : LONE_PATIENCE_SECONDS;
    if (clock_seconds() < world->clients->runtime->directory->lease_ends_at + patience ||
        !world_is_paused(world, &reason))
        return;
    LIST_EACH (Session, session, &world->sessions, in_world)
        LIST_EACH (Channel, channel, &session->channels, in_session)
            channel_refuse(channel, REFUSAL(503, "unavailable", reason.message));
}

bool world_is_paused(const ServedWorld *world, Error *reason) {
    if (world->owner && !world->clients->runtime->stopping)
        return false; /* The owner says so, in its answers. */
    if (world->clients->runtime->stopping)
        error_set(reason, "the server is stopping");
    else if (world->clients->runtime->database_fault)
        error_set(reason, "%s", world->clients->runtime->database_fault);
    else if (world_may_be_stale(world))
        error_set(reason, "this server's lease was not renewed in time, and another may have taken over");
    else if (!inbox_is_paused(world->inbox, reason))
        return false;
    error_prefix(reason, "world \"%s\" is paused", inbox_world(world->inbox));
    return true;
}

static Refusal refusal_for(const Clients *clients, const char *name, const char *owner_url,
                           const char *reason, Error *cause) {
    const Runtime *runtime = clients->runtime;
    if (owner_url && !runtime->database_fault) {
        error_set(cause, "world \"%s\" is on another server", name);
        if (clients->relay) {
            error_set(cause, "world \"%s\" is on another server%s%s", name,
                      clients->relay->fault ? ", and " : "",
                      clients->relay->fault ? clients->relay->fault : "");
            return REFUSAL(503, "unavailable", cause->message);
        }
        return (Refusal){.status = 421, .code = "wrong_server", .message = cause->message, .url = owner_url};
    }
    error_set(cause, "world \"%s\" is not being served: %s", name,
              runtime->database_fault ? runtime->database_fault
              : !runtime->directory   ? "the server is starting"
                                      : reason);
    return REFUSAL(503, "unavailable", cause->message);
}

Refusal world_refusal(const Clients *clients, const char *name, Error *cause) {
    const WorldEntry *entry = find_entry(clients, name);
    return refusal_for(clients, name, entry ? url_of_other(clients, entry->owner_id) : NULL,
                       !entry
                           ? "it has not been imported, or it is a created world that is asleep or elsewhere"
                       : entry->owner_id                   ? "it is loading"
                       : entry->sleeps && !entry->is_awake ? "it is asleep"
                                                           : "no server has taken it yet",
                       cause);
}

Refusal world_refusal_at(const Clients *clients, const char *name, const WorldPlace *place, Error *cause) {
    return refusal_for(clients, name, url_of_other(clients, place->claimant_id),
                       place->claimant_id == clients->runtime->server_id ? "it is loading"
                                                                         : "no server has taken it yet",
                       cause);
}

Session *world_session(const ServedWorld *world, int64_t character_no) {
    Session *session = table_get(&world->clients->sessions_by_character, VALUE_KEY(character_no));
    return session && session->world == world ? session : NULL;
}
