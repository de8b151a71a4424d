#include "net/unread.h"

#include "base/clock.h"

#include <sys/socket.h>

enum { STALE_SECONDS = 10 };

typedef struct UnreadAccount {
    uint64_t id;
    size_t bytes;
} UnreadAccount;

static void leave_account(UnreadAnswer *answer) {
    link_remove(&answer->in_pool);
    answer->account->bytes -= answer->size;
    if (!answer->account->bytes) {
        table_remove(&answer->pool->accounts, VALUE_KEY(answer->account->id));
        free(answer->account);
    }
    answer->account = NULL;
}

/* The connection's owner sees its end, and releases the answer. */
static void evict(UnreadAnswer *answer) {
    leave_account(answer);
    answer->pool->evicted_bytes += answer->size;
    shutdown(answer->fd, SHUT_RDWR);
}

static size_t bytes_of(const UnreadPool *pool, uint64_t account_id) {
    const UnreadAccount *account = table_get(&pool->accounts, VALUE_KEY(account_id));
    return account ? account->bytes : 0;
}

/* One answer of any size fits, or a large snapshot could never be sent. */
static bool account_has_room(const UnreadPool *pool, uint64_t account_id, size_t size) {
    size_t held = bytes_of(pool, account_id);
    return !account_id || !held || held + size <= UNREAD_ACCOUNT_BYTES;
}

static bool pool_has_room(const UnreadPool *pool, size_t size) {
    size_t held = pool->bytes - pool->evicted_bytes;
    return !held || held + size <= pool->most_bytes;
}

static Room make_room(UnreadPool *pool, const UnreadAnswer *asker, uint64_t account_id, size_t size) {
    double stale_before = clock_seconds() - STALE_SECONDS;
    LIST_EACH (UnreadAnswer, answer, &pool->answers, in_pool) {
        if (answer->since > stale_before || account_has_room(pool, account_id, size))
            break;
        if (answer != asker && answer->account->id == account_id)
            evict(answer);
    }
    if (!account_has_room(pool, account_id, size))
        return ROOM_NONE_FOR_ACCOUNT;
    size_t wanted = bytes_of(pool, account_id) + size;
    LIST_EACH (UnreadAnswer, answer, &pool->answers, in_pool) {
        /* What was evicted is still in memory until the loop's next turn. */
        if (pool_has_room(pool, size) || pool->evicted_bytes > pool->most_bytes / 4)
            break;
        if (answer != asker && (answer->since < stale_before || answer->account->bytes > wanted))
            evict(answer);
    }
    return pool_has_room(pool, size) ? ROOM_FOUND : ROOM_NONE;
}

Room unread_add(UnreadPool *pool, UnreadAnswer *answer, uint64_t account_id, int fd, size_t size) {
    if (size <= UNREAD_FREE_BYTES)
        return ROOM_FOUND;
    Room room = answer->size && !answer->account ? ROOM_NONE : make_room(pool, answer, account_id, size);
    if (room != ROOM_FOUND)
        return room;
    if (!answer->size) {
        UnreadAccount *account = table_get(&pool->accounts, VALUE_KEY(account_id));
        if (!account) {
            account = memory_copy(&(UnreadAccount){account_id, 0}, sizeof *account);
            table_put(&pool->accounts, VALUE_KEY(account->id), account);
        }
        *answer = (UnreadAnswer){.pool = pool, .account = account, .fd = fd, .since = clock_seconds()};
        list_append(&pool->answers, &answer->in_pool);
    }
    answer->size += size;
    answer->account->bytes += size;
    pool->bytes += size;
    return ROOM_FOUND;
}

void unread_release(UnreadAnswer *answer) {
    if (!answer->size)
        return;
    if (answer->account)
        leave_account(answer);
    else
        answer->pool->evicted_bytes -= answer->size;
    answer->pool->bytes -= answer->size;
    answer->size = 0;
}

void unread_pool_free(UnreadPool *pool) {
    table_free(&pool->accounts);
}
