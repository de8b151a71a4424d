/* A simulation that commits into a feed, and clients that keep the world by the rules of docs/protocol.md. */
#ifndef WAYSTONE_TESTS_UNIT_FEED_RIG_H
#define WAYSTONE_TESTS_UNIT_FEED_RIG_H
#include "feed/feed.h"
#include "sim/sim.h"
#include "unit/unit.h"

typedef struct {
    Navigator *navigator;
    Sim *sim;
    Feed *feed;
    double now;
    int64_t command_count;
    bool last_was_step;
    Batch batch;
    Buffer encoded; /* The last commit, as it would cross the bus. */
} FeedRig;

/* The characters have the numbers 1 to `count`, the ids "c1" and so on, and start on the first tile. */
FeedRig *feed_rig_new(const char *grid, bool free_motion, int64_t count);
void feed_rig_free(FeedRig *rig);
/* The arguments are JSON, and so is the payload, which may be NULL. */
void feed_rig_command(FeedRig *rig, int64_t character_no, const char *kind, const char *payload,
                      const char *arguments_format, ...) __attribute__((format(printf, 5, 6)));
void feed_rig_commit(FeedRig *rig, bool is_step);

typedef struct {
    FeedRig *rig;
    Reading reading;
    /* {"maps": {id: {"characters": {id: …}, "npcs", "props", "tiles"}}, "private_state": {…}} */
    json_t *world;
    json_t *revisions; /* By map. */
    json_t *messages;  /* Of its last batch. */
} FeedClient;

/* It starts with a snapshot. Its token's number is its character's. */
FeedClient feed_client_new(FeedRig *rig, int64_t character_no, Detail detail);
void feed_client_free(FeedClient *client);
ReadResult feed_client_read(FeedClient *client); /* One batch. Fails the test at a gap. */
size_t feed_client_count(const FeedClient *client, const char *type); /* In its last batch. */
/* The messages after a cursor, as text, for the caller to free. NULL if it would take a snapshot. */
char *feed_rig_peek(FeedRig *rig, Reading reading);
#endif
