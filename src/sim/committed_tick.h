/* What clients may be told of a tick that is durable. Only the store can make one, and the feed takes nothing
 * else. It never changes. Its arrays hold plain values, which name actors by number and texts by their place
 * in `texts`, so that it can be sent to another process as it is. */
#ifndef WAYSTONE_SIM_COMMITTED_TICK_H
#define WAYSTONE_SIM_COMMITTED_TICK_H
#include "sim/tick.h"

/* What a character's own requests are answered from, beside its position. */
typedef struct {
    int64_t character_no;
    uint32_t first_access, access_count;     /* In the tick's `access`. */
    uint32_t first_cooldown, cooldown_count; /* In its `cooldowns`: all that the character has. */
    bool frozen, busy, hidden;
    double muted_until; /* Unix seconds, or 0. */
    int64_t sequence_token_no, last_sequence;
    int64_t action_sequence; /* Of that token's action whose walk is under way, or SEQUENCE_NONE. */
} CharacterStatus;

typedef struct {
    size_t name_at;
    double until; /* Unix seconds. */
} CommittedCooldown;

typedef struct {
    size_t gate_at;
    bool allowed;
} CommittedAccess;

typedef struct {
    int64_t number, last_input_number;
    double time;  /* Unix seconds at which it was due. */
    bool is_step; /* Otherwise it has the last step's number and time, and nobody walked in it. */
    Changes changes;
    TileRuns tile_runs;
    Receipts receipts;
    ARRAY(CharacterStatus) statuses;
    ARRAY(CommittedAccess) access;
    ARRAY(CommittedCooldown) cooldowns;
    NumberList departures; /* The characters that went to another world. */
    Buffer texts;
} CommittedTick;

void committed_tick_free(const CommittedTick *tick); /* Accepts NULL. */
#endif
