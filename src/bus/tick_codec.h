/* A committed tick as bytes: only what an edge's feed needs, and the same on every kind of machine. */
#ifndef WAYSTONE_BUS_TICK_CODEC_H
#define WAYSTONE_BUS_TICK_CODEC_H
#include "sim/committed_tick.h"

void tick_encode(Buffer *out, const CommittedTick *tick);
/* NULL unless every number is in its range. Whether it fits the world is for feed_publish_checked to say. */
const CommittedTick *tick_decode(const char *bytes, size_t size);
#endif
