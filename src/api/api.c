#include "api/auth.h"
#include "api/chores.h"
#include "api/delivery.h"
#include "api/routes.h"
#include "base/clock.h"

#include <math.h>

/* Between two slices, requests that have just arrived get their turn. */
static const double DELIVERY_SLICE_SECONDS = 0.002;

/* For the pools' connections, the lease's, and the files that libpq opens while it connects. */
enum { SPARE_DESCRIPTORS = 88 };

/* libmicrohttpd looks at every waiting request whenever it resumes some, so slices must be few; and it holds
 * all of a slice's answers at once, so they must be small. */
enum { POLLS_A_SLICE = 512, MOST_SLICES_OF_POLLS = 32 };

static const int POOL_THREADS[POOL_COUNT] = {
    [POOL_SESSION] = 2, [POOL_LOGIN] = 2, [POOL_DOCUMENT] = 2, [POOL_ADMIN] = 3,
    [POOL_STREAMS] = 1, [POOL_SAVE] = 1,  [POOL_UPKEEP] = 1,   [POOL_SEARCH] = 1};

Api *api_new(Loop *loop, const Settings *settings, int64_t server_id, Error *error) {
    Api *api = NEW(Api);
    const char *host = settings->listen_host;
    api->http = http_new(loop,
                         &(HttpOptions){host, settings->listen_port, settings->max_connections,
                                        SPARE_DESCRIPTORS + settings->database_connections,
                                        settings->idle_seconds, routes_dispatch, api},
                         error);
    if (!api->http) {
        free(api);
        return NULL;
    }
    api->loop = loop;
    api->settings = settings;
    api->server_id = server_id;
    api->listen_url =
        text_format(strchr(host, ':') ? "http://[%s]:%d" : "http://%s:%d", host, http_port(api->http));
    if (settings->admin_key)
        api->admin_key_hash = token_hash_of(settings->admin_key);
    /* Above any that an earlier server stored with an unfinished action. */
    api->input_number = (int64_t)(clock_unix_seconds() * 1e6);
    for (PoolKind kind = 0; kind < POOL_COUNT; kind++)
        api->pools[kind] =
            job_pool_new(loop, POOL_THREADS[kind], kind == POOL_SEARCH ? NULL : settings->database_url,
                         settings->database_timeout_seconds);
    chores_start(api);
    return api;
}

const char *api_listen_url(const Api *api) {
    return api->listen_url;
}

const char *api_url(const Api *api) {
    return api->settings->advertise_url ? api->settings->advertise_url : api->listen_url;
}

JobPool *api_save_pool(Api *api) {
    return api->pools[POOL_SAVE];
}

void api_turn(Api *api) {
    loop_turn(api->loop, list_is_empty(&api->due) ? api->longest_wait : 0);
    double until = clock_seconds() + DELIVERY_SLICE_SECONDS;
    size_t most = POLLS_A_SLICE + api->channel_counts[CHANNEL_POLL] / MOST_SLICES_OF_POLLS;
    for (size_t recalled = 0; recalled < most && !list_is_empty(&api->due) && clock_seconds() < until;) {
        Channel *channel = LIST_FIRST_OF(&api->due, Channel, in_due);
        if (channel_recall(channel))
            recalled++;
        else
            channel_deliver(channel);
    }
    api->longest_wait = http_run(api->http);
}

void api_begin_stop(Api *api) {
    api->stopping = true;
}

static void finish_requests(Api *api) {
    for (size_t i = 0; i < POOL_COUNT; i++)
        job_pool_stop(api->pools[i]);
    for (Channel *channel; (channel = LIST_FIRST_OF(&api->channels, Channel, in_api));)
        channel_deliver_last(channel);
    /* Longer than a closing socket waits. From now on every request is answered at once. */
    double until = clock_seconds() + 1.5;
    do {
        api->longest_wait = fmin(api->longest_wait, 0.01);
        api_turn(api);
    } while (http_request_count(api->http) && clock_seconds() < until);
    http_free(api->http);
    loop_turn(api->loop, 0);
    for (size_t i = 0; i < POOL_COUNT; i++)
        job_pool_free(api->pools[i]);
}

void api_free(Api *api) {
    api->stopping = api->stopped = true;
    chores_stop(api);
    finish_requests(api);
    guests_forget(api);
    table_free(&api->worlds);
    table_free(&api->sessions_by_hash);
    table_free(&api->sessions_by_token);
    table_free(&api->sessions_by_character);
    directory_release(api->directory);
    buffer_free(&api->batch.bytes);
    buffer_free(&api->text);
    buffer_free(&api->packets);
    ARRAY_FREE(&api->reviews);
    ARRAY_FREE(&api->reviews_running);
    ARRAY_FREE(&api->barred);
    ARRAY_FREE(&api->goals);
    free(api->database_fault);
    free(api->listen_url);
    free(api);
}
