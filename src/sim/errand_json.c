#include "sim/errand_json.h"

#include "base/json.h"

static void write_action(Buffer *out, const Action *action) {
    buffer_add_quoted(out, action->members);
    buffer_add_text(out, ",\"name\":");
    buffer_add_quoted(out, action->name);
    buffer_format(out,
                  ",\"token_no\":%lld,\"sequence\":%lld,\"earlier_token_no\":%lld,\"earlier_sequence\":%lld",
                  (long long)action->token_no, (long long)action->sequence,
                  (long long)action->earlier_token_no, (long long)action->earlier_sequence);
}

char *errand_to_json(const Errand *errand) {
    if (!errand->nearest && !errand->command_id && !errand->target.kind)
        return NULL;
    Buffer text = {0};
    buffer_format(&text, "{\"nearest\":%s,\"command_id\":%lld,\"input_number\":%lld,\"action\":",
                  errand->nearest ? "true" : "false", (long long)errand->command_id,
                  (long long)errand->input_number);
    if (errand->action)
        write_action(&text, errand->action);
    else
        buffer_add_text(&text, "null");
    if (errand->target.kind) {
        buffer_add_byte(&text, ',');
        target_write(&text, errand->target);
    }
    buffer_add_byte(&text, '}');
    return buffer_take(&text);
}

static Action *read_action(const json_t *stored) {
    if (!json_text_field(stored, "action"))
        return NULL;
    Action *action = NEW(Action);
    *action = (Action){.name = text_copy(json_text_field(stored, "name")),
                       .members = text_copy(json_text_field(stored, "action")),
                       .token_no = json_whole_field(stored, "token_no", 0),
                       .sequence = json_whole_field(stored, "sequence", SEQUENCE_NONE),
                       .earlier_token_no = json_whole_field(stored, "earlier_token_no", 0),
                       .earlier_sequence = json_whole_field(stored, "earlier_sequence", 0)};
    return action;
}

Errand errand_from_row(const CharacterRow *row) {
    json_t *stored = row->errand ? json_loads(row->errand, 0, NULL) : NULL;
    Errand errand = {.kind = row->has_destination ? ERRAND_WALK : ERRAND_NONE,
                     .requested = row->destination,
                     .nearest = json_is_true(json_object_get(stored, "nearest")),
                     .target = target_from(stored),
                     .action = read_action(stored),
                     .command_id = json_whole_field(stored, "command_id", 0),
                     .input_number = json_whole_field(stored, "input_number", 0)};
    if (errand.target.kind)
        errand.kind = errand.action ? ERRAND_ACTION : ERRAND_FOLLOW;
    json_decref(stored);
    return errand;
}
