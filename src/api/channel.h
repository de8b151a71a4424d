/* A poll, a post or a socket, and the answers to its messages. */
#ifndef WAYSTONE_API_CHANNEL_H
#define WAYSTONE_API_CHANNEL_H
#include "api/answers.h"
#include "api/inside.h"

Channel *channel_new(Api *api, ChannelKind kind, Request *request, const char *token);
void channel_free(Channel *channel);
void channel_refuse(Channel *channel, Refusal refusal); /* And frees it. */
/* Takes a message from api->text, and frees a POST's channel. A lazy one may wait for the next tick. */
void channel_answer(Channel *channel, int64_t sequence, bool lazy);
void channel_answer_ack(Channel *channel, int64_t sequence, bool lazy);
void channel_answer_refusal(Channel *channel, int64_t sequence, Refusal refusal);
Channel *channel_take_awaiting(Session *session, int64_t input_number, int64_t *sequence);
void channel_wake(Channel *channel);
#endif
