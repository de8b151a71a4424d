/* GET /metrics, in Prometheus's text format. */
#include "routes/routes.h"
#include "session/served_world.h"

#include <math.h>

typedef struct {
    char *label;
    TickStats stats;
    double publish_seconds;
    size_t paused;
} Sample;

typedef ARRAY(Sample) Samples;

static char *label_of(const char *world) {
    Buffer label = {0};
    buffer_add_text(&label, "world=\"");
    for (; *world; world++) {
        if (*world == '"' || *world == '\\')
            buffer_add_byte(&label, '\\');
        buffer_add_byte(&label, (unsigned char)*world);
    }
    buffer_add_byte(&label, '"');
    return buffer_take(&label);
}

static void declare(Buffer *out, const char *name, const char *type, const char *help) {
    buffer_format(out, "# HELP waystone_%s %s\n# TYPE waystone_%s %s\n", name, help, name, type);
}

static void write_histogram(Buffer *out, const char *name, const char *label, const Histogram *histogram) {
    for (size_t i = 0; i < HISTOGRAM_BUCKETS; i++)
        buffer_format(out, "waystone_%s_bucket{%s,le=\"%g\"} %.0f\n", name, label, HISTOGRAM_BOUNDS[i],
                      (double)histogram->buckets[i]);
    buffer_format(out, "waystone_%s_bucket{%s,le=\"+Inf\"} %.0f\n", name, label, (double)histogram->count);
    buffer_format(out, "waystone_%s_sum{%s} %.6f\n", name, label, histogram->sum);
    buffer_format(out, "waystone_%s_count{%s} %.0f\n", name, label, (double)histogram->count);
}

static void write_times(Buffer *out, const Samples *samples) {
    static const char *const phases[PHASE_COUNT] = {"input", "search", "simulate", "commit"};
    declare(out, "tick_seconds", "histogram", "From the moment that a tick was due until it was committed.");
    ARRAY_EACH (sample, samples)
        write_histogram(out, "tick_seconds", sample->label, &sample->stats.ticks);
    declare(out, "commit_seconds", "histogram", "A tick's transaction, retries included.");
    ARRAY_EACH (sample, samples)
        write_histogram(out, "commit_seconds", sample->label, &sample->stats.commits);
    declare(out, "tick_phase_seconds_total", "counter", "Time by phase; searches run mostly between ticks.");
    ARRAY_EACH (sample, samples)
        for (size_t phase = 0; phase <= PHASE_COUNT; phase++)
            buffer_format(out, "waystone_tick_phase_seconds_total{%s,phase=\"%s\"} %.6f\n", sample->label,
                          phase < PHASE_COUNT ? phases[phase] : "publish",
                          phase < PHASE_COUNT ? sample->stats.phase_seconds[phase] : sample->publish_seconds);
}

#define WRITE_EACH(out, samples, name, type, help, value)                                                    \
    do {                                                                                                     \
        declare(out, name, type, help);                                                                      \
        ARRAY_EACH (sample, samples)                                                                         \
            buffer_format(out, "waystone_" name "{%s} %.15g\n", sample->label, (double)(value));             \
    } while (0)

static void write_counts(Buffer *out, const Samples *samples) {
    WRITE_EACH(out, samples, "tick_overruns_total", "counter", "Ticks that ended after the next was due.",
               sample->stats.overruns);
    WRITE_EACH(out, samples, "commit_failures_total", "counter", "Tries at the database that failed.",
               sample->stats.failed_commits);
    WRITE_EACH(out, samples, "steps_total", "counter", "Steps committed.", sample->stats.steps);
    WRITE_EACH(out, samples, "events_total", "counter", "Events committed.", sample->stats.events);
    WRITE_EACH(out, samples, "commands_total", "counter", "Commands applied.", sample->stats.commands);
}

static void write_levels(Buffer *out, const Samples *samples) {
    WRITE_EACH(out, samples, "longest_tick_seconds", "gauge",
               "The longest tick of the last 10 to 20 seconds.", sample->stats.longest_tick_seconds);
    WRITE_EACH(out, samples, "movers", "gauge", "Characters and NPCs that moved in the last tick.",
               sample->stats.movers);
    WRITE_EACH(out, samples, "characters_present", "gauge", "Characters that are present.",
               sample->stats.present);
    WRITE_EACH(out, samples, "world_paused", "gauge", "1 while the world waits for the database.",
               sample->paused);
}

static void write_one(Buffer *out, const char *name, const char *type, const char *help, double value) {
    declare(out, name, type, help);
    buffer_format(out, "waystone_%s %.15g\n", name, value);
}

static void write_handlers(Buffer *out, const HandlerStats *stats) {
    write_one(out, "handler_calls_total", "counter", "Calls of handlers that ended.", (double)stats->calls);
    write_one(out, "handler_refusals_total", "counter", "Calls that the handler refused.",
              (double)stats->refusals);
    write_one(out, "handler_failures_total", "counter", "Calls that failed.", (double)stats->failures);
    write_one(out, "handler_retries_total", "counter", "Calls that were tried again.",
              (double)stats->retries);
    write_one(out, "handler_seconds_total", "counter", "Time spent running handlers.", stats->seconds);
    write_one(out, "handler_lag_seconds", "gauge", "How long the oldest waiting call has waited.",
              stats->lag_seconds);
    write_one(out, "timers_fired_total", "counter", "Timers that came due.", (double)stats->timers_fired);
}

