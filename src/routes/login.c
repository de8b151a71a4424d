/* POST /v1/login. */
#include "base/json.h"
#include "routes/auth.h"
#include "routes/jwt_subject.h"
#include "routes/routes.h"
#include "session/answers.h"
#include "session/served_world.h"
#include "session/session.h"
#include "store/sign_in.h"

#include <sodium.h>

enum { TOKEN_BYTES = 32 };

typedef struct {
    Job job;
    Router *router;
    Request *request;
    Buffer body;
    bool as_guest;
    char *jwt; /* NULL unless the bearer is one. */
    bool jwt_is_bad;
    char token[sodium_base64_ENCODED_LEN(TOKEN_BYTES, sodium_base64_VARIANT_URLSAFE_NO_PADDING)];
    Login login;
} LoginJob;

/* A signature takes too long to check on the loop's thread. */
static bool log_in_with_jwt(LoginJob *self, Database *database, const TokenHash *hash, Error *error) {
    char *subject = jwt_subject(self->router->runtime->settings, self->jwt, error);
    bool done = subject && sign_in(database, subject, buffer_text(&self->body), hash, &self->login, error);
    self->jwt_is_bad = !done && (!subject || strcmp(error->sqlstate, SIGN_IN_REFUSED) == 0);
    free(subject);
    return done;
}

static bool log_in(Job *job, Database *database, Error *error) {
    LoginJob *self = CONTAINER_OF(job, LoginJob, job);
    unsigned char secret[TOKEN_BYTES];
    randombytes_buf(secret, sizeof secret);
    sodium_bin2base64(self->token, sizeof self->token, secret, sizeof secret,
                      sodium_base64_VARIANT_URLSAFE_NO_PADDING);
    TokenHash hash = token_hash_of(self->token);
    if (self->jwt)
        return log_in_with_jwt(self, database, &hash, error);
    return token_login(database, buffer_text(&self->body), &hash, self->as_guest, &self->login, error);
}

static void finish_login(Job *job) {
    LoginJob *self = CONTAINER_OF(job, LoginJob, job);
    Router *router = self->router;
    if (job->succeeded) {
        /* Sooner than the notification: the earlier token must be dead by the time of this answer. */
        Session *earlier =
            table_get(&router->clients->sessions_by_character, VALUE_KEY(self->login.character_no));
        if (earlier)
            session_recheck(earlier);
        json_t *answer = json_pack("{ssssssss}", "token", self->token, "character_id",
                                   self->login.character_id, "world", self->login.world, "url",
                                   world_url_at(router->clients, self->login.world, self->login.claimant_id));
        buffer_add_json(router_text(router), answer);
        json_decref(answer);
        answer_json(self->request, router->text.data, router->text.size);
    } else if (self->jwt_is_bad) {
        refuse(self->request, 401, "unauthorized", "%s", job->error.message);
    } else {
        answer_refusal(self->request, refusal_of_failure(&job->error));
    }
    free(self->jwt);
    free(self->login.character_id);
    free(self->login.world);
    buffer_free(&self->body);
    free(self);
}

void route_login(Router *router, Request *request, char **names) {
    (void)names;
    const char *bearer = request_bearer(request);
    bool as_guest = !bearer;
    bool with_jwt = bearer && router->runtime->settings->jwt_keys.count && looks_like_jwt(bearer) &&
                    !is_admin_key(router, bearer);
    if (as_guest && !router->runtime->settings->guests) {
        refuse(request, 401, "unauthorized", "%s",
               "guests are not let in; log in with the admin key, or start the server with --guests");
        return;
    }
    if (!as_guest && !with_jwt && !require_admin(router, request))
        return;
    json_t *body = request_json_object(request);
    if (body && (!as_guest || guest_limit_admit(&router->guests, router->clients, request))) {
        LoginJob *self = NEW(LoginJob);
        *self = (LoginJob){.job = {.work = log_in, .finish = finish_login},
                           .router = router,
                           .request = request,
                           .as_guest = as_guest,
                           .jwt = with_jwt ? text_copy(bearer) : NULL};
        buffer_add_json(&self->body, body);
        job_pool_submit(router->runtime->pools[POOL_LOGIN], &self->job);
    }
    json_decref(body);
}
