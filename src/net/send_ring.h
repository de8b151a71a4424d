/* Writes to many sockets in one system call, through io_uring. For one thread at a time. */
#ifndef WAYSTONE_NET_SEND_RING_H
#define WAYSTONE_NET_SEND_RING_H
#include <stdbool.h>
#include <sys/types.h>

enum { SEND_RING_MOST_SENDS = 256 };

typedef struct SendRing SendRing;

typedef struct {
    int fd;
    const char *bytes;
    size_t size;
    ssize_t result; /* How many bytes the socket took, or -errno. */
} Send;

SendRing *send_ring_new(void);       /* NULL, with errno set, where the kernel or a sandbox refuses it. */
void send_ring_free(SendRing *ring); /* Accepts NULL. */

/* Tries each once, and never waits for a socket. With no ring, or one that has failed, each is a send(). */
void send_all(SendRing *ring, Send *sends, size_t count);
#endif
