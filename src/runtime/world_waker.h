/* Finds a world's ticker by name, or leaves the name for the coordinator. Any thread may call. */
#ifndef WAYSTONE_RUNTIME_WORLD_WAKER_H
#define WAYSTONE_RUNTIME_WORLD_WAKER_H
#include "runtime/inbox.h"

typedef struct WorldWaker WorldWaker;
typedef ARRAY(char *) WorldList;

WorldWaker *world_waker_new(void);
void world_waker_free(WorldWaker *waker);
void world_waker_wake(WorldWaker *waker, const char *world);

/* The rest is for the coordinator. An inbox is borrowed until it is removed. */
void world_waker_add(WorldWaker *waker, Inbox *inbox);
void world_waker_remove(WorldWaker *waker, const Inbox *inbox);
int world_waker_fd(
    const WorldWaker *waker); /* An eventfd that is raised when there are names; -1 on failure. */
WorldList world_waker_take(WorldWaker *waker); /* Those that have no ticker here. */
void world_list_free(WorldList *names);
#endif
