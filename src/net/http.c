#include "net/http.h"

#include "base/clock.h"
#include "base/list.h"
#include "base/log.h"
#include "net/listener.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <microhttpd.h>
#include <unistd.h>

enum {
    POOL_BYTES =
        28 << 10, /* Cookies count twice, and 64 bytes each. This holds the 8 KB that proxies pass. */
    CROWDED_IDLE_SECONDS = 2, /* After this, an idle connection gives way to one that has no room. */
    MOST_DISCARDED_BYTES = 4 << 20,
    SHARED_BODY_BYTES = 64 << 10,
    REFUSAL_ROOM = 16, /* Connections past the limit, so that they can be told why. */
};

struct Http {
    Loop *loop;
    HttpOptions options;
    Listener *listener;
    struct MHD_Daemon *daemon;
    Watch watch;
    int epoll_fd, port;
    size_t connection_count, connection_limit, request_count;
    size_t leaving_count; /* Connections that were refused or dropped, and are not closed yet. */
    Link idle, refused;   /* Peers that owe us a whole request, the oldest first. */
    UnreadPool unread;
    PostponedWrites postponed;
    /* Most answers are written as soon as they are made, so one buffer, still in the cache, serves them in
     * turn. */
    char shared_body[SHARED_BODY_BYTES];
    const Request *shared_body_holder;
    bool has_work;
    double due_at, warned_at;
};

/* A connection. The library does not notice that a suspended one's client has gone, so we watch for that. */
struct Peer {
    Watch watch;
    int fd;
    bool gone, over_capacity, dropped, taken;
    Link in_idle;
    double idle_since;
    Request *request;
};

static void note_hang_up(Watch *watch, uint32_t events) {
    (void)events;
    Peer *peer = CONTAINER_OF(watch, Peer, watch);
    peer->gone = true;
    if (peer->request && peer->request->suspended && peer->request->hung_up)
        peer->request->hung_up(peer->request->owner);
}

void request_stop_watching(Request *request) {
    loop_unwatch(request->http->loop, &request->peer->watch, request->peer->fd);
}

int request_take_connection(Request *request, struct MHD_UpgradeResponseHandle *upgrade) {
    int fd = fcntl(request->peer->fd, F_DUPFD_CLOEXEC, 0);
    request->peer->taken = fd >= 0;
    request->http->request_count += fd >= 0;
    MHD_upgrade_action(upgrade, MHD_UPGRADE_ACTION_CLOSE);
    http_wake(request->http);
    return fd;
}

void http_close_taken(Http *http, int fd) {
    close(fd);
    http->connection_count--;
    http->request_count--;
    listener_resume(http->listener);
}

static void await_request(Http *http, Peer *peer) {
    peer->idle_since = clock_seconds();
    if (!peer->dropped)
        list_append(peer->over_capacity ? &http->refused : &http->idle, &peer->in_idle);
}

/* The library's own time-out starts again at every byte. It closes the connection when it sees its end. */
static bool drop_longest_idle(Http *http, Link *peers, double idle_seconds) {
    Peer *peer = LIST_FIRST_OF(peers, Peer, in_idle);
    if (!peer || clock_seconds() < peer->idle_since + idle_seconds)
        return false;
    link_remove(&peer->in_idle);
    peer->dropped = true;
    http->leaving_count += !peer->over_capacity;
    shutdown(peer->fd, SHUT_RDWR);
    return true;
}

static void note_connection(void *context, struct MHD_Connection *connection, void **slot,
                            enum MHD_ConnectionNotificationCode code) {
    Http *http = context;
    Peer *peer = *slot;
    if (code == MHD_CONNECTION_NOTIFY_CLOSED) {
        loop_unwatch(http->loop, &peer->watch, peer->fd);
        link_remove(&peer->in_idle);
        http->connection_count -= !peer->taken;
        http->leaving_count -= peer->over_capacity || peer->dropped;
        free(peer);
        listener_resume(http->listener);
        return;
    }
    peer = *slot = NEW(Peer);
    peer->watch.ready = note_hang_up;
    peer->fd = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    peer->over_capacity = http->connection_count - http->leaving_count >= http->connection_limit &&
                          !drop_longest_idle(http, &http->idle, CROWDED_IDLE_SECONDS);
    http->connection_count++;
    http->leaving_count += peer->over_capacity;
    await_request(http, peer);
    if (peer->over_capacity && clock_seconds() > http->warned_at + 10) {
        http->warned_at = clock_seconds();
        log_warning("refusing connections: the limit of %zu is reached; raise max_connections or the limit "
                    "on open files (ulimit -n)",
                    http->connection_limit);
    }
}

