/* What only a character's own clients are told: its private state, its cooldowns and its actions' results. */
#ifndef WAYSTONE_SIM_PRIVATE_DATA_H
#define WAYSTONE_SIM_PRIVATE_DATA_H
#include "base/array.h"

#include <stdbool.h>

enum { RESULT_KEPT_SECONDS = 60 };

#define SEQUENCE_NONE INT64_C(-1)

typedef struct {
    char *key, *value; /* The value is JSON. */
} PrivateValue;

typedef ARRAY(PrivateValue) PrivateValues;

void private_values_set(PrivateValues *values, const char *key, const char *value); /* NULL removes it. */
PrivateValues private_values_copy(const PrivateValues *values);
void private_values_free(PrivateValues *values);

typedef struct {
    char *name;   /* Of an action. */
    double until; /* Unix seconds. */
} Cooldown;

typedef ARRAY(Cooldown) Cooldowns;

void cooldowns_set(Cooldowns *cooldowns, const char *name, double until); /* 0 removes it. */
double cooldowns_until(const Cooldowns *cooldowns, const char *name);     /* 0 if it has none. */
Cooldowns cooldowns_copy(const Cooldowns *cooldowns);
void cooldowns_free(Cooldowns *cooldowns);

typedef struct {
    int64_t token_no, sequence; /* The sequence may be SEQUENCE_NONE. */
    double time;                /* Unix seconds. */
    char *payload;              /* JSON: that of the message. */
} ActionResult;

typedef ARRAY(ActionResult) ActionResults; /* The oldest first. */

/* Copies the payload, and forgets results that are too old by this one's time. One that is listed already,
 * by its token and sequence, is not added again. */
void action_results_add(ActionResults *results, ActionResult result);
ActionResults action_results_copy(const ActionResults *results);
void action_results_free(ActionResults *results);
#endif
