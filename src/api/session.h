/* A token's hold on its character. */
#ifndef WAYSTONE_API_SESSION_H
#define WAYSTONE_API_SESSION_H
#include "api/inside.h"

/* Takes the holder's character row. NULL if a newer token has a session. */
Session *session_open(ServedWorld *world, const TokenHash *hash, TokenHolder *holder);
Session *session_find(Api *api, const TokenHash *hash);
int64_t session_send(Session *session, Input *input); /* Takes the input, and returns its number. */
void session_attach(Session *session);
void session_add_channel(Session *session, Channel *channel);
void session_remove_channel(Session *session, Channel *channel);
void session_wake(Session *session);
/* Its channels must be admitted again; its presence stays for the grace time. */
void session_doubt(Session *session);
void session_close(Session *session); /* The same, and it is freed, with nothing sent to its world. */
Standing session_standing(const Session *session);
/* Takes one, or says in how many seconds there will be one. */
double allowance_take(Allowance *allowance, double per_second, double most);
#endif
