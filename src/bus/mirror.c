/* The edge's side of the bus: another server's world, served here from a feed of its own. */
#include "bus/state.h"

#include "base/clock.h"
#include "bus/tick_codec.h"
#include "session/forwarding.h"
#include "session/pacing.h"
#include "stream_service/stream_relay.h"

#include <assert.h>
#include <math.h>

static const double SHORTEST_REST_SECONDS = 0.005, LONGEST_REST_SECONDS = 0.5;
static const double WANTED_SECONDS = 1; /* A request that waits for the world asks more often than this. */
static const double UNUSED_SECONDS = 5;

typedef enum {
    MIRROR_RESTING,   /* Until its timer, or until it is wanted again. */
    MIRROR_READING,   /* Its job reads the rules and the catalog. */
    MIRROR_PREPARING, /* The catalog. */
    MIRROR_JOINING,   /* It waits for the view. */
    MIRROR_LINKED,
} MirrorState;

typedef struct {
    Peer peer; /* The owner. */
    Bus *bus;
    Inbox *inbox; /* Holds its name, and hears when the catalog is prepared. */
    MirrorState state;
    Timer timer;
    double wanted_at, heard_at, linked_at, rest_seconds;
    bool is_ended; /* It is freed when its job is over. */

    Job job;
    StoredWorld stored;
    SharedCatalog *catalog;
    Navigator *navigator; /* The catalog's. NULL while that must be read. */

    int64_t owner_id, link_no, ticket, sent, received, publication_no, serial;
    StreamSet *coming_streams; /* They precede the view. */
    ServedWorld *world;        /* NULL until the first view. It outlasts a broken link by a little. */
} Mirror;

static const char *name_of(const Mirror *self) {
    return inbox_world(self->inbox);
}

static bool has_link(const Mirror *self) {
    return self->state == MIRROR_JOINING || self->state == MIRROR_LINKED;
}

static void send_on_link(Mirror *self, RelayMessage message) {
    message.world = name_of(self);
    message.link_no = self->link_no;
    message.ticket = self->ticket;
    message.number = ++self->sent;
    bus_tell(self->bus, self->owner_id, &message);
}

static void send_to_owner(Peer *peer, RelayMessage message) {
    Mirror *self = CONTAINER_OF(peer, Mirror, peer);
    if (self->state == MIRROR_LINKED)
        send_on_link(self, message);
}

static void join(Mirror *self) {
    const Rules *rules = &self->stored.rules;
    self->state = MIRROR_JOINING;
    self->link_no = ++self->bus->last_no;
    self->ticket = self->sent = self->received = 0;
    self->coming_streams = stream_set_new();
    self->linked_at = clock_seconds();
    carrier_subscribe(self->bus->carrier, subject_of_world(self->owner_id, rules->world_no));
    send_on_link(self, (RelayMessage){.kind = RELAY_JOIN,
                                      .world_no = rules->world_no,
                                      .catalog_version = rules->catalog_version});
}

static void leave(Mirror *self) {
    if (!has_link(self))
        return;
    bool was_linked = self->state == MIRROR_LINKED;
    send_on_link(self, (RelayMessage){.kind = RELAY_PART});
    carrier_unsubscribe(self->bus->carrier, subject_of_world(self->owner_id, self->stored.rules.world_no));
    stream_set_free(self->coming_streams);
    self->coming_streams = NULL;
    self->state = MIRROR_RESTING;
    if (!was_linked)
        return;
    if (clock_seconds() > self->linked_at + 2 * LONGEST_REST_SECONDS)
        self->rest_seconds = 0;
    assert(self->world); /* The view that made the link opened it. */
    self->world->is_linked = false;
    forwarding_give_up(self->world);
    stream_runner_give_up(self->world->stream_runner);
}

static void close_world(Mirror *self) {
    leave(self);
    ServedWorld *world = self->world;
    self->world = NULL;
    if (world)
        world_close(world);
}

/* Each view costs the owner a little, so an edge that keeps losing its link asks ever less often. */
static void rest(Mirror *self) {
    self->bus->relay.links_broken += self->state == MIRROR_LINKED;
    leave(self);
    self->state = MIRROR_RESTING;
    self->rest_seconds = fmin(fmax(2 * self->rest_seconds, SHORTEST_REST_SECONDS), LONGEST_REST_SECONDS);
    loop_set_timer(self->bus->clients->loop, &self->timer, clock_seconds() + self->rest_seconds);
}

static void mirror_free(Mirror *self) {
    shared_catalog_release(self->catalog);
    inbox_release(self->inbox);
    free(self);
}

