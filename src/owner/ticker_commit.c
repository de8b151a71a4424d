/* Commits ticks, and only then hands them to the client side. */
#include "owner/ticker_state.h"

#include "base/log.h"

static void publish(Ticker *ticker) {
    const Tick *tick = ticker->commit.tick;
    const Ownership *ownership = &ticker->ownership;
    ticker->commits_sent = ownership->commit_no;
    ticker->stored_placed_version = ownership->placed_version;
    ticker->stats.steps += tick->steps.count;
    ticker->stats.events += tick->events.count;
    ticker->stats.commands += tick->commands.count;
    histogram_add(&ticker->stats.commits, ticker_count_phase(ticker, PHASE_COMMIT, ticker->commit_began_at) -
                                              ticker->commit_began_at);

    OwnerMessage message = {
        .kind = OWNER_COMMITTED_TICK, .inbox = inbox_retain(ticker->inbox), .tick = ticker->commit.committed};
    if (ticker->purpose == TICK_FIRST) {
        message.kind = OWNER_OPENED_WORLD;
        message.opening = NEW(WorldOpening);
        *message.opening = (WorldOpening){navigator_retain(ticker->navigator), ownership->rules,
                                          sim_first_revision(ticker->sim), ownership->epoch};
    }
    outbox_post(&ticker->context->outbox, message);
    if (tick->events.count)
        runtime_announce_events(ticker->context->runtime, ownership->world);
    if (tick->has_deletions)
        housekeeping_hurry(ticker->context->housekeeping);
}

void ticker_give_up(Ticker *ticker, CommitResult result) {
    if (ticker->ownership.is_removed)
        ticker->commits_sent = 0;
    else if (result == COMMIT_REPLACED)
        log_warning("world \"%s\" was taken by another server", ticker->ownership.world);
    else if (result == COMMIT_PAST_IS_LOST)
        ticker_report_lost_commits(ticker);
    else
        log_warning("reloading world \"%s\": the database no longer holds what its tick was made from",
                    ticker->ownership.world);
    ticker_close(ticker, STATE_ENDED);
}

void tickers_commit(Task **tasks, size_t count) {
    Ticker *first = ticker_of(tasks[0]);
    Commit *commits[GROUP_MAX_TASKS];
    for (size_t i = 0; i < count; i++)
        commits[i] = &ticker_of(tasks[i])->commit;
    Error error;
    CommitResult result = COMMIT_AGAIN;
    CommitMeans means = {.database = tickers_begin_try(tasks, count, &error),
                         .lock_timeout_ms = ticker_lock_timeout_ms(first)};
    if (means.database) {
        means.spares = ticker_take_spares(first);
        result = ticks_commit(&means, commits, count, &error);
        ticker_give_back_spares(first, &means.spares, result == COMMIT_AGAIN ? &error : NULL);
    }
    for (size_t i = 0; result == COMMIT_DONE && i < count; i++)
        publish(ticker_of(tasks[i]));
    if (result == COMMIT_DONE)
        ticks_notify(means.database, commits, count);
    if (result == COMMIT_REFUSED) {
        tickers_end_try(tasks, count, means.database, NULL);
        ticker_enter(first, STATE_UNDOING_REFUSED);
        ticker_needs(first, NEED_WAIT, 0);
        return;
    }
    if (result != COMMIT_DONE && result != COMMIT_AGAIN) {
        connections_give_back(first->context->connections, means.database);
        ticker_give_up(first, result);
        return;
    }
    tickers_end_try(tasks, count, means.database, result == COMMIT_DONE ? NULL : &error);
    for (size_t i = 0; result == COMMIT_DONE && i < count; i++)
        ticker_after_commit(ticker_of(tasks[i]));
}

bool ticker_commit(Ticker *ticker) {
    const Tick *tick = ticker->commit.tick;
    ticker->task.rows = tick_row_count(tick);
    if (!ticker->retry.alone && ticker->task.rows < GROUP_MAX_ROWS / 2)
        return ticker_needs(ticker, NEED_COMMIT, 0);
    tickers_commit(&(Task *){&ticker->task}, 1);
    return false;
}
