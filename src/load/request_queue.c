#include "load/load.h"

#include "base/clock.h"

typedef struct QueuedRequest {
    Link in_queue;
    Player *player;
    char *path, *body;
    const char *bearer;
    RequestDone *done;
} QueuedRequest;

static void queued_request_free(Load *load, QueuedRequest *request) {
    link_remove(&request->in_queue);
    load->queued_count--;
    free(request->path);
    free(request->body);
    free(request);
}

static void take_next(RequestSender *sender) {
    QueuedRequest *request = LIST_FIRST_OF(&sender->load->requests, QueuedRequest, in_queue);
    if (!request || sender->request)
        return;
    link_remove(&request->in_queue);
    sender->request = request;
    connection_request(&sender->connection, request->path, request->bearer, request->body);
}

static void finish(Connection *connection, int status, const char *body, size_t size) {
    RequestSender *sender = CONTAINER_OF(connection, RequestSender, connection);
    QueuedRequest *request = sender->request;
    if (!request)
        return;
    sender->load->progress_at = clock_seconds();
    request->done(sender->load, request->player, status, body, size);
    queued_request_free(sender->load, request);
    sender->request = NULL;
    take_next(sender);
}

static void give_up(Connection *connection, const char *cause) {
    finish(connection, 0, cause, strlen(cause));
}

static void refuse_frame(Connection *connection, bool binary, const char *bytes, size_t size) {
    (void)binary;
    (void)bytes;
    (void)size;
    connection_close(connection);
    give_up(connection, "the server answered a plain request with a WebSocket");
}

void request_queue_start(Load *load) {
    static const ConnectionHandlers handlers = {finish, refuse_frame, give_up};
    for (size_t i = 0; i < SENDER_COUNT; i++)
        load->senders[i] = (RequestSender){load, {.endpoint = &load->endpoint, .handlers = &handlers}, NULL};
}

void request_queue_send(Load *load, Player *player, const char *path, const char *bearer, const char *body,
                        RequestDone *done) {
    QueuedRequest *request = NEW(QueuedRequest);
    *request = (QueuedRequest){
        .player = player, .path = text_copy(path), .body = text_copy(body), .bearer = bearer, .done = done};
    list_append(&load->requests, &request->in_queue);
    load->queued_count++;
    for (size_t i = 0; i < SENDER_COUNT; i++)
        take_next(&load->senders[i]);
}

void request_queue_cancel(Load *load) {
    LIST_EACH (QueuedRequest, request, &load->requests, in_queue)
        queued_request_free(load, request);
}

void request_queue_free(Load *load) {
    request_queue_cancel(load);
    for (size_t i = 0; i < SENDER_COUNT; i++) {
        connection_close(&load->senders[i].connection);
        if (load->senders[i].request)
            queued_request_free(load, load->senders[i].request);
    }
}
