/* The list of worlds, and the description, maps and assets of each. */
#include "base/json.h"
#include "routes/auth.h"
#include "routes/database_request.h"
#include "routes/routes.h"
#include "session/served_world.h"
#include "session/session.h"
#include "store/world_list.h"

enum { DEFAULT_PAGE_WORLDS = 100, MOST_PAGE_WORLDS = 1000 };

typedef struct {
    Job job;
    Router *router;
    Request *request;
    WorldQuery query;
    ListedWorlds worlds;
} PageJob;

static void add_world(json_t *worlds, const char *world, bool free_motion, const char *url, bool is_asleep) {
    json_array_append_new(worlds,
                          json_pack("{ssssssso*}", "world", world, "motion", free_motion ? "free" : "tile",
                                    "url", url, "asleep", is_asleep ? json_true() : NULL));
}

static void answer_worlds(Router *router, Request *request, json_t *worlds) {
    json_t *answer = json_pack("{so}", "worlds", worlds);
    buffer_add_json(router_text(router), answer);
    json_decref(answer);
    answer_json(request, router->text.data, router->text.size);
}

static void list_imported(Router *router, Request *request, bool is_admin) {
    json_t *worlds = json_array();
    for (size_t i = 0; router->runtime->directory && i < router->runtime->directory->worlds.count; i++) {
        const WorldEntry *entry = &router->runtime->directory->worlds.items[i];
        if (!entry->is_created && (is_admin || entry->open_to_guests))
            add_world(worlds, entry->world, entry->free_motion, world_url(router->clients, entry->world),
                      false);
    }
    answer_worlds(router, request, worlds);
}

static bool read_page(Job *job, Database *database, Error *error) {
    PageJob *self = CONTAINER_OF(job, PageJob, job);
    return worlds_list(database, &self->query, &self->worlds, error);
}

static void finish_page(Job *job) {
    PageJob *self = CONTAINER_OF(job, PageJob, job);
    if (job->succeeded) {
        json_t *worlds = json_array();
        ARRAY_EACH (listed, &self->worlds)
            add_world(worlds, listed->world, listed->free_motion,
                      world_url_at(self->router->clients, listed->world, listed->claimant_id),
                      listed->is_asleep);
        answer_worlds(self->router, self->request, worlds);
    } else {
        answer_refusal(self->request, refusal_of_failure(&job->error));
    }
    listed_worlds_free(&self->worlds);
    free(self);
}

void route_worlds(Router *router, Request *request, char **names) {
    (void)names;
    bool is_admin = request_bearer(request) != NULL;
    if (is_admin && !require_admin(router, request))
        return;
    const char *prefix = request_query(request, "prefix"), *after = request_query(request, "after"),
               *limit_text = request_query(request, "limit");
    char *end = NULL;
    long limit = limit_text && *limit_text ? strtol(limit_text, &end, 10) : DEFAULT_PAGE_WORLDS;
    if ((end && *end) || limit < 1 || limit > MOST_PAGE_WORLDS) {
        refuse(request, 400, "invalid_request", "limit must be a whole number from 1 to %d, got \"%s\"",
               MOST_PAGE_WORLDS, limit_text);
    } else if (!is_admin && !router->runtime->settings->guests) {
        answer_worlds(router, request, json_array());
    } else if (!prefix && !after && !limit_text) {
        list_imported(router, request, is_admin);
    } else {
        PageJob *self = NEW(PageJob);
        *self = (PageJob){.job = {.work = read_page, .finish = finish_page},
                          .router = router,
                          .request = request,
                          .query = {prefix ? prefix : "", after ? after : "", (int)limit, !is_admin}};
        job_pool_submit(router->runtime->pools[POOL_DOCUMENT], &self->job);
    }
}

static bool read_document(DatabaseRequest *query, Database *database, Error *error) {
    DocumentQuery wanted = {query->kind, query->world, query->name, query->known_etags,
                            query->is_admin ? NULL : &query->hash};
    return document_read(database, &wanted, &query->document, error);
}

static void serve_document(Router *router, Request *request, DocumentKind kind, const char *world,
                           const char *name) {
    const char *secret = request_bearer(request);
    TokenHash hash = token_hash_of(secret ? secret : "");
    bool is_admin = is_admin_key(router, secret), is_known = is_admin || session_find(router->clients, &hash);
    database_request_submit(router, request, POOL_DOCUMENT,
                            (DatabaseRequest){.run = read_document,
                                              .needs_token = !is_known,
                                              .is_admin = is_admin,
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