static bool take_connection(void *context, int fd, const struct sockaddr *address, socklen_t size) {
    Http *http = context;
    MHD_add_connection(http->daemon, fd, address, size); /* It closes fd if it fails. */
    http_wake(http);
    return http->connection_count < http->connection_limit + REFUSAL_ROOM;
}

/* The library would decode %2F before we could split the path. */
static size_t keep_escapes(void *context, struct MHD_Connection *connection, char *text) {
    (void)context;
    (void)connection;
    return strlen(text);
}

static Request *begin_request(Http *http, struct MHD_Connection *connection, const char *path,
                              const char *method) {
    Request *request = NEW(Request);
    request->http = http;
    request->connection = connection;
    request->method = method;
    request->peer = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    request->peer->request = request;
    http->request_count++;
    request_decode(request, path);
    if (request->peer->over_capacity)
        request->fault = REQUEST_OVER_CAPACITY;
    return request;
}

static void end_request(void *context, struct MHD_Connection *connection, void **slot,
                        enum MHD_RequestTerminationCode code) {
    (void)connection;
    Request *request = *slot;
    if (!request)
        return;
    if (code == MHD_REQUEST_TERMINATED_COMPLETED_OK && request->status != MHD_HTTP_SWITCHING_PROTOCOLS)
        await_request(context, request->peer);
    request->http->request_count--;
    if (request->http->shared_body_holder == request)
        request->http->shared_body_holder = NULL;
    if (request->recalled && request->hung_up)
        request->hung_up(request->owner);
    if (request->ended)
        request->ended(request);
    if (request->response)
        MHD_destroy_response(request->response);
    unread_release(&request->unread);
    request->peer->request = NULL;
    request_free_decoded(request);
    buffer_free(&request->body);
    free(request);
    *slot = NULL;
}

static enum MHD_Result dispatch(Http *http, Request *request) {
    link_remove(&request->peer->in_idle);
    if (!request->status && request->recalled)
        request->recalled(request->owner);
    else if (!request->status)
        http->options.handle(request, http->options.context);
    if (request->response)
        return MHD_queue_response(request->connection, request->status, request->response);
    if (request->status) /* There was no memory even for a refusal. */
        return MHD_NO;
    request->suspended = true;
    MHD_suspend_connection(request->connection);
    if (!request->peer->watch.added || request->peer->gone)
        loop_watch(http->loop, &request->peer->watch, request->peer->fd, EPOLLRDHUP | EPOLLONESHOT);
    return MHD_YES;
}

/* An earlier fault stands: a path that is not text must not reach the routes. */
static void note_too_large(Request *request) {
    if (request->fault == REQUEST_SOUND)
        request->fault = REQUEST_TOO_LARGE;
}

static enum MHD_Result take_call(void *context, struct MHD_Connection *connection, const char *path,
                                 const char *method, const char *version, const char *upload,
                                 size_t *upload_size, void **slot) {
    (void)version;
    Request *request = *slot;
    if (!request) {
        request = *slot = begin_request(context, connection, path, method);
        const char *length = request_header(request, "Content-Length");
        /* A smaller excess is read and dropped, so that the client is still there to hear why. */
        if (!length || strtoull(length, NULL, 10) <= MOST_DISCARDED_BYTES)
            return MHD_YES;
        note_too_large(request);
        return dispatch(context, request); /* An answer in the first call closes the connection. */
    }
    if (!*upload_size)
        return dispatch(context, request);
    request->received += *upload_size;
    if (request->received > HTTP_MAX_BODY_BYTES)
        note_too_large(request);
    else
        buffer_add(&request->body, upload, *upload_size);
    *upload_size = 0;
    return request->received > MOST_DISCARDED_BYTES ? MHD_NO : MHD_YES;
}

static void resume(Request *request) {
    if (!request->suspended)
        return;
    request->suspended = false;
    MHD_resume_connection(request->connection);
    http_wake(request->http);
}

void request_recall(Request *request, void (*recalled)(void *owner)) {
    request->recalled = recalled;
    resume(request);
}

void request_answer_with(Request *request, unsigned status, struct MHD_Response *response) {
    request->status = status;
    request->response = response;
    request->hung_up = NULL;
    resume(request);
}

static struct MHD_Response *copy_into_response(Request *request, const char *body, size_t size) {
    Http *http = request->http;
    if (!request->recalled || request->suspended || http->shared_body_holder || !size ||
        size > SHARED_BODY_BYTES)
        return MHD_create_response_from_buffer(size, (void *)body, MHD_RESPMEM_MUST_COPY);
    http->shared_body_holder = request;
    return MHD_create_response_from_buffer(size, memcpy(http->shared_body, body, size),
                                           MHD_RESPMEM_PERSISTENT);
}

