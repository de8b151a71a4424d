#include "owner/coordinator.h"

#include "base/clock.h"
#include "base/log.h"
#include "owner/ticker.h"
#include "store/lease.h"

#include <math.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/eventfd.h>
#include <unistd.h>

static const double RENEW_SECONDS = 0.5, LEAST_ROUND_SECONDS = 0.01;
/* How long a world is left to a less busy server before this one takes it anyway. */
static const double DEFER_SECONDS = 0.4;
/* After an outage, how long the other servers get to come back to their worlds. */
static const double RETURN_SECONDS = 1.5;

typedef struct {
    char *world;
    Ticker *ticker;
    bool handing_over;
    int64_t commits_sent;
    double unowned_since, retry_at;
} OwnedWorld;

struct Coordinator {
    TickerContext context;
    const Settings *settings;
    CoordinatorCalls calls;
    pthread_t thread;
    atomic_bool stop_requested;
    Lease lease;
    Database *database;
    Table worlds;
    int64_t load; /* Tickers that are not handing over. */
    bool has_looked, is_ready;
    double hand_over_at; /* One at a time, so that the loads are seen to change in between. */
    double connected_at; /* 0 for the first connection. */
    Error fault;
};

static OwnedWorld *find_or_add(Coordinator *self, const char *world, bool *is_new) {
    OwnedWorld *owned = table_get(&self->worlds, TEXT_KEY(world));
    if (!owned) {
        owned = NEW(OwnedWorld);
        owned->world = text_copy(world);
        table_put(&self->worlds, TEXT_KEY(owned->world), owned);
        *is_new = true;
    }
    return owned;
}

static void request_of_all(Coordinator *self, TickerRequest request) {
    const OwnedWorld *owned;
    for (size_t position = 0; (owned = table_next(&self->worlds, &position));)
        if (owned->ticker)
            inbox_request(ticker_inbox(owned->ticker), request);
}

static void consider_taking(Coordinator *self, OwnedWorld *owned, const WorldEntry *entry) {
    double now = clock_seconds();
    bool is_free = !entry->owner_id || entry->owner_id == self->lease.server_id;
    if (!is_free || !owned->unowned_since)
        owned->unowned_since = is_free ? now : 0;
    bool is_our_turn = entry->owner_id || entry->least_other_load < 0 ||
                       self->load <= entry->least_other_load || now >= owned->unowned_since + DEFER_SECONDS;
    bool may_return = !entry->owner_id && entry->claimant_id && now < self->connected_at + RETURN_SECONDS;
    if (!is_free || !is_our_turn || may_return || now < owned->retry_at || self->lease.leaving ||
        !settings_want_world(self->settings, entry->world))
        return;
    owned->unowned_since = 0;
    owned->retry_at = now + RENEW_SECONDS;
    owned->handing_over = false;
    owned->ticker = ticker_start(&self->context, entry->world, owned->commits_sent);
    world_waker_add(self->context.runtime->waker, ticker_inbox(owned->ticker));
    self->load++;
}

static void look_after(Coordinator *self, OwnedWorld *owned, const WorldEntry *entry, bool *may_hand_over) {
    Inbox *inbox = ticker_inbox(owned->ticker);
    inbox_set_catalog_version(inbox, entry->catalog_version);
    if (entry->has_commands)
        inbox_request(inbox, TICKER_READ_COMMANDS);
    if (ticker_status(owned->ticker) != TICKER_RUNNING || owned->handing_over)
        return;
    if (entry->owner_id != self->lease.server_id) {
        inbox_request(inbox, TICKER_VERIFY);
    } else if (*may_hand_over && entry->least_other_load >= 0 && self->load > entry->least_other_load + 1) {
        log_info("handing world \"%s\" to a less busy server", entry->world);
        inbox_request(inbox, TICKER_STOP);
        owned->handing_over = true;
        self->load--;
        self->hand_over_at = clock_seconds() + 2 * RENEW_SECONDS;
        *may_hand_over = false;
    }
}

