/* Handles clients' messages. */
#ifndef WAYSTONE_SESSION_MESSAGES_H
#define WAYSTONE_SESSION_MESSAGES_H
#include "session/channel.h"

void message_handle(Channel *channel, const char *bytes, size_t size);
void message_owe_snapshot(Channel *channel, int64_t sequence); /* As the answer to that message. */
void message_send_late(Timer *timer);
void intent_handle(Channel *channel, ClientMessage *message);
#endif
