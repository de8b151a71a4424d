/* POST /v1/logout. */
#include "routes/database_request.h"
#include "routes/routes.h"
#include "session/session.h"

static void end_presence(Router *router, const TokenHolder *holder) {
    Relay *relay = router->clients->relay;
    int64_t character_no = holder->character.profile->character_no, owner_id = holder->place.claimant_id;
    session_log_out(router->clients, holder->world, character_no, holder->token_no);
    if (relay && owner_id && owner_id != router->runtime->server_id)
        relay->tell(relay, owner_id,
                    (RelayMessage){.kind = RELAY_LOGOUT,
                                   .world = holder->world,
                                   .character_no = character_no,
                                   .token_no = holder->token_no});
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
