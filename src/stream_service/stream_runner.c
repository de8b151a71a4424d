#include "stream_service/stream_runner.h"

#include "base/clock.h"
#include "base/json.h"
#include "base/log.h"
#include "session/holds.h"
#include "session/served_world.h"
#include "session/session.h"
#include "session/waking.h"
#include "store/stream_updates.h"
#include "stream_service/stream_relay.h"
#include "stream_service/stream_socket.h"

#include <math.h>

enum { CHECK_SECONDS = 2 }; /* After a failure, and as a safeguard in imported worlds, which are few. */

static const Refusal UNREACHED = {
    .status = 503, .code = "unavailable", .message = "this server has lost touch with the world's owner"};

struct StreamRunner {
    ServedWorld *world; /* NULL once it is closed. */
    Clients *clients;
    char *world_name;

    Timer step_timer;
    double steps_from; /* Step n is meant for n / 60 seconds after this. */
    int64_t step, fed_step;
    const StreamFeeder *feeder; /* NULL unless it feeds this world. */
    Link sockets;
    bool was_called;

    Timer check_timer;
    Job job;
    bool running, again, failing;
    char *version; /* Of the definitions. */
    json_t *updates;
    Link waiting, served; /* For the next look, and for the one that runs. */
};

static double time_of_step(const StreamRunner *runner, int64_t step) {
    return runner->steps_from + (double)step / STREAM_STEPS_PER_SECOND;
}

static void start_stepping(StreamRunner *runner) {
    if (runner->step_timer.when.place || !stream_set_needs_steps(runner->world->streams))
        return;
    runner->steps_from = fmax(clock_seconds(), time_of_step(runner, runner->step + 1));
    runner->step = runner->fed_step = -1;
    loop_set_timer(runner->clients->loop, &runner->step_timer, runner->steps_from);
}

static bool wake(const char *character_id, void *context) {
    ServedWorld *world = context;
    if (!character_id) {
        world_wake(world);
        return true;
    }
    Session *session = world_session(world, feed_character_no(world->feed, character_id));
    if (session)
        session_wake(session);
    return session || world->owner; /* Only the owner knows whether it has a client somewhere. */
}

static void call_feeder(StreamRunner *runner) {
    ServedWorld *world = runner->world;
    runner->fed_step = runner->step;
    runner->feeder->step(world->streams, navigator_catalog(feed_navigator(world->feed)),
                         time_of_step(runner, runner->step));
}

/* Steps that the loop was too busy for are left out, not made up. */
static void take_step(Timer *timer) {
    StreamRunner *runner = CONTAINER_OF(timer, StreamRunner, step_timer);
    double now = clock_seconds();
    runner->step =
        (int64_t)fmax((double)runner->step + 1, (now - runner->steps_from) * STREAM_STEPS_PER_SECOND);
    double meant_for = time_of_step(runner, runner->step);
    if (runner->feeder && runner->step > runner->fed_step + 1)
        call_feeder(runner);
    stream_set_step(runner->world->streams, (StreamTime){meant_for, clock_unix_seconds() - (now - meant_for)},
                    wake, runner->world);
    if (stream_set_needs_steps(runner->world->streams))
        loop_set_timer(runner->clients->loop, timer, time_of_step(runner, runner->step + 1));
}

Refusal stream_runner_call(StreamRunner *runner, const StreamCall *call, Error *cause) {
    static const Refusal refusals[] = {[STREAM_DONE] = {.status = 0},
                                       [STREAM_UNKNOWN] = {.status = 404, .code = "not_found"},
                                       [STREAM_INVALID] = {.status = 400, .code = "invalid_request"},
                                       [STREAM_TOO_LARGE] = {.status = 413, .code = "too_large"},
                                       [STREAM_FULL] = {.status = 409, .code = "conflict"}};
    const ServedWorld *world = runner->world;
    runner->was_called = true;
    if (world->owner && !world->is_linked)
        return UNREACHED;
    Refusal refusal =
        refusals[(world->owner ? stream_set_check : stream_set_call)(world->streams, call, cause)];
    refusal.message = cause->message;
    if (world->owner && !refusal.status)
        stream_call_relay(call, world->owner);
    start_stepping(runner);
    return refusal;
}

