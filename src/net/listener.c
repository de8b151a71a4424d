#include "net/listener.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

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

int listener_open(const char *host, int *port, Error *error) {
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

size_t listener_capacity(size_t wanted) {
    enum { RESERVED = 96, LEAST = 24 };
    struct rlimit files = {1024, 1024};
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
        getrlimit(RLIMIT_NOFILE, &files);
    }
    size_t fitting = files.rlim_cur > RESERVED + LEAST ? files.rlim_cur - RESERVED : LEAST;
    return wanted < fitting ? wanted : fitting;
}
