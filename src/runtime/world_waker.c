#include "runtime/world_waker.h"

#include "base/table.h"

#include <pthread.h>
#include <sys/eventfd.h>
#include <unistd.h>

struct WorldWaker {
    pthread_mutex_t lock;
    Table inboxes;
    WorldList names;
    Table is_listed; /* So that they do not pile up while the coordinator waits for the database. */
    int fd;
};

WorldWaker *world_waker_new(void) {
    WorldWaker *waker = NEW(WorldWaker);
    pthread_mutex_init(&waker->lock, NULL);
    waker->fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    return waker;
}

void world_list_free(WorldList *names) {
    ARRAY_EACH (name, names)
        free(*name);
    ARRAY_FREE(names);
}

void world_waker_free(WorldWaker *waker) {
    pthread_mutex_destroy(&waker->lock);
    table_free(&waker->inboxes);
    table_free(&waker->is_listed);
    world_list_free(&waker->names);
    close(waker->fd);
    free(waker);
}

void world_waker_wake(WorldWaker *waker, const char *world) {
    pthread_mutex_lock(&waker->lock);
    Inbox *inbox = table_get(&waker->inboxes, TEXT_KEY(world));
    if (inbox) {
        inbox_request(inbox, TICKER_READ_COMMANDS);
    } else if (!table_get(&waker->is_listed, TEXT_KEY(world))) {
        char *name = *ARRAY_ADD(&waker->names) = text_copy(world);
        table_put(&waker->is_listed, TEXT_KEY(name), name);
        eventfd_write(waker->fd, 1);
    }
    pthread_mutex_unlock(&waker->lock);
}

void world_waker_add(WorldWaker *waker, Inbox *inbox) {
    pthread_mutex_lock(&waker->lock);
    table_put(&waker->inboxes, TEXT_KEY(inbox_world(inbox)), inbox);
    pthread_mutex_unlock(&waker->lock);
}

void world_waker_remove(WorldWaker *waker, const Inbox *inbox) {
    pthread_mutex_lock(&waker->lock);
    table_remove(&waker->inboxes, TEXT_KEY(inbox_world(inbox)));
    pthread_mutex_unlock(&waker->lock);
}

int world_waker_fd(const WorldWaker *waker) {
    return waker->fd;
}

WorldList world_waker_take(WorldWaker *waker) {
    pthread_mutex_lock(&waker->lock);
    WorldList names = waker->names;
    waker->names = (WorldList){0};
    table_free(&waker->is_listed);
    waker->is_listed = (Table){0};
    pthread_mutex_unlock(&waker->lock);
    return names;
}
