/* Gathers messages into batches, and hands those that arrive to the side that they are for. */
#include "bus/state.h"

#include "base/clock.h"
#include "base/log.h"
#include "session/session.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

typedef struct {
    int64_t server_id;
    Outgoing outgoing;
} ServerBatch;

/* Servers' ids are random, so any number of databases can share one NATS. */
static Subject subject_of_server(int64_t server_id) {
    Subject subject;
    snprintf(subject.text, sizeof subject.text, "waystone.server.%lld", (long long)server_id);
    return subject;
}

Subject subject_of_world(int64_t owner_id, int64_t world_no) {
    Subject subject;
    snprintf(subject.text, sizeof subject.text, "waystone.world.%lld.%lld", (long long)owner_id,
             (long long)world_no);
    return subject;
}

void bus_warn(Bus *bus, const char *format, ...) {
    enum { EVERY_SECONDS = 10 };
    if (clock_seconds() < bus->warned_at + EVERY_SECONDS)
        return;
    bus->warned_at = clock_seconds();
    Error warning;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(warning.message, sizeof warning.message, format, arguments);
    va_end(arguments);
    log_warning("%s", warning.message);
}

/* A node that is cut off from the others still answers pings. If nobody at all is heard through it, there is
 * no link to lose by trying another. */
void bus_note_silent_owner(Bus *bus) {
    if (bus->relay.fault || clock_seconds() < fmax(bus->heard_at, bus->moved_at) + SILENCE_SECONDS)
        return;
    bus->moved_at = clock_seconds();
    bus_warn(bus, "no other server has been heard on the bus for %g seconds", SILENCE_SECONDS);
    carrier_move(bus->carrier);
}

void bus_tell(Bus *bus, int64_t server_id, const RelayMessage *message) {
    if (bus->is_stopped)
        return;
    ServerBatch *unsent = table_get(&bus->unsent_by_server, VALUE_KEY(server_id));
    if (!unsent) {
        unsent = NEW(ServerBatch);
        *unsent = (ServerBatch){server_id, {.subject = subject_of_server(server_id)}};
        table_put(&bus->unsent_by_server, VALUE_KEY(unsent->server_id), unsent);
    }
    relay_message_write(&unsent->outgoing.batch, message);
}

static void tell(Relay *relay, int64_t server_id, RelayMessage message) {
    bus_tell(CONTAINER_OF(relay, Bus, relay), server_id, &message);
}

void bus_send_gathered(Bus *bus, Outgoing *outgoing) {
    link_remove(&outgoing->in_unsent);
    bus->relay.bytes_sent += outgoing->batch.size;
    if (outgoing->batch.size)
        carrier_send(bus->carrier, outgoing->subject, &outgoing->batch);
}

/* Publications go first, since a link's messages count on all that was published before them. */
void bus_flush(Bus *bus) {
    LIST_EACH (Outgoing, outgoing, &bus->unsent_publications, in_unsent)
        bus_send_gathered(bus, outgoing);
    if (!bus->unsent_by_server.count)
        return;
    ServerBatch *unsent;
    for (size_t position = 0; (unsent = table_next(&bus->unsent_by_server, &position));) {
        bus_send_gathered(bus, &unsent->outgoing);
        free(unsent);
    }
    table_free(&bus->unsent_by_server);
}

static void take_message(Bus *bus, int64_t sender_id, const RelayMessage *message) {
    if (message->kind == RELAY_GUEST)
        bus->calls.count_guest(bus->calls.context, message->body, message->body_size);
    else if (message->kind == RELAY_LOGOUT)
        session_log_out(bus->clients, message->world, message->character_no, message->token_no);
    else if (message->publication_no)
        mirrors_take(bus, sender_id, message);
    else
        publications_take(bus, sender_id, message);
}

static void take_part(void *context, const char *part, size_t size) {
    Bus *bus = context;
    BusBatch batch;
    bus->relay.bytes_received += size;
    bus->heard_at = clock_seconds();
    PartResult result = assembly_add(&bus->assembly, part, size, clock_seconds(), &batch);
    if (result == PART_IS_OF_OTHER_VERSION)
        bus_warn(bus, "cannot read a message of version %d on the bus: this server has version %d",
                 (unsigned char)*part, BUS_VERSION);
    if (result != PART_ENDS_BATCH)
        return;
    ByteReader reader = {batch.bytes, batch.bytes + batch.size, false};
    for (RelayMessage message; relay_message_read(&reader, &message);)
        take_message(bus, batch.sender_id, &message);
    if (reader.failed)
        bus_warn(bus, "cannot read a message on the bus: it is damaged");
}

static void take_change(void *context, const char *fault) {
    Bus *bus = context;
    if (fault)
        log_warning("other servers' worlds are out of reach: %s", fault);
    else
        log_info("connected to NATS");
    free(bus->relay.fault);
    bus->relay.fault = text_copy(fault);
}

static void beat(Timer *timer) {
    Bus *bus = CONTAINER_OF(timer, Bus, beat_timer);
    publications_beat(bus);
    mirrors_beat(bus);
    assembly_forget(&bus->assembly, clock_seconds() - SILENCE_SECONDS);
    loop_set_timer(bus->clients->loop, timer, clock_seconds() + BEAT_SECONDS);
}

Bus *bus_start(Clients *clients, BusCalls calls, Error *error) {
    Bus *bus = NEW(Bus);
    *bus = (Bus){.relay = {.want_world = mirror_want, .tell = tell},
                 .clients = clients,
                 .calls = calls,
                 .beat_timer = {.fire = beat},
                 .warned_at = -INFINITY};
    bus->carrier = carrier_start(clients->runtime, (CarrierCalls){take_part, take_change, bus}, error);
    if (!bus->carrier) {
        free(bus);
        return NULL;
    }
    bus->relay.fault = text_copy("the server has not connected to NATS yet");
    clients->relay = &bus->relay;
    carrier_subscribe(bus->carrier, subject_of_server(clients->runtime->server_id));
    beat(&bus->beat_timer);
    return bus;
}

void bus_receive(void *context, const OwnerMessage *message) {
    Bus *bus = context;
    const char *world = message->inbox ? inbox_world(message->inbox) : NULL;
    if (message->kind == OWNER_OPENED_WORLD) {
        mirror_end(bus, world);
        publication_end(bus, world, PART_JOIN_AGAIN);
    } else if (message->kind == OWNER_COMMITTED_TICK) {
        publication_add_tick(bus, world, message->tick);
    } else if (message->kind == OWNER_CLOSED_WORLD) {
        publication_end(bus, world, PART_NOT_HERE);
    }
    clients_receive(bus->clients, message);
}

void bus_stop(Bus *bus) {
    loop_cancel_timer(bus->clients->loop, &bus->beat_timer);
    mirrors_end(bus);
    bus_flush(bus);
    bus->is_stopped = true;
    carrier_stop(bus->carrier);
}

void bus_free(Bus *bus) {
    carrier_free(bus->carrier);
    assembly_forget(&bus->assembly, INFINITY);
    table_free(&bus->publications);
    table_free(&bus->mirrors);
    free(bus->relay.fault);
    free(bus);
}
