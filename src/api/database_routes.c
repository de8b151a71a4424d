/* The routes that any server can answer from the database alone. None makes a character present. */
#include "api/answers.h"
#include "api/auth.h"
#include "api/routes.h"
#include "api/session.h"
#include "api/worlds.h"
#include "base/json.h"
#include "store/documents.h"

typedef struct Query Query;

struct Query {
    Job job;
    Api *api;
    Request *request;
    bool (*run)(Query *query, Database *database, Error *error);
    bool needs_token;
    TokenHash hash;
    TokenHolder holder;
    DocumentKind kind;
    const char *world, *name, *known_etags; /* In the request, which does not change while it waits. */
    Buffer arguments;
    Document document;
};

static bool run_query(Job *job, Database *database, Error *error) {
    Query *query = CONTAINER_OF(job, Query, job);
    if (query->needs_token &&
        !token_find(database, &query->hash, query->api->settings->token_seconds, &query->holder, error))
        return false;
    return query->holder.state != TOKEN_LIVE || query->run(query, database, error);
}

static void answer_document(Request *request, const Document *document) {
    request_answer(request, document->unchanged ? 304 : 200, document->content.data, document->content.size,
                   (const char *const[]){"Content-Type", document->content_type, "ETag", document->etag,
                                         "Cache-Control", "private, no-cache",
                                         "Access-Control-Expose-Headers", "ETag", "X-Content-Type-Options",
                                         "nosniff", NULL});
}

static void end_presence(Api *api, const TokenHolder *holder) {
    Session *session =
        table_get(&api->sessions_by_character, VALUE_KEY(holder->character.profile->character_no));
    ServedWorld *world = world_find(api, holder->world);
    if (session && session->token_no > holder->token_no)
        return;
    if (session)
        session_close(session);
    if (world)
        inbox_push(world->inbox, &(Input){.kind = INPUT_LOGOUT,
                                          .character_no = holder->character.profile->character_no,
                                          .number = ++api->input_number});
}

static bool revoke_token(Query *query, Database *database, Error *error) {
    buffer_add_text(&query->document.content, "{}");
    return token_revoke(database, query->holder.token_no, error);
}

static void finish_query(Job *job) {
    Query *query = CONTAINER_OF(job, Query, job);
    const Document *document = &query->document;
    if (job->succeeded && query->holder.state == TOKEN_LIVE && query->run == revoke_token)
        end_presence(query->api, &query->holder);
    if (!job->succeeded)
        answer_refusal(query->request, refusal_of_failure(&job->error));
    else if (query->holder.state != TOKEN_LIVE)
        answer_refusal(query->request, refusal_of_token(query->holder.state));
    else if (document->etag[0])
        answer_document(query->request, document);
    else
        answer_json(query->request, document->content.data, document->content.size);
    token_holder_free(&query->holder);
    buffer_free(&query->arguments);
    buffer_free(&query->document.content);
    free(query);
}

static void submit(Api *api, Request *request, JobPool *pool, Query query) {
    const char *secret = request_bearer(request);
    if (!secret) {
        answer_refusal(request, refusal_of_token(TOKEN_UNKNOWN));
        return;
    }
    query.job = (Job){.work = run_query, .finish = finish_query};
    query.api = api;
    query.request = request;
    query.hash = token_hash_of(secret);
    job_pool_submit(pool, &((Query *)memory_copy(&query, sizeof query))->job);
}

void route_logout(Api *api, Request *request, char **names) {
    (void)names;
    submit(api, request, api->pools[POOL_LOGIN], (Query){.run = revoke_token, .needs_token = true});
}

static bool read_character(Query *query, Database *database, Error *error) {
    return document_read_character(database, query->holder.character.profile->character_no,
                                   &query->document.content, error);
}

void route_character(Api *api, Request *request, char **names) {
    (void)names;
    submit(api, request, api->pools[POOL_DOCUMENT], (Query){.run = read_character, .needs_token = true});
}

static bool read_document(Query *query, Database *database, Error *error) {
    return document_read(database, query->kind, query->world, query->name, query->known_etags,
                         &query->document, error);
}

static void serve_document(Api *api, Request *request, DocumentKind kind, const char *world,
                           const char *name) {
    const char *secret = request_bearer(request);
    TokenHash hash = token_hash_of(secret ? secret : "");
    bool is_known = is_admin_key(api, secret) || session_find(api, &hash);
    submit(api, request, api->pools[POOL_DOCUMENT],
           (Query){.run = read_document,
                   .needs_token = !is_known,
                   .kind = kind,
                   .world = world,
                   .name = name,
                   .known_etags = request_header(request, "If-None-Match")});
}

void route_world(Api *api, Request *request, char **names) {
    serve_document(api, request, DOCUMENT_WORLD, names[0], names[0]);
}

void route_map(Api *api, Request *request, char **names) {
    serve_document(api, request, DOCUMENT_MAP, names[0], names[1]);
}

void route_asset(Api *api, Request *request, char **names) {
    serve_document(api, request, DOCUMENT_ASSET, names[0], names[1]);
}

static bool call_function(Query *query, Database *database, Error *error) {
    return document_call(database, query->name, buffer_text(&query->arguments), &query->document.content,
                         error);
}

void route_admin_call(Api *api, Request *request, char **names) {
    json_t *arguments = require_admin(api, request) ? request_json_object(request) : NULL;
    if (!arguments)
        return;
    Query query = {.run = call_function, .name = names[0]};
    buffer_add_json(&query.arguments, arguments);
    json_decref(arguments);
    submit(api, request, api->pools[POOL_ADMIN], query);
}
