/* Periodic work. */
#ifndef WAYSTONE_API_CHORES_H
#define WAYSTONE_API_CHORES_H
#include "api/inside.h"

void chores_start(Api *api);
void chores_stop(Api *api);
void chore_hurry(Chore *chore);
void review_add(Api *api, Session *session);
void review_all(Api *api);
#endif
