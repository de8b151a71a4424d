/* Finds the session for a channel's token. */
#ifndef WAYSTONE_SESSION_ADMISSION_H
#define WAYSTONE_SESSION_ADMISSION_H
#include "session/channel.h"

void channel_admit(Channel *channel);
void lookup_abandon(struct Lookup *lookup);
#endif
