#include "sim/input.h"

#include "base/json.h"

const char *target_key(TargetKind kind) {
    static const char *const keys[] = {NULL, "character_id", "npc_id", "object"};
    return keys[kind];
}

Target target_from(const json_t *object) {
    for (TargetKind kind = TARGET_CHARACTER; kind <= TARGET_OBJECT; kind++)
        if (json_text_field(object, target_key(kind)))
            return (Target){kind, text_copy(json_text_field(object, target_key(kind)))};
    return (Target){0};
}

void input_free(Input *input) {
    free(input->target.id);
    free(input->text);
    *input = (Input){0};
}

void input_list_clear(InputList *inputs) {
    ARRAY_EACH (input, inputs)
        input_free(input);
    inputs->count = 0;
}

void command_list_free(CommandList *commands) {
    ARRAY_EACH (command, commands) {
        free(command->character_id);
        free(command->kind);
        json_decref(command->arguments);
        free(command->payload);
    }
    ARRAY_FREE(commands);
}
