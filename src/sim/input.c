#include "sim/input.h"

#include "base/json.h"

const char *target_key(TargetKind kind) {
    static const char *const keys[] = {NULL, "character_id", "npc_id", "object", "prop_id", "world_tile_x"};
    return keys[kind];
}

static bool read_coordinate(const json_t *object, const char *key, int64_t *coordinate) {
    return json_whole_number(json_object_get(object, key), -TARGET_MAX_COORDINATE, TARGET_MAX_COORDINATE,
                             coordinate);
}

Target target_from(const json_t *object) {
    for (TargetKind kind = TARGET_CHARACTER; kind <= TARGET_PROP; kind++)
        if (json_text_field(object, target_key(kind)))
            return (Target){.kind = kind, .id = text_copy(json_text_field(object, target_key(kind)))};
    int64_t x, y;
    if (read_coordinate(object, "world_tile_x", &x) && read_coordinate(object, "world_tile_y", &y))
        return (Target){.kind = TARGET_TILE, .tile = {(int32_t)x, (int32_t)y}};
    return (Target){0};
}

void target_write(Buffer *out, Target target) {
    buffer_format(out, "\"%s\":", target_key(target.kind));
    if (target.kind == TARGET_TILE)
        buffer_format(out, "%d,\"world_tile_y\":%d", target.tile.x, target.tile.y);
    else
        buffer_add_quoted(out, target.id);
}

void input_free(Input *input) {
    free(input->target.id);
    free(input->text);
    free(input->action_name);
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
