/* Facts that both C and SQL need have their home in C. In sql/ and in statements, @NAME@ stands for one. */
#ifndef WAYSTONE_STORE_SQL_CONSTANTS_H
#define WAYSTONE_STORE_SQL_CONSTANTS_H

/* The first key of all our advisory locks, which spells "ways". The second is a world_no, or one of these. */
enum {
    LOCK_CLASS = 0x77617973,
    LOCK_MIGRATION = 0,
    LOCK_RETENTION = -1,
    LOCK_EXPIRY = -2,
    LOCK_REMOVALS = -3
};

/* Other first keys: the queue in which a removal takes its turn among a world_no's writers, and handlers'
 * turns. */
enum { LOCK_CLASS_REMOVAL = LOCK_CLASS + 1, LOCK_HANDLERS = LOCK_CLASS + 2 };

/* SQLSTATEs of our own. */
#define STATE_REFUSED "WSREF"  /* A handler called refuse. */
#define STATE_FENCED "WS001"   /* A world's clock is not what this server last committed. */
#define STATE_DIVERGED "WS002" /* The database no longer holds what a tick was made from. */

char *sql_with_constants(const char *sql); /* For the caller to free. */
#endif
