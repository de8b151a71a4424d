/* Bounds the memory of answers that their clients have not read yet, for each account and in all. */
#ifndef WAYSTONE_NET_UNREAD_H
#define WAYSTONE_NET_UNREAD_H
#include "base/list.h"
#include "base/table.h"

enum {
    UNREAD_FREE_BYTES = 16 << 10, /* An answer up to this is not counted: its connection takes as much. */
    UNREAD_ACCOUNT_BYTES = 16 << 20,
};

/* Set most_bytes, and zero the rest. */
typedef struct {
    size_t most_bytes, bytes;
    size_t evicted_bytes; /* Of `bytes`: their connections have been shut, and will soon be freed. */
    Link answers;         /* The oldest first. */
    Table accounts;
} UnreadPool;

/* It lies inside whatever holds the bytes. A zeroed one holds none. */
typedef struct {
    UnreadPool *pool;
    struct UnreadAccount *account;
    Link in_pool;
    size_t size;
    int fd;
    double since;
} UnreadAnswer;

typedef enum { ROOM_FOUND, ROOM_NONE_FOR_ACCOUNT, ROOM_NONE } Room;

/* Counts `size` more bytes for the answer, if there is room. To make room, it shuts the connections of stale
 * answers, and of accounts that hold more than this one would. Account 0 has no limit of its own. */
Room unread_add(UnreadPool *pool, UnreadAnswer *answer, uint64_t account_id, int fd, size_t size);
void unread_release(UnreadAnswer *answer);
void unread_pool_free(UnreadPool *pool); /* After every answer has been released. */
#endif
