/* At a world's owner: the clients of one edge. Each token has a channel that holds its session, and each of
 * its messages a channel like a POST's. So sequences, limits and presence work as for the owner's own
 * clients. */
#ifndef WAYSTONE_SESSION_HOLDS_H
#define WAYSTONE_SESSION_HOLDS_H
#include "session/channel.h"

typedef struct Holds {
    Peer *edge;
    ServedWorld *world;
    Table by_token;
    Link channels;
} Holds;

void holds_take(Holds *holds, const RelayMessage *message); /* Ignores the kinds that are not for it. */
void holds_free(Holds *holds);                              /* The sessions' grace times begin. */

/* The rest is for an edge's channels. */
void hold_confirm(Channel *hold); /* It may free the channel. */
void edge_channel_send(const Channel *channel, RelayMessage message);
void edge_channel_refuse(const Channel *channel, Refusal refusal);
void edge_channel_forget(Channel *channel);

RelayMessage relay_message_of_refusal(RelayKind kind, Refusal refusal);
Refusal refusal_of_relay_message(const RelayMessage *message); /* It borrows the texts. */
#endif
