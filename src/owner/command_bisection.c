#include "owner/command_bisection.h"

typedef struct Bisection {
    int64_t character_no;
    char *npc_id;
    size_t allowed, taken; /* Commands in the commit at hand. */
    bool holds_some;
} Bisection;

static Bisection *find(const Bisections *bisections, int64_t character_no, const char *npc_id) {
    return npc_id ? table_get(&bisections->by_npc_id, TEXT_KEY(npc_id))
                  : table_get(&bisections->by_character_no, VALUE_KEY(character_no));
}

static Bisection *add(Bisections *bisections, const Suspect *suspect) {
    Bisection *bisection = *ARRAY_ADD(&bisections->all) = NEW(Bisection);
    bisection->character_no = suspect->character_no;
    bisection->npc_id = text_copy(suspect->npc_id);
    if (bisection->npc_id)
        table_put(&bisections->by_npc_id, TEXT_KEY(bisection->npc_id), bisection);
    else
        table_put(&bisections->by_character_no, VALUE_KEY(bisection->character_no), bisection);
    return bisection;
}

static void forget(Bisections *bisections, Bisection *bisection) {
    if (bisection->npc_id)
        table_remove(&bisections->by_npc_id, TEXT_KEY(bisection->npc_id));
    else
        table_remove(&bisections->by_character_no, VALUE_KEY(bisection->character_no));
    free(bisection->npc_id);
    free(bisection);
}

void bisections_narrow(Bisections *bisections, Suspects *suspects) {
    ARRAY_EACH (suspect, suspects) {
        Bisection *bisection = find(bisections, suspect->character_no, suspect->npc_id);
        bisection = bisection ? bisection : add(bisections, suspect);
        bisection->allowed = suspect->command_count / 2;
        bisection->taken = 0;
        free(suspect->npc_id);
    }
    ARRAY_FREE(suspects);
}

static bool must_wait(Bisection *bisection, const GameCommand *command, bool is_step) {
    bool counts = command_can_be_refused(command);
    bisection->holds_some |=
        is_step || (counts && bisection->taken && bisection->taken >= bisection->allowed);
    bisection->taken += counts && !bisection->holds_some;
    return bisection->holds_some;
}

static void forget_finished(Bisections *bisections) {
    size_t kept = 0;
    ARRAY_EACH (each, &bisections->all) {
        if ((*each)->taken || (*each)->holds_some)
            bisections->all.items[kept++] = *each;
        else
            forget(bisections, *each);
    }
    bisections->all.count = kept;
}

void bisections_hold_back(Bisections *bisections, CommandList *commands, bool is_step) {
    if (!bisections->all.count)
        return;
    ARRAY_EACH (each, &bisections->all) {
        if ((*each)->taken) /* The last commit passed with them. */
            (*each)->allowed = 2 * (*each)->taken;
        (*each)->taken = 0;
        (*each)->holds_some = false;
    }
    CommandList held = {0};
    size_t kept = 0;
    ARRAY_EACH (command, commands) {
        Bisection *bisection = find(bisections, command->character_no, command_npc_id(command));
        if (bisection && must_wait(bisection, command, is_step))
            *ARRAY_ADD(&held) = *command;
        else
            commands->items[kept++] = *command;
    }
    commands->count = kept;
    command_list_free(&held);
    forget_finished(bisections);
}

void bisections_free(Bisections *bisections) {
    ARRAY_EACH (each, &bisections->all)
        forget(bisections, *each);
    ARRAY_FREE(&bisections->all);
    table_free(&bisections->by_character_no);
    table_free(&bisections->by_npc_id);
}
