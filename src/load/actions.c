/* --action: each player sends numbered actions, and times their results. */
#include "load/load.h"

#include "base/clock.h"
#include "base/json.h"

#include <math.h>

static void act(Timer *timer) {
    Player *player = CONTAINER_OF(timer, Player, action_timer);
    Load *load = player->load;
    if (player->served && load->queued_count <= (size_t)load->options.clients) {
        player->actions_sent_at[++player->sent_sequence % ACTIONS_KEPT] = clock_seconds();
        load->tally.counts[COUNT_ACTIONS]++;
        load->text.size = 0;
        buffer_format(&load->text, "{\"type\":\"action\",\"sequence\":%lld,\"payload\":{\"name\":",
                      (long long)player->sent_sequence);
        buffer_add_quoted(&load->text, load->options.action);
        buffer_add_text(&load->text, "}}");
        protocol_send(player, buffer_text(&load->text));
    }
    loop_set_timer(load->endpoint.loop, timer,
                   fmax(timer->when.due + 1 / load->options.actions_per_second, clock_seconds()));
}

void actions_start(Player *player) {
    Load *load = player->load;
    player->actions_sent_at = memory_zeroed(ACTIONS_KEPT, sizeof(double));
    player->action_timer.fire = act;
    loop_set_timer(load->endpoint.loop, &player->action_timer,
                   clock_seconds() + random_fraction(&load->random) / load->options.actions_per_second);
}

static void take_result(Player *player, const json_t *result) {
    Tally *tally = &player->load->tally;
    int64_t sequence = json_whole_field(result, "sequence", 0);
    if (sequence <= player->answered_sequence || sequence > player->sent_sequence)
        return;
    player->answered_sequence = sequence;
    /* One that is too old to be kept took at least as long as the oldest that is. */
    int64_t oldest = player->sent_sequence - ACTIONS_KEPT + 1;
    double sent_at = player->actions_sent_at[(sequence < oldest ? oldest : sequence) % ACTIONS_KEPT];
    tally_add_latency(tally, TIMED_RESULT, clock_seconds() - sent_at);
    tally->counts[COUNT_ACTION_ERRORS] += json_object_get(result, "error") != NULL;
}

void actions_take_results(Player *player, const char *bytes, size_t size) {
    static const char mark[] = "{\"type\":\"action_result\",\"payload\":";
    const char *end = bytes + size;
    while ((bytes = memmem(bytes, (size_t)(end - bytes), mark, strlen(mark)))) {
        bytes += strlen(mark);
        json_t *result = json_loadb(bytes, (size_t)(end - bytes), JSON_DISABLE_EOF_CHECK, NULL);
        take_result(player, result);
        json_decref(result);
    }
}
