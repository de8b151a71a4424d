/* At an edge: a session in another server's world. It delivers from this server's feed, but the owner holds
 * the character present and answers every message; see holds.h. */
#ifndef WAYSTONE_SESSION_FORWARDING_H
#define WAYSTONE_SESSION_FORWARDING_H
#include "session/channel.h"

void forwarding_hold(Session *session); /* On each new link too. */
void forwarding_release(Session *session);
void forwarding_let_go(Session *session);
void forwarding_send(Channel *channel, const ClientMessage *message, const char *bytes, size_t size);

/* Whether the owner has vouched for the feed and the last sequence since the channel first needed a snapshot.
 * If not, the channel is woken when it has. */
bool forwarding_confirms(Channel *channel);

void forwarding_take(ServedWorld *world,
                     const RelayMessage *message); /* Ignores the kinds that are not for it. */
void forwarding_give_up(ServedWorld *world);       /* The link has broken, so no answer will come. */
#endif
