/* The service as clients see it: routes, sessions and delivery. It lives on the loop's thread. */
#ifndef WAYSTONE_API_API_H
#define WAYSTONE_API_API_H
#include "api/inbox.h"
#include "api/job_pool.h"
#include "server/settings.h"
#include "sim/rules.h"
#include "store/committed_tick.h"
#include "store/lease.h"
#include "world/navigator.h"

typedef struct Api Api;

Api *api_new(Loop *loop, const Settings *settings, int64_t server_id, Error *error);
const char *api_listen_url(const Api *api);
const char *api_url(const Api *api); /* The advertised one. */

void api_turn(Api *api);       /* One turn of the loop, and a slice of delivery. */
void api_begin_stop(Api *api); /* From now on it takes no inputs. */
void api_free(Api *api);       /* Answers whatever still waits. Other threads must have stopped posting. */

/* The rest is for other threads. Each takes what it is given. */

typedef struct {
    Navigator *navigator;
    Rules rules;
    int64_t first_revision, epoch;
} Opening;

/* `opening` is NULL except with a simulation's first tick. */
void api_post_tick(Api *api, Inbox *inbox, const Opening *opening, CommittedTick *committed);
void api_post_world_closed(Api *api, Inbox *inbox);
/* A NULL directory means that the database is away, for that reason. */
void api_post_directory(Api *api, Directory *directory, const char *fault);
void api_post_notice(Api *api, char *notice); /* A NOTIFY's payload; "r" if some may have been missed. */

JobPool *api_save_pool(Api *api);
#endif
