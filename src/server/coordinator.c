#include "server/coordinator.h"

#include "base/clock.h"
#include "base/log.h"
#include "server/ticker.h"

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
    int64_t tick_sent;
    double unowned_since, retry_at;
} Charge;

struct Coordinator {
    TickerContext context;
    Loop *loop;
    CoordinatorCalls calls;
    pthread_t thread;
    atomic_bool stop_requested;
    Lease lease;
    Database *database;
    Table charges;
    int64_t load; /* Tickers that are not handing over. */
    bool has_looked, is_ready;
    double hand_over_at; /* One at a time, so that the loads are seen to change in between. */
    double connected_at; /* 0 for the first connection. */
    Error fault;
};

static Charge *charge_of(Coordinator *self, const char *world, bool *is_new) {
    Charge *charge = table_get(&self->charges, TEXT_KEY(world));
    if (!charge) {
        charge = NEW(Charge);
        charge->world = text_copy(world);
        table_put(&self->charges, TEXT_KEY(charge->world), charge);
        *is_new = true;
    }
    return charge;
}

static void nudge_all(Coordinator *self, Nudge nudge) {
    const Charge *charge;
    for (size_t position = 0; (charge = table_next(&self->charges, &position));)
        if (charge->ticker)
            inbox_nudge(ticker_inbox(charge->ticker), nudge);
}

static void consider_taking(Coordinator *self, Charge *charge, const WorldEntry *entry) {
    double now = clock_seconds();
    bool is_free = !entry->owner_id || entry->owner_id == self->lease.server_id;
    if (!is_free || !charge->unowned_since)
        charge->unowned_since = is_free ? now : 0;
    bool is_our_turn = entry->owner_id || entry->least_other_load < 0 ||
                       self->load <= entry->least_other_load || now >= charge->unowned_since + DEFER_SECONDS;
    bool may_return = !entry->owner_id && entry->claimant_id && now < self->connected_at + RETURN_SECONDS;
    if (!is_free || !is_our_turn || may_return || now < charge->retry_at || self->lease.leaving ||
        !settings_want_world(self->context.settings, entry->world))
        return;
    charge->unowned_since = 0;
    charge->retry_at = now + RENEW_SECONDS;
    charge->handing_over = false;
    charge->ticker = ticker_start(&self->context, entry->world, charge->tick_sent);
    if (charge->ticker)
        self->load++;
    else
        log_error("could not start a thread for world \"%s\"", entry->world);
}

static void look_after(Coordinator *self, Charge *charge, const WorldEntry *entry, bool *may_hand_over) {
    Inbox *inbox = ticker_inbox(charge->ticker);
    inbox_set_catalog_version(inbox, entry->catalog_version);
    if (entry->has_commands)
        inbox_nudge(inbox, NUDGE_COMMANDS);
    if (ticker_state(charge->ticker) != TICKER_RUNNING || charge->handing_over)
        return;
    if (entry->owner_id != self->lease.server_id) {
        inbox_nudge(inbox, NUDGE_VERIFY);
    } else if (*may_hand_over && entry->least_other_load >= 0 && self->load > entry->least_other_load + 1) {
        log_info("handing world \"%s\" to a less busy server", entry->world);
        inbox_nudge(inbox, NUDGE_STOP);
        charge->handing_over = true;
        self->load--;
        self->hand_over_at = clock_seconds() + 2 * RENEW_SECONDS;
        *may_hand_over = false;
    }
}

static void follow_directory(Coordinator *self, const Directory *directory) {
    bool has_new_world = false, may_hand_over = clock_seconds() >= self->hand_over_at;
    ARRAY_EACH (entry, &directory->worlds) {
        Charge *charge = charge_of(self, entry->world, &has_new_world);
        if (charge->ticker)
            look_after(self, charge, entry, &may_hand_over);
        else
            consider_taking(self, charge, entry);
    }
    if (has_new_world)
        nudge_all(self, NUDGE_WORLDS);
}

static void explain_missing_worlds(const Coordinator *self, const Directory *directory) {
    if (!directory->worlds.count)
        log_info("the database has no world yet; import one with \"waystone import FILE --world NAME\", or "
                 "serve with --demo");
    ARRAY_EACH (world, &self->context.settings->worlds)
        if (!directory_find(directory, *world))
            log_warning("world \"%s\" is not in the database; it will be served once it is imported", *world);
}

