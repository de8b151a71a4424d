/* Streams across servers. The owner has the states, and passes on each call that changes them. An edge keeps
 * a copy and sends from it by its own clock; it checks its callers' calls against the copy, and passes them
 * to the owner. Each function that takes a message ignores the kinds that are not for it. */
#ifndef WAYSTONE_STREAM_SERVICE_STREAM_RELAY_H
#define WAYSTONE_STREAM_SERVICE_STREAM_RELAY_H
#include "stream_service/stream_runner.h"

void streams_relay_all(const StreamSet *streams, Peer *edge);
void streams_relay_changes(StreamSet *streams, Peer *edges); /* From now on. NULL ends that. */
void stream_call_relay(const StreamCall *call, Peer *peer);
void streams_apply(StreamSet *streams, const RelayMessage *message);

/* `syncs` lists the edge's requests that wait for the database. */
void streams_take_from_edge(ServedWorld *world, Peer *edge, Link *syncs, const RelayMessage *message);
void stream_syncs_free(Link *syncs);
#endif
