#include "net/send_ring.h"

#include "base/log.h"
#include "base/memory.h"

#include <assert.h>
#include <errno.h>
#include <liburing.h>
#include <string.h>
#include <sys/socket.h>

/* Without MSG_DONTWAIT, the kernel would keep a send to a full socket, and our bytes with it. */
enum { SEND_FLAGS = MSG_NOSIGNAL | MSG_DONTWAIT };

struct SendRing {
    struct io_uring uring;
    bool failed; /* It may still hold sends that were never submitted. */
};

SendRing *send_ring_new(void) {
    SendRing *ring = NEW(SendRing);
    int result = io_uring_queue_init(SEND_RING_MOST_SENDS, &ring->uring, IORING_SETUP_SUBMIT_ALL);
    if (result == 0)
        return ring;
    free(ring);
    errno = -result;
    return NULL;
}

void send_ring_free(SendRing *ring) {
    if (ring)
        io_uring_queue_exit(&ring->uring);
    free(ring);
}

/* Returns how many of the first have their results. */
static size_t submit(SendRing *ring, Send *sends, size_t count) {
    for (size_t i = 0; i < count; i++) {
        struct io_uring_sqe *entry = io_uring_get_sqe(&ring->uring);
        io_uring_prep_send(entry, sends[i].fd, sends[i].bytes, sends[i].size, SEND_FLAGS);
        io_uring_sqe_set_data64(entry, i);
        sends[i].result = -EIO;
    }
    int submitted = io_uring_submit(&ring->uring), reaped = 0;
    while (reaped < submitted) {
        struct io_uring_cqe *completion;
        int result = io_uring_wait_cqe(&ring->uring, &completion);
        if (result == -EINTR)
            continue;
        if (result < 0)
            break;
        sends[completion->user_data].result = completion->res;
        io_uring_cqe_seen(&ring->uring, completion);
        reaped++;
    }
    ring->failed = (size_t)reaped < count;
    if (ring->failed)
        log_warning("io_uring took only %d of %zu writes; each socket now gets a system call of its own",
                    reaped, count);
    return submitted > 0 ? (size_t)submitted : 0;
}

void send_all(SendRing *ring, Send *sends, size_t count) {
    assert(count <= SEND_RING_MOST_SENDS);
    for (size_t i = ring && !ring->failed && count > 1 ? submit(ring, sends, count) : 0; i < count; i++) {
        ssize_t taken = send(sends[i].fd, sends[i].bytes, sends[i].size, SEND_FLAGS);
        sends[i].result = taken < 0 ? -errno : taken;
    }
}
