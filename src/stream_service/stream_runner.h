/* Steps a served world's streams, and keeps them up with the database. */
#ifndef WAYSTONE_STREAM_SERVICE_STREAM_RUNNER_H
#define WAYSTONE_STREAM_SERVICE_STREAM_RUNNER_H
#include "session/served_world.h"

typedef struct StreamRunner StreamRunner;

/* Lets the program that holds the server set states itself, as a game would. */
typedef struct {
    bool (*feeds)(const char *world); /* NULL if it feeds none. */
    void (*step)(StreamSet *streams, const Catalog *catalog, double seconds);
} StreamFeeder;

StreamHooks stream_runner_hooks(StreamFeeder *feeder); /* Borrows the feeder. */

/* It lies inside its owner. */
typedef struct StreamWaiter {
    void (*resume)(struct StreamWaiter *waiter, const Refusal *failure); /* Once. NULL if all went well. */
    Link in_runner;
    int64_t request_no; /* At an edge. */
} StreamWaiter;

/* Looks at the database soon. A waiter, if any, resumes when all that was committed by now is applied. */
void stream_runner_refresh(StreamRunner *runner, StreamWaiter *waiter);

/* Has the status 0 if the call was made. The message is in `cause`. */
Refusal stream_runner_call(StreamRunner *runner, const StreamCall *call, Error *cause);

/* At an edge, where a call is only passed on: the waiter resumes when the owner has all that were made. */
void stream_runner_await_owner(StreamRunner *runner, StreamWaiter *waiter);

Link *stream_runner_sockets(StreamRunner *runner);

/* The rest is for the bus; see stream_relay.h. */
void stream_runner_apply(StreamRunner *runner, const RelayMessage *message);
void stream_runner_take_from_owner(StreamRunner *runner, const RelayMessage *message);
void stream_runner_replace(StreamRunner *runner, StreamSet *streams); /* Takes them. */
void stream_runner_give_up(StreamRunner *runner);   /* Calls may have been lost, so its callers are told. */
bool stream_runner_is_in_use(StreamRunner *runner); /* By a caller, since this was last asked. */
#endif
