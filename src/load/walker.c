/* Decides where a player goes. It knows the area's edges and no walls. */
#include "load/load.h"

#include "base/clock.h"

#include <math.h>

enum { LONGEST_LEG_TILES = 32, TRIES = 12 };

static const int HEADINGS[8][2] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}, {1, 1}, {-1, 1}, {-1, -1}, {1, -1}};

Tile walker_place(Player *player) {
    Load *load = player->load;
    Tile tile = {load->area.x + (int32_t)random_below(&load->random, (uint32_t)load->area.width),
                 load->area.y + (int32_t)random_below(&load->random, (uint32_t)load->area.height)};
    player->x = tile.x + 0.5;
    player->y = tile.y + 0.5;
    return tile;
}

static void note_move(Player *player, int dx, int dy) {
    player->moves[player->move_count++ % MOVES_KEPT] =
        (SentMove){clock_seconds(), player->load->newest_tick, dx, dy};
    player->load->tally.counts[COUNT_INPUTS]++;
}

static int32_t pick_near(Random *random, double at, int32_t first, int32_t count) {
    double least = fmax(first, floor(at) - LONGEST_LEG_TILES);
    double most = fmin(first + count - 1, floor(at) + LONGEST_LEG_TILES);
    return (int32_t)least + (int32_t)random_below(random, (uint32_t)(most - least + 1));
}

/* Each returns the seconds until the next move. */
static double send_intent(Player *player) {
    Load *load = player->load;
    Tile target = {pick_near(&load->random, player->x, load->area.x, load->area.width),
                   pick_near(&load->random, player->y, load->area.y, load->area.height)};
    double tiles = fabs(target.x + 0.5 - player->x) + fabs(target.y + 0.5 - player->y);
    player->x = target.x + 0.5;
    player->y = target.y + 0.5;
    note_move(player, 0, 0);
    load->protocol->walk_to(player, target);
    return fmax(tiles, 1) / load->stage.tiles_a_second;
}

static bool is_last_heading(const Player *player, const int *heading) {
    const SentMove *last = &player->moves[(player->move_count - 1) % MOVES_KEPT];
    return last->dx == heading[0] && last->dy == heading[1];
}

static double tiles_outside(Rect area, double x, double y) {
    return fmax(0, fmax(area.x + 0.5 - x, x - (area.x + area.width - 0.5))) +
           fmax(0, fmax(area.y + 0.5 - y, y - (area.y + area.height - 0.5)));
}

/* Never the last direction again, and of the others one that stays in the area. */
static double send_turn(Player *player, double seconds) {
    Load *load = player->load;
    const int *best = NULL;
    double least_outside = INFINITY, best_tiles = 0;
    for (int tries = 0; !best || (least_outside > 0 && tries < TRIES); tries++) {
        const int *heading = HEADINGS[random_below(&load->random, load->stage.free_motion ? 8 : 4)];
        double tiles = seconds * load->stage.tiles_a_second * (heading[0] && heading[1] ? M_SQRT1_2 : 1);
        double outside =
            tiles_outside(load->area, player->x + heading[0] * tiles, player->y + heading[1] * tiles);
        if (!is_last_heading(player, heading) && (!best || outside < least_outside)) {
            best = heading;
            best_tiles = tiles;
            least_outside = outside;
        }
    }
    player->x += best[0] * best_tiles;
    player->y += best[1] * best_tiles;
    note_move(player, best[0], best[1]);
    load->protocol->steer(player, best[0], best[1]);
    return seconds;
}

static void move(Timer *timer) {
    Player *player = CONTAINER_OF(timer, Player, move_timer);
    Load *load = player->load;
    double seconds;
    /* Inputs wait while the server is away, or far behind with its answers. */
    if (!player->served || load->queued_count > (size_t)load->options.clients)
        seconds = 0.5 + random_fraction(&load->random);
    else if (load->options.walk == WALK_INTENTS)
        seconds = send_intent(player);
    else if (load->options.walk == WALK_TURNS)
        seconds = send_turn(player, 0.5 + random_fraction(&load->random));
    else
        seconds = send_turn(player, load->stage.tick_seconds);
    loop_set_timer(load->endpoint.loop, timer, fmax(timer->when.due + seconds, clock_seconds()));
}

void walker_start(Player *player) {
    Load *load = player->load;
    player->move_timer.fire = move;
    loop_set_timer(load->endpoint.loop, &player->move_timer,
                   clock_seconds() + random_fraction(&load->random) * fmin(1, load->options.warm_up_seconds));
}
