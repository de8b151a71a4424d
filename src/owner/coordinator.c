#include "owner/coordinator.h"

#include "base/clock.h"
#include "base/log.h"
#include "owner/notice_relay.h"
#include "owner/owned_worlds.h"

#include <math.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/eventfd.h>
#include <unistd.h>

static const double RENEW_SECONDS = 0.5, LEAST_ROUND_SECONDS = 0.01;
/* A server that saw this one's lease lapse may still be claiming its worlds for so long. */
static const double DOUBT_SECONDS = 2;
/* Reaping visits every ticker, so changes of status that come together share a visit. */
static const double REAP_SECONDS = 0.002;

struct Coordinator {
    Runtime *runtime;
    CoordinatorCalls calls;
    pthread_t thread;
    atomic_bool stop_requested;
    Lease lease;
    double lease_ends_at;
    Database *database;
    OwnedWorlds worlds;
    NoticeRelay relay;
    bool has_looked, is_ready;
    Error fault;
};

static void post(const Coordinator *self, OwnerMessage message) {
    outbox_post(&self->worlds.context.outbox, message);
}

static void tell_handlers(const Runtime *runtime) {
    if (runtime->on_logic_notice)
        runtime->on_logic_notice(runtime->handlers);
}

static void explain_missing_worlds(const Coordinator *self, const Directory *directory) {
    if (!directory->worlds.count)
        log_info("the database has no world yet; import one with \"waystone import FILE --world NAME\", or "
                 "serve with --demo");
    ARRAY_EACH (world, &self->runtime->settings->worlds)
        if (!directory_find(directory, *world))
            log_warning("world \"%s\" is not in the database; it will be served once it is imported", *world);
}

static bool connect_lease(Coordinator *self, Error *error) {
    const Settings *settings = self->runtime->settings;
    if (self->database && database_is_usable(self->database))
        return true;
    database_close(self->database);
    self->database =
        database_open(settings->database_url, fmin(LEASE_SECONDS, settings->database_timeout_seconds), error);
    if (!self->database || !lease_begin(&self->lease, self->database, error))
        return false;
    tell_handlers(self->runtime);
    /* Notifications may have been missed, and the database may not be the one that we left. */
    if (self->has_looked) {
        self->worlds.returned_at = clock_seconds();
        self->worlds.doubted_until = clock_seconds() + DOUBT_SECONDS;
        post(self, (OwnerMessage){.kind = OWNER_HEARD_NOTICE, .notice = NOTICE_SOME_MISSED});
        owned_worlds_request(&self->worlds, TICKER_VERIFY | TICKER_READ_COMMANDS | TICKER_READ_WORLDS);
    }
    return true;
}

static Directory *read_directory(Coordinator *self, Error *error) {
    AskedWorlds asked = owned_worlds_in_doubt(&self->worlds);
    if (!self->has_looked)
        ARRAY_EACH (world, &self->runtime->settings->worlds)
            *ARRAY_ADD(&asked) = *world;
    Directory *directory = lease_renew(&self->lease, self->database, &asked, error);
    ARRAY_FREE(&asked);
    return directory;
}

/* While a lease holds, nobody takes this server's worlds, so the directory need not list them. */
static Directory *survey(Coordinator *self, Error *error) {
    Directory *directory = connect_lease(self, error) ? read_directory(self, error) : NULL;
    if (directory && self->has_looked &&
        (clock_seconds() >= self->lease_ends_at || !directory_server_url(directory, self->lease.server_id))) {
        bool lists_ours = self->worlds.doubted_until != 0;
        self->worlds.doubted_until = clock_seconds() + DOUBT_SECONDS;
        if (!lists_ours) {
            directory_release(directory);
            directory = read_directory(self, error);
        }
    }
    return directory;
}

static void lose_database(Coordinator *self, const Error *error) {
    if (strcmp(error->message, self->fault.message) != 0)
        log_warning("all worlds are paused: %s", error->message);
    self->fault = *error;
    post(self, (OwnerMessage){.kind = OWNER_LOST_DATABASE, .text = text_copy(error->message)});
    database_close(self->database);
    self->database = NULL;
}

static void renew(Coordinator *self) {
    Error error;
    Directory *directory = survey(self, &error);
    if (!directory) {
        self->worlds.needs_survey = false;
        lose_database(self, &error);
        return;
    }
    if (self->fault.message[0])
        log_info("the database is back");
    self->fault.message[0] = '\0';
    self->lease_ends_at = directory->lease_ends_at;
    if (!self->has_looked) {
        explain_missing_worlds(self, directory);
        notice_send(self->database, NOTICE_WORLDS, "");
    }
    /* The client side gets it first, since a ticker's first tick relies on it. */
    post(self, (OwnerMessage){.kind = OWNER_READ_DIRECTORY, .directory = directory_retain(directory)});
    owned_worlds_follow(&self->worlds, directory, self->database);
    directory_release(directory);
    self->has_looked = true;
}

/* Returns whether there is more to do before the thread ends. */
static bool reap_tickers(Coordinator *self) {
    owned_worlds_reap(&self->worlds);
    if (self->has_looked && !self->worlds.imported_opening_count && !self->is_ready) {
        self->is_ready = true;
        loop_post(self->runtime->loop, self->calls.ready, self->calls.context);
    }
    return self->worlds.ticker_count || !self->lease.leaving;
}

