#include "server/server.h"

#include "base/clock.h"
#include "base/log.h"
#include "bus/bus.h"
#include "handlers/handlers.h"
#include "owner/coordinator.h"
#include "routes/router.h"
#include "store/lease.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

typedef struct {
    ServerHooks hooks;
    StreamFeeder feeder;
    Runtime *runtime;
    Clients *clients;
    Router *router;
    Bus *bus; /* NULL without NATS. */
    Housekeeping *housekeeping;
    Handlers *handlers;
    Coordinator *coordinator;
    Watch signal_watch;
    int signal_fd;
    double longest_wait; /* For the loop's next turn. */
    bool stopped;
} Server;

static bool check_database(const Settings *settings, Error *error) {
    Database *database = database_open(settings->database_url, settings->database_timeout_seconds, error);
    bool fsync_is_on = true;
    bool usable = database && lease_is_durable(database, &fsync_is_on, error) &&
                  handlers_check_database(settings, database, error);
    if (!fsync_is_on)
        log_warning("PostgreSQL runs with fsync off: a power cut can lose steps that clients were told of");
    database_close(database);
    return usable;
}

static void take_signal(Watch *watch, uint32_t events) {
    (void)events;
    Server *server = CONTAINER_OF(watch, Server, signal_watch);
    struct signalfd_siginfo signal;
    if (read(server->signal_fd, &signal, sizeof signal) != sizeof signal)
        return;
    log_info("stopping");
    server->runtime->stopping = true;
    coordinator_request_stop(server->coordinator);
}

static void take_ready(void *context) {
    Server *server = context;
    server->hooks.ready(server->runtime->listen_url, server->hooks.context);
}

static void take_stopped(void *server) {
    ((Server *)server)->stopped = true;
}

static void turn(Server *server) {
    loop_turn(server->runtime->loop, list_is_empty(&server->clients->due) ? server->longest_wait : 0);
    if (server->bus) /* The edges deliver while this server does. */
        bus_flush(server->bus);
    clients_deliver_slice(server->clients);
    server->longest_wait = http_run(server->router->http);
    if (server->bus)
        bus_flush(server->bus);
}

static void finish_requests(Server *server) {
    /* Longer than a closing socket waits. Every request is answered at once by now. */
    double until = clock_seconds() + 1.5;
    do {
        server->longest_wait = fmin(server->longest_wait, 0.01);
        turn(server);
    } while (http_request_count(server->router->http) && clock_seconds() < until);
}

static void shut_down(Server *server) {
    server->runtime->stopping = true;
    if (server->bus)
        bus_stop(server->bus);
    handlers_stop(server->handlers);
    runtime_stop_pools(server->runtime);
    clients_dismiss(server->clients);
    if (server->router) {
        server->router->closed = true;
        finish_requests(server);
        router_free(server->router);
    }
    loop_turn(server->runtime->loop, 0);
    if (server->bus)
        bus_free(server->bus);
    housekeeping_free(server->housekeeping);
    handlers_free(server->handlers);
    clients_free(server->clients);
    runtime_free(server->runtime);
}

static bool serve(Server *server, Loop *loop, const Settings *settings, Error *error) {
    server->runtime = runtime_new(loop, settings);
    server->clients = clients_new(server->runtime, stream_runner_hooks(&server->feeder));
    server->housekeeping = housekeeping_start(server->runtime);
    server->handlers = handlers_start(server->runtime);
    server->router = router_new(server->clients, error);
    if (server->router && settings->nats_url)
        server->bus =
            bus_start(server->clients, (BusCalls){guest_limit_count_other, &server->router->guests}, error);
    Outbox outbox = server->bus ? (Outbox){loop, bus_receive, server->bus}
                                : (Outbox){loop, clients_receive, server->clients};
    if (server->router && (server->bus || !settings->nats_url))
        server->coordinator = coordinator_start(server->runtime, outbox, server->housekeeping,
                                                (CoordinatorCalls){take_ready, take_stopped, server}, error);
    while (server->router && server->coordinator && !server->stopped)
        turn(server);
    loop_unwatch(loop, &server->signal_watch, server->signal_fd);
    if (server->coordinator)
        coordinator_join(server->coordinator);
    shut_down(server);
    return server->stopped;
}

bool server_run(const Settings *settings, ServerHooks hooks, Error *error) {
    if (!check_database(settings, error))
        return false;
    /* Blocked before any thread starts, so that all inherit it. */
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    Server server = {.signal_watch = {.ready = take_signal},
                     .signal_fd = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK),
                     .hooks = hooks,
                     .feeder = hooks.feeder ? *hooks.feeder : (StreamFeeder){0}};
    Loop *loop = loop_new(error);
    bool served = loop &&
                  (loop_watch(loop, &server.signal_watch, server.signal_fd, EPOLLIN) ||
                   FAIL(error, "could not watch for signals: %s", strerror(errno))) &&
                  serve(&server, loop, settings, error);
    loop_free(loop);
    close(server.signal_fd);
    return served;
}
