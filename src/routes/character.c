/* GET /v1/character. */
#include "routes/database_request.h"
#include "routes/routes.h"

static bool read_character(DatabaseRequest *query, Database *database, Error *error) {
    return document_read_character(database, query->holder.character.profile->character_no,
                                   &query->document.content, error);
}

void route_character(Router *router, Request *request, char **names) {
    (void)names;
    database_request_submit(router, request, POOL_DOCUMENT,
                            (DatabaseRequest){.run = read_character, .needs_token = true});
}
