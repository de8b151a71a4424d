/* The owner's side of the bus: a world that edges have joined, and their links to it. */
#include "bus/state.h"

#include "base/clock.h"
#include "bus/tick_codec.h"
#include "session/holds.h"
#include "stream_service/stream_relay.h"

typedef struct {
    Peer peer; /* All of its edges at once. */
    Bus *bus;
    ServedWorld *world;
    int64_t publication_no, serial;
    Outgoing outgoing;
    Link links;
} Publication;

typedef struct {
    Peer peer;
    Publication *publication;
    int64_t edge_id, link_no, ticket, sent, received;
    double heard_at;
    Holds holds;
    Link stream_syncs;
    Link in_publication;
} EdgeLink;

/* For a message that belongs to no publication, but must be known for an owner's. */
enum { NO_PUBLICATION = -1 };

static const char *name_of(const Publication *publication) {
    return inbox_world(publication->world->inbox);
}

static void send_to_all(Peer *peer, RelayMessage message) {
    Publication *self = CONTAINER_OF(peer, Publication, peer);
    message.world = name_of(self);
    message.publication_no = self->publication_no;
    message.serial = ++self->serial;
    relay_message_write(&self->outgoing.batch, &message);
    list_append(&self->bus->unsent_publications, &self->outgoing.in_unsent);
}

static void send_to_edge(Peer *peer, RelayMessage message) {
    EdgeLink *link = CONTAINER_OF(peer, EdgeLink, peer);
    const Publication *publication = link->publication;
    message.world = name_of(publication);
    message.publication_no = publication->publication_no;
    message.serial = publication->serial;
    message.link_no = link->link_no;
    message.ticket = link->ticket;
    message.number = ++link->sent;
    bus_tell(publication->bus, link->edge_id, &message);
}

static void tell_parted(Bus *bus, int64_t edge_id, const char *world, int64_t link_no, PartReason reason) {
    bus_tell(bus, edge_id,
             &(RelayMessage){.kind = RELAY_PART,
                             .world = world,
                             .link_no = link_no,
                             .publication_no = NO_PUBLICATION,
                             .status = reason});
}

static void free_link(EdgeLink *link) {
    link->publication->bus->relay.link_count--;
    holds_free(&link->holds);
    stream_syncs_free(&link->stream_syncs);
    link_remove(&link->in_publication);
    free(link);
}

static void end_link(EdgeLink *link, PartReason reason) {
    tell_parted(link->publication->bus, link->edge_id, name_of(link->publication), link->link_no, reason);
    free_link(link);
}

static Publication *publication_new(Bus *bus, ServedWorld *world) {
    Publication *self = NEW(Publication);
    Subject subject = subject_of_world(bus->clients->runtime->server_id, feed_rules(world->feed)->world_no);
    *self = (Publication){.peer = {send_to_all},
                          .bus = bus,
                          .world = world,
                          .publication_no = ++bus->last_no,
                          .outgoing = {.subject = subject}};
    table_put(&bus->publications, TEXT_KEY(name_of(self)), self);
    streams_relay_changes(world->streams, &self->peer);
    return self;
}

/* Once it has no links. */
static void publication_free(Publication *self) {
    streams_relay_changes(self->world->streams, NULL);
    bus_send_gathered(self->bus, &self->outgoing);
    table_remove(&self->bus->publications, TEXT_KEY(name_of(self)));
    free(self);
}

void publication_end(Bus *bus, const char *world, PartReason reason) {
    Publication *self = table_get(&bus->publications, TEXT_KEY(world));
    if (!self)
        return;
    LIST_EACH (EdgeLink, link, &self->links, in_publication)
        end_link(link, reason);
    publication_free(self);
}

static void send_tick(Peer *peer, RelayMessage message, const CommittedTick *tick) {
    Buffer bytes = {0};
    tick_encode(&bytes, tick);
    message.body = bytes.data;
    message.body_size = bytes.size;
    peer->send(peer, message);
    buffer_free(&bytes);
}

void publication_add_tick(Bus *bus, const char *world, const CommittedTick *tick) {
    Publication *self = table_get(&bus->publications, TEXT_KEY(world));
    if (self)
        send_tick(&self->peer, (RelayMessage){.kind = RELAY_TICK}, tick);
}

