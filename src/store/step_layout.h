/* How a step is packed into an element of step_batches.details. These numbers are stored. */
#ifndef WAYSTONE_STORE_STEP_LAYOUT_H
#define WAYSTONE_STORE_STEP_LAYOUT_H
#include "sim/tick.h"

/* From the lowest bit: its StepKind, whether it changed maps, its signed dy and dx, and its map_no. */
enum {
    STEP_KIND_MASK = 7,
    STEP_CROSSED_BIT = 8,
    STEP_DELTA_BITS = 15,
    STEP_DY_SHIFT = 4,
    STEP_DX_SHIFT = STEP_DY_SHIFT + STEP_DELTA_BITS,
    STEP_MAP_SHIFT = STEP_DX_SHIFT + STEP_DELTA_BITS,
};

static inline int64_t step_pack(const Step *step, int32_t map_no) {
    const int64_t mask = (1 << STEP_DELTA_BITS) - 1;
    int64_t dx = (step->tile.x - step->previous.x) & mask, dy = (step->tile.y - step->previous.y) & mask;
    return (int64_t)map_no << STEP_MAP_SHIFT | dx << STEP_DX_SHIFT | dy << STEP_DY_SHIFT |
           (step->crossed ? STEP_CROSSED_BIT : 0) | step->kind;
}
#endif
