/* Answers a movement_intent from the last committed tick. The world plans the walk by itself. */
#include "api/channel.h"
#include "api/messages.h"
#include "api/session.h"
#include "sim/goal.h"
#include "world/path_finder.h"

/* Several tiles are equally close, and only a search can tell which has the shortest walk. */
typedef struct {
    Job job;
    Api *api;
    int64_t character_no, input_number;
    Navigator *navigator;
    IndexList barred;
    TileList goals;
    Tile start, requested, resolved;
} TieBreak;

static void answer(Channel *channel, int64_t sequence, Status status, Reason reason, Tile requested,
                   Tile resolved) {
    Standing standing = session_standing(channel->session);
    feed_write_receipt(channel->session->world->feed, api_text(channel->api), &standing, status, reason,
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
    Session *session = table_get(&tie->api->sessions_by_character, VALUE_KEY(tie->character_no));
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
    Api *api = channel->api;
    TieBreak *tie = NEW(TieBreak);
    *tie = (TieBreak){.job = {.work = break_tie, .finish = finish_tie},
                      .api = api,
                      .character_no = channel->session->character_no,
                      .input_number = awaited.input_number,
                      .navigator = navigator_retain(feed_navigator(channel->session->world->feed)),
                      .barred = api->barred,
                      .goals = api->goals,
                      .start = start,
                      .requested = requested,
                      .resolved = api->goals.items[0]};
    api->barred = (IndexList){0};
    api->goals = (TileList){0};
    *ARRAY_ADD(&channel->awaited) = awaited;
    job_pool_submit(api->pools[POOL_SEARCH], &tie->job);
}

void intent_handle(Channel *channel, ClientMessage *message) {
    Api *api = channel->api;
    const Feed *feed = channel->session->world->feed;
    Standing standing = session_standing(channel->session);
    Tile requested = message->input.requested;
    api->goals.count = 0;
    gates_list_barred(feed_gates(feed), standing.access, standing.tile, &api->barred);
    if (!standing.frozen)
        goals_for_tile(feed_navigator(feed), &api->barred, standing.tile, requested, message->input.nearest,
                       &api->goals);
    bool is_there = false;
    ARRAY_EACH (goal, &api->goals)
        is_there |= tile_equal(*goal, standing.tile);

    Told told = message->input.told = !api->goals.count            ? TOLD_BLOCKED
                                      : is_there && !standing.busy ? TOLD_ARRIVED
                                                                   : TOLD_STARTED;
    Awaited awaited = {session_send(channel->session, &message->input), message->sequence};
    if (told == TOLD_BLOCKED)
        answer(channel, awaited.sequence, STATUS_BLOCKED, standing.frozen ? REASON_FROZEN : REASON_NO_PATH,
               requested, standing.tile);
    else if (told == TOLD_ARRIVED)
        answer(channel, awaited.sequence,
               tile_equal(requested, standing.tile) ? STATUS_REACHED : STATUS_PARTIAL, REASON_NONE, requested,
               standing.tile);
    else if (is_there || api->goals.count == 1)
        answer(channel, awaited.sequence, STATUS_STARTED, REASON_NONE, requested,
               is_there ? standing.tile : api->goals.items[0]);
    else
        answer_after_search(channel, awaited, standing.tile, requested);
}
