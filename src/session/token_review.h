/* Stores now and then that tokens were used, and finds those that ended without a notice. */
#ifndef WAYSTONE_SESSION_TOKEN_REVIEW_H
#define WAYSTONE_SESSION_TOKEN_REVIEW_H
#include "session/session.h"

void token_review_start(Clients *clients);
void token_review_add(Clients *clients, Session *session); /* To the next review. */
void token_review_all(Clients *clients);                   /* At once. */
#endif
