#include "session/forwarding.h"

#include "base/clock.h"
#include "session/admission.h"
#include "session/holds.h"
#include "session/messages.h"

/* A socket is not read while so many wait, so that no client can fill the bus. */
enum { MOST_UNANSWERED = 64, MOST_UNSENT = 512 };

typedef struct Forwarding {
    int64_t hold_no;
    int64_t asked, confirmed;   /* Numbers of RELAY_HOLD. The second is 0 until the owner has the session. */
    ARRAY(RelayMessage) unsent; /* They wait for that, and own their bodies. */
} Forwarding;

static void send(const Session *session, RelayMessage message) {
    message.token_no = session->token_no;
    message.hold_no = session->forwarding->hold_no;
    session->world->owner->send(session->world->owner, message);
}

static void ask(Session *session) {
    send(session, (RelayMessage){.kind = RELAY_HOLD, .request_no = ++session->forwarding->asked});
}

void forwarding_hold(Session *session) {
    if (!session->live)
        return;
    if (!session->forwarding)
        session->forwarding = NEW(Forwarding);
    session->forwarding->hold_no = ++session->world->clients->input_number;
    ask(session);
}

static void drop_unsent(Forwarding *forwarding) {
    ARRAY_EACH (message, &forwarding->unsent)
        free((char *)message->body);
    ARRAY_FREE(&forwarding->unsent);
}

void forwarding_release(Session *session) {
    double idle_seconds = session->channel_count ? 0 : clock_seconds() - session->idle_since;
    send(session, (RelayMessage){.kind = RELAY_RELEASE, .idle_ms = (int64_t)(idle_seconds * 1000)});
    drop_unsent(session->forwarding);
    free(session->forwarding);
    session->forwarding = NULL;
}

static void send_in_turn(Session *session, RelayMessage message) {
    if (session->forwarding->confirmed) {
        send(session, message);
        return;
    }
    message.body = message.body ? memory_copy(message.body, message.body_size) : NULL;
    *ARRAY_ADD(&session->forwarding->unsent) = message;
}

void forwarding_let_go(Session *session) {
    send_in_turn(session, (RelayMessage){.kind = RELAY_LET_GO});
}

void forwarding_send(Channel *channel, const ClientMessage *message, const char *bytes, size_t size) {
    Session *session = channel->session;
    bool is_socket = channel->kind == CHANNEL_SOCKET;
    if (channel->clients->runtime->stopping || session->forwarding->unsent.count >= MOST_UNSENT) {
        const char *reason = channel->clients->runtime->stopping ? "the server is stopping"
                                                                 : "the world's owner has not answered yet";
        channel_answer_refusal(channel, message->sequence, REFUSAL(503, "unavailable", reason));
        return;
    }
    if (message->input.kind == INPUT_DIRECTION && is_socket)
        session->held_by = channel;
    int64_t request_no = ++channel->clients->input_number;
    *ARRAY_ADD(&channel->awaited) =
        (PendingAnswer){.input_number = request_no, .sequence = message->sequence};
    if (is_socket && channel->awaited.count == MOST_UNANSWERED)
        socket_set_reading(channel->socket, false);
    send_in_turn(session, (RelayMessage){.kind = RELAY_CLIENT_MESSAGE,
                                         .request_no = request_no,
                                         .flag = is_socket,
                                         .body = bytes,
                                         .body_size = size});
}

bool forwarding_confirms(Channel *channel) {
    if (!channel->confirmation_no) {
        ask(channel->session);
        channel->confirmation_no = channel->session->forwarding->asked;
    }
    return channel->session->forwarding->confirmed >= channel->confirmation_no;
}

static void take_confirmation(Session *session, const RelayMessage *message) {
    Forwarding *forwarding = session->forwarding;
    forwarding->confirmed = message->request_no;
    session->last_sequence = message->last_sequence;
    ARRAY_EACH (unsent, &forwarding->unsent)
        send(session, *unsent);
    drop_unsent(forwarding);
    session_wake(session);
}

static void take_end(Session *session, const RelayMessage *message) {
    /* A token that has ended is looked up here too, so that its clients first get what they are owed. */
    if (message->status && message->status != 401)
        LIST_EACH (Channel, channel, &session->channels, in_session)
            channel_refuse(channel, refusal_of_relay_message(message));
    session_deliver_and_close(session);
}

static void take_answer(Session *session, const RelayMessage *message) {
    PendingAnswer awaited;
    Channel *channel = channel_take_awaiting(session, message->request_no, &awaited);
    if (!channel)
        return;
    if (channel->kind == CHANNEL_SOCKET && channel->awaited.count == MOST_UNANSWERED - 1)
        socket_set_reading(channel->socket, true);
    if (message->kind == RELAY_SNAPSHOT_DUE) {
        message_owe_snapshot(channel, awaited.sequence);
    } else if (message->kind == RELAY_ANSWER && message->body_size) {
        buffer_add(clients_text(channel->clients), message->body, message->body_size);
        channel_answer(channel, awaited.sequence, message->flag);
    } else {
        channel_answer_refusal(channel, awaited.sequence, refusal_of_relay_message(message));
    }
}

void forwarding_take(ServedWorld *world, const RelayMessage *message) {
    Session *session = table_get(&world->clients->sessions_by_token, VALUE_KEY(message->token_no));
    if (!session || session->world != world || session->forwarding->hold_no != message->hold_no)
        return;
    if (message->kind == RELAY_HELD)
        take_confirmation(session, message);
    else if (message->kind == RELAY_HOLD_ENDED)
        take_end(session, message);
    else if (message->kind >= RELAY_ANSWER && message->kind <= RELAY_SNAPSHOT_DUE)
        take_answer(session, message);
}

void forwarding_give_up(ServedWorld *world) {
    LIST_EACH (Session, session, &world->sessions, in_world) {
        if (!session->forwarding)
            continue;
        session->forwarding->confirmed = 0;
        drop_unsent(session->forwarding);
        LIST_EACH (Channel, channel, &session->channels, in_session)
            if (channel_give_up_waiting(channel) && channel->kind == CHANNEL_SOCKET)
                socket_set_reading(channel->socket, true);
    }
}
