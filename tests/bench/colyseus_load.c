/* waystone-load's players, speaking Colyseus 0.18 on their sockets. They log in at colyseus_server.mjs. */
#include "load/load.h"

enum { JOIN_ROOM = 10, ROOM_STATE = 14, ROOM_STATE_PATCH = 15, ROOM_DATA_BYTES = 17, STEER = 0 };

static void take_seat(Player *player) {
    connection_upgrade(&player->connection, player->token);
}

static void take(Player *player, bool binary, const char *bytes, size_t size) {
    int code = binary && size ? bytes[0] : 0;
    if (code == JOIN_ROOM)
        connection_send(&player->connection, true, bytes, 1);
    else if (code == ROOM_STATE || code == ROOM_STATE_PATCH)
        player_count_batch(player);
    else
        load_count_error(player->load, 0, bytes, size);
}

static void steer(Player *player, int dx, int dy) {
    const unsigned char message[] = {ROOM_DATA_BYTES, STEER, (unsigned char)(dx + 1),
                                     (unsigned char)(dy + 1)};
    connection_send(&player->connection, true, message, sizeof message);
}

int main(int argc, char **argv) {
    Protocol protocol = waystone_protocol;
    protocol.connect = take_seat;
    protocol.take = take;
    protocol.steer = steer;
    return load_main(argc, argv, &protocol);
}
