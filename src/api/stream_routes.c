/* The admin routes under /v1/worlds/{world}/streams/{stream}. */
#include "api/stream_runner.h"

#include "api/auth.h"
#include "api/routes.h"
#include "api/worlds.h"
#include "base/json.h"
#include "store/documents.h"
#include "stream/stream_settings.h"

typedef struct {
    StreamWaiter waiter;
    Request *request;
    StreamRunner *runner;
    StreamCall call;
    json_t *body;
} Call;

static void finish_call(Call *call, Refusal refusal) {
    if (refusal.status)
        answer_refusal(call->request, refusal);
    else
        answer_json(call->request, "{}", 2);
    json_decref(call->body);
}

static void call_again(StreamWaiter *waiter, const Refusal *failure) {
    Call *call = CONTAINER_OF(waiter, Call, waiter);
    Error cause;
    finish_call(call, failure ? *failure : stream_runner_call(call->runner, &call->call, &cause));
    free(call);
}

static bool read_body(Request *request, json_t **body) {
    Error error;
    *body = client_json_read(request->body.data, request->body.size, &error);
    if (!*body)
        refuse(request, 400, "invalid_json", "%s", error.message);
    return *body != NULL;
}

static void make_call(Api *api, Request *request, char **names, StreamCallKind kind) {
    json_t *body = NULL;
    bool has_body = kind == STREAM_SET_STATE || kind == STREAM_SET_FAST;
    if (!require_admin(api, request) || (has_body && !read_body(request, &body)))
        return;
    ServedWorld *world = world_find(api, names[0]);
    Call call = {.waiter = {.resume = call_again},
                 .request = request,
                 .runner = world ? world->stream_runner : NULL,
                 .call = {kind, names[1], request_query(request, "character_id"), body},
                 .body = body};
    Error cause;
    Refusal refusal = world ? stream_runner_call(call.runner, &call.call, &cause)
                            : stream_world_refusal(api, names[0], &cause);
    /* The game may have defined the stream in SQL a moment ago. */
    if (world && (refusal.status == 404 || (refusal.status == 400 && !api->database_fault)))
        stream_runner_refresh(call.runner, &((Call *)memory_copy(&call, sizeof call))->waiter);
    else
        finish_call(&call, refusal);
}

void route_stream_set(Api *api, Request *request, char **names) {
    make_call(api, request, names, STREAM_SET_STATE);
}

void route_stream_clear(Api *api, Request *request, char **names) {
    make_call(api, request, names, STREAM_CLEAR_STATE);
}

void route_stream_fast(Api *api, Request *request, char **names) {
    make_call(api, request, names, STREAM_SET_FAST);
}

void route_stream_urgent(Api *api, Request *request, char **names) {
    make_call(api, request, names, STREAM_URGENT);
}

/* A definition or a removal. It goes through SQL, and is answered once this server has read it back. */
typedef struct {
    Job job;
    StreamWaiter waiter;
    Api *api;
    Request *request;
    const char *function, *world;
    Buffer arguments, result;
    json_t *answer;
} Amendment;

static bool amend(Job *job, Database *database, Error *error) {
    Amendment *self = CONTAINER_OF(job, Amendment, job);
    return document_call(database, self->function, buffer_text(&self->arguments), &self->result, error);
}

static void free_amendment(Amendment *self) {
    buffer_free(&self->arguments);
    buffer_free(&self->result);
    json_decref(self->answer);
    free(self);
}

/* It is committed, even if it could not be read back. */
static void answer_amendment(StreamWaiter *waiter, const Refusal *failure) {
    (void)failure;
    Amendment *self = CONTAINER_OF(waiter, Amendment, waiter);
    json_t *result = json_loads(buffer_text(&self->result), 0, NULL);
    if (json_is_integer(json_object_get(result, "result")))
        json_object_set(self->answer, "index", json_object_get(result, "result"));
    json_decref(result);
    Buffer *text = api_text(self->api);
    buffer_add_json(text, self->answer);
    answer_json(self->request, text->data, text->size);
    free_amendment(self);
}

static void finish_amendment(Job *job) {
    Amendment *self = CONTAINER_OF(job, Amendment, job);
    ServedWorld *world = world_find(self->api, self->world);
    if (!job->succeeded) {
        answer_refusal(self->request, refusal_of_failure(&job->error));
        free_amendment(self);
    } else if (world) {
        stream_runner_refresh(world->stream_runner, &self->waiter);
    } else {
        answer_amendment(&self->waiter, NULL);
    }
}

/* Takes the arguments and the answer. */
static void submit_amendment(Api *api, Request *request, char **names, const char *function,
                             json_t *arguments, json_t *answer) {
    Amendment *self = NEW(Amendment);
    *self = (Amendment){.job = {.work = amend, .finish = finish_amendment},
                        .waiter = {.resume = answer_amendment},
                        .api = api,
                        .request = request,
                        .function = function,
                        .world = names[0],
                        .answer = answer};
    json_object_set_new(arguments, "world", json_string(names[0]));
    json_object_set_new(arguments, "stream", json_string(names[1]));
    buffer_add_json(&self->arguments, arguments);
    json_decref(arguments);
    job_pool_submit(api->pools[POOL_ADMIN], &self->job);
}

/* A world that nobody serves yet may be given its streams. Refuses the request if it returns false. */
static bool may_amend(Api *api, Request *request, const char *world) {
    if (!require_admin(api, request))
        return false;
    Error cause;
    Refusal refusal = world_find(api, world) ? (Refusal){0} : world_refusal(api, world, &cause);
    if (refusal.status == 421)
        answer_refusal(request, refusal);
    return refusal.status != 421;
}

void route_stream_define(Api *api, Request *request, char **names) {
    json_t *body = may_amend(api, request, names[0]) ? request_json_object(request) : NULL;
    if (!body)
        return;
    StreamSettings settings;
    Error error;
    if (!stream_settings_read(body, &settings, &error)) {
        refuse(request, 400, "invalid_request", "%s", error.message);
        json_decref(body);
        return;
    }
    stream_settings_free(&settings);
    submit_amendment(
        api, request, names, "define_stream", body,
        json_pack("{ss,sn,sO?}", "name", names[1], "index", "schema", json_object_get(body, "schema")));
}

void route_stream_remove(Api *api, Request *request, char **names) {
    if (may_amend(api, request, names[0]))
        submit_amendment(api, request, names, "remove_stream", json_object(), json_object());
}