static bool read_world(Job *job, Database *database, Error *error) {
    Mirror *self = CONTAINER_OF(job, Mirror, job);
    if (!stored_world_read(database, name_of(self), &self->stored, error))
        return false;
    SharedCatalog *earlier = self->catalog;
    self->catalog = self->stored.exists ? catalog_cache_hold(self->bus->clients->runtime->catalogs,
                                                             &self->stored.key, self->inbox, database)
                                        : NULL;
    shared_catalog_release(earlier);
    return true;
}

static void take_catalog(Mirror *self) {
    Error error;
    if (!inbox_take_request(self->inbox, TICKER_TAKE_CATALOG)) {
        self->heard_at = clock_seconds(); /* The owner is not to blame for this wait. */
        loop_set_timer(self->bus->clients->loop, &self->timer, clock_seconds() + SHORTEST_REST_SECONDS);
    } else if ((self->navigator = shared_catalog_navigator(self->catalog, &error))) {
        join(self);
    } else {
        bus_warn(self->bus, "could not open world \"%s\": %s", name_of(self), error.message);
        rest(self);
    }
}

static void finish_reading(Job *job) {
    Mirror *self = CONTAINER_OF(job, Mirror, job);
    self->state = MIRROR_PREPARING;
    if (self->is_ended)
        mirror_free(self);
    else if (job->succeeded && self->catalog)
        take_catalog(self);
    else
        rest(self);
}

static void go_on(Timer *timer) {
    Mirror *self = CONTAINER_OF(timer, Mirror, timer);
    if (self->state == MIRROR_PREPARING) {
        take_catalog(self);
    } else if (!self->world && clock_seconds() > self->wanted_at + WANTED_SECONDS) {
        self->rest_seconds = 0;
    } else if (self->navigator) {
        join(self);
    } else {
        self->state = MIRROR_READING;
        job_pool_submit(self->bus->clients->runtime->pools[POOL_DOCUMENT], &self->job);
    }
}

static Mirror *mirror_new(Bus *bus, const char *world) {
    Mirror *self = NEW(Mirror);
    *self = (Mirror){.peer = {send_to_owner},
                     .bus = bus,
                     .inbox = inbox_new(world),
                     .timer = {.fire = go_on},
                     .job = {.work = read_world, .finish = finish_reading}};
    table_put(&bus->mirrors, TEXT_KEY(name_of(self)), self);
    return self;
}

bool mirror_want(Relay *relay, const char *world, int64_t claimant_id) {
    Bus *bus = CONTAINER_OF(relay, Bus, relay);
    if (bus->is_stopped || relay->fault || !claimant_id || claimant_id == bus->clients->runtime->server_id)
        return false;
    Mirror *self = table_get(&bus->mirrors, TEXT_KEY(world));
    self = self ? self : mirror_new(bus, world);
    self->wanted_at = clock_seconds();
    bool has_moved = self->owner_id != claimant_id;
    if (has_moved) {
        leave(self);
        self->owner_id = claimant_id;
        self->rest_seconds = 0;
    }
    if (self->state == MIRROR_RESTING && (has_moved || !self->timer.when.place))
        loop_set_timer(bus->clients->loop, &self->timer, 0);
    return self->state == MIRROR_PREPARING || !self->rest_seconds;
}

static void end(Mirror *self) {
    table_remove(&self->bus->mirrors, TEXT_KEY(name_of(self)));
    close_world(self);
    loop_cancel_timer(self->bus->clients->loop, &self->timer);
    self->is_ended = true;
    if (self->state != MIRROR_READING)
        mirror_free(self);
}

void mirror_end(Bus *bus, const char *world) {
    Mirror *self = table_get(&bus->mirrors, TEXT_KEY(world));
    if (self)
        end(self);
}

static bool take_view(Mirror *self, const RelayMessage *message) {
    const CommittedTick *view = tick_decode(message->body, message->body_size);
    Feed *feed = feed_new(self->navigator, &self->stored.rules, message->first_revision);
    bool fits = view && feed_publish_checked(feed, view, clock_seconds());
    committed_tick_free(view);
    if (!fits) {
        feed_free(feed);
        return false;
    }
    self->state = MIRROR_LINKED;
    self->ticket = message->ticket;
    self->publication_no = message->publication_no;
    self->serial = message->serial;
    self->world = world_open(self->bus->clients, self->inbox, &self->peer, feed, message->epoch);
    stream_runner_replace(self->world->stream_runner, self->coming_streams);
    self->coming_streams = NULL;
    world_announce_opening(self->world);
    return true;
}

