#include "session/world_waiting.h"

#include "base/clock.h"
#include "store/world_list.h"

#include <math.h>

/* Long enough for a world that was just imported or handed over to open, and for a large one to wake. */
static const double PATIENCE_SECONDS = 1.5, WAKING_PATIENCE_SECONDS = 25;
static const double SHORTEST_REST_SECONDS = 0.02, LONGEST_REST_SECONDS = 0.25;

double world_waiter_begin(WorldWaiter *waiter, Clients *clients, const WorldPlace *place, double began_at) {
    Runtime *runtime = clients->runtime;
    double now = clock_seconds();
    bool is_waking = place->opens_on_request && !runtime->database_fault;
    Relay *relay = clients->relay;
    bool is_loading = relay && relay->want_world(relay, waiter->world, place->claimant_id);
    bool is_cut_off = relay && relay->fault && place->claimant_id != runtime->server_id;
    if (now >=
        began_at + ((is_waking || is_loading) && !is_cut_off ? WAKING_PATIENCE_SECONDS : PATIENCE_SECONDS))
        return 0;
    if (is_waking)
        runtime_wake_world(runtime, waiter->world);
    list_append(&runtime->world_waiters, &waiter->in_waiters);
    return now + fmin(LONGEST_REST_SECONDS, SHORTEST_REST_SECONDS + (now - began_at) / 2);
}

void world_waiters_resume(Clients *clients, const char *world) {
    Link due = {0};
    LIST_EACH (WorldWaiter, waiter, &clients->runtime->world_waiters, in_waiters)
        if (strcmp(waiter->world, world) == 0)
            list_append(&due, &waiter->in_waiters);
    for (WorldWaiter *waiter; (waiter = LIST_FIRST_OF(&due, WorldWaiter, in_waiters));) {
        link_remove(&waiter->in_waiters);
        waiter->opened(waiter);
    }
}

typedef struct {
    Clients *clients;
    WorldWaiter waiter;
    Timer timer;
    Job job;
    WorldPlace place;
    double began_at;
    WorldReached *done;
    void *context;
} Reach;

static bool read_place(Job *job, Database *database, Error *error) {
    Reach *self = CONTAINER_OF(job, Reach, job);
    return world_place_read(database, self->waiter.world, &self->place, error);
}

static void look(Timer *timer) {
    Reach *self = CONTAINER_OF(timer, Reach, timer);
    link_remove(&self->waiter.in_waiters);
    job_pool_submit(self->clients->runtime->pools[POOL_SESSION], &self->job);
}

static void look_now(WorldWaiter *waiter) {
    Reach *self = CONTAINER_OF(waiter, Reach, waiter);
    loop_set_timer(self->clients->loop, &self->timer, 0);
}

static Refusal refusal_of_place(const Reach *self, Error *cause) {
    if (!self->job.succeeded)
        return REFUSAL(503, "unavailable", self->job.error.message);
    if (self->place.exists)
        return world_refusal_at(self->clients, self->waiter.world, &self->place, cause);
    error_set(cause, "world \"%s\" does not exist", self->waiter.world);
    return REFUSAL(404, "not_found", cause->message);
}

static void finish_look(Job *job) {
    Reach *self = CONTAINER_OF(job, Reach, job);
    ServedWorld *world = world_find(self->clients, self->waiter.world);
    Error cause;
    Refusal refusal = world ? (Refusal){0} : refusal_of_place(self, &cause);
    double again_at =
        job->succeeded && refusal.status == 503 && (self->place.opens_on_request || self->clients->relay)
            ? world_waiter_begin(&self->waiter, self->clients, &self->place, self->began_at)
            : 0;
    if (again_at) {
        loop_set_timer(self->clients->loop, &self->timer, again_at);
        return;
    }
    self->done(self->context, world, refusal);
    free(self);
}

void world_reach(Clients *clients, const char *name, WorldReached *done, void *context) {
    Reach *self = NEW(Reach);
    *self = (Reach){.clients = clients,
                    .waiter = {.world = name, .opened = look_now},
                    .timer = {.fire = look},
                    .job = {.work = read_place, .finish = finish_look},
                    .began_at = clock_seconds(),
                    .done = done,
                    .context = context};
    look(&self->timer);
}
