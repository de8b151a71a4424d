#include "session/session.h"

#include "base/clock.h"
#include "session/admission.h"
#include "session/channel.h"
#include "session/delivery.h"
#include "session/forwarding.h"
#include "session/messages.h"
#include "session/served_world.h"
#include "session/token_review.h"

#include <math.h>

static Clients *clients_of(const Session *session) {
    return session->world->clients;
}

int64_t session_send(Session *session, Input *input) {
    int64_t number = input->number = ++clients_of(session)->input_number;
    input->character_no = session->character_no;
    if (input->kind == INPUT_DIRECTION)
        session->held = input->direction;
    else if (input->kind == INPUT_INTENT || input->kind == INPUT_STOP || input->target.kind)
        session->held = (Direction){0};
    if ((input->kind == INPUT_INTENT && input->answer == ANSWER_STARTED) || input->target.kind)
        session->walk_number = number;
    bool is_numbered = input->token_no && input->sequence != NO_SEQUENCE;
    if (is_numbered)
        session->sequence_number = number;
    if (is_numbered && input->kind == INPUT_ACTION)
        session->action_number = number;
    inbox_push(session->world->inbox, input);
    return number;
}

void session_attach(Session *session) {
    if (session->world->owner) {
        forwarding_hold(session);
        return;
    }
    session->attach_number = session_send(session, &(Input){.kind = INPUT_ATTACH});
    if (direction_moves(session->held))
        session_send(session, &(Input){.kind = INPUT_DIRECTION, .direction = session->held});
}

static void end_grace(Timer *timer) {
    Session *session = CONTAINER_OF(timer, Session, grace_timer);
    Error reason;
    /* Its last sequence must not be read back from the database before it is there. */
    if (world_is_paused(session->world, &reason) || session->late.kind != INPUT_NOTHING ||
        (session->sequence_number > feed_last_input_number(session->world->feed))) {
        loop_set_timer(clients_of(session)->loop, timer, clock_seconds() + 0.05);
        return;
    }
    if (!session->world->owner)
        session_send(session, &(Input){.kind = INPUT_DETACH});
    session_close(session);
}

static void begin_grace(Session *session) {
    loop_set_timer(clients_of(session)->loop, &session->grace_timer,
                   session->idle_since + clients_of(session)->settings->grace_seconds);
}

Session *session_open(ServedWorld *world, const TokenHash *hash, TokenHolder *holder) {
    Clients *clients = world->clients;
    const CharacterRow *row = &holder->character;
    int64_t last_sequence = row->sequence_token_no == holder->token_no ? row->last_sequence : NO_SEQUENCE;
    Session *earlier = table_get(&clients->sessions_by_character, VALUE_KEY(row->profile->character_no));
    if (earlier && earlier->live && earlier->token_no >= holder->token_no)
        return earlier->token_no == holder->token_no ? earlier : NULL;
    int64_t action_number = 0;
    FailedActions failed_actions = {0};
    if (earlier && earlier->token_no == holder->token_no) {
        failed_actions = earlier->failed_actions;
        earlier->failed_actions = (FailedActions){0};
    }
    if (earlier && earlier->world == world && earlier->token_no == holder->token_no &&
        earlier->last_sequence > last_sequence) {
        last_sequence = earlier->last_sequence;
        action_number = earlier->action_number;
    }
    if (earlier)
        session_close(earlier);

    Session *session = NEW(Session);
    *session = (Session){.world = world,
                         .hash = *hash,
                         .token_no = holder->token_no,
                         .character_no = row->profile->character_no,
                         .last_sequence = last_sequence,
                         .action_number = action_number,
                         .failed_actions = failed_actions,
                         .stored = *row,
                         .live = true,
                         .idle_since = clock_seconds(),
                         .grace_timer = {.fire = end_grace},
                         .late_timer = {.fire = message_send_late}};
    holder->character = (CharacterRow){0};
    table_put(&clients->sessions_by_hash, VALUE_KEY(session->hash), session);
    table_put(&clients->sessions_by_token, VALUE_KEY(session->token_no), session);
    table_put(&clients->sessions_by_character, VALUE_KEY(session->character_no), session);
    list_append(&world->sessions, &session->in_world);
    session_attach(session);
    begin_grace(session);
    return session;
}