static void follow_directory(Coordinator *self, const Directory *directory) {
    bool has_new_world = false, may_hand_over = clock_seconds() >= self->hand_over_at;
    ARRAY_EACH (entry, &directory->worlds) {
        OwnedWorld *owned = find_or_add(self, entry->world, &has_new_world);
        if (owned->ticker)
            look_after(self, owned, entry, &may_hand_over);
        else
            consider_taking(self, owned, entry);
    }
    if (has_new_world)
        request_of_all(self, TICKER_READ_WORLDS);
}

static void explain_missing_worlds(const Coordinator *self, const Directory *directory) {
    if (!directory->worlds.count)
        log_info("the database has no world yet; import one with \"waystone import FILE --world NAME\", or "
                 "serve with --demo");
    ARRAY_EACH (world, &self->settings->worlds)
        if (!directory_find(directory, *world))
            log_warning("world \"%s\" is not in the database; it will be served once it is imported", *world);
}

static bool connect_lease(Coordinator *self, Error *error) {
    const Settings *settings = self->settings;
    if (self->database && database_is_usable(self->database))
        return true;
    database_close(self->database);
    self->database =
        database_open(settings->database_url, fmin(LEASE_SECONDS, settings->database_timeout_seconds), error);
    if (!self->database || !lease_begin(&self->lease, self->database, error))
        return false;
    /* Notifications may have been missed, and the database may not be the one that we left. */
    if (self->has_looked) {
        self->connected_at = clock_seconds();
        outbox_post(&self->context.outbox,
                    (OwnerMessage){.kind = OWNER_HEARD_NOTICE, .notice = NOTICE_SOME_MISSED});
        request_of_all(self, TICKER_VERIFY | TICKER_READ_COMMANDS);
    }
    return true;
}

static void renew(Coordinator *self) {
    Error error;
    Directory *directory =
        connect_lease(self, &error) ? lease_renew(&self->lease, self->database, &error) : NULL;
    if (!directory) {
        if (strcmp(error.message, self->fault.message) != 0)
            log_warning("all worlds are paused: %s", error.message);
        self->fault = error;
        outbox_post(&self->context.outbox,
                    (OwnerMessage){.kind = OWNER_LOST_DATABASE, .text = text_copy(error.message)});
        database_close(self->database);
        self->database = NULL;
        return;
    }
    if (self->fault.message[0])
        log_info("the database is back");
    self->fault.message[0] = '\0';
    if (!self->has_looked) {
        explain_missing_worlds(self, directory);
        notice_send(self->database, NOTICE_WORLDS, "");
    }
    /* The client side gets it first, since a ticker's first tick relies on it. */
    outbox_post(&self->context.outbox,
                (OwnerMessage){.kind = OWNER_READ_DIRECTORY, .directory = directory_retain(directory)});
    follow_directory(self, directory);
    directory_release(directory);
    self->has_looked = true;
}

/* Returns how many tickers remain. */
static size_t reap_tickers(Coordinator *self) {
    size_t remaining = 0, opening = 0;
    OwnedWorld *owned;
    for (size_t position = 0; (owned = table_next(&self->worlds, &position));) {
        if (owned->ticker && ticker_status(owned->ticker) == TICKER_ENDED) {
            world_waker_remove(self->context.runtime->waker, ticker_inbox(owned->ticker));
            owned->commits_sent = ticker_free(owned->ticker);
            owned->ticker = NULL;
            self->load -= !owned->handing_over;
        }
        remaining += owned->ticker != NULL;
        opening += owned->ticker && ticker_status(owned->ticker) == TICKER_OPENING;
    }
    if (self->has_looked && !opening && !self->is_ready) {
        self->is_ready = true;
        loop_post(self->context.runtime->loop, self->calls.ready, self->calls.context);
    }
    return remaining;
}

