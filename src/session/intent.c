/* Answers a movement_intent from the last committed tick. The world plans the walk by itself. */
#include "session/channel.h"
#include "session/messages.h"
#include "session/session.h"
#include "sim/goal.h"
#include "world/path_finder.h"

/* Several tiles are equally close, and only a search can tell which has the shortest walk. */
typedef struct {
    Job job;
    Clients *clients;
    int64_t character_no, input_number;
    Navigator *navigator;
    IndexList barred;
    TileList goals;
    Tile start, requested, resolved;
} TieBreak;

static void answer(Channel *channel, int64_t sequence, Status status, Reason reason, Tile requested,
                   Tile resolved) {
    CharacterState state = session_character(channel->session);
    feed_write_receipt(channel->session->world->feed, clients_text(channel->clients), &state, status, reason,
                       requested, resolved);
    channel_answer(channel, sequence, false);
}

static bool break_tie(Job *job, Database *database, Error *error) {
    (void)database;
    (void)error;
    TieBreak *tie = CONTAINER_OF(job, TieBreak, job);
    PathFinder *finder = path_finder_new();
    Path path;
    SearchResult result;
    path_finder_begin(finder, tie->navigator, &tie->barred, tie->start, tie->goals.items, tie->goals.count);
    do
        result = path_finder_continue(finder, 1 << 20, &path);
    while (result == SEARCH_UNFINISHED);
    if (result == SEARCH_FOUND)
        tie->resolved = path.goal;
    path_finder_free(finder);
    return true;
}

static void finish_tie(Job *job) {
    TieBreak *tie = CONTAINER_OF(job, TieBreak, job);
    Session *session = table_get(&tie->clients->sessions_by_character, VALUE_KEY(tie->character_no));
    int64_t sequence;
    Channel *channel = session ? channel_take_awaiting(session, tie->input_number, &sequence) : NULL;
    if (channel)
        answer(channel, sequence, STATUS_STARTED, REASON_NONE, tie->requested, tie->resolved);
    navigator_release(tie->navigator);
    ARRAY_FREE(&tie->barred);
    ARRAY_FREE(&tie->goals);
    free(tie);
}

static void answer_after_search(Channel *channel, Awaited awaited, Tile start, Tile requested) {
    Clients *clients = channel->clients;
    TieBreak *tie = NEW(TieBreak);
    *tie = (TieBreak){.job = {.work = break_tie, .finish = finish_tie},
                      .clients = clients,
                      .character_no = channel->session->character_no,
                      .input_number = awaited.input_number,
                      .navigator = navigator_retain(feed_navigator(channel->session->world->feed)),
                      .barred = clients->barred,
                      .goals = clients->goals,
                      .start = start,
                      .requested = requested,
                      .resolved = clients->goals.items[0]};
    clients->barred = (IndexList){0};
    clients->goals = (TileList){0};
    *ARRAY_ADD(&channel->awaited) = awaited;
    job_pool_submit(clients->runtime->pools[POOL_SEARCH], &tie->job);
}

void intent_handle(Channel *channel, ClientMessage *message) {
    Clients *clients = channel->clients;
    const Feed *feed = channel->session->world->feed;
    CharacterState state = session_character(channel->session);
    Tile requested = message->input.requested;
    clients->goals.count = 0;
    gates_list_barred(feed_gates(feed), state.access, state.tile, &clients->barred);
    if (!state.frozen)
        goals_for_tile(feed_navigator(feed), &clients->barred, state.tile, requested, message->input.nearest,
                       &clients->goals);
    bool is_there = false;
    ARRAY_EACH (goal, &clients->goals)
        is_there |= tile_equal(*goal, state.tile);

    IntentAnswer told = message->input.answer = !clients->goals.count     ? ANSWER_BLOCKED
                                                : is_there && !state.busy ? ANSWER_ARRIVED
                                                                          : ANSWER_STARTED;
    Awaited awaited = {session_send(channel->session, &message->input), message->sequence};
    if (told == ANSWER_BLOCKED)
        answer(channel, awaited.sequence, STATUS_BLOCKED, state.frozen ? REASON_FROZEN : REASON_NO_PATH,
               requested, state.tile);
    else if (told == ANSWER_ARRIVED)
        answer(channel, awaited.sequence, tile_equal(requested, state.tile) ? STATUS_REACHED : STATUS_PARTIAL,
               REASON_NONE, requested, state.tile);
    else if (is_there || clients->goals.count == 1)
        answer(channel, awaited.sequence, STATUS_STARTED, REASON_NONE, requested,
               is_there ? state.tile : clients->goals.items[0]);
    else
        answer_after_search(channel, awaited, state.tile, requested);
}
