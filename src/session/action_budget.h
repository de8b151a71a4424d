/* How many bytes of actions each token may have stored. A budget outlasts the token's session, so that
 * reconnecting does not fill it. A zeroed one has spent nothing. */
#ifndef WAYSTONE_SESSION_ACTION_BUDGET_H
#define WAYSTONE_SESSION_ACTION_BUDGET_H
#include "base/list.h"
#include "base/table.h"

typedef struct {
    Table by_token;
    Link by_last_use;
} ActionBudgets;

/* Spends the bytes and returns 0, or says in how many seconds it could. A rate of 0 is no limit. */
double action_budget_spend(ActionBudgets *budgets, int64_t token_no, size_t size, int bytes_per_second);
void action_budgets_forget(ActionBudgets *budgets, double now); /* Those that are full again by then. */
#endif