void request_answer(Request *request, unsigned status, const char *body, size_t size,
                    const char *const *headers) {
    Http *http = request->http;
    Room room = unread_add(&http->unread, &request->unread, request->account, request->peer->fd, size);
    struct MHD_Response *response = room == ROOM_FOUND ? copy_into_response(request, body, size) : NULL;
    if (!response) {
        unread_release(&request->unread);
        if (size > UNREAD_FREE_BYTES)
            http->options.lacks_room(request, room == ROOM_FOUND ? ROOM_NONE : room);
        else
            request_answer_with(request, status, NULL);
        return;
    }
    MHD_add_response_header(response, "Access-Control-Allow-Origin", "*");
    for (; *headers; headers += 2)
        MHD_add_response_header(response, headers[0], headers[1]);
    if (request->peer->over_capacity)
        MHD_add_response_header(response, "Connection", "close");
    request_answer_with(request, status, response);
}

static void note_events(Watch *watch, uint32_t events) {
    (void)events;
    http_wake(CONTAINER_OF(watch, Http, watch));
}

void http_wake(Http *http) {
    http->has_work = true;
}

double http_run(Http *http) {
    sockets_write_postponed(&http->postponed);
    while (drop_longest_idle(http, &http->idle, http->options.idle_seconds) ||
           drop_longest_idle(http, &http->refused, CROWDED_IDLE_SECONDS))
        http_wake(http);
    if (http->has_work || clock_seconds() >= http->due_at) {
        MHD_UNSIGNED_LONG_LONG milliseconds = 1000;
        http->has_work = false;
        MHD_run(http->daemon);
        MHD_get_timeout(http->daemon, &milliseconds);
        http->due_at = clock_seconds() + (double)(milliseconds < 1000 ? milliseconds : 1000) / 1000;
    }
    return http->has_work || http->postponed.count ? 0 : http->due_at - clock_seconds();
}

Http *http_new(Loop *loop, const HttpOptions *options, Error *error) {
    Http *http = NEW(Http);
    *http = (Http){.loop = loop,
                   .options = *options,
                   .port = options->port,
                   .watch = {.ready = note_events},
                   .unread = {.most_bytes = options->most_unread_bytes},
                   .warned_at = -1e9};
    http->listener = listener_new(loop, options->host, &http->port, take_connection, http, error);
    if (!http->listener) {
        free(http);
        return NULL;
    }
    if (options->uses_io_uring && !(http->postponed.ring = send_ring_new()))
        log_info("cannot use io_uring, so each socket gets a system call of its own: %s", strerror(errno));
    size_t wanted = (size_t)options->max_connections + REFUSAL_ROOM;
    http->connection_limit = listener_capacity(wanted, (size_t)options->spare_descriptors) - REFUSAL_ROOM;
    http->daemon =
        MHD_start_daemon(MHD_USE_EPOLL | MHD_USE_NO_LISTEN_SOCKET | MHD_ALLOW_SUSPEND_RESUME |
                             MHD_ALLOW_UPGRADE | MHD_USE_SUPPRESS_DATE_NO_CLOCK,
                         0, NULL, NULL, take_call, http, MHD_OPTION_CONNECTION_LIMIT, UINT_MAX,
                         MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)POOL_BYTES,
                         MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)options->idle_seconds,
                         MHD_OPTION_NOTIFY_CONNECTION, note_connection, http, MHD_OPTION_NOTIFY_COMPLETED,
                         end_request, http, MHD_OPTION_UNESCAPE_CALLBACK, keep_escapes, NULL, MHD_OPTION_END);
    if (http->daemon) {
        http->epoll_fd = MHD_get_daemon_info(http->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
        if (loop_watch(loop, &http->watch, http->epoll_fd, EPOLLIN))
            return http;
    }
    error_set(error, "could not start the HTTP server: too few file descriptors or too little memory");
    http_free(http);
    return NULL;
}

void http_free(Http *http) {
    if (!http)
        return;
    loop_unwatch(http->loop, &http->watch, http->epoll_fd);
    if (http->daemon)
        MHD_stop_daemon(http->daemon);
    listener_free(http->listener);
    unread_pool_free(&http->unread);
    send_ring_free(http->postponed.ring);
    free(http);
}

int http_port(const Http *http) {
    return http->port;
}

Loop *http_loop(const Http *http) {
    return http->loop;
}

size_t http_connection_count(const Http *http) {
    return http->connection_count;
}

size_t http_request_count(const Http *http) {
    return http->request_count;
}

UnreadPool *http_unread(Http *http) {
    return &http->unread;
}

PostponedWrites *http_postponed(Http *http) {
    return &http->postponed;
}
