/* Finds the session for a channel's token. */
#ifndef WAYSTONE_API_ADMISSION_H
#define WAYSTONE_API_ADMISSION_H
#include "api/inside.h"

void channel_admit(Channel *channel);
void lookup_abandon(struct Lookup *lookup);
#endif
