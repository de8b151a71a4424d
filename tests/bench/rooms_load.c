/* waystone-load's players, four to each of the worlds room-0, room-1 and so on. --world names their template.
 */
#include "load/load.h"

#include <stdio.h>

enum { SEATS = 4 };

static void log_in_to_room(Player *player) {
    LoadOptions *options = &player->load->options;
    const char *template = options->world;
    char room[32];
    snprintf(room, sizeof room, "room-%td", (player - player->load->players) / SEATS);
    options->world = room;
    waystone_protocol.log_in(player);
    options->world = template;
}

int main(int argc, char **argv) {
    Protocol protocol = waystone_protocol;
    protocol.log_in = log_in_to_room;
    return load_main(argc, argv, &protocol);
}
