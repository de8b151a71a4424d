/* An action's answer waits for its outcome, and a repeat of it is told the same one. */
#ifndef WAYSTONE_SESSION_ACTIONS_H
#define WAYSTONE_SESSION_ACTIONS_H
#include "session/channel.h"

#define RESULT_FOLLOWS "\"result_follows\":true"

MUST_CHECK bool action_pay(Channel *channel, const ClientMessage *message); /* Refuses it if false. */
void action_send(Channel *channel, ClientMessage *message);
void action_settle(Session *session, const Receipt *receipt);
/* Refuses a repeat, and returns true, unless the first one's event was committed. */
MUST_CHECK bool action_refuse_repeat(Channel *channel, int64_t sequence);
/* Whether it has the kind of target that its definition asks for. */
MUST_CHECK bool action_target_fits(const Session *session, const Input *input, Error *error);
bool action_has_handler(const Session *session, const char *name);
#endif
