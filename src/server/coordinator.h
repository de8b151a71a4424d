/* The thread that renews this server's lease, hears notifications, and decides which worlds to take or hand
 * over. */
#ifndef WAYSTONE_SERVER_COORDINATOR_H
#define WAYSTONE_SERVER_COORDINATOR_H
#include "api/api.h"

typedef struct Coordinator Coordinator;

/* Both are posted to the loop, once. */
typedef struct {
    void (*ready)(void *context);   /* The worlds that it could take at the start are open, or paused. */
    void (*stopped)(void *context); /* It has handed over every world. */
    void *context;
} CoordinatorCalls;

Coordinator *coordinator_start(Loop *loop, Api *api, const Settings *settings, int64_t server_id,
                               CoordinatorCalls calls, Error *error);
void coordinator_request_stop(Coordinator *coordinator);
void coordinator_join(Coordinator *coordinator); /* After `stopped`. Frees it. */
#endif
