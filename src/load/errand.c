#include "load/load.h"

#include "base/clock.h"

typedef struct Errand {
    Link in_queue;
    Player *player;
    char *path, *body;
    const char *bearer;
    ErrandDone *done;
} Errand;

static void errand_free(Load *load, Errand *errand) {
    link_remove(&errand->in_queue);
    load->errand_count--;
    free(errand->path);
    free(errand->body);
    free(errand);
}

static void take_next(Courier *courier) {
    Errand *errand = LIST_FIRST_OF(&courier->load->errands, Errand, in_queue);
    if (!errand || courier->errand)
        return;
    link_remove(&errand->in_queue);
    courier->errand = errand;
    connection_request(&courier->connection, errand->path, errand->bearer, errand->body);
}

static void finish(Connection *connection, int status, const char *body, size_t size) {
    Courier *courier = CONTAINER_OF(connection, Courier, connection);
    Errand *errand = courier->errand;
    if (!errand)
        return;
    courier->load->progress_at = clock_seconds();
    errand->done(courier->load, errand->player, status, body, size);
    errand_free(courier->load, errand);
    courier->errand = NULL;
    take_next(courier);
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

void errands_start(Load *load) {
    static const ConnectionHandlers handlers = {finish, refuse_frame, give_up};
    for (size_t i = 0; i < COURIER_COUNT; i++)
        load->couriers[i] = (Courier){load, {.endpoint = &load->endpoint, .handlers = &handlers}, NULL};
}

void errand_send(Load *load, Player *player, const char *path, const char *bearer, const char *body,
                 ErrandDone *done) {
    Errand *errand = NEW(Errand);
    *errand = (Errand){
        .player = player, .path = text_copy(path), .body = text_copy(body), .bearer = bearer, .done = done};
    list_append(&load->errands, &errand->in_queue);
    load->errand_count++;
    for (size_t i = 0; i < COURIER_COUNT; i++)
        take_next(&load->couriers[i]);
}

void errands_cancel(Load *load) {
    LIST_EACH (Errand, errand, &load->errands, in_queue)
        errand_free(load, errand);
}

void errands_free(Load *load) {
    errands_cancel(load);
    for (size_t i = 0; i < COURIER_COUNT; i++) {
        connection_close(&load->couriers[i].connection);
        if (load->couriers[i].errand)
            errand_free(load, load->couriers[i].errand);
    }
}
