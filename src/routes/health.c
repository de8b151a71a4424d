/* GET /healthz and /readyz. */
#include "base/clock.h"
#include "routes/routes.h"
#include "session/answers.h"
#include "session/served_world.h"

/* However often /readyz is asked, the database hears of it this seldom while logins work. */
static const double PROBE_REST_SECONDS = 0.5;

/* Logins have connections of their own, which can fail while the worlds run. */
typedef struct LoginProbe {
    Job job;
    Runtime *runtime;
    ARRAY(Request *) requests;
} LoginProbe;

void route_health(Router *router, Request *request, char **names) {
    (void)router;
    (void)names;
    answer_json(request, TEXT_KEY("{\"status\":\"alive\"}"));
}

static bool world_is_ready(const Router *router, const char *name, Error *cause) {
    const ServedWorld *world = world_find(router->clients, name);
    if (!world || world->owner) {
        world_refusal(router->clients, name, cause);
        return false;
    }
    return !world_is_paused(world, cause);
}

static bool server_is_ready(const Router *router, Error *cause) {
    if (router->runtime->stopping || router->runtime->database_fault || !router->runtime->directory)
        return FAIL(cause, "%s",
                    router->runtime->stopping         ? "the server is stopping"
                    : router->runtime->database_fault ? router->runtime->database_fault
                                                      : "the server is starting");
    if (router->clients->relay && router->clients->relay->fault)
        return FAIL(cause, "%s", router->clients->relay->fault);
    ARRAY_EACH (entry, &router->runtime->directory->worlds) {
        bool is_ours = entry->owner_id ? entry->owner_id == router->runtime->server_id : entry->is_covered;
        if (is_ours && !entry->is_created && !entry->sleeps && !world_is_ready(router, entry->world, cause))
            return false;
    }
    const ServedWorld *world;
    for (size_t position = 0; (world = table_next(&router->clients->worlds, &position));)
        if (world_is_paused(world, cause))
            return false;
    return true;
}

static void answer_readiness(Request *request, const Error *cause) {
    if (cause)
        answer_refusal(request, REFUSAL(503, "unavailable", cause->message));
    else
        answer_json(request, TEXT_KEY("{\"status\":\"ready\"}"));
}

static bool probe_login(Job *job, Database *database, Error *error) {
    (void)job;
    return token_probe_login(database, error);
}

static void finish_probe(Job *job) {
    LoginProbe *probe = CONTAINER_OF(job, LoginProbe, job);
    probe->runtime->login_probe = NULL;
    if (job->succeeded)
        probe->runtime->logins_worked_at = clock_seconds();
    else
        error_prefix(&job->error, "nobody can log in");
    ARRAY_EACH (request, &probe->requests)
        answer_readiness(*request, job->succeeded ? NULL : &job->error);
    ARRAY_FREE(&probe->requests);
    free(probe);
}

static void await_probe(Runtime *runtime, Request *request) {
    if (!runtime->login_probe) {
        runtime->login_probe = NEW(LoginProbe);
        *runtime->login_probe =
            (LoginProbe){.job = {.work = probe_login, .finish = finish_probe}, .runtime = runtime};
        job_pool_submit(runtime->pools[POOL_LOGIN], &runtime->login_probe->job);
    }
    *ARRAY_ADD(&runtime->login_probe->requests) = request;
}

void route_ready(Router *router, Request *request, char **names) {
    (void)names;
    const char *world = request_query(request, "world");
    Error cause;
    if (!(world ? world_is_ready(router, world, &cause) : server_is_ready(router, &cause)))
        answer_readiness(request, &cause);
    else if (world || clock_seconds() < router->runtime->logins_worked_at + PROBE_REST_SECONDS)
        answer_readiness(request, NULL);
    else
        await_probe(router->runtime, request);
}
