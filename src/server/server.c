#include "server/server.h"

#include "base/log.h"
#include "server/coordinator.h"

#include <errno.h>
#include <signal.h>
#include <sodium.h>
#include <sys/signalfd.h>
#include <unistd.h>

typedef struct {
    Api *api;
    Coordinator *coordinator;
    Watch signal_watch;
    int signal_fd;
    ServerReady *ready;
    void *ready_context;
    bool stopped;
} Server;

static bool check_database(const Settings *settings, Error *error) {
    Database *database = database_open(settings->database_url, settings->database_timeout_seconds, error);
    bool fsync_is_on = true;
    bool usable = database && lease_is_durable(database, &fsync_is_on, error);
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
    api_begin_stop(server->api);
    coordinator_request_stop(server->coordinator);
}

static void take_ready(void *context) {
    Server *server = context;
    server->ready(api_listen_url(server->api), server->ready_context);
}

static void take_stopped(void *server) {
    ((Server *)server)->stopped = true;
}

static bool serve(Server *server, Loop *loop, const Settings *settings, Error *error) {
    uint64_t random;
    randombytes_buf(&random, sizeof random);
    int64_t server_id = (int64_t)(random >> 2 | 1);
    server->api = api_new(loop, settings, server_id, error);
    if (!server->api)
        return false;
    server->coordinator = coordinator_start(loop, server->api, settings, server_id,
                                            (CoordinatorCalls){take_ready, take_stopped, server}, error);
    while (server->coordinator && !server->stopped)
        api_turn(server->api);
    loop_unwatch(loop, &server->signal_watch, server->signal_fd);
    if (server->coordinator)
        coordinator_join(server->coordinator);
    api_free(server->api);
    return server->stopped;
}

bool server_run(const Settings *settings, ServerReady *ready, void *context, Error *error) {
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
                     .ready = ready,
                     .ready_context = context};
    Loop *loop = loop_new(error);
    bool served = loop &&
                  (loop_watch(loop, &server.signal_watch, server.signal_fd, EPOLLIN) ||
                   FAIL(error, "could not watch for signals: %s", strerror(errno))) &&
                  serve(&server, loop, settings, error);
    loop_free(loop);
    close(server.signal_fd);
    return served;
}
