/* POST /v1/logout. */
#include "routes/database_request.h"
#include "routes/routes.h"
#include "session/session.h"

static void end_presence(Router *router, const TokenHolder *holder) {
    Session *session = table_get(&router->clients->sessions_by_character,
                                 VALUE_KEY(holder->character.profile->character_no));
    ServedWorld *world = world_find(router->clients, holder->world);
    if (session && session->token_no > holder->token_no)
        return;
    if (session)
        session_close(session);
    if (world)
        inbox_push(world->inbox, &(Input){.kind = INPUT_LOGOUT,
                                          .character_no = holder->character.profile->character_no,
                                          .number = ++router->clients->input_number});
}

static bool revoke_token(DatabaseRequest *query, Database *database, Error *error) {
    buffer_add_text(&query->document.content, "{}");
    return token_revoke(database, query->holder.token_no, error);
}

void route_logout(Router *router, Request *request, char **names) {
    (void)names;
    database_request_submit(
        router, request, POOL_LOGIN,
        (DatabaseRequest){.run = revoke_token, .done = end_presence, .needs_token = true});
}
