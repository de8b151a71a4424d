/* POST /v1/admin/{function}: the public SQL functions, over HTTP. */
#include "base/json.h"
#include "routes/auth.h"
#include "routes/database_request.h"
#include "routes/routes.h"

static bool call_function(DatabaseRequest *query, Database *database, Error *error) {
    return document_call(database, query->name, buffer_text(&query->arguments), &query->document.content,
                         error);
}

void route_admin_call(Router *router, Request *request, char **names) {
    json_t *arguments = require_admin(router, request) ? request_json_object(request) : NULL;
    if (!arguments)
        return;
    DatabaseRequest query = {.run = call_function, .name = names[0]};
    buffer_add_json(&query.arguments, arguments);
    json_decref(arguments);
    database_request_submit(router, request, POOL_ADMIN, query);
}