static bool take_tick(Mirror *self, const RelayMessage *message) {
    ServedWorld *world = self->world;
    const CommittedTick *tick = tick_decode(message->body, message->body_size);
    bool fits = tick && feed_publish_checked(world->feed, tick, clock_seconds());
    if (fits) {
        world_wake_for_commit(world, tick);
    } else if (tick) {
        Feed *spoilt = world->feed;
        world->feed = feed_new(feed_navigator(spoilt), feed_rules(spoilt), 0);
        feed_free(spoilt);
    }
    committed_tick_free(tick);
    return fits;
}

static void take_in_turn(Mirror *self, const RelayMessage *message) {
    bool is_linked = self->state == MIRROR_LINKED, is_sound = true;
    self->heard_at = is_linked || message->kind == RELAY_VIEW ? clock_seconds() : self->heard_at;
    if (!is_linked && message->kind == RELAY_VIEW) {
        is_sound = take_view(self, message);
    } else if (!is_linked) {
        streams_apply(self->coming_streams, message);
    } else if (message->kind == RELAY_TICK) {
        is_sound = take_tick(self, message);
    } else {
        forwarding_take(self->world, message);
        stream_runner_take_from_owner(self->world->stream_runner, message);
    }
    if (is_sound)
        return;
    bus_warn(self->bus, "cannot read a tick of world \"%s\" from its owner", name_of(self));
    rest(self);
}

static void take_part(Mirror *self, PartReason reason) {
    if (reason == PART_OTHER_CATALOG)
        self->navigator = NULL;
    if (reason == PART_NOT_HERE)
        close_world(self);
    rest(self);
}

static void take_published(Mirror *self, const RelayMessage *message) {
    if (self->state != MIRROR_LINKED || message->publication_no != self->publication_no ||
        message->serial <= self->serial)
        return;
    if (message->serial - 1 == self->serial++)
        take_in_turn(self, message);
    else
        rest(self);
}

static void take_on_link(Mirror *self, const RelayMessage *message) {
    bool is_linked = self->state == MIRROR_LINKED;
    if (message->kind == RELAY_PART) {
        take_part(self, (PartReason)message->status);
    } else if (message->number <= self->received || (self->ticket && message->ticket != self->ticket)) {
        return;
    } else if (message->number != ++self->received || (is_linked && message->serial > self->serial)) {
        rest(self);
    } else {
        self->ticket = message->ticket;
        take_in_turn(self, message);
    }
}

void mirrors_take(Bus *bus, int64_t owner_id, const RelayMessage *message) {
    Mirror *self = table_get(&bus->mirrors, TEXT_KEY(message->world));
    if (!self || !has_link(self) || owner_id != self->owner_id)
        return;
    if (!message->link_no)
        take_published(self, message);
    else if (message->link_no == self->link_no)
        take_on_link(self, message);
}

static bool is_replaced(const Mirror *self) {
    const Directory *directory = self->bus->clients->runtime->directory;
    const WorldEntry *entry = directory ? directory_find(directory, name_of(self)) : NULL;
    return entry && entry->claimant_id && entry->claimant_id != self->owner_id &&
           entry->epoch > self->world->epoch;
}

static void beat(Mirror *self, double now) {
    ServedWorld *world = self->world;
    if (world && (!list_is_empty(&world->sessions) || stream_runner_is_in_use(world->stream_runner)))
        self->wanted_at = now;
    if (now > self->wanted_at + UNUSED_SECONDS) {
        end(self);
    } else if (world ? now > self->heard_at + SILENCE_SECONDS || is_replaced(self)
                     : self->state == MIRROR_JOINING && now > self->linked_at + SILENCE_SECONDS) {
        bool had_link = has_link(self);
        bus_note_silent_owner(self->bus);
        close_world(self);
        if (had_link)
            rest(self);
    } else if (has_link(self)) {
        send_on_link(self, (RelayMessage){.kind = RELAY_BEAT});
    }
}

static void visit_all(Bus *bus, double now) {
    ARRAY(Mirror *) mirrors = {0};
    Mirror *mirror;
    for (size_t position = 0; (mirror = table_next(&bus->mirrors, &position));)
        *ARRAY_ADD(&mirrors) = mirror;
    ARRAY_EACH (each, &mirrors)
        if (isinf(now))
            end(*each);
        else
            beat(*each, now);
    ARRAY_FREE(&mirrors);
}

void mirrors_beat(Bus *bus) {
    visit_all(bus, clock_seconds());
}

void mirrors_end(Bus *bus) {
    visit_all(bus, INFINITY);
}