static void take_notice(Coordinator *self, Notice notice) {
    OwnedWorlds *worlds = &self->worlds;
    notice_relay_count(&self->relay, notice.kind);
    switch (notice.kind) {
    case NOTICE_COMMANDS:
        owned_worlds_wake(worlds, notice.subject, false);
        break;
    case NOTICE_WORLDS:
        worlds->needs_survey = true;
        break;
    case NOTICE_DEFINITIONS:
        owned_worlds_request(worlds, TICKER_READ_COMMANDS);
        tell_handlers(self->runtime);
        break;
    case NOTICE_TIMERS:
        tell_handlers(self->runtime);
        break;
    case NOTICE_PORTALS:
        owned_worlds_request(worlds, TICKER_READ_WORLDS);
        break;
    case NOTICE_REMOVAL_ASKED:
        housekeeping_hurry_removals(worlds->context.housekeeping);
        break;
    case NOTICE_WORLD_REMOVED:
        owned_worlds_note_removal(worlds, notice.subject);
        break;
    default:
        post(self, (OwnerMessage){.kind = OWNER_HEARD_NOTICE, .notice = notice.kind, .text = notice.subject});
        return;
    }
    free(notice.subject);
}

static void take_news(Coordinator *self) {
    WorldList woken = world_waker_take(self->runtime->waker);
    ARRAY_EACH (world, &woken)
        owned_worlds_wake(&self->worlds, *world, true);
    world_list_free(&woken);
    for (Notice notice; self->database && notice_next(self->database, &notice);)
        take_notice(self, notice);
}

static bool has_cause_to_survey(const Coordinator *self) {
    const OwnedWorlds *worlds = &self->worlds;
    return self->stop_requested != self->lease.leaving ||
           (self->database && (worlds->needs_survey || notices_socket(self->database) < 0 ||
                               (worlds->has_left_some && owned_worlds_have_room(worlds))));
}

/* Meanwhile it wakes the worlds that are asked for. Returns false if the thread is to end. */
static bool wait_for_round(Coordinator *self, double last_round) {
    /* A long survey is followed by as long a rest. */
    double earliest = fmax(last_round + LEAST_ROUND_SECONDS, 2 * clock_seconds() - last_round);
    for (double reap_from = 0;;) {
        if (self->database)
            notice_relay_run_if_due(&self->relay, self->database);
        take_news(self);
        double now = clock_seconds(), until = last_round + RENEW_SECONDS;
        until = has_cause_to_survey(self) ? fmin(until, earliest) : until;
        if (now >= until)
            return true;
        Error error;
        bool looks_up = self->database && owned_worlds_can_look_up(&self->worlds);
        if (looks_up && !owned_worlds_look_up(&self->worlds, &self->lease, self->database, &error))
            return true;
        struct pollfd waits[] = {{now < reap_from ? -1 : self->worlds.context.wake_fd, POLLIN, 0},
                                 {world_waker_fd(self->runtime->waker), POLLIN, 0},
                                 {self->database ? notices_socket(self->database) : -1, POLLIN, 0}};
        until = now < reap_from ? fmin(until, reap_from) : until;
        until = self->database ? fmin(until, fmax(now, notice_relay_due_at(&self->relay))) : until;
        eventfd_t count;
        if (poll(waits, COUNT_OF(waits), looks_up ? 0 : (int)ceil((until - now) * 1000)) <= 0)
            continue;
        if (waits[1].revents)
            eventfd_read(waits[1].fd, &count);
        if (waits[0].revents && eventfd_read(waits[0].fd, &count) == 0) {
            if (!reap_tickers(self))
                return false;
            reap_from = clock_seconds() + REAP_SECONDS;
        }
    }
}

static void *run(void *context) {
    Coordinator *self = context;
    for (bool goes_on = true; goes_on;) {
        double began = clock_seconds();
        self->lease.leaving = self->worlds.is_leaving = self->stop_requested;
        /* Others learn that it is leaving before they see its worlds free, unless the database is away. */
        if (!self->lease.leaving || self->database)
            renew(self);
        if (self->lease.leaving)
            owned_worlds_request(&self->worlds, TICKER_STOP);
        catalog_cache_sweep(self->runtime->catalogs);
        goes_on = reap_tickers(self) && wait_for_round(self, began);
    }
    database_close(self->database);
    loop_post(self->runtime->loop, self->calls.stopped, self->calls.context);
    return NULL;
}

static void coordinator_free(Coordinator *self) {
    const TickerContext *context = &self->worlds.context;
    owned_worlds_free(&self->worlds);
    workers_free(context->workers);
    connections_free(context->connections);
    close(context->wake_fd);
    free(self->lease.commanded_after);
    free(self);
}

Coordinator *coordinator_start(Runtime *runtime, Outbox outbox, Housekeeping *housekeeping,
                               CoordinatorCalls calls, Error *error) {
    const Settings *settings = runtime->settings;
    Coordinator *self = NEW(Coordinator);
    TickerContext *context = &self->worlds.context;
    *context = (TickerContext){.runtime = runtime,
                               .outbox = outbox,
                               .housekeeping = housekeeping,
                               .connections = connections_new(settings),
                               .workers = workers_start(settings->database_connections, &TICKER_CALLS),
                               .wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
    self->runtime = runtime;
    self->calls = calls;
    self->lease = (Lease){.server_id = runtime->server_id,
                          .url = runtime_url(runtime),
                          .worlds = settings->worlds.items,
                          .world_count = settings->worlds.count,
                          .is_edge = settings->edge};
    if (context->workers && context->wake_fd >= 0 && world_waker_fd(runtime->waker) >= 0 &&
        pthread_create(&self->thread, NULL, run, self) == 0)
        return self;
    error_set(error, "could not start a thread");
    coordinator_free(self);
    return NULL;
}

void coordinator_request_stop(Coordinator *coordinator) {
    coordinator->stop_requested = true;
    eventfd_write(coordinator->worlds.context.wake_fd, 1);
}

void coordinator_join(Coordinator *coordinator) {
    pthread_join(coordinator->thread, NULL);
    coordinator_free(coordinator);
}
