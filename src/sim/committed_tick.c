#include "sim/committed_tick_new.h"

static void add_status(CommittedTick *committed, const CharacterRow *row) {
    *ARRAY_ADD(&committed->statuses) =
        (CharacterStatus){row->profile->character_no, (uint32_t)committed->access.count,
                          (uint32_t)row->access.count, row->frozen, row->busy};
    ARRAY_EACH (access, &row->access)
        *ARRAY_ADD(&committed->access) =
            (CommittedAccess){buffer_keep_text(&committed->texts, access->gate), access->allowed};
}

const CommittedTick *committed_tick_new(Tick *tick) {
    CommittedTick *committed = NEW(CommittedTick);
    *committed = (CommittedTick){.number = tick->number,
                                 .last_input_number = tick->last_input_number,
                                 .time = tick->time,
                                 .changes = tick->changes,
                                 .receipts = tick->receipts,
                                 .texts = tick->texts};
    tick->changes = (Changes){0};
    tick->receipts = (Receipts){0};
    tick->texts = (Buffer){0};
    ARRAY_EACH (row, &tick->rows)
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
    free(tick->departures.items);
    free(tick->texts.data);
    free((void *)tick);
}
