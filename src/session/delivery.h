/* Gives a channel what it is owed. Either function may free the channel. */
#ifndef WAYSTONE_SESSION_DELIVERY_H
#define WAYSTONE_SESSION_DELIVERY_H
#include "session/clients.h"

void channel_deliver(Channel *channel);
bool channel_recall(Channel *channel); /* True if it is a poll with news, which http_run will deliver. */
void channel_deliver_last(Channel *channel); /* The server is stopping. */
#endif
