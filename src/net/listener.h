/* Accepts connections, inside the loop, and rides out a lack of descriptors. */
#ifndef WAYSTONE_NET_LISTENER_H
#define WAYSTONE_NET_LISTENER_H
#include "net/loop.h"

#include <stddef.h>
#include <sys/socket.h>

typedef struct Listener Listener;

/* Owns fd. Returns whether there is room for another; if not, they wait until listener_resume. */
typedef bool ConnectionTaker(void *context, int fd, const struct sockaddr *address, socklen_t size);

/* Sets *port to the one bound, which matters if it was 0. */
Listener *listener_new(Loop *loop, const char *host, int *port, ConnectionTaker *take, void *context,
                       Error *error);
void listener_free(Listener *listener);
void listener_resume(Listener *listener);

/* Raises the limit on open files. Returns how many of the wanted connections fit beside the spare ones. */
size_t listener_capacity(size_t wanted, size_t spare);
#endif
