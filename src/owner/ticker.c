#include "owner/ticker_state.h"

#include "base/clock.h"

#include <sys/eventfd.h>

bool ticker_enter(Ticker *ticker, TickerState state) {
    ticker->state = state;
    return true;
}

bool ticker_needs(Ticker *ticker, TaskNeed need, double at) {
    ticker->task.need = need;
    ticker->task.at = at;
    return false;
}

void ticker_set_status(Ticker *ticker, TickerStatus status) {
    int wake_fd = ticker->context->wake_fd; /* One that has ended may be freed at once. */
    ticker->status = status;
    eventfd_write(wake_fd, 1);
}

void ticker_close(Ticker *ticker, TickerState next) {
    outbox_post(&ticker->context->outbox,
                (OwnerMessage){.kind = OWNER_CLOSED_WORLD, .inbox = inbox_retain(ticker->inbox)});
    ticker->retry.at = 0;
    ticker_enter(ticker, next);
    ticker_needs(ticker, NEED_WAIT, 0);
}

double ticker_count_phase(Ticker *ticker, Phase phase, double began) {
    double now = clock_seconds();
    ticker->stats.phase_seconds[phase] += now - began;
    return now;
}

static bool claim(Ticker *ticker) {
    if (!ticker->retry.alone)
        return ticker_needs(ticker, NEED_CLAIM, 0);
    tickers_claim(&(Task *){&ticker->task}, 1);
    return false;
}

static bool release(Ticker *ticker) {
    return ticker_needs(ticker, NEED_RELEASE, 0);
}

static bool end(Ticker *ticker) {
    inbox_set_waker(ticker->inbox, NULL, NULL);
    ticker_unload(ticker);
    return ticker_needs(ticker, NEED_NOTHING, 0);
}

static StateWork *const WORK[] = {
    [STATE_CLAIMING] = claim,
    [STATE_READING_CATALOG] = ticker_read_catalog,
    [STATE_PREPARING_CATALOG] = ticker_await_catalog,
    [STATE_READING_POPULATION] = ticker_load_population,
    [STATE_BETWEEN_TICKS] = ticker_await_tick,
    [STATE_TICKING] = ticker_run_tick,
    [STATE_SAVING_ALL] = ticker_save_all,
    [STATE_COMMITTING] = ticker_commit,
    [STATE_UNDOING_REFUSED] = ticker_undo_refused,
    [STATE_RELEASING] = release,
    [STATE_ENDED] = end,
};

static void advance(Task *task) {
    Ticker *ticker = ticker_of(task);
    /* It keeps waiting for its next try, as its task still says. */
    if (clock_seconds() < ticker->retry.at && !inbox_take_request(ticker->inbox, TICKER_STOP))
        return;
    while (WORK[ticker->state](ticker))
        continue;
}

static void take_end(Task *task) {
    ticker_set_status(ticker_of(task), TICKER_ENDED);
}

const TaskCalls TICKER_CALLS = {
    advance,
    {[NEED_CLAIM] = tickers_claim, [NEED_COMMIT] = tickers_commit, [NEED_RELEASE] = tickers_release},
    take_end};

static void wake(void *context) {
    Ticker *ticker = context;
    workers_wake(ticker->context->workers, &ticker->task);
}

Ticker *ticker_start(const TickerContext *context, const char *world, int64_t commits_sent) {
    Ticker *ticker = NEW(Ticker);
    ticker->context = context;
    ticker->inbox = inbox_new(world);
    ticker->ownership =
        (Ownership){.world = inbox_world(ticker->inbox), .server_id = context->runtime->server_id};
    ticker->commit.ownership = &ticker->ownership;
    ticker->commits_sent = commits_sent;
    ticker->task.need = NEED_CLAIM;
    inbox_set_waker(ticker->inbox, wake, ticker);
    workers_add(context->workers, &ticker->task);
    return ticker;
}

TickerStatus ticker_status(const Ticker *ticker) {
    return ticker->status;
}

Inbox *ticker_inbox(const Ticker *ticker) {
    return ticker->inbox;
}

int64_t ticker_free(Ticker *ticker) {
    int64_t commits_sent = ticker->commits_sent;
    ticker_drop_npc_save(ticker);
    tick_free(ticker->commit.tick);
    input_list_clear(&ticker->inputs);
    ARRAY_FREE(&ticker->inputs);
    ticker_forget_causes(ticker);
    input_list_clear(&ticker->applied_inputs);
    ARRAY_FREE(&ticker->applied_inputs);
    bisections_free(&ticker->bisections);
    rule_refusals_free(&ticker->commit.refusals);
    inbox_release(ticker->inbox);
    free(ticker->retry.logged);
    free(ticker);
    return commits_sent;
}
