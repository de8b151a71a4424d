/* The list of worlds, and the description, maps and assets of each. */
#include "base/json.h"
#include "routes/auth.h"
#include "routes/database_request.h"
#include "routes/routes.h"
#include "session/session.h"

void route_worlds(Router *router, Request *request, char **names) {
    (void)names;
    bool is_admin = request_bearer(request) != NULL;
    if (is_admin && !require_admin(router, request))
        return;
    json_t *worlds = json_array();
    for (size_t i = 0; router->runtime->directory && i < router->runtime->directory->worlds.count; i++) {
        const WorldEntry *entry = &router->runtime->directory->worlds.items[i];
        if (is_admin || (router->runtime->settings->guests && entry->open_to_guests))
            json_array_append_new(worlds, json_pack("{ssssss}", "world", entry->world, "motion",
                                                    entry->free_motion ? "free" : "tile", "url",
                                                    world_url(router->clients, entry->world)));
    }
    json_t *answer = json_pack("{so}", "worlds", worlds);
    buffer_add_json(router_text(router), answer);
    json_decref(answer);
    answer_json(request, router->text.data, router->text.size);
}

static bool read_document(DatabaseRequest *query, Database *database, Error *error) {
    return document_read(database, query->kind, query->world, query->name, query->known_etags,
                         &query->document, error);
}

static void serve_document(Router *router, Request *request, DocumentKind kind, const char *world,
                           const char *name) {
    const char *secret = request_bearer(request);
    TokenHash hash = token_hash_of(secret ? secret : "");
    bool is_known = is_admin_key(router, secret) || session_find(router->clients, &hash);
    database_request_submit(router, request, POOL_DOCUMENT,
                            (DatabaseRequest){.run = read_document,
                                              .needs_token = !is_known,
                                              .kind = kind,
                                              .world = world,
                                              .name = name,
                                              .known_etags = request_header(request, "If-None-Match")});
}

void route_world(Router *router, Request *request, char **names) {
    serve_document(router, request, DOCUMENT_WORLD, names[0], names[0]);
}

void route_map(Router *router, Request *request, char **names) {
    serve_document(router, request, DOCUMENT_MAP, names[0], names[1]);
}

void route_asset(Router *router, Request *request, char **names) {
    serve_document(router, request, DOCUMENT_ASSET, names[0], names[1]);
}