/* Returns whether the worlds or their owners may have changed. */
static bool take_notices(Coordinator *self) {
    bool changed = false;
    for (Notice notice; self->database && notice_next(self->database, &notice);) {
        const OwnedWorld *owned =
            notice.kind == NOTICE_COMMANDS ? table_get(&self->worlds, TEXT_KEY(notice.subject)) : NULL;
        if (owned && owned->ticker)
            inbox_request(ticker_inbox(owned->ticker), TICKER_READ_COMMANDS);
        if (notice.kind == NOTICE_DEFINITIONS)
            request_of_all(self, TICKER_READ_COMMANDS);
        const Runtime *runtime = self->context.runtime;
        if ((notice.kind == NOTICE_TIMERS || notice.kind == NOTICE_DEFINITIONS) && runtime->on_logic_notice)
            runtime->on_logic_notice(runtime->handlers);
        changed |= notice.kind == NOTICE_WORLDS;
        if (notice.kind != NOTICE_TOKEN_ENDED && notice.kind != NOTICE_STREAMS)
            free(notice.subject);
        else
            outbox_post(
                &self->context.outbox,
                (OwnerMessage){.kind = OWNER_HEARD_NOTICE, .notice = notice.kind, .text = notice.subject});
    }
    return changed || (self->database && notices_socket(self->database) < 0);
}

static void wait_for_round(Coordinator *self, double last_round) {
    double until = last_round + RENEW_SECONDS;
    for (;;) {
        if (take_notices(self))
            until = fmin(until, last_round + LEAST_ROUND_SECONDS);
        double left = until - clock_seconds();
        struct pollfd waits[] = {{self->context.wake_fd, POLLIN, 0},
                                 {self->database ? notices_socket(self->database) : -1, POLLIN, 0}};
        eventfd_t count;
        if (left <= 0)
            return;
        if (poll(waits, COUNT_OF(waits), (int)ceil(left * 1000)) > 0 &&
            eventfd_read(waits[0].fd, &count) == 0)
            until = fmin(until, last_round + LEAST_ROUND_SECONDS);
    }
}

static void *run(void *context) {
    Coordinator *self = context;
    while (reap_tickers(self) || !self->lease.leaving) {
        double began = clock_seconds();
        self->lease.leaving = self->stop_requested;
        /* Others learn that it is leaving before they see its worlds free, unless the database is away. */
        if (!self->lease.leaving || self->database)
            renew(self);
        if (self->lease.leaving)
            request_of_all(self, TICKER_STOP);
        if (reap_tickers(self) || !self->lease.leaving)
            wait_for_round(self, began);
    }
    database_close(self->database);
    loop_post(self->context.runtime->loop, self->calls.stopped, self->calls.context);
    return NULL;
}

static void coordinator_free(Coordinator *self) {
    OwnedWorld *owned;
    for (size_t position = 0; (owned = table_next(&self->worlds, &position));) {
        free(owned->world);
        free(owned);
    }
    table_free(&self->worlds);
    workers_free(self->context.workers);
    connections_free(self->context.connections);
    close(self->context.wake_fd);
    free(self);
}

Coordinator *coordinator_start(Runtime *runtime, Outbox outbox, Housekeeping *housekeeping,
                               CoordinatorCalls calls, Error *error) {
    const Settings *settings = runtime->settings;
    Coordinator *self = NEW(Coordinator);
    self->context = (TickerContext){runtime,
                                    outbox,
                                    housekeeping,
                                    connections_new(settings),
                                    workers_start(settings->database_connections, &TICKER_CALLS),
                                    eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
    self->settings = settings;
    self->calls = calls;
    self->lease = (Lease){runtime->server_id, runtime_url(runtime), settings->worlds.items,
                          settings->worlds.count, false};
    if (self->context.workers && self->context.wake_fd >= 0 &&
        pthread_create(&self->thread, NULL, run, self) == 0)
        return self;
    error_set(error, "could not start a thread");
    coordinator_free(self);
    return NULL;
}

void coordinator_request_stop(Coordinator *coordinator) {
    coordinator->stop_requested = true;
    eventfd_write(coordinator->context.wake_fd, 1);
}

void coordinator_join(Coordinator *coordinator) {
    pthread_join(coordinator->thread, NULL);
    coordinator_free(coordinator);
}