static void take_definitions(StreamRunner *runner, const json_t *definitions) {
    StreamSet *streams = runner->world->streams;
    uint64_t serial = stream_set_serial(streams);
    Error error;
    if (!stream_set_define(streams, definitions, &error))
        log_warning("world \"%s\" left out a row of waystone.streams: %s", runner->world_name, error.message);
    if (stream_set_serial(streams) != serial)
        world_wake(runner->world);
    if (runner->feeder)
        call_feeder(runner);
}

/* SQL has checked them, so only a full world or a later change of definition refuses one. */
static void take_calls(StreamRunner *runner, const json_t *calls) {
    size_t i, dropped = 0;
    const json_t *row;
    Error error;
    json_array_foreach (calls, i, row) {
        StreamCall call = {.stream = json_text_field(row, "stream"),
                           .character_id = json_text_field(row, "character_id"),
                           .value = json_object_get(row, "value")};
        if (stream_call_kind_read(json_text_field(row, "kind"), &call.kind))
            dropped += stream_set_call(runner->world->streams, &call, &error) != STREAM_DONE;
    }
    if (dropped)
        log_warning("world \"%s\" dropped %zu stream calls from SQL: %s", runner->world_name, dropped,
                    error.message);
}

static void take_updates(StreamRunner *runner, const json_t *updates) {
    free(runner->version);
    runner->version = text_copy(json_text_field(updates, "version"));
    if (json_is_array(json_object_get(updates, "definitions")))
        take_definitions(runner, json_object_get(updates, "definitions"));
    take_calls(runner, json_object_get(updates, "calls"));
    runner->again |= json_is_true(json_object_get(updates, "more"));
    start_stepping(runner);
}

static void resume_all(Link *waiters, const Refusal *failure) {
    for (StreamWaiter *waiter; (waiter = LIST_FIRST_OF(waiters, StreamWaiter, in_runner));) {
        link_remove(&waiter->in_runner);
        waiter->resume(waiter, failure);
    }
}

static void free_runner(StreamRunner *runner) {
    json_decref(runner->updates);
    free(runner->version);
    free(runner->world_name);
    free(runner);
}

static bool look(Job *job, Database *database, Error *error) {
    StreamRunner *runner = CONTAINER_OF(job, StreamRunner, job);
    runner->updates = stream_updates_take(database, runner->world_name, runner->clients->runtime->server_id,
                                          runner->version, error);
    return runner->updates != NULL;
}

static void finish_look(Job *job) {
    StreamRunner *runner = CONTAINER_OF(job, StreamRunner, job);
    Clients *clients = runner->clients;
    if (!runner->world) {
        free_runner(runner);
        return;
    }
    if (job->succeeded)
        take_updates(runner, runner->updates);
    else if (!runner->failing && !clients->runtime->database_fault && !clients->runtime->stopping)
        log_warning("could not read the streams of world \"%s\": %s", runner->world_name, job->error.message);
    json_decref(runner->updates);
    runner->updates = NULL;
    runner->failing = !job->succeeded;
    if (!runner->world->streams_are_loaded)
        world_wake(runner->world);
    runner->world->streams_are_loaded = true;
    resume_all(&runner->served, job->succeeded ? NULL : &REFUSAL(503, "unavailable", job->error.message));
    runner->running = false;
    if (runner->again || runner->failing || !feed_rules(runner->world->feed)->is_created)
        loop_set_timer(clients->loop, &runner->check_timer,
                       runner->again ? 0 : clock_seconds() + CHECK_SECONDS);
}

static void begin_look(Timer *timer) {
    StreamRunner *runner = CONTAINER_OF(timer, StreamRunner, check_timer);
    LIST_EACH (StreamWaiter, waiter, &runner->waiting, in_runner)
        list_append(&runner->served, &waiter->in_runner);
    runner->running = true;
    runner->again = false;
    job_pool_submit(runner->clients->runtime->pools[POOL_STREAMS], &runner->job);
}

