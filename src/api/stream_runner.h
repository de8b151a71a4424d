/* Steps a served world's streams, and keeps them up with the database. */
#ifndef WAYSTONE_API_STREAM_RUNNER_H
#define WAYSTONE_API_STREAM_RUNNER_H
#include "api/answers.h"

/* It lies inside its owner. */
typedef struct StreamWaiter {
    void (*resume)(struct StreamWaiter *waiter, const Refusal *failure); /* Once. NULL if all went well. */
    Link in_runner;
} StreamWaiter;

NEVER_NULL StreamRunner *stream_runner_new(ServedWorld *world);
void stream_runner_close(StreamRunner *runner); /* Fails its waiters; frees it once its job is over. */
bool stream_runner_is_starting(const StreamRunner *runner); /* Its first look at the database is not over. */

/* Looks at the database soon. A waiter, if any, resumes when all that was committed by now is applied. */
void stream_runner_refresh(StreamRunner *runner, StreamWaiter *waiter);

/* Has the status 0 if the call was made. The message is in `cause`. */
Refusal stream_runner_call(StreamRunner *runner, const StreamCall *call, Error *cause);

/* Why a world that world_find does not find takes no calls. The message is in `cause`. */
Refusal stream_world_refusal(const Api *api, const char *world, Error *cause);

void stream_sockets_close(ServedWorld *world);
#endif
