/* Answers a movement_intent from the last committed tick. The world plans the walk by itself. */
#include "session/channel.h"
#include "session/messages.h"
#include "session/session.h"
#include "sim/goal.h"
#include "world/path_finder.h"

/* About 0.1 and 2 ms in a maze. Long searches thus take at most a tenth of the loop's time. */
enum { SHORT_SEARCH_EFFORT = 1000, LONG_SEARCH_EFFORT = 12000 };
enum { LONG_SEARCHES_A_SECOND = 50, LONG_SEARCHES_OF_A_TOKEN = 4, LONG_SEARCHES_AT_ONCE = 2 };

static void answer(Channel *channel, int64_t sequence, Status status, Reason reason, Tile requested,
                   Tile resolved) {
    CharacterState state = session_character(channel->session);
    feed_write_receipt(channel->session->world->feed, clients_text(channel->clients), &state, status, reason,
                       requested, resolved);
    channel_answer(channel, sequence, false);
}

static bool may_search_long(Session *session) {
    return rate_limit_take(&session->long_searches, LONG_SEARCHES_OF_A_TOKEN, LONG_SEARCHES_AT_ONCE) == 0 &&
           rate_limit_take(&session->world->clients->long_searches, LONG_SEARCHES_A_SECOND,
                           LONG_SEARCHES_AT_ONCE) == 0;
}

/* Only a search can tell which of several equally close tiles has the shortest walk. No answer waits for a
 * long one: it then names any of them, and the steps name the one that the world chose. */
static Tile break_tie(Session *session, const Mover *mover, Tile start) {
    const Clients *clients = session->world->clients;
    const TileList *goals = &clients->goals;
    if (goals->count == 1)
        return goals->items[0];
    PathFinder *finder = path_finder_new();
    Path path;
    path_finder_begin_for(finder, mover, start, goals->items, goals->count);
    SearchResult result = path_finder_continue(finder, SHORT_SEARCH_EFFORT, &path);
    if (result == SEARCH_UNFINISHED && may_search_long(session))
        result = path_finder_continue(finder, LONG_SEARCH_EFFORT, &path);
    path_finder_free(finder);
    return result == SEARCH_FOUND ? path.goal : goals->items[0];
}

void intent_handle(Channel *channel, ClientMessage *message) {
    Clients *clients = channel->clients;
    const Feed *feed = channel->session->world->feed;
    CharacterState state = session_character(channel->session);
    Tile requested = message->input.requested;
    clients->goals.count = 0;
    gates_list_barred(feed_gates(feed), state.access, state.tile, &clients->barred);
    Mover mover = feed_mover(feed, state.profile, &clients->barred);
    if (!state.frozen)
        goals_for_walk(&mover, state.tile, requested, message->input.nearest, &clients->goals);
    bool is_there = false;
    ARRAY_EACH (goal, &clients->goals)
        is_there |= tile_equal(*goal, state.tile);

    IntentAnswer told = message->input.answer = !clients->goals.count     ? ANSWER_BLOCKED
                                                : is_there && !state.busy ? ANSWER_ARRIVED
                                                                          : ANSWER_STARTED;
    int64_t sequence = message->sequence;
    session_send(channel->session, &message->input);
    if (told == ANSWER_BLOCKED)
        answer(channel, sequence, STATUS_BLOCKED, state.frozen ? REASON_FROZEN : REASON_NO_PATH, requested,
               state.tile);
    else if (told == ANSWER_ARRIVED)
        answer(channel, sequence, tile_equal(requested, state.tile) ? STATUS_REACHED : STATUS_PARTIAL,
               REASON_NONE, requested, state.tile);
    else
        answer(channel, sequence, STATUS_STARTED, REASON_NONE, requested,
               is_there ? state.tile : break_tie(channel->session, &mover, state.tile));
}
