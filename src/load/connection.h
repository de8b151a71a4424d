/* A client's TCP connection: HTTP requests one after another, or a WebSocket with wslay's framing. */
#ifndef WAYSTONE_LOAD_CONNECTION_H
#define WAYSTONE_LOAD_CONNECTION_H
#include "base/buffer.h"
#include "base/random.h"
#include "net/loop.h"

#include <netdb.h>

/* The server, and what all connections to it share. */
typedef struct {
    Loop *loop;
    char *authority, *path_prefix;
    struct addrinfo *addresses;
    const struct addrinfo *address; /* The one in use. */
    Random masks;
    uint64_t reads, bytes_received;
} Endpoint;

MUST_CHECK bool endpoint_parse(Endpoint *endpoint, const char *url, Error *error);
MUST_CHECK bool endpoint_resolve(Endpoint *endpoint, Error *error);
void endpoint_free(Endpoint *endpoint);

typedef struct Connection Connection;

/* All are called from the loop, and may use the connection again. */
typedef struct {
    void (*answered)(Connection *connection, int status, const char *body, size_t size);
    void (*received)(Connection *connection, bool binary, const char *bytes, size_t size);
    void (*lost)(Connection *connection, const char *cause); /* It is closed by then. */
} ConnectionHandlers;

/* Lies inside its owner, who sets the first two fields and zeroes the rest. It connects when it is used. */
struct Connection {
    Endpoint *endpoint;
    const ConnectionHandlers *handlers;

    bool open, upgraded, awaits_room;
    int fd, failure;
    Watch watch;
    Timer failure_timer;
    Buffer incoming, unsent; /* incoming: the start of an answer, or of a message. */
    struct wslay_frame_context *framing;
    const char *unread;
    size_t unread_size;
};

/* A POST if there is a body. `bearer` may be NULL. */
void connection_request(Connection *connection, const char *path, const char *bearer, const char *body);
void connection_upgrade(Connection *connection, const char *path); /* A refusal is `answered`. */
void connection_send(Connection *connection, bool binary, const void *bytes, size_t size);
void connection_close(Connection *connection);
#endif
