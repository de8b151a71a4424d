/* Brings inputs, commands and the characters that they name into the simulation. Only present characters stay
 * in memory. Whatever fails has changed nothing, and is done again. */
#include "owner/ticker_state.h"

#include "store/commands.h"
#include "store/population.h"

#include <math.h>

static void note_if_absent(const Ticker *ticker, int64_t character_no, NumberList *absent) {
    if (!sim_has_character(ticker->sim, character_no))
        *ARRAY_ADD(absent) = character_no;
}

/* Frees the list. */
static bool load_characters(Ticker *ticker, Database *database, NumberList *character_nos, Error *error) {
    CharacterRows rows = {0};
    bool done = characters_read(database, &ticker->ownership, character_nos, &rows, error);
    ARRAY_EACH (row, &rows)
        sim_add_character(ticker->sim, row);
    character_rows_free(&rows);
    ARRAY_FREE(character_nos);
    return done;
}

static bool load_senders(Ticker *ticker, Database *database, Error *error) {
    NumberList absent = {0};
    ARRAY_EACH (input, &ticker->inputs)
        note_if_absent(ticker, input->character_no, &absent);
    /* One may have come from another world, and its arrival must be in the same commit. */
    inbox_request(ticker->inbox, TICKER_READ_COMMANDS);
    return load_characters(ticker, database, &absent, error);
}

bool ticker_apply_inputs(Ticker *ticker) {
    inbox_take(ticker->inbox, &ticker->inputs);
    bool knows_all = true;
    ARRAY_EACH (input, &ticker->inputs)
        knows_all = knows_all && sim_has_character(ticker->sim, input->character_no);
    if (!knows_all && !ticker_try(ticker, load_senders))
        return false;
    ARRAY_EACH (input, &ticker->inputs) {
        sim_apply_input(ticker->sim, input);
        *ARRAY_ADD(&ticker->applied_inputs) = *input;
    }
    ticker->inputs.count = 0;
    return true;
}

void ticker_forget_causes(Ticker *ticker) {
    input_list_clear(&ticker->applied_inputs);
    ARRAY_FREE(&ticker->applied_inputs);
    ticker->applied_inputs = ticker->inputs_of_next_commit;
    ticker->inputs_of_next_commit = (InputList){0};
    command_list_free(&ticker->applied_commands);
}

static bool read_and_apply(Ticker *ticker, Database *database, bool only_arrivals, Error *error) {
    CommandBatch batch = {0};
    NumberList absent = {0};
    bool done = commands_read(database, &ticker->ownership,
                              (CommandQuery){ticker->definitions_version, only_arrivals}, &batch, error);
    if (batch.definitions)
        ticker_set_definitions(ticker, batch.definitions);
    inbox_set_catalog_version(ticker->inbox, batch.catalog_version);
    if (done)
        bisections_hold_back(&ticker->bisections, &batch.commands, ticker->state == STATE_TICKING);
    ARRAY_EACH (command, &batch.commands)
        if (command->character_id)
            note_if_absent(ticker, command->character_no, &absent);
    done = load_characters(ticker, database, &absent, error) && done;
    if (done) {
        ARRAY_EACH (command, &batch.commands)
            sim_apply_command(ticker->sim, command);
        ticker->applied_commands = batch.commands;
        batch.commands = (CommandList){0};
    }
    if (batch.has_more || ticker->bisections.all.count)
        inbox_request(ticker->inbox, TICKER_READ_COMMANDS);
    command_batch_free(&batch);
    return done;
}

static bool apply_commands(Ticker *ticker, Database *database, Error *error) {
    return read_and_apply(ticker, database, false, error);
}

static bool apply_arrivals(Ticker *ticker, Database *database, Error *error) {
    return read_and_apply(ticker, database, true, error);
}

static bool do_if_requested(Ticker *ticker, TickerRequest request, DatabaseWork *work) {
    if (!inbox_take_request(ticker->inbox, request) || ticker_try(ticker, work))
        return true;
    inbox_request(ticker->inbox, request);
    return false;
}

/* Those that were applied stay in the table until the commit, and must not be read twice. */
bool ticker_apply_commands(Ticker *ticker) {
    return ticker->applied_commands.count || do_if_requested(ticker, TICKER_READ_COMMANDS, apply_commands);
}

bool ticker_apply_arrivals(Ticker *ticker) {
    return ticker->applied_commands.count || do_if_requested(ticker, TICKER_READ_COMMANDS, apply_arrivals);
}

static bool load_world_names(Ticker *ticker, Database *database, Error *error) {
    IdList wanted = {0}, names = {0};
    for (size_t i = 0; i < sim_portal_world_count(ticker->sim); i++)
        *ARRAY_ADD(&wanted) = (char *)sim_portal_world(ticker->sim, i);
    bool done = world_names_read(database, &wanted, &names, error);
    if (done)
        sim_forget_worlds(ticker->sim);
    ARRAY_EACH (name, &names) {
        sim_add_world(ticker->sim, *name);
        free(*name);
    }
    ARRAY_FREE(&names);
    ARRAY_FREE(&wanted);
    return done;
}

bool ticker_learn_of_worlds(Ticker *ticker) {
    return !sim_portal_world_count(ticker->sim) ||
           do_if_requested(ticker, TICKER_READ_WORLDS, load_world_names);
}

/* After a re-import: loads those of the next absent characters who no longer fit, which moves them. */
static bool load_misplaced(Ticker *ticker, Database *database, Error *error) {
    Ownership *ownership = &ticker->ownership;
    /* As many as leave most of a tick for everything else. */
    int limit = (int)fmin(fmax(ownership->rules.tick_ms * 15, 500), 20000);
    CharacterRows rows = {0};
    if (!characters_read_after(database, ownership, ticker->placed_through, limit, &rows, error))
        return false;
    ARRAY_EACH (row, &rows) {
        if (row->map == NO_MAP || !catalog_is_open(ownership->catalog, row->tile) ||
            (row->has_position && !ownership->rules.free_motion))
            sim_add_character(ticker->sim, row);
        ticker->placed_through = row->profile->character_no;
    }
    if (rows.count < (size_t)limit)
        ownership->placed_version = ownership->rules.catalog_version;
    character_rows_free(&rows);
    return true;
}

bool ticker_place_misplaced(Ticker *ticker) {
    return ticker->ownership.placed_version == ticker->ownership.rules.catalog_version ||
           ticker_try(ticker, load_misplaced);
}
