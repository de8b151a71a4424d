#include "session/action_budget.h"

#include "session/rate_limit.h"

#include <math.h>

enum { REFILL_SECONDS = 256 };

typedef struct {
    int64_t token_no;
    RateLimit bytes;
    Link in_order;
} Budget;

double action_budget_spend(ActionBudgets *budgets, int64_t token_no, size_t size, int bytes_per_second) {
    if (!bytes_per_second)
        return 0;
    Budget *budget = table_get(&budgets->by_token, VALUE_KEY(token_no));
    if (!budget) {
        budget = NEW(Budget);
        budget->token_no = token_no;
        table_put(&budgets->by_token, VALUE_KEY(budget->token_no), budget);
    }
    list_append(&budgets->by_last_use, &budget->in_order);
    double most = (double)bytes_per_second * REFILL_SECONDS;
    /* However low the rate is, a full budget pays for one action. */
    return rate_limit_take_many(&budget->bytes, fmin((double)size, most), bytes_per_second, most);
}

void action_budgets_forget(ActionBudgets *budgets, double now) {
    LIST_EACH (Budget, budget, &budgets->by_last_use, in_order) {
        if (now < budget->bytes.filled_at + REFILL_SECONDS)
            return;
        link_remove(&budget->in_order);
        table_remove(&budgets->by_token, VALUE_KEY(budget->token_no));
        free(budget);
    }
    table_free(&budgets->by_token);
}