static void ask_owner(StreamRunner *runner, StreamWaiter *waiter, bool looks) {
    Peer *owner = runner->world->owner;
    waiter->request_no = ++runner->clients->input_number;
    list_append(&runner->waiting, &waiter->in_runner);
    owner->send(owner,
                (RelayMessage){.kind = RELAY_STREAM_SYNC, .request_no = waiter->request_no, .flag = looks});
}

void stream_runner_await_owner(StreamRunner *runner, StreamWaiter *waiter) {
    ask_owner(runner, waiter, false);
}

void stream_runner_refresh(StreamRunner *runner, StreamWaiter *waiter) {
    if (runner->world->owner) {
        if (waiter)
            ask_owner(runner, waiter, true);
        return;
    }
    if (waiter)
        list_append(&runner->waiting, &waiter->in_runner);
    runner->again = true;
    if (!runner->running)
        loop_set_timer(runner->clients->loop, &runner->check_timer, 0);
}

static void open_runner(void *context, ServedWorld *world) {
    const StreamFeeder *feeder = context;
    StreamRunner *runner = world->stream_runner = NEW(StreamRunner);
    const char *name = inbox_world(world->inbox);
    *runner = (StreamRunner){.world = world,
                             .clients = world->clients,
                             .world_name = text_copy(name),
                             .step_timer = {.fire = take_step},
                             .feeder = !world->owner && feeder->feeds && feeder->feeds(name) ? feeder : NULL,
                             .check_timer = {.fire = begin_look},
                             .job = {.work = look, .finish = finish_look}};
    stream_runner_refresh(runner, NULL);
}

static void refresh_runner(ServedWorld *world) {
    stream_runner_refresh(world->stream_runner, NULL);
}

/* Fails its waiters, and frees it once its job is over. */
static void close_runner(ServedWorld *world) {
    StreamRunner *runner = world->stream_runner;
    const Refusal gone = REFUSAL(503, "unavailable", "this server no longer serves the world");
    stream_sockets_close(runner->world);
    resume_all(&runner->served, &gone);
    resume_all(&runner->waiting, &gone);
    loop_cancel_timer(runner->clients->loop, &runner->step_timer);
    loop_cancel_timer(runner->clients->loop, &runner->check_timer);
    runner->world = NULL;
    if (!runner->running)
        free_runner(runner);
}

StreamHooks stream_runner_hooks(StreamFeeder *feeder) {
    return (StreamHooks){open_runner, refresh_runner, close_runner, feeder};
}

Link *stream_runner_sockets(StreamRunner *runner) {
    return &runner->sockets;
}

void stream_runner_apply(StreamRunner *runner, const RelayMessage *message) {
    StreamSet *streams = runner->world->streams;
    uint64_t serial = stream_set_serial(streams);
    streams_apply(streams, message);
    if (stream_set_serial(streams) != serial)
        world_wake(runner->world);
    start_stepping(runner);
}

void stream_runner_take_from_owner(StreamRunner *runner, const RelayMessage *message) {
    if (message->kind == RELAY_STREAM_CALL || message->kind == RELAY_STREAM_DEFINITIONS)
        stream_runner_apply(runner, message);
    if (message->kind != RELAY_STREAM_SYNCED)
        return;
    LIST_EACH (StreamWaiter, waiter, &runner->waiting, in_runner) {
        if (waiter->request_no != message->request_no)
            continue;
        Refusal failure = refusal_of_relay_message(message);
        link_remove(&waiter->in_runner);
        waiter->resume(waiter, message->status ? &failure : NULL);
        return;
    }
}

/* Those who began to wait while there was no link asked nobody. */
void stream_runner_replace(StreamRunner *runner, StreamSet *streams) {
    stream_set_free(runner->world->streams);
    runner->world->streams = streams;
    runner->world->streams_are_loaded = true;
    start_stepping(runner);
    resume_all(&runner->waiting, &UNREACHED);
}

void stream_runner_give_up(StreamRunner *runner) {
    stream_sockets_close(runner->world);
    resume_all(&runner->waiting, &UNREACHED);
}

bool stream_runner_is_in_use(StreamRunner *runner) {
    bool was_called = runner->was_called;
    runner->was_called = false;
    return was_called || !list_is_empty(&runner->sockets);
}
