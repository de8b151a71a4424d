/* The command line of waystone-load. */
#include "load/load.h"

#include "cli/command.h"

#include <sodium.h>

typedef struct {
    LoadOptions options;
    const char *transport, *encoding, *detail, *walk;
} Choices;

#define OPTION(field) .offset = offsetof(Choices, options.field)
#define CHOICE(field, words) .offset = offsetof(Choices, field), .choices = words

static const Flag flags[] = {
    {"admin-key", "KEY", "the server's admin key (else $WAYSTONE_ADMIN_KEY)", FLAG_TEXT, OPTION(admin_key)},
    {"world", "NAME", "the world to walk in", FLAG_TEXT, OPTION(world)},
    {"clients", "N", "how many players (100)", FLAG_INTEGER, OPTION(clients), .least = 1, .most = 100000},
    {"transport", "socket|poll", "WebSockets or long polls (socket)", FLAG_TEXT,
     CHOICE(transport, "socket|poll")},
    {"encoding", "json|binary", "binary needs sockets, and implies records (json)", FLAG_TEXT,
     CHOICE(encoding, "json|binary")},
    {"detail", "full|records", "how a tile world tells of movement (full)", FLAG_TEXT,
     CHOICE(detail, "full|records")},
    {"walk", "intents|turns|zigzag|none",
     "click to walk, turn about once a second, turn each tick, or stand (intents)", FLAG_TEXT,
     CHOICE(walk, "intents|turns|zigzag|none")},
    {"action", "NAME", "also send this action, and time its results", FLAG_TEXT, OPTION(action)},
    {"actions-per-second", "N", "how often each player sends it (1)", FLAG_NUMBER, OPTION(actions_per_second),
     .least = 0.001, .most = 1000},
    {"area", "N", "stay in a square of N tiles around the spawn (the whole world)", FLAG_INTEGER,
     OPTION(area), .least = 1, .most = 1000000},
    {"seconds", "N", "how long to measure (30)", FLAG_NUMBER, OPTION(seconds), .least = 0.1, .most = 86400},
    {"window-seconds", "N", "how often to report (5)", FLAG_NUMBER, OPTION(window_seconds), .least = 0.1,
     .most = 86400},
    {"warm-up-seconds", "N", "how long to walk before measuring (2)", FLAG_NUMBER, OPTION(warm_up_seconds),
     .least = 0, .most = 3600},
    {"watchers", "N", "how many players decode what they get (10)", FLAG_INTEGER, OPTION(watchers),
     .least = 0, .most = 1000},
    {"seed", "N", "for the places and directions (1)", FLAG_INTEGER, OPTION(seed), .least = 0,
     .most = INT32_MAX},
    {"json", NULL, "report as JSON, an object a line", FLAG_SWITCH, OPTION(json)},
    {"keep", NULL, "do not delete the characters at the end", FLAG_SWITCH, OPTION(keep)},
    {0},
};

static const Command command = {
    .name = "load",
    .is_program = true,
    .usage = "URL --world NAME [OPTION]...",
    .description =
        "Walks many new characters about a world of your server at URL, and reports what they are sent\n"
        "and how long an input takes to reach those who watch. Deletes the characters at the end.",
    .least_arguments = 1,
    .most_arguments = 1};

static bool settle(Choices *choices, Error *error) {
    LoadOptions *options = &choices->options;
    options->polls = strcmp(choices->transport, "poll") == 0;
    options->binary = strcmp(choices->encoding, "binary") == 0;
    options->records = strcmp(choices->detail, "records") == 0;
    options->walk = strcmp(choices->walk, "turns") == 0    ? WALK_TURNS
                    : strcmp(choices->walk, "zigzag") == 0 ? WALK_ZIGZAG
                    : strcmp(choices->walk, "none") == 0   ? WALK_NONE
                                                           : WALK_INTENTS;
    options->watchers = options->watchers < options->clients ? options->watchers : options->clients;
    if (!options->world || !*options->world)
        return FAIL(error, "--world is missing");
    if (!options->admin_key || !*options->admin_key)
        return FAIL(error, "--admin-key is missing, and WAYSTONE_ADMIN_KEY is not set");
    if (strpbrk(options->admin_key, "\r\n"))
        return FAIL(error, "the admin key holds a line break");
    return !(options->polls && options->binary) || FAIL(error, "--encoding binary needs --transport socket");
}

int load_main(int argc, char **argv, const Protocol *protocol) {
    Choices choices = {{.admin_key = getenv("WAYSTONE_ADMIN_KEY"),
                        .clients = 100,
                        .watchers = 10,
                        .seed = 1,
                        .actions_per_second = 1,
                        .seconds = 30,
                        .window_seconds = 5,
                        .warm_up_seconds = 2},
                       "socket",
                       "json",
                       "full",
                       "intents"};
    Arguments arguments = command_parse(&command, argc, argv, (FlagGroup[]){{flags, &choices}, {0}});
    Load load = {.protocol = protocol};
    Error error;
    if (!settle(&choices, &error) || !endpoint_parse(&load.endpoint, arguments.items[0], &error))
        return command_misused(&command, "%s", error.message);
    load.options = choices.options;
    bool done = (sodium_init() >= 0 || FAIL(&error, "could not start libsodium")) && load_run(&load, &error);
    endpoint_free(&load.endpoint);
    return done ? EXIT_SUCCESS : command_failed(&error);
}
