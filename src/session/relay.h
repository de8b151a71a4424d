/* What the client sides of two servers tell each other. An edge is any server that has clients in a world
 * that another one owns. The bus carries these messages; src/bus/README has the rules. */
#ifndef WAYSTONE_SESSION_RELAY_H
#define WAYSTONE_SESSION_RELAY_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* These numbers cross the bus, so add only at the end. */
typedef enum {
    RELAY_JOIN = 1, /* An edge opens a link: world_no, catalog_version. */
    RELAY_VIEW,     /* The answer: epoch, first_revision, and a tick that restates the world in the body. */
    RELAY_BEAT,     /* Either way: the link is alive. */
    RELAY_PART,     /* Either way: it has ended. From the owner, `status` is a PartReason. */
    RELAY_TICK,     /* To all edges: body. */

    RELAY_HOLD,       /* Keep this token's character present, and confirm it: request_no. */
    RELAY_HELD,       /* request_no, last_sequence. */
    RELAY_RELEASE,    /* idle_ms. */
    RELAY_HOLD_ENDED, /* A refusal, or with no status, "look the token up again". */
    RELAY_LET_GO,     /* The socket that held a direction has closed. */

    RELAY_CLIENT_MESSAGE, /* request_no, body, and `flag` if it came on a socket. One of three answers it: */
    RELAY_ANSWER,         /* body, and `flag` if it may wait for the next tick; */
    RELAY_REFUSAL,        /* a refusal; */
    RELAY_SNAPSHOT_DUE,   /* or leave to answer with a snapshot. */

    RELAY_STREAM_DEFINITIONS, /* From the owner: body. */
    RELAY_STREAM_CALL,        /* Either way: stream, character_id, body, and its kind in `status`. */
    RELAY_STREAM_SYNC,        /* request_no, and `flag` if the owner is to look at the database first. */
    RELAY_STREAM_SYNCED,      /* request_no, and a refusal if that failed. */

    RELAY_LOGOUT, /* On no link: token_no, character_no. */
    RELAY_GUEST,  /* On no link: the body is an address that has made one. */
} RelayKind;

/* It borrows its texts. One that was read has no NULL among them. */
typedef struct {
    int64_t kind;
    const char *world;
    int64_t link_no, ticket, number, publication_no, serial; /* The bus fills these in. */
    int64_t world_no, catalog_version, epoch, first_revision;
    int64_t token_no, hold_no, request_no, character_no, last_sequence, idle_ms, flag;
    int64_t status, retry_after_ms; /* With the next three, a refusal. */
    const char *code, *reason, *hint;
    const char *stream, *character_id;
    const char *body;
    size_t body_size;
} RelayMessage;

/* The other end of one world's link. A message arrives once and in order, or else the link ends. Sending
 * calls nothing back. */
typedef struct Peer {
    void (*send)(struct Peer *peer, RelayMessage message);
} Peer;

/* The bus, as the rest of the client side sees it. */
typedef struct Relay {
    /* Begins to open a world that another server has claimed. True while the first try is under way. */
    bool (*want_world)(struct Relay *relay, const char *world, int64_t claimant_id);
    void (*tell)(struct Relay *relay, int64_t server_id, RelayMessage message); /* It may be lost. */
    char *fault; /* Why the bus is away, or NULL. */
    uint64_t bytes_sent, bytes_received, views_sent, links_broken;
    size_t link_count; /* That edges have to this server's worlds. */
} Relay;
#endif