/* The time that this takes can tell only of a hash, which leads to no token. */
Session *session_find(Clients *clients, const TokenHash *hash) {
    Session *session = table_get(&clients->sessions_by_hash, VALUE_KEY(*hash));
    if (!session)
        return NULL;
    if (session->channel_count || clock_seconds() < session->idle_since + clients->settings->token_seconds)
        return session;
    session_recheck(session);
    return NULL;
}

void session_add_channel(Session *session, Channel *channel) {
    channel->session = session;
    list_append(&session->channels, &channel->in_session);
    session->channel_count++;
    session->used = true;
    loop_cancel_timer(clients_of(session)->loop, &session->grace_timer);
}

void session_let_go(Session *session) {
    if (session->forwarding && session->held_by)
        forwarding_let_go(session);
    session->held_by = NULL;
    if (session->late.kind == INPUT_DIRECTION)
        session->late.direction = (Direction){0};
    if (direction_moves(session->held))
        session_send(session, &(Input){.kind = INPUT_DIRECTION});
}

void session_remove_channel(Session *session, Channel *channel) {
    channel->session = NULL;
    link_remove(&channel->in_session);
    link_remove(&channel->in_due);
    link_remove(&channel->in_later);
    channel->confirmation_no = 0;
    session->used = true;
    session->idle_since =
        fmax(session->idle_since, clock_seconds() - (channel->origin ? channel->origin->idle_seconds : 0));
    if (session->held_by == channel)
        session_let_go(session);
    if (--session->channel_count == 0)
        begin_grace(session);
}

void session_wake(Session *session) {
    LIST_EACH (Channel, channel, &session->channels, in_session)
        channel_wake(channel);
}

void session_recheck(Session *session) {
    Clients *clients = clients_of(session);
    if (!session->live)
        return;
    session->live = false;
    table_remove(&clients->sessions_by_hash, VALUE_KEY(session->hash));
    table_remove(&clients->sessions_by_token, VALUE_KEY(session->token_no));
    loop_cancel_timer(clients->loop, &session->late_timer);
    input_free(&session->late);
    session_let_go(session);
    if (session->forwarding)
        forwarding_release(session);
    if (session->used)
        token_review_add(clients, session);
    for (Channel *channel; (channel = LIST_FIRST_OF(&session->channels, Channel, in_session));) {
        session_remove_channel(session, channel);
        channel_admit(channel);
    }
}

void session_close(Session *session) {
    Clients *clients = clients_of(session);
    session_recheck(session);
    table_remove(&clients->sessions_by_character, VALUE_KEY(session->character_no));
    loop_cancel_timer(clients->loop, &session->grace_timer);
    link_remove(&session->in_world);
    character_row_free(&session->stored);
    ARRAY_FREE(&session->failed_actions);
    free(session);
}

void session_deliver_and_close(Session *session) {
    LIST_EACH (Channel, channel, &session->channels, in_session) {
        if (channel->clients->runtime->stopping)
            channel_deliver_last(channel);
        else
            channel_deliver(channel);
    }
    session_close(session);
}

void session_log_out(Clients *clients, const char *world, int64_t character_no, int64_t token_no) {
    Session *session = table_get(&clients->sessions_by_character, VALUE_KEY(character_no));
    const ServedWorld *served = world_find(clients, world);
    if (session && session->token_no > token_no)
        return;
    if (session)
        session_close(session);
    if (served && !served->owner)
        inbox_push(
            served->inbox,
            &(Input){.kind = INPUT_LOGOUT, .character_no = character_no, .number = ++clients->input_number});
}

CharacterState session_character(const Session *session) {
    const Feed *feed = session->world->feed;
    const CharacterRow *row = &session->stored;
    CharacterState state = {.profile = row->profile,
                            .tile = row->tile,
                            .facing = row->facing,
                            .frozen = row->frozen,
                            .busy = row->has_destination,
                            .access = &row->access,
                            .muted_until = row->muted_until,
                            .action_sequence = NO_SEQUENCE};
    if (!feed_find(feed, session->character_no, &state)) {
        Mover mover = feed_mover(feed, row->profile, NULL);
        if (!mover_place(&mover, row->tile, (TileSet){0}, &state.tile))
            state.tile = navigator_closest_open(feed_navigator(feed), row->tile);
    }
    state.busy |= session->walk_number > feed_last_input_number(feed);
    return state;
}
