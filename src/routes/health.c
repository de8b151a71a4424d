/* GET /healthz and /readyz. */
#include "routes/routes.h"
#include "session/answers.h"
#include "session/served_world.h"

void route_health(Router *router, Request *request, char **names) {
    (void)router;
    (void)names;
    answer_json(request, TEXT_KEY("{\"status\":\"alive\"}"));
}

static bool world_is_ready(const Router *router, const char *name, Error *cause) {
    const ServedWorld *world = world_find(router->clients, name);
    if (!world)
        world_refusal(router->clients, name, cause);
    return world && !world_is_paused(world, cause);
}

static bool server_is_ready(const Router *router, Error *cause) {
    if (router->runtime->stopping || router->runtime->database_fault || !router->runtime->directory)
        return FAIL(cause, "%s",
                    router->runtime->stopping         ? "the server is stopping"
                    : router->runtime->database_fault ? router->runtime->database_fault
                                                      : "the server is starting");
    ARRAY_EACH (entry, &router->runtime->directory->worlds) {
        bool is_ours = entry->owner_id ? entry->owner_id == router->runtime->server_id
                                       : settings_want_world(router->runtime->settings, entry->world);
        if (is_ours && !world_is_ready(router, entry->world, cause))
            return false;
    }
    return true;
}

void route_ready(Router *router, Request *request, char **names) {
    (void)names;
    const char *world = request_query(request, "world");
    Error cause;
    if (world ? world_is_ready(router, world, &cause) : server_is_ready(router, &cause))
        answer_json(request, TEXT_KEY("{\"status\":\"ready\"}"));
    else
        answer_refusal(request, REFUSAL(503, "unavailable", cause.message));
}
