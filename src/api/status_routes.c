/* What this server has, and how it is: the list of worlds, health and readiness. */
#include "api/answers.h"
#include "api/auth.h"
#include "api/routes.h"
#include "api/worlds.h"
#include "base/json.h"

void route_worlds(Api *api, Request *request, char **names) {
    (void)names;
    bool is_admin = request_bearer(request) != NULL;
    if (is_admin && !require_admin(api, request))
        return;
    json_t *worlds = json_array();
    for (size_t i = 0; api->directory && i < api->directory->worlds.count; i++) {
        const WorldEntry *entry = &api->directory->worlds.items[i];
        if (is_admin || (api->settings->guests && entry->open_to_guests))
            json_array_append_new(worlds, json_pack("{ssssss}", "world", entry->world, "motion",
                                                    entry->free_motion ? "free" : "tile", "url",
                                                    world_url(api, entry->world)));
    }
    json_t *answer = json_pack("{so}", "worlds", worlds);
    buffer_add_json(api_text(api), answer);
    json_decref(answer);
    answer_json(request, api->text.data, api->text.size);
}

void route_health(Api *api, Request *request, char **names) {
    (void)api;
    (void)names;
    answer_json(request, TEXT_KEY("{\"status\":\"alive\"}"));
}

static bool world_is_ready(const Api *api, const char *name, Error *cause) {
    const ServedWorld *world = world_find(api, name);
    if (!world)
        world_refusal(api, name, cause);
    return world && !world_is_paused(world, cause);
}

static bool server_is_ready(const Api *api, Error *cause) {
    if (api->stopping || api->database_fault || !api->directory)
        return FAIL(cause, "%s",
                    api->stopping         ? "the server is stopping"
                    : api->database_fault ? api->database_fault
                                          : "the server is starting");
    ARRAY_EACH (entry, &api->directory->worlds) {
        bool is_ours = entry->owner_id ? entry->owner_id == api->server_id
                                       : settings_want_world(api->settings, entry->world);
        if (is_ours && !world_is_ready(api, entry->world, cause))
            return false;
    }
    return true;
}

void route_ready(Api *api, Request *request, char **names) {
    (void)names;
    const char *world = request_query(request, "world");
    Error cause;
    if (world ? world_is_ready(api, world, &cause) : server_is_ready(api, &cause))
        answer_json(request, TEXT_KEY("{\"status\":\"ready\"}"));
    else
        answer_refusal(request, REFUSAL(503, "unavailable", cause.message));
}
