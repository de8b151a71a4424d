/* POST /v1/login, and the limit on guests. */
#include "api/answers.h"
#include "api/auth.h"
#include "api/routes.h"
#include "api/session.h"
#include "api/worlds.h"
#include "base/clock.h"
#include "base/json.h"

#include <math.h>
#include <sodium.h>
#include <stdio.h>

enum { TOKEN_BYTES = 32, MOST_GUEST_ADDRESSES = 100000 };

typedef struct {
    unsigned char address[16];
    int logins;
} GuestCount;

void guests_forget(Api *api) {
    GuestCount *count;
    for (size_t position = 0; (count = table_next(&api->guests_by_address, &position));)
        free(count);
    table_free(&api->guests_by_address);
    api->guests_counted_since = clock_seconds();
}

static bool admit_guest(Api *api, Request *request) {
    if (clock_seconds() >= api->guests_counted_since + 60)
        guests_forget(api);
    GuestCount own = {0};
    request_address(request, api->settings->behind_proxy, own.address);
    GuestCount *count = table_get(&api->guests_by_address, VALUE_KEY(own.address));
    if (!count && api->guests_by_address.count < MOST_GUEST_ADDRESSES) {
        count = memory_copy(&own, sizeof own);
        table_put(&api->guests_by_address, VALUE_KEY(count->address), count);
    }
    if (count && count->logins < api->settings->guest_logins_per_minute) {
        count->logins++;
        return true;
    }
    char seconds[16];
    Error cause;
    snprintf(seconds, sizeof seconds, "%d", (int)ceil(api->guests_counted_since + 60 - clock_seconds()));
    error_set(&cause, "this address has made %d guests within a minute, which is the limit",
              api->settings->guest_logins_per_minute);
    if (!count)
        error_set(&cause, "guests have come from %d addresses within a minute, which is the limit",
                  MOST_GUEST_ADDRESSES);
    answer_refusal(request, (Refusal){429, "rate_limited", cause.message, NULL, seconds});
    return false;
}

typedef struct {
    Job job;
    Api *api;
    Request *request;
    Buffer body;
    bool as_guest;
    char token[sodium_base64_ENCODED_LEN(TOKEN_BYTES, sodium_base64_VARIANT_URLSAFE_NO_PADDING)];
    Login login;
} LoginJob;

static bool log_in(Job *job, Database *database, Error *error) {
    LoginJob *self = CONTAINER_OF(job, LoginJob, job);
    unsigned char secret[TOKEN_BYTES];
    randombytes_buf(secret, sizeof secret);
    sodium_bin2base64(self->token, sizeof self->token, secret, sizeof secret,
                      sodium_base64_VARIANT_URLSAFE_NO_PADDING);
    TokenHash hash = token_hash_of(self->token);
    return token_login(database, buffer_text(&self->body), &hash, self->as_guest, &self->login, error);
}

static void finish_login(Job *job) {
    LoginJob *self = CONTAINER_OF(job, LoginJob, job);
    Api *api = self->api;
    if (job->succeeded) {
        /* Sooner than the notification: the earlier token must be dead by the time of this answer. */
        Session *earlier = table_get(&api->sessions_by_character, VALUE_KEY(self->login.character_no));
        if (earlier)
            session_doubt(earlier);
        json_t *answer =
            json_pack("{ssssssss}", "token", self->token, "character_id", self->login.character_id, "world",
                      self->login.world, "url", world_url(api, self->login.world));
        buffer_add_json(api_text(api), answer);
        json_decref(answer);
        answer_json(self->request, api->text.data, api->text.size);
    } else {
        answer_refusal(self->request, refusal_of_failure(&job->error));
    }
    free(self->login.character_id);
    free(self->login.world);
    buffer_free(&self->body);
    free(self);
}

void route_login(Api *api, Request *request, char **names) {
    (void)names;
    bool as_guest = !request_bearer(request);
    if (as_guest && !api->settings->guests) {
        refuse(request, 401, "unauthorized", "%s",
               "guests are not let in; log in with the admin key, or start the server with --guests");
        return;
    }
    if (!as_guest && !require_admin(api, request))
        return;
    json_t *body = request_json_object(request);
    if (body && (!as_guest || admit_guest(api, request))) {
        LoginJob *self = NEW(LoginJob);
        *self = (LoginJob){.job = {.work = log_in, .finish = finish_login},
                           .api = api,
                           .request = request,
                           .as_guest = as_guest};
        buffer_add_json(&self->body, body);
        job_pool_submit(api->pools[POOL_LOGIN], &self->job);
    }
    json_decref(body);
}
