#include "handlers/handlers.h"

#include "handlers/turns.h"
#include "handlers/watch.h"
#include "store/handler_calls.h"

struct Handlers {
    Runtime *runtime;
    Turns *turns;
    HandlerWatch *watch;
};

typedef struct {
    Handlers *handlers;
    char *world;
} WakeUp;

bool handlers_check_database(const Settings *settings, Database *database, Error *error) {
    if (!settings->handler_database_url)
        return true;
    Database *handler =
        database_open(settings->handler_database_url, settings->database_timeout_seconds, error);
    bool usable = handler && handler_role_prepare(database, handler, error);
    if (!usable)
        error_prefix(error, "cannot use --handler-database");
    database_close(handler);
    return usable;
}

static void take_wake_up(void *context) {
    WakeUp *wake_up = context;
    turns_wake(wake_up->handlers->turns, wake_up->world, true);
    free(wake_up->world);
    free(wake_up);
}

static void on_events(void *context, const char *world) {
    Handlers *handlers = context;
    if (!watch_has_seen_handlers(handlers->watch))
        return;
    WakeUp *wake_up = NEW(WakeUp);
    *wake_up = (WakeUp){handlers, text_copy(world)};
    loop_post(handlers->runtime->loop, take_wake_up, wake_up);
}

static void take_notice(void *handlers) {
    watch_look_now(((Handlers *)handlers)->watch);
}

static void on_logic_notice(void *handlers) {
    loop_post(((Handlers *)handlers)->runtime->loop, take_notice, handlers);
}

Handlers *handlers_start(Runtime *runtime) {
    Handlers *handlers = NEW(Handlers);
    handlers->runtime = runtime;
    handlers->turns = turns_new(runtime, take_notice, handlers);
    handlers->watch = watch_start(runtime, handlers->turns);
    runtime->handlers = handlers;
    runtime->on_events = on_events;
    runtime->on_logic_notice = on_logic_notice;
    return handlers;
}

void handlers_stop(Handlers *handlers) {
    watch_stop(handlers->watch);
    turns_stop(handlers->turns);
}

void handlers_free(Handlers *handlers) {
    watch_free(handlers->watch);
    turns_free(handlers->turns);
    free(handlers);
}
