/* Finds the session for a channel's token. */
#ifndef WAYSTONE_SESSION_ADMISSION_H
#define WAYSTONE_SESSION_ADMISSION_H
#include "session/channel.h"

void channel_admit(Channel *channel);
/* Refuses the messages whose outcomes it waits for. Returns false if that freed the channel. */
bool channel_give_up_waiting(Channel *channel);
void lookup_abandon(struct Lookup *lookup);
#endif