static void open_link(Publication *publication, int64_t edge_id, int64_t link_no) {
    Bus *bus = publication->bus;
    const ServedWorld *world = publication->world;
    EdgeLink *link = NEW(EdgeLink);
    *link = (EdgeLink){.peer = {send_to_edge},
                       .publication = publication,
                       .edge_id = edge_id,
                       .link_no = link_no,
                       .ticket = ++bus->last_no,
                       .received = 1,
                       .heard_at = clock_seconds(),
                       .holds = {.edge = &link->peer, .world = publication->world}};
    list_append(&publication->links, &link->in_publication);
    bus->relay.link_count++;
    bus->relay.views_sent++;

    streams_relay_all(world->streams, &link->peer);
    const CommittedTick *view = feed_restate(world->feed);
    send_tick(&link->peer,
              (RelayMessage){.kind = RELAY_VIEW,
                             .epoch = world->epoch,
                             .first_revision = feed_first_revision(world->feed)},
              view);
    committed_tick_free(view);
    bus_flush(bus); /* Or the next tick could overtake it. */
}

static void take_join(Bus *bus, Publication *publication, int64_t edge_id, const RelayMessage *join) {
    ServedWorld *world = world_find(bus->clients, join->world);
    if (!world || world->owner)
        tell_parted(bus, edge_id, join->world, join->link_no, PART_NOT_HERE);
    else if (feed_rules(world->feed)->world_no != join->world_no ||
             feed_rules(world->feed)->catalog_version != join->catalog_version)
        tell_parted(bus, edge_id, join->world, join->link_no, PART_OTHER_CATALOG);
    else if (world_may_be_stale(world) || !world->streams_are_loaded || carrier_is_behind(bus->carrier))
        tell_parted(bus, edge_id, join->world, join->link_no, PART_JOIN_AGAIN);
    else
        open_link(publication ? publication : publication_new(bus, world), edge_id, join->link_no);
}

static void take_on_link(EdgeLink *link, const RelayMessage *message) {
    /* An edge has no ticket until the view has come. Without one, a repeat of an ended link does nothing. */
    bool may_lack_ticket = message->kind == RELAY_BEAT || message->kind == RELAY_PART;
    if (message->number <= link->received || (message->ticket != link->ticket && !may_lack_ticket))
        return;
    if (message->kind == RELAY_PART) {
        free_link(link);
        return;
    }
    if (message->number != link->received + 1) {
        end_link(link, PART_JOIN_AGAIN);
        return;
    }
    link->received++;
    link->heard_at = clock_seconds();
    holds_take(&link->holds, message);
    streams_take_from_edge(link->publication->world, &link->peer, &link->stream_syncs, message);
}

static EdgeLink *find_link(const Publication *publication, int64_t edge_id) {
    LIST_EACH (EdgeLink, link, &publication->links, in_publication)
        if (link->edge_id == edge_id)
            return link;
    return NULL;
}

void publications_take(Bus *bus, int64_t edge_id, const RelayMessage *message) {
    Publication *publication = table_get(&bus->publications, TEXT_KEY(message->world));
    EdgeLink *link = publication ? find_link(publication, edge_id) : NULL;
    if (link && message->link_no == link->link_no)
        take_on_link(link, message);
    else if (link && message->link_no < link->link_no)
        return;
    else if (message->kind == RELAY_JOIN) {
        if (link)
            free_link(link);
        take_join(bus, publication, edge_id, message);
    } else if (message->kind == RELAY_BEAT)
        tell_parted(bus, edge_id, message->world, message->link_no, PART_JOIN_AGAIN);
}

void publications_beat(Bus *bus) {
    ARRAY(Publication *) unwanted = {0};
    Publication *publication;
    for (size_t position = 0; (publication = table_next(&bus->publications, &position));) {
        bool is_stale = world_may_be_stale(publication->world);
        LIST_EACH (EdgeLink, link, &publication->links, in_publication) {
            if (is_stale || clock_seconds() > link->heard_at + SILENCE_SECONDS)
                end_link(link, PART_JOIN_AGAIN);
            else
                send_to_edge(&link->peer, (RelayMessage){.kind = RELAY_BEAT});
        }
        if (list_is_empty(&publication->links))
            *ARRAY_ADD(&unwanted) = publication;
    }
    ARRAY_EACH (each, &unwanted)
        publication_free(*each);
    ARRAY_FREE(&unwanted);
}
