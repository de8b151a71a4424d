#include "net/listener.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { ACCEPTS_A_TURN = 16, WARNING_SECONDS = 10 };

static const double RETRY_SECONDS = 0.1;

struct Listener {
    Loop *loop;
    int fd;
    Watch watch;
    Timer retry;
    ConnectionTaker *take;
    void *context;
    double warn_at;
};

static int listen_at(const struct addrinfo *address, int *port) {
    int fd = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0), yes = 1;
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    } bound = {.v6 = {0}};
    socklen_t size = sizeof bound;
    if (fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) == 0 &&
        bind(fd, address->ai_addr, address->ai_addrlen) == 0 && listen(fd, 65535) == 0 &&
        getsockname(fd, &bound.any, &size) == 0) {
        *port = ntohs(address->ai_family == AF_INET6 ? bound.v6.sin6_port : bound.v4.sin_port);
        return fd;
    }
    int cause = errno;
    if (fd >= 0)
        close(fd);
    errno = cause;
    return -1;
}

static int listener_open(const char *host, int *port, Error *error) {
    char service[16];
    snprintf(service, sizeof service, "%d", *port);
    struct addrinfo hints = {.ai_flags = AI_PASSIVE | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM}, *addresses;
    int failure = getaddrinfo(*host ? host : NULL, service, &hints, &addresses);
    if (failure) {
        error_set(error, "cannot listen on %s:%s: %s", host, service, gai_strerror(failure));
        return -1;
    }
    int fd = -1;
    errno = 0;
    for (const struct addrinfo *address = addresses; address && fd < 0 && errno != EADDRINUSE;
         address = address->ai_next)
        fd = listen_at(address, port);
    if (fd < 0)
        error_set(error, "could not listen on %s:%s: %s", host, service,
                  errno == EADDRINUSE ? "the port is already in use; choose another with --listen"
                                      : strerror(errno));
    freeaddrinfo(addresses);
    return fd;
}

void listener_resume(Listener *listener) {
    if (!listener->watch.added && !loop_watch(listener->loop, &listener->watch, listener->fd, EPOLLIN))
        loop_set_timer(listener->loop, &listener->retry, clock_seconds() + RETRY_SECONDS);
}

static void retry(Timer *timer) {
    listener_resume(CONTAINER_OF(timer, Listener, retry));
}

/* The connection stays in the kernel's queue, and would wake the loop again at once. */
static void wait_for_resources(Listener *listener, int cause) {
    double now = clock_seconds();
    loop_unwatch(listener->loop, &listener->watch, listener->fd);
    loop_set_timer(listener->loop, &listener->retry, now + RETRY_SECONDS);
    if (now >= listener->warn_at) {
        listener->warn_at = now + WARNING_SECONDS;
        log_warning("could not accept connections, so they wait: %s%s", strerror(cause),
                    cause == EMFILE ? "; raise the limit on open files (ulimit -n)" : "");
    }
}

static void accept_some(Watch *watch, uint32_t events) {
    (void)events;
    Listener *listener = CONTAINER_OF(watch, Listener, watch);
    for (int count = 0; count < ACCEPTS_A_TURN && watch->added; count++) {
        struct sockaddr_storage address;
        socklen_t size = sizeof address;
        int fd = accept4(listener->fd, (struct sockaddr *)&address, &size, SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (fd < 0 && (errno == EMFILE || errno == ENFILE || errno == ENOBUFS || errno == ENOMEM))
            wait_for_resources(listener, errno);
        if (fd < 0)
            return;
        if (!listener->take(listener->context, fd, (struct sockaddr *)&address, size))
            loop_unwatch(listener->loop, watch, listener->fd);
    }
}

Listener *listener_new(Loop *loop, const char *host, int *port, ConnectionTaker *take, void *context,
                       Error *error) {
    int fd = listener_open(host, port, error);
    if (fd < 0)
        return NULL;
    Listener *listener = NEW(Listener);
    *listener = (Listener){loop, fd, {.ready = accept_some}, {.fire = retry}, take, context, 0};
    listener_resume(listener);
    return listener;
}

void listener_free(Listener *listener) {
    loop_unwatch(listener->loop, &listener->watch, listener->fd);
    loop_cancel_timer(listener->loop, &listener->retry);
    close(listener->fd);
    free(listener);
}

size_t listener_capacity(size_t wanted, size_t spare) {
    enum { LEAST = 24 };
    struct rlimit files = {1024, 1024};
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
        getrlimit(RLIMIT_NOFILE, &files);
    }
    size_t fitting = files.rlim_cur > spare + LEAST ? files.rlim_cur - spare : LEAST;
    return wanted < fitting ? wanted : fitting;
}
