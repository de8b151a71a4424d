/* A run, in order: log in, warm up, measure in windows, remove the characters. */
#include "load/load.h"

#include "base/clock.h"
#include "base/json.h"
#include "base/log.h"
#include "net/listener.h"

#include <math.h>
#include <signal.h>
#include <sodium.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 30, BUSY_READS = 64, REST_MICROSECONDS = 1000 };

static volatile sig_atomic_t interrupted;

static void interrupt(int signal_number) {
    (void)signal_number;
    interrupted = 1;
}

void load_fail(Load *load, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (!load->failed)
        vsnprintf(load->failure.message, sizeof load->failure.message, format, arguments);
    va_end(arguments);
    load->failed = true;
}

void load_count_error(Load *load, int status, const char *text, size_t size) {
    json_t *body = status ? json_loadb(text, size, 0, NULL) : NULL;
    const char *message = json_text_field(json_object_get(body, "error"), "message");
    if (status)
        snprintf(load->last_error, sizeof load->last_error, "HTTP %d: %s", status,
                 message ? message : "the answer is not one of Waystone's");
    else
        snprintf(load->last_error, sizeof load->last_error, "%.*s", (int)size, text);
    json_decref(body);
    load->tally.counts[COUNT_ERRORS]++;
}

static void narrow(int32_t *first, int32_t *count, int32_t middle, int32_t wanted) {
    if (!wanted || wanted >= *count)
        return;
    *first = (int32_t)fmin(fmax(*first, middle - (wanted >> 1)), *first + *count - wanted);
    *count = wanted;
}

void load_begin(Load *load) {
    load->area = load->stage.bounds;
    narrow(&load->area.x, &load->area.width, load->stage.spawn.x, load->options.area);
    narrow(&load->area.y, &load->area.height, load->stage.spawn.y, load->options.area);
    for (int i = 0; i < load->options.clients; i++)
        load->protocol->log_in(&load->players[i]);
}

static void turn(Load *load, double longest_wait) {
    uint64_t reads = load->endpoint.reads;
    loop_turn(load->endpoint.loop, fmin(longest_wait, 0.1));
    /* Waking up for each packet would cost more than reading it, here and for a server on this machine. */
    if (load->endpoint.reads - reads < BUSY_READS)
        usleep(REST_MICROSECONDS);
}

static bool goes_on(const Load *load) {
    return !load->failed && !interrupted;
}

static void run_until(Load *load, double until) {
    while (goes_on(load) && clock_seconds() < until)
        turn(load, until - clock_seconds());
}

static void begin_period(Load *load) {
    load->tally = (Tally){.seconds = clock_seconds(), .cpu_seconds = (double)clock() / CLOCKS_PER_SEC};
    load->endpoint.bytes_received = 0;
}

static void end_period(Load *load) {
    load->tally.seconds = clock_seconds() - load->tally.seconds;
    load->tally.cpu_seconds = (double)clock() / CLOCKS_PER_SEC - load->tally.cpu_seconds;
    load->tally.counts[COUNT_BYTES] = load->endpoint.bytes_received;
}

static void report(const Load *load, const char *period, const Tally *tally) {
    const LoadOptions *options = &load->options;
    report_print(&(Report){period, options->clients, load->served, options->watchers, load->all_served_at,
                           load->last_error, tally},
                 options->json);
}

static void gather_players(Load *load) {
    begin_period(load);
    load->progress_at = clock_seconds();
    load->protocol->describe(load);
    while (goes_on(load) && load->served < load->options.clients) {
        turn(load, 1);
        if (clock_seconds() > load->progress_at + PATIENCE_SECONDS)
            load_fail(load, "only %d of %d clients were served, and none for %d s: %s", load->served,
                      load->options.clients, PATIENCE_SECONDS,
                      *load->last_error ? load->last_error : "the server does not answer");
    }
    for (int i = 0; goes_on(load) && i < load->options.clients; i++) {
        if (load->options.walk != WALK_NONE)
            walker_start(&load->players[i]);
        if (load->options.action)
            actions_start(&load->players[i]);
    }
    run_until(load, clock_seconds() + load->options.warm_up_seconds);
    end_period(load);
}

static void measure(Load *load) {
    Tally total = {0};
    double began = clock_seconds(), planned = 0;
    report(load, "start", &load->tally);
    do {
        planned = fmin(planned + load->options.window_seconds, load->options.seconds);
        begin_period(load);
        run_until(load, began + planned);
        end_period(load);
        report(load, "window", &load->tally);
        tally_add(&total, &load->tally);
    } while (goes_on(load) && planned < load->options.seconds - 1e-6);
    report(load, "total", &total);
}

static void finish_errands(Load *load) {
    load->progress_at = clock_seconds();
    while (load->queued_count && !interrupted && clock_seconds() < load->progress_at + PATIENCE_SECONDS)
        turn(load, 1);
}

static void remove_players(Load *load) {
    load->ending = true;
    interrupted = 0;
    request_queue_cancel(load);
    for (Player *player = load->players; player < load->players + load->options.clients; player++) {
        loop_cancel_timer(load->endpoint.loop, &player->move_timer);
        loop_cancel_timer(load->endpoint.loop, &player->action_timer);
        loop_cancel_timer(load->endpoint.loop, &player->retry_timer);
        player_disconnect(player);
    }
    if (load->options.keep || !load->area.width)
        return;
    finish_errands(load); /* A login that is under way makes a character too. */
    begin_period(load);
    for (int i = 0; i < load->options.clients; i++)
        if (load->players[i].token)
            load->protocol->remove(&load->players[i]);
    finish_errands(load);
    size_t left = load->queued_count + load->tally.counts[COUNT_ERRORS];
    if (left)
        log_warning("could not delete %zu characters; their ids are like \"%s\"", left, load->players->id);
}

static void free_players(Load *load) {
    request_queue_free(load);
    for (int i = 0; i < load->options.clients; i++) {
        watcher_free(load->players[i].watcher);
        free(load->players[i].token);
        free(load->players[i].actions_sent_at);
    }
    table_free(&load->players_by_id);
    table_free(&load->players_by_record);
    buffer_free(&load->text);
    free(load->players);
}

bool load_run(Load *load, Error *error) {
    enum { SPARE_DESCRIPTORS = 96 };
    size_t clients = (size_t)load->options.clients, fitting = listener_capacity(clients, SPARE_DESCRIPTORS);
    if (fitting < clients)
        return FAIL(error, "cannot open %zu connections: the limit on open files (ulimit -n) allows %zu",
                    clients, fitting);
    if (!endpoint_resolve(&load->endpoint, error) || !(load->endpoint.loop = loop_new(error)))
        return false;
    signal(SIGINT, interrupt);
    signal(SIGTERM, interrupt);
    signal(SIGPIPE, interrupt);
    load->random.state = (uint64_t)load->options.seed;
    load->players = memory_zeroed(clients, sizeof(Player));
    uint32_t run_tag = randombytes_uniform(1 << 24);
    for (size_t i = 0; i < clients; i++)
        player_init(&load->players[i], load, run_tag);
    request_queue_start(load);

    gather_players(load);
    if (interrupted)
        load_fail(load, "interrupted before the measuring began");
    if (!load->failed)
        measure(load);
    remove_players(load);

    free_players(load);
    loop_free(load->endpoint.loop);
    *error = load->failure;
    return !load->failed;
}
