/* The admin routes under /v1/worlds/{world}/streams/{stream}. */
#include "stream_service/stream_socket.h"

#include "base/json.h"
#include "routes/auth.h"
#include "routes/routes.h"
#include "session/world_waiting.h"
#include "store/documents.h"
#include "stream/stream_settings.h"

typedef struct {
    StreamWaiter waiter;
    Request *request;
    ServedWorld *world;
    StreamCall call;
    json_t *body;
} Call;

static void answer_call(StreamWaiter *waiter, const Refusal *failure) {
    Call *call = CONTAINER_OF(waiter, Call, waiter);
    if (failure)
        answer_refusal(call->request, *failure);
    else
        answer_json(call->request, "{}", 2);
    json_decref(call->body);
    free(call);
}

static void finish_call(Call *call, Refusal refusal) {
    call->waiter.resume = answer_call;
    if (!refusal.status && call->world->owner)
        stream_runner_await_owner(call->world->stream_runner, &call->waiter);
    else
        answer_call(&call->waiter, refusal.status ? &refusal : NULL);
}

static void call_again(StreamWaiter *waiter, const Refusal *failure) {
    Call *call = CONTAINER_OF(waiter, Call, waiter);
    Error cause;
    finish_call(call,
                failure ? *failure : stream_runner_call(call->world->stream_runner, &call->call, &cause));
}

static bool read_body(Request *request, json_t **body) {
    Error error;
    *body = client_json_read(request->body.data, request->body.size, &error);
    if (!*body)
        refuse(request, 400, "invalid_json", "%s", error.message);
    return *body != NULL;
}

static void make_call_in(void *context, ServedWorld *world, Refusal refusal) {
    Call *call = context;
    Error cause;
    call->world = world;
    if (world)
        refusal = stream_runner_call(world->stream_runner, &call->call, &cause);
    /* The game may have defined the stream in SQL a moment ago. */
    if (world &&
        (refusal.status == 404 || (refusal.status == 400 && !world->clients->runtime->database_fault)))
        stream_runner_refresh(world->stream_runner, &call->waiter);
    else
        finish_call(call, refusal);
}

static void with_world(Router *router, const char *name, WorldReached *then, void *context) {
    ServedWorld *world = world_find(router->clients, name);
    if (world)
        then(context, world, (Refusal){0});
    else
        world_reach(router->clients, name, then, context);
}

static void make_call(Router *router, Request *request, char **names, StreamCallKind kind) {
    json_t *body = NULL;
    bool has_body = kind == STREAM_SET_STATE || kind == STREAM_SET_FAST;
    if (!require_admin(router, request) || (has_body && !read_body(request, &body)))
        return;
    Call call = {.waiter = {.resume = call_again},
                 .request = request,
                 .call = {kind, names[1], request_query(request, "character_id"), body},
                 .body = body};
    with_world(router, names[0], make_call_in, memory_copy(&call, sizeof call));
}

void route_stream_set(Router *router, Request *request, char **names) {
    make_call(router, request, names, STREAM_SET_STATE);
}

void route_stream_clear(Router *router, Request *request, char **names) {
    make_call(router, request, names, STREAM_CLEAR_STATE);
}

void route_stream_fast(Router *router, Request *request, char **names) {
    make_call(router, request, names, STREAM_SET_FAST);
}

void route_stream_urgent(Router *router, Request *request, char **names) {
    make_call(router, request, names, STREAM_URGENT);
}

/* A definition or a removal. It goes through SQL, and is answered once this server has read it back. */
typedef struct {
    Job job;
    StreamWaiter waiter;
    Router *router;
    Request *request;
    const char *function, *world;
    Buffer arguments, result;
    json_t *answer;
} DefinitionChange;

static bool change_definition(Job *job, Database *database, Error *error) {
    DefinitionChange *self = CONTAINER_OF(job, DefinitionChange, job);
    return document_call(database, self->function, buffer_text(&self->arguments), &self->result, error);
}

static void free_definition_change(DefinitionChange *self) {
    buffer_free(&self->arguments);
    buffer_free(&self->result);
    json_decref(self->answer);
    free(self);
}

/* It is committed, even if it could not be read back. */
static void answer_definition_change(StreamWaiter *waiter, const Refusal *failure) {
    (void)failure;
    DefinitionChange *self = CONTAINER_OF(waiter, DefinitionChange, waiter);
    json_t *result = json_loads(buffer_text(&self->result), 0, NULL);
    if (json_is_integer(json_object_get(result, "result")))
        json_object_set(self->answer, "index", json_object_get(result, "result"));
    json_decref(result);
    Buffer *text = router_text(self->router);
    buffer_add_json(text, self->answer);
    answer_json(self->request, text->data, text->size);
    free_definition_change(self);
}

static void finish_definition_change(Job *job) {
    DefinitionChange *self = CONTAINER_OF(job, DefinitionChange, job);
    ServedWorld *world = world_find(self->router->clients, self->world);
    if (!job->succeeded) {
        answer_refusal(self->request, refusal_of_failure(&job->error));
        free_definition_change(self);
    } else if (world) {
        stream_runner_refresh(world->stream_runner, &self->waiter);
    } else {
        answer_definition_change(&self->waiter, NULL);
    }
}

/* Takes the arguments and the answer. */
static void submit_definition_change(Router *router, Request *request, char **names, const char *function,
                                     json_t *arguments, json_t *answer) {
    DefinitionChange *self = NEW(DefinitionChange);
    *self = (DefinitionChange){.job = {.work = change_definition, .finish = finish_definition_change},
                               .waiter = {.resume = answer_definition_change},
                               .router = router,
                               .request = request,
                               .function = function,
                               .world = names[0],
                               .answer = answer};
    json_object_set_new(arguments, "world", json_string(names[0]));
    json_object_set_new(arguments, "stream", json_string(names[1]));
    buffer_add_json(&self->arguments, arguments);
    json_decref(arguments);
    job_pool_submit(router->runtime->pools[POOL_ADMIN], &self->job);
}

/* A world that nobody serves yet may be given its streams. Refuses the request if it returns false. */
static bool may_change_definition(Router *router, Request *request, const char *world) {
    if (!require_admin(router, request))
        return false;
    Error cause;
    Refusal refusal =
        world_find(router->clients, world) ? (Refusal){0} : world_refusal(router->clients, world, &cause);
    if (refusal.status == 421)
        answer_refusal(request, refusal);
    return refusal.status != 421;
}

void route_stream_define(Router *router, Request *request, char **names) {
    json_t *body = may_change_definition(router, request, names[0]) ? request_json_object(request) : NULL;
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
    submit_definition_change(
        router, request, names, "define_stream", body,
        json_pack("{ss,sn,sO?}", "name", names[1], "index", "schema", json_object_get(body, "schema")));
}

void route_stream_remove(Router *router, Request *request, char **names) {
    if (may_change_definition(router, request, names[0]))
        submit_definition_change(router, request, names, "remove_stream", json_object(), json_object());
}

static void accept_socket(void *request, ServedWorld *world, Refusal refusal) {
    stream_socket_accept(request, world, refusal);
}

void route_stream_socket(Router *router, Request *request, char **names) {
    const char *key = request_query(request, "token");
    if (is_admin_key(router, key ? key : request_bearer(request)))
        with_world(router, names[0], accept_socket, request);
    else
        stream_socket_accept(request, NULL, REFUSAL(401, "unauthorized", NULL));
}
