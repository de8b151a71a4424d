/* What servers are woken by. A NOTIFY's payload is a kind's letter and then its subject. */
#ifndef WAYSTONE_STORE_NOTICE_H
#define WAYSTONE_STORE_NOTICE_H
#include "store/database.h"

#define NOTICE_CHANNEL "waystone"

typedef enum {
    NOTICE_COMMANDS = 'c',      /* For the world that it names. */
    NOTICE_WORLDS = 'w',        /* The worlds, their settings or their owners have changed. */
    NOTICE_DEFINITIONS = 'd',   /* An action, a terrain or a movement has changed. */
    NOTICE_TOKEN_ENDED = 't',   /* It names a token_no. */
    NOTICE_STREAMS = 's',       /* For the world that it names. */
    NOTICE_REMOVAL_ASKED = 'a', /* A world is to be removed. */
    NOTICE_WORLD_REMOVED = 'x', /* The one that it names. */
    NOTICE_PORTALS = 'p',       /* A world that a portal leads to has come or gone. */
    NOTICE_TIMERS = 'm',        /* A timer was set. */
    NOTICE_SOME_MISSED = 'r',   /* Never sent: a server tells itself so after it has lost its connection. */
} NoticeKind;

typedef struct {
    NoticeKind kind;
    char *subject; /* For the caller to free. */
} Notice;

MUST_CHECK bool notices_listen(Database *database, Error *error);
int notices_socket(Database *database);
bool notice_next(Database *database, Notice *notice); /* False if none has arrived. */
void notice_send(Database *database, NoticeKind kind,
                 const char *subject); /* A failure is made up for by polling. */

/* Sends the notices that other transactions left for a server to send. Returns whether to do so again. */
bool notices_relay(Database *database, bool is_first, bool renews);
void notices_vacuum(Database *database);
#endif
