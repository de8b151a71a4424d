#include "sim/private_data.h"

#include <string.h>

void private_values_set(PrivateValues *values, const char *key, const char *value) {
    ARRAY_EACH (old, values) {
        if (strcmp(old->key, key) != 0)
            continue;
        free(old->value);
        old->value = text_copy(value);
        if (!value) {
            free(old->key);
            *old = values->items[--values->count];
        }
        return;
    }
    if (value)
        *ARRAY_ADD(values) = (PrivateValue){text_copy(key), text_copy(value)};
}

PrivateValues private_values_copy(const PrivateValues *values) {
    PrivateValues copy = {0};
    ARRAY_EACH (value, values)
        *ARRAY_ADD(&copy) = (PrivateValue){text_copy(value->key), text_copy(value->value)};
    return copy;
}

void private_values_free(PrivateValues *values) {
    ARRAY_EACH (value, values) {
        free(value->key);
        free(value->value);
    }
    ARRAY_FREE(values);
}

static Cooldown *find_cooldown(const Cooldowns *cooldowns, const char *name) {
    ARRAY_EACH (cooldown, cooldowns)
        if (strcmp(cooldown->name, name) == 0)
            return cooldown;
    return NULL;
}

void cooldowns_set(Cooldowns *cooldowns, const char *name, double until) {
    Cooldown *old = find_cooldown(cooldowns, name);
    if (old && until > 0) {
        old->until = until;
    } else if (old) {
        free(old->name);
        *old = cooldowns->items[--cooldowns->count];
    } else if (until > 0) {
        *ARRAY_ADD(cooldowns) = (Cooldown){text_copy(name), until};
    }
}

double cooldowns_until(const Cooldowns *cooldowns, const char *name) {
    const Cooldown *cooldown = find_cooldown(cooldowns, name);
    return cooldown ? cooldown->until : 0;
}

Cooldowns cooldowns_copy(const Cooldowns *cooldowns) {
    Cooldowns copy = {0};
    ARRAY_EACH (cooldown, cooldowns)
        *ARRAY_ADD(&copy) = (Cooldown){text_copy(cooldown->name), cooldown->until};
    return copy;
}

void cooldowns_free(Cooldowns *cooldowns) {
    ARRAY_EACH (cooldown, cooldowns)
        free(cooldown->name);
    ARRAY_FREE(cooldowns);
}

static void keep_result(ActionResults *results, ActionResult result) {
    result.payload = text_copy(result.payload);
    *ARRAY_ADD(results) = result;
}

void action_results_add(ActionResults *results, ActionResult result) {
    size_t kept = 0;
    bool is_listed = false;
    ARRAY_EACH (old, results) {
        if (old->time < result.time - RESULT_KEPT_SECONDS) {
            free(old->payload);
            continue;
        }
        is_listed |= old->token_no == result.token_no && old->sequence == result.sequence;
        results->items[kept++] = *old;
    }
    results->count = kept;
    if (!is_listed || result.sequence == SEQUENCE_NONE)
        keep_result(results, result);
}

ActionResults action_results_copy(const ActionResults *results) {
    ActionResults copy = {0};
    ARRAY_EACH (result, results)
        keep_result(&copy, *result);
    return copy;
}

void action_results_free(ActionResults *results) {
    ARRAY_EACH (result, results)
        free(result->payload);
    ARRAY_FREE(results);
}