static size_t count_own_worlds(const Clients *clients) {
    size_t count = 0;
    const ServedWorld *world;
    for (size_t position = 0; (world = table_next(&clients->worlds, &position));)
        count += !world->owner;
    return count;
}

static void write_bus(Buffer *out, const Clients *clients) {
    const Relay *relay = clients->relay;
    write_one(out, "bus_connected", "gauge", "1 while this server is connected to NATS.", !relay->fault);
    write_one(out, "bus_worlds", "gauge", "Other servers' worlds that are open here.",
              (double)(clients->worlds.count - count_own_worlds(clients)));
    write_one(out, "bus_links", "gauge", "Links of edges to this server's worlds.",
              (double)relay->link_count);
    write_one(out, "bus_views_total", "counter", "Views of a world sent to edges.",
              (double)relay->views_sent);
    write_one(out, "bus_broken_links_total", "counter", "Links to owners that had to be made again.",
              (double)relay->links_broken);
    write_one(out, "bus_sent_bytes_total", "counter", "Bytes handed to the bus.", (double)relay->bytes_sent);
    write_one(out, "bus_received_bytes_total", "counter", "Bytes from the bus.",
              (double)relay->bytes_received);
}

static void write_server(Buffer *out, const Router *router) {
    write_one(out, "worlds_awake", "gauge", "Worlds that this server runs.",
              (double)count_own_worlds(router->clients));
    write_one(out, "clients", "gauge", "Tokens that hold a character present.",
              (double)router->clients->sessions_by_token.count);
    write_one(out, "polls", "gauge", "Long polls that are waiting.",
              (double)router->clients->channel_counts[CHANNEL_POLL]);
    write_one(out, "sockets", "gauge", "WebSockets of players.",
              (double)router->clients->channel_counts[CHANNEL_SOCKET]);
    write_one(out, "connections", "gauge", "Open connections of every kind.",
              (double)http_connection_count(router->http));
    write_one(out, "sent_bytes_total", "counter", "Bytes of messages, without framing.",
              (double)router->clients->bytes_sent);
    write_one(out, "snapshots_total", "counter", "Snapshots sent.", (double)router->clients->snapshots_sent);
    write_one(out, "oldest_transaction_seconds", "gauge",
              "Age of the oldest open transaction that this role can see.",
              router->runtime->directory ? router->runtime->directory->oldest_transaction_seconds : 0);
    write_one(out, "oldest_snapshot_age", "gauge",
              "Transactions since the oldest one that stops pruning, whatever its role.",
              router->runtime->directory ? router->runtime->directory->oldest_snapshot_age : 0);
}

static void add_sample(Sample *total, const Sample *sample) {
    tick_stats_add_counts(&total->stats, &sample->stats);
    total->stats.longest_tick_seconds =
        fmax(total->stats.longest_tick_seconds, sample->stats.longest_tick_seconds);
    total->stats.movers += sample->stats.movers;
    total->stats.present += sample->stats.present;
    total->publish_seconds += sample->publish_seconds;
    total->paused += sample->paused;
}

/* Created worlds share one sample, or their number would swamp whatever stores the metrics. */
static Samples take_samples(const Router *router) {
    Samples samples = {0};
    Sample created = {.stats = router->runtime->closed_worlds_stats,
                      .publish_seconds = router->runtime->closed_worlds_publish_seconds};
    const ServedWorld *world;
    Error reason;
    for (size_t position = 0; (world = table_next(&router->clients->worlds, &position));) {
        if (world->owner)
            continue;
        Sample sample = {NULL, inbox_stats(world->inbox), world->publish_seconds,
                         world_is_paused(world, &reason)};
        if (feed_rules(world->feed)->is_created) {
            add_sample(&created, &sample);
        } else {
            sample.label = label_of(inbox_world(world->inbox));
            *ARRAY_ADD(&samples) = sample;
        }
    }
    if (samples.count < count_own_worlds(router->clients) || created.publish_seconds > 0) {
        created.label = label_of("");
        *ARRAY_ADD(&samples) = created;
    }
    return samples;
}

void route_metrics(Router *router, Request *request, char **names) {
    (void)names;
    Samples samples = take_samples(router);
    Buffer *out = router_text(router);
    write_times(out, &samples);
    write_counts(out, &samples);
    write_levels(out, &samples);
    write_server(out, router);
    write_handlers(out, &router->runtime->handler_stats);
    if (router->clients->relay)
        write_bus(out, router->clients);
    request_answer(request, 200, out->data, out->size,
                   (const char *const[]){"Content-Type", "text/plain; version=0.0.4; charset=utf-8",
                                         "Cache-Control", "no-store", NULL});
    ARRAY_EACH (sample, &samples)
        free(sample->label);
    ARRAY_FREE(&samples);
}
