/* The changed tiles and the props of a world, as last committed. For this folder alone. */
#ifndef WAYSTONE_FEED_SCENERY_H
#define WAYSTONE_FEED_SCENERY_H
#include "base/list.h"
#include "feed/feed.h"

/* One map's, as members of its JSON. It never changes, so snapshots and pages share it. */
typedef struct {
    unsigned references;
    bool in_backlog; /* A page has counted its size. */
    size_t size;
    char json[];
} SceneryText;

typedef struct {
    Link in_map;
    uint32_t map;
    Tile tile;
    char texts[]; /* Those of its CHANGE_PROP. */
} Prop;

/* A map has one from its first changed tile or prop on. */
typedef struct {
    Link props;
    bool has_tiles;
    SceneryText *text; /* NULL until it is asked for. */
} Scenery;

void scenery_apply(Feed *feed, const CommittedTick *tick, const Change *change); /* Ignores other kinds. */
SceneryText *scenery_text(Feed *feed, uint32_t map); /* Borrowed. NULL if the map has never had any. */
void scenery_text_release(SceneryText *text);        /* Accepts NULL. */
void scenery_drop_text(Scenery *scenery);            /* Accepts NULL. */
/* Appends the elements of a CHANGE_TILES's `tiles`, with a NUL, and returns where they start. */
size_t scenery_write_runs(Feed *feed, Buffer *out, const CommittedTick *tick, const Change *change);
void scenery_free(Feed *feed);
#endif
