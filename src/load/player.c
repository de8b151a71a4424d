/* A player's own connection: its polls or its socket, made again whenever it is lost. */
#include "load/load.h"

#include "base/clock.h"

#include <stdio.h>

static const double RETRY_SECONDS = 0.25;

void player_count_batch(Player *player) {
    Load *load = player->load;
    load->tally.counts[COUNT_BATCHES]++;
    if (player->served)
        return;
    player->served = true;
    load->progress_at = clock_seconds();
    if (++load->served == load->options.clients)
        load->all_served_at = clock_unix_seconds();
}

void player_disconnect(Player *player) {
    connection_close(&player->connection);
    player->load->served -= player->served;
    player->served = false;
}

static void retry_soon(Player *player) {
    Load *load = player->load;
    player_disconnect(player);
    loop_set_timer(load->endpoint.loop, &player->retry_timer,
                   clock_seconds() + RETRY_SECONDS * random_fraction(&load->random));
}

static void retry(Timer *timer) {
    Player *player = CONTAINER_OF(timer, Player, retry_timer);
    player->load->protocol->connect(player);
}

static void take_answer(Connection *connection, int status, const char *body, size_t size) {
    Player *player = CONTAINER_OF(connection, Player, connection);
    Load *load = player->load;
    if (status == 200 && load->options.polls) {
        load->protocol->take(player, false, body, size);
        load->protocol->connect(player);
    } else {
        load_count_error(load, status, body, size);
        retry_soon(player);
    }
}

static void take_frame(Connection *connection, bool binary, const char *bytes, size_t size) {
    Player *player = CONTAINER_OF(connection, Player, connection);
    player->load->protocol->take(player, binary, bytes, size);
}

static void take_loss(Connection *connection, const char *cause) {
    Player *player = CONTAINER_OF(connection, Player, connection);
    if (player->served)
        player->load->tally.counts[COUNT_DISCONNECTS]++;
    else
        load_count_error(player->load, 0, cause, strlen(cause));
    retry_soon(player);
}

void player_init(Player *player, Load *load, uint32_t run_tag) {
    static const ConnectionHandlers handlers = {take_answer, take_frame, take_loss};
    int number = (int)(player - load->players);
    *player = (Player){.load = load,
                       .connection = {.endpoint = &load->endpoint, .handlers = &handlers},
                       .retry_timer = {.fire = retry},
                       .record_id = -1};
    snprintf(player->id, sizeof player->id, "load-%06x-%d", run_tag, number);
    table_put(&load->players_by_id, TEXT_KEY(player->id), player);
    if (number < load->options.watchers)
        player->watcher = watcher_new(player);
}
