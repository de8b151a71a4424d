/* The worlds that this server has open. */
#ifndef WAYSTONE_API_WORLDS_H
#define WAYSTONE_API_WORLDS_H
#include "api/answers.h"
#include "api/inside.h"

ServedWorld *world_find(const Api *api, const char *name);
const char *world_url(const Api *api, const char *name);
/* Another server may have moved it on, so the feed's view must not be shown as the present one. */
bool world_may_be_stale(const ServedWorld *world);
void world_dismiss_if_adrift(ServedWorld *world);
bool world_is_paused(const ServedWorld *world, Error *reason);
/* Why this server cannot serve a world that world_find does not find. The message is in `cause`. */
Refusal world_refusal(const Api *api, const char *name, Error *cause);
Session *world_session(const ServedWorld *world, int64_t character_no); /* NULL if it has none there. */
#endif
