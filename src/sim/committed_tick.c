#include "sim/committed_tick_new.h"

static void add_status(CommittedTick *committed, const CharacterRow *row) {
    *ARRAY_ADD(&committed->statuses) =
        (CharacterStatus){.character_no = row->profile->character_no,
                          .first_access = (uint32_t)committed->access.count,
                          .access_count = (uint32_t)row->access.count,
                          .first_cooldown = (uint32_t)committed->cooldowns.count,
                          .cooldown_count = (uint32_t)row->cooldowns.count,
                          .frozen = row->frozen,
                          .busy = row->busy,
                          .hidden = row->hidden,
                          .muted_until = row->muted_until,
                          .sequence_token_no = row->sequence_token_no,
                          .last_sequence = row->last_sequence,
                          .action_sequence = row->action_sequence};
    ARRAY_EACH (cooldown, &row->cooldowns)
        *ARRAY_ADD(&committed->cooldowns) =
            (CommittedCooldown){buffer_keep_text(&committed->texts, cooldown->name), cooldown->until};
    ARRAY_EACH (access, &row->access)
        *ARRAY_ADD(&committed->access) =
            (CommittedAccess){buffer_keep_text(&committed->texts, access->gate), access->allowed};
}

const CommittedTick *committed_tick_new(Tick *tick) {
    CommittedTick *committed = NEW(CommittedTick);
    *committed = (CommittedTick){.number = tick->number,
                                 .last_input_number = tick->last_input_number,
                                 .time = tick->time,
                                 .is_step = tick->is_step,
                                 .changes = tick->changes,
                                 .tile_runs = tick->tile_runs,
                                 .receipts = tick->receipts,
                                 .texts = tick->texts};
    tick->changes = (Changes){0};
    tick->receipts = (Receipts){0};
    tick->tile_runs = (TileRuns){0};
    tick->texts = (Buffer){0};
    ARRAY_EACH (row, &tick->rows)
        add_status(committed, row);
    ARRAY_EACH (row, &tick->refused_rows)
        add_status(committed, row);
    ARRAY_EACH (transfer, &tick->transfers)
        *ARRAY_ADD(&committed->departures) = transfer->character_no;
    return committed;
}

void committed_tick_free(const CommittedTick *tick) {
    if (!tick)
        return;
    free(tick->changes.items);
    free(tick->receipts.items);
    free(tick->statuses.items);
    free(tick->access.items);
    free(tick->cooldowns.items);
    free(tick->tile_runs.items);
    free(tick->departures.items);
    free(tick->texts.data);
    free((void *)tick);
}