static bool connect_lease(Coordinator *self, Error *error) {
    const Settings *settings = self->context.settings;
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
        api_post_notice(self->context.api, text_copy("r"));
        nudge_all(self, NUDGE_VERIFY);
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
        api_post_directory(self->context.api, NULL, error.message);
        database_close(self->database);
        self->database = NULL;
        return;
    }
    if (self->fault.message[0])
        log_info("the database is back");
    self->fault.message[0] = '\0';
    if (!self->has_looked) {
        explain_missing_worlds(self, directory);
        if (!lease_announce(self->database, &error))
            log_warning("could not greet the other servers: %s", error.message);
    }
    /* The API gets it first, since a ticker's first tick relies on it. */
    api_post_directory(self->context.api, directory_retain(directory), NULL);
    follow_directory(self, directory);
    directory_release(directory);
    self->has_looked = true;
}

/* Returns how many tickers remain. */
static size_t reap_tickers(Coordinator *self) {
    size_t remaining = 0, opening = 0;
    Charge *charge;
    for (size_t position = 0; (charge = table_next(&self->charges, &position));) {
        if (charge->ticker && ticker_state(charge->ticker) == TICKER_ENDED) {
            charge->tick_sent = ticker_join(charge->ticker);
            charge->ticker = NULL;
            self->load -= !charge->handing_over;
        }
        remaining += charge->ticker != NULL;
        opening += charge->ticker && ticker_state(charge->ticker) == TICKER_OPENING;
    }
    if (self->has_looked && !opening && !self->is_ready) {
        self->is_ready = true;
        loop_post(self->loop, self->calls.ready, self->calls.context);
    }
    return remaining;
}

/* Returns whether the worlds or their owners may have changed. */
static bool take_notices(Coordinator *self) {
    bool changed = false;
    for (char *notice; self->database && (notice = lease_next_notice(self->database));) {
        const Charge *charge = notice[0] == 'c' ? table_get(&self->charges, TEXT_KEY(notice + 1)) : NULL;
        if (charge && charge->ticker)
            inbox_nudge(ticker_inbox(charge->ticker), NUDGE_COMMANDS);
        changed |= notice[0] == 'w';
        if (notice[0] == 'c' || notice[0] == 'w')
            free(notice);
        else
            api_post_notice(self->context.api, notice);
    }
    return changed || (self->database && lease_socket(self->database) < 0);
}

static void wait_for_round(Coordinator *self, double last_round) {
    double until = last_round + RENEW_SECONDS;
    for (;;) {
        if (take_notices(self))
            until = fmin(until, last_round + LEAST_ROUND_SECONDS);
        double left = until - clock_seconds();
        struct pollfd waits[] = {{self->context.wake_fd, POLLIN, 0},
                                 {self->database ? lease_socket(self->database) : -1, POLLIN, 0}};
        eventfd_t count;
        if (left <= 0 || (poll(waits, COUNT_OF(waits), (int)ceil(left * 1000)) > 0 &&
                          eventfd_read(waits[0].fd, &count) == 0))
            return;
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
            nudge_all(self, NUDGE_STOP);
        if (reap_tickers(self) || !self->lease.leaving)
            wait_for_round(self, began);
    }
    database_close(self->database);
    loop_post(self->loop, self->calls.stopped, self->calls.context);
    return NULL;
}

static void coordinator_free(Coordinator *self) {
    Charge *charge;
    for (size_t position = 0; (charge = table_next(&self->charges, &position));) {
        free(charge->world);
        free(charge);
    }
    table_free(&self->charges);
    connections_free(self->context.connections);
    close(self->context.wake_fd);
    free(self);
}

Coordinator *coordinator_start(Loop *loop, Api *api, const Settings *settings, int64_t server_id,
                               CoordinatorCalls calls, Error *error) {
    Coordinator *self = NEW(Coordinator);
    self->context = (TickerContext){settings, api, connections_new(settings), server_id,
                                    eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
    self->loop = loop;
    self->calls = calls;
    self->lease = (Lease){server_id, api_url(api), settings->worlds.items, settings->worlds.count, false};
    if (self->context.wake_fd >= 0 && pthread_create(&self->thread, NULL, run, self) == 0)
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
