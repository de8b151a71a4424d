#include "routes/routes.h"

#include "session/answers.h"
enum { MOST_NAMES = 2 };

/* For the pools' connections, the lease's, and the files that libpq opens while it connects. */
enum { SPARE_DESCRIPTORS = 88 };

/* In a path, * is any one segment, and # is one that names a file of the page. */
static const struct {
    const char *method, *path;
    Route *route;
    size_t most_body_bytes;
} ROUTES[] = {
    {"GET", "/v1/messages", route_poll, 0},
    {"POST", "/v1/messages", route_post, MESSAGE_MAX_BYTES},
    {"GET", "/v1/socket", route_socket, 0},
    {"POST", "/v1/login", route_login, MESSAGE_MAX_BYTES},
    {"POST", "/v1/logout", route_logout, MESSAGE_MAX_BYTES},
    {"GET", "/v1/character", route_character, 0},
    {"GET", "/v1/worlds", route_worlds, 0},
    {"GET", "/v1/worlds/*", route_world, 0},
    {"GET", "/v1/worlds/*/maps/*", route_map, 0},
    {"GET", "/v1/worlds/*/assets/*", route_asset, 0},
    {"PUT", "/v1/worlds/*/streams/*", route_stream_define, HTTP_MAX_BODY_BYTES},
    {"DELETE", "/v1/worlds/*/streams/*", route_stream_remove, MESSAGE_MAX_BYTES},
    {"PUT", "/v1/worlds/*/streams/*/state", route_stream_set, HTTP_MAX_BODY_BYTES},
    {"DELETE", "/v1/worlds/*/streams/*/state", route_stream_clear, MESSAGE_MAX_BYTES},
    {"PUT", "/v1/worlds/*/streams/*/fast", route_stream_fast, MESSAGE_MAX_BYTES},
    {"POST", "/v1/worlds/*/streams/*/urgent", route_stream_urgent, MESSAGE_MAX_BYTES},
    {"GET", "/v1/worlds/*/stream-socket", route_stream_socket, 0},
    {"POST", "/v1/admin/*", route_admin_call, HTTP_MAX_BODY_BYTES},
    {"GET", "/healthz", route_health, 0},
    {"GET", "/readyz", route_ready, 0},
    {"GET", "/metrics", route_metrics, 0},
    {"GET", "/#", route_page, 0},
};

static bool match_path(const Request *request, const char *path, char **names) {
    ARRAY_EACH (segment, &request->segments) {
        if (*path++ != '/')
            return false;
        size_t size = strcspn(path, "/");
        if (*path == '*' || (*path == '#' && page_has_file(*segment)))
            *names++ = *segment;
        else if (strlen(*segment) != size || memcmp(*segment, path, size) != 0 || *path == '#')
            return false;
        path += size;
    }
    return !*path;
}

static void refuse_size(Request *request, size_t most_bytes) {
    refuse(request, 413, "too_large", "the body is over the limit of %zu bytes", most_bytes);
}

static void answer_preflight(Request *request) {
    const char *allowed = "Authorization, Content-Type, If-None-Match, " CURSOR_HEADER ", *";
    request_answer(request, 204, "", 0,
                   (const char *const[]){"Access-Control-Allow-Methods", "GET, POST, PUT, DELETE",
                                         "Access-Control-Allow-Headers", allowed, "Access-Control-Max-Age",
                                         "86400", NULL});
}

static void refuse_route(Request *request, const char *allowed) {
    Buffer text = {0};
    buffer_add_text(&text, *allowed ? "this method is not allowed for " : "there is nothing at ");
    ARRAY_EACH (segment, &request->segments)
        buffer_format(&text, "/%s", *segment);
    if (*allowed)
        buffer_format(&text, "; use %s", allowed);
    answer_refusal(request, (Refusal){*allowed ? 405 : 404, *allowed ? "method_not_allowed" : "not_found",
                                      buffer_text(&text), NULL, allowed, 0});
    buffer_free(&text);
}

static void find_route(Router *router, Request *request) {
    const char *method = strcmp(request->method, "HEAD") == 0 ? "GET" : request->method;
    Buffer allowed = {0};
    for (size_t i = 0; i < COUNT_OF(ROUTES); i++) {
        char *names[MOST_NAMES];
        if (!match_path(request, ROUTES[i].path, names))
            continue;
        if (strcmp(method, ROUTES[i].method) != 0) {
            buffer_add_text(&allowed, allowed.size ? ", " : "");
            buffer_add_text(&allowed, ROUTES[i].method);
            continue;
        }
        buffer_free(&allowed);
        if (request->fault == REQUEST_TOO_LARGE || request->body.size > ROUTES[i].most_body_bytes)
            refuse_size(request, ROUTES[i].most_body_bytes);
        else
            ROUTES[i].route(router, request, names);
        return;
    }
    refuse_route(request, buffer_text(&allowed));
    buffer_free(&allowed);
}

static void dispatch(Request *request, void *context) {
    Router *router = context;
    if (router->closed)
        refuse(request, 503, "unavailable", "the server is stopping");
    else if (request->fault == REQUEST_OVER_CAPACITY)
        refuse(request, 503, "unavailable",
               "the server has as many connections as max_connections or its limit on open files allows");
    else if (request->fault == REQUEST_BAD_TEXT)
        refuse(request, 400, "invalid_request", "the path and the query must be UTF-8 with no NUL");
    else if (strcmp(request->method, "OPTIONS") == 0)
        answer_preflight(request);
    else
        find_route(router, request);
}

static void refuse_for_room(Request *request, Room room) {
    answer_refusal(request, refusal_of_room(room));
}

Router *router_new(Clients *clients, Error *error) {
    const Settings *settings = clients->settings;
    const char *host = settings->listen_host;
    Router *router = NEW(Router);
    *router = (Router){.runtime = clients->runtime, .clients = clients};
    router->http = http_new(
        clients->loop,
        &(HttpOptions){host, settings->listen_port, settings->max_connections,
                       SPARE_DESCRIPTORS + settings->database_connections + settings->handler_connections,
                       settings->idle_seconds, (size_t)settings->unread_megabytes << 20, dispatch,
                       refuse_for_room, router, !settings->no_io_uring},
        error);
    if (!router->http) {
        free(router);
        return NULL;
    }
    router->runtime->listen_url =
        text_format(strchr(host, ':') ? "http://[%s]:%d" : "http://%s:%d", host, http_port(router->http));
    if (settings->admin_key)
        router->admin_key_hash = token_hash_of(settings->admin_key);
    return router;
}

void router_free(Router *router) {
    http_free(router->http);
    guest_limit_free(&router->guests);
    buffer_free(&router->text);
    free(router);
}
