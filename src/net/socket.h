/* A WebSocket: the upgrade from HTTP, and the connection's life after it. */
#ifndef WAYSTONE_NET_SOCKET_H
#define WAYSTONE_NET_SOCKET_H
#include "net/http.h"

typedef struct Socket Socket;

/* All are called from the loop, never from inside a socket_ function. */
typedef struct {
    void (*received)(void *owner, const char *bytes, size_t size);
    void (*drained)(void *owner); /* It is no longer congested. */
    void (*closed)(void *owner);  /* By the other side or by a fault. Do not touch the socket again. */
    size_t most_message_bytes;
} SocketHandlers;

/* Answers the request, unless it is no WebSocket handshake: then it returns NULL. Reading starts paused. */
Socket *socket_accept(Request *request, const SocketHandlers *handlers, void *owner);
void socket_set_reading(Socket *socket, bool reading);

/* Counts bytes that are about to be queued as unread, for the handshake's account, until all is sent. */
Room socket_make_room(Socket *socket, size_t size);
void socket_queue(Socket *socket, bool binary, const char *bytes, size_t size);
void socket_flush(Socket *socket);      /* One write for all that was queued. */
void socket_flush_soon(Socket *socket); /* The same by the next http_run, together with other sockets'. */
/* Queue no more until it has drained. A write that was still to be tried is tried now. */
bool socket_is_congested(Socket *socket);

/* Sends what is queued, then closes. No handler is called again. */
void socket_close(Socket *socket, unsigned code, const char *reason);
#endif
