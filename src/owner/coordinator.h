/* The thread that renews this server's lease, hears notifications, and decides which worlds to take or hand
 * over. */
#ifndef WAYSTONE_OWNER_COORDINATOR_H
#define WAYSTONE_OWNER_COORDINATOR_H
#include "owner/housekeeping.h"
#include "runtime/outbox.h"

typedef struct Coordinator Coordinator;

/* Both are posted to the loop, once. */
typedef struct {
    void (*ready)(void *context);   /* The worlds that it could take at the start are open, or paused. */
    void (*stopped)(void *context); /* It has handed over every world. */
    void *context;
} CoordinatorCalls;

Coordinator *coordinator_start(Runtime *runtime, Outbox outbox, Housekeeping *housekeeping,
                               CoordinatorCalls calls, Error *error);
void coordinator_request_stop(Coordinator *coordinator);
void coordinator_join(Coordinator *coordinator); /* After `stopped`. Frees it. */
#endif
