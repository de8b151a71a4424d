/* A StreamSet on a simulated clock, with one client, "ada", who reads it after each step. JSON given to these
 * functions may use ' for ". The calls are on the stream "s". */
#ifndef WAYSTONE_TESTS_STREAM_RIG_H
#define WAYSTONE_TESTS_STREAM_RIG_H
#include "stream/stream_set.h"
#include "unit/unit.h"

typedef struct {
    StreamSet *set;
    int step;            /* The last one. Add to it for a stall. */
    double unix_start;   /* The wall clock at step 0. */
    uint64_t serial;     /* What ada holds. */
    int sends, packets;  /* That anyone was given. */
    int wakes;           /* Of anyone. */
    double server_time;  /* Of the last state that anyone was given. */
    Buffer heard, taken; /* Since rig_heard was last called. */
    Error error;
} StreamRig;

extern StreamRig rig;

void rig_start(void);
void rig_stop(void);
void rig_define_all(const char *definitions);
void rig_define(const char *settings); /* Ada is not told. */
StreamOutcome rig_try(StreamCallKind kind, const char *character_id, const json_t *value);
void rig_call(StreamCallKind kind, const char *character_id, const char *value);
void rig_set(const char *state);
void rig_step(int count);
void rig_move(int count); /* Sets the state to the step's number before each step. */

const char *
rig_heard(void); /* "STEP:STATE" for each send, with spaces between; "STEP:list" for a new list. */
const char *rig_visit(const char *character_id, uint64_t serial); /* The same for another client. */
#endif
