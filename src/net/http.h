/* HTTP on libmicrohttpd, inside the loop. A request that its handler does not answer at once is suspended. */
#ifndef WAYSTONE_NET_HTTP_H
#define WAYSTONE_NET_HTTP_H
#include "base/array.h"
#include "base/buffer.h"
#include "net/loop.h"
#include "net/send_ring.h"
#include "net/unread.h"

enum { HTTP_MAX_BODY_BYTES = 64 << 10 };

typedef struct Http Http;
typedef struct Peer Peer;

typedef enum { REQUEST_SOUND, REQUEST_TOO_LARGE, REQUEST_BAD_TEXT, REQUEST_OVER_CAPACITY } RequestFault;

typedef struct {
    const char *raw;
    char *decoded;
} DecodedArgument;

/* Whoever is given one must answer it exactly once, even after a hang-up, and not touch it afterwards. */
typedef struct Request {
    const char *method;
    ARRAY(char *) segments; /* Of the path: decoded, and valid UTF-8, as the query is. */
    Buffer body;
    RequestFault fault;

    void (*hung_up)(void *owner); /* Optional: the client has gone while the request waits. */
    void *owner;
    uint64_t account; /* Optional: whom its answer counts against while it is unread. */

    /* The rest is this folder's. */
    UnreadAnswer unread;
    Http *http;
    Peer *peer;
    struct MHD_Connection *connection;
    struct MHD_Response *response;
    unsigned status;
    size_t received;
    bool suspended;
    void (*recalled)(void *owner);
    char *path;                       /* Holds the segments. */
    ARRAY(DecodedArgument) arguments; /* Those of the query that have escapes. */
    void (*ended)(struct Request *request);
} Request;

typedef void RequestHandler(Request *request, void *context);

typedef struct {
    const char *host;
    int port, max_connections;
    int spare_descriptors; /* What the rest of the process needs. */
    int idle_seconds; /* For a connection to bring its next whole request, or to take more of an answer. */
    size_t most_unread_bytes;
    RequestHandler *handle;
    void (*lacks_room)(Request *request, Room room); /* Gives a short answer in place of a long one. */
    void *context;
    bool uses_io_uring; /* Where it is allowed. */
} HttpOptions;

Http *http_new(Loop *loop, const HttpOptions *options, Error *error);
/* Every request must have been answered, and every socket closed. Accepts NULL. */
void http_free(Http *http);
int http_port(const Http *http);
Loop *http_loop(const Http *http);
size_t http_connection_count(const Http *http);
size_t http_request_count(const Http *http);
UnreadPool *http_unread(Http *http);

/* Call after each turn of the loop. Returns the longest that the next turn may wait. */
double http_run(Http *http);
void http_wake(Http *http); /* The library has work that no event announces. */

const char *request_header(const Request *request, const char *name); /* NULL if absent, as the next is. */
const char *request_query(const Request *request, const char *name);
/* The client's IPv4 address or IPv6 network, as 16 bytes. Each proxy has added one to X-Forwarded-For. */
void request_address(const Request *request, int proxy_count, unsigned char *address);

/* Copies the body. `headers` holds names and values in turn, and ends with NULL. Adds the CORS headers. */
void request_answer(Request *request, unsigned status, const char *body, size_t size,
                    const char *const *headers);
/* For a request that waits and has `hung_up`: calls back, during the next http_run, at the moment when an
 * answer would be written at once. If the callback gives none, the request goes on waiting. */
void request_recall(Request *request, void (*recalled)(void *owner));

/* The rest is this folder's. */
typedef struct {
    SendRing *ring; /* Without one, none is postponed. */
    Link sockets;
    size_t count;
} PostponedWrites;

PostponedWrites *http_postponed(Http *http);
void sockets_write_postponed(PostponedWrites *postponed);

void request_decode(Request *request, const char *path);
void request_free_decoded(Request *request);
void request_answer_with(Request *request, unsigned status, struct MHD_Response *response);
void request_stop_watching(Request *request); /* Before the socket is put to another use. */

/* Takes an upgraded connection from the library, which then frees its memory for it. Returns the descriptor,
 * or -1. It counts as a connection and as a request until http_close_taken. */
struct MHD_UpgradeResponseHandle;
int request_take_connection(Request *request, struct MHD_UpgradeResponseHandle *upgrade);
void http_close_taken(Http *http, int fd);
#endif
