/* A player that decodes what it is sent: it checks revisions, and times the inputs of those in view. */
#ifndef WAYSTONE_LOAD_WATCHER_H
#define WAYSTONE_LOAD_WATCHER_H
#include "load/load.h"

#include <jansson.h>

typedef struct {
    char *id;
    int64_t index, revision;
} WatchedMap;

struct Watcher {
    Player *player;
    ARRAY(WatchedMap) maps;
    uint32_t *moves_seen; /* For each player. */
    Buffer parts;
    double now;
};

/* Applies the protocol's rule for revisions. False if the message is to be skipped. `map` may be NULL. */
bool watcher_follow(Watcher *watcher, WatchedMap *map, int64_t since_revision, int64_t revision);
void watcher_take_record(Watcher *watcher, int64_t tick, int64_t record_id, unsigned d);
void watcher_take_message(Watcher *watcher, const json_t *message);

MUST_CHECK bool watcher_take_binary(Watcher *watcher, const char *frame,
                                    size_t size); /* False if malformed. */
#endif
