/* A request that any server can answer from the database alone. None makes a character present. */
#ifndef WAYSTONE_ROUTES_DATABASE_REQUEST_H
#define WAYSTONE_ROUTES_DATABASE_REQUEST_H
#include "routes/router.h"
#include "session/answers.h"
#include "store/documents.h"

typedef struct DatabaseRequest DatabaseRequest;

struct DatabaseRequest {
    Job job;
    Router *router;
    Request *request;
    bool (*run)(DatabaseRequest *query, Database *database, Error *error);
    void (*done)(Router *router,
                 const TokenHolder *holder); /* Optional: on the loop, after a run that worked. */
    bool needs_token, is_admin;
    TokenHash hash;
    TokenHolder holder;
    DocumentKind kind;
    const char *world, *name, *known_etags; /* In the request, which does not change while it waits. */
    Buffer arguments;
    Document document;
};

/* Runs it on a pool thread, and answers with its document. */
void database_request_submit(Router *router, Request *request, PoolKind pool, DatabaseRequest query);
#endif
