#include "routes/database_request.h"

#include "routes/auth.h"

static bool run_query(Job *job, Database *database, Error *error) {
    DatabaseRequest *query = CONTAINER_OF(job, DatabaseRequest, job);
    if (query->needs_token &&
        !token_find(database, &query->hash, query->router->runtime->settings->token_seconds, &query->holder,
                    error))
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

static void finish_query(Job *job) {
    DatabaseRequest *query = CONTAINER_OF(job, DatabaseRequest, job);
    const Document *document = &query->document;
    if (job->succeeded && query->holder.state == TOKEN_LIVE && query->done)
        query->done(query->router, &query->holder);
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

void database_request_submit(Router *router, Request *request, PoolKind pool, DatabaseRequest query) {
    const char *secret = request_bearer(request);
    if (!secret) {
        answer_refusal(request, refusal_of_token(TOKEN_UNKNOWN));
        return;
    }
    query.job = (Job){.work = run_query, .finish = finish_query};
    query.router = router;
    query.request = request;
    query.hash = token_hash_of(secret);
    request_set_account(request, &query.hash);
    job_pool_submit(router->runtime->pools[pool],
                    &((DatabaseRequest *)memory_copy(&query, sizeof query))->job);
}
