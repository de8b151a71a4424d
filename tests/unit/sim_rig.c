#include "unit/sim_rig.h"

#include "base/json.h"

#include <stdarg.h>
#include <stdio.h>

static char *double_quoted(const char *text) {
    char *copy = text_copy(text);
    for (char *quote = copy; (quote = strchr(quote, '\''));)
        *quote = '"';
    return copy;
}

static json_t *parse(const char *text) {
    char *json = double_quoted(text);
    json_t *value = json_loads(json, 0, NULL);
    ck_assert_msg(value != NULL, "cannot read %s", json);
    free(json);
    return value;
}

static Navigator *navigator_of(const RigPlan *plan) {
    Catalog *catalog = unit_catalog(plan->grid, plan->chunk_size ? plan->chunk_size : 4);
    for (size_t i = 0; i < COUNT_OF(plan->objects) && plan->objects[i].name; i++) {
        const RigObject *object = &plan->objects[i];
        catalog_add_object(
            catalog, (MapObject){.kind = object->kind,
                                 .name = text_copy(object->name),
                                 .rect = object->rect,
                                 .settings = double_quoted(object->settings ? object->settings : "{}")});
    }
    Error error;
    ck_assert(catalog_finish(catalog, &error));
    return navigator_new(catalog);
}

SimRig *sim_rig_new(RigPlan plan) {
    SimRig *rig = NEW(SimRig);
    rig->rules = plan.rules;
    memcpy(rig->rules.world, "test", sizeof "test");
    rig->rules.tick_ms = 1000 / 15.0;
    rig->rules.view_distance = 16;
    rig->rules.motion = (Motion){16, 10, 6, {4800, 3394, 9600, 6788}};
    rig->navigator = navigator_of(&plan);
    rig->sim = sim_new(rig->navigator, &rig->rules, (SimStart){.grace_seconds = 1e6, .seed = 1});
    rig->watcher = sim_watcher_new(rig->navigator, &rig->rules, sim_first_revision(rig->sim));
    rig->events = json_array();
    sim_set_time(rig->sim, 1000);
    if (plan.definitions)
        play_define(rig, plan.definitions);
    play_commit(rig);
    return rig;
}

void sim_rig_free(SimRig *rig) {
    sim_watcher_free(&rig->watcher);
    sim_free(rig->sim);
    navigator_release(rig->navigator);
    tick_free(rig->tick);
    json_decref(rig->events);
    free(rig);
}

int64_t play_number_of(const char *id) {
    return id ? id[0] - 'a' + 1 : 0;
}

CharacterRow play_row(const char *id, int32_t x, int32_t y) {
    return (CharacterRow){
        .profile = profile_from((ProfileFields){
            .character_no = play_number_of(id), .id = id, .display_name = id, .detail = "{}"}),
        .tile = {x, y},
        .present = true};
}

void play_load(SimRig *rig, CharacterRow row) {
    row.map = catalog_map_at(navigator_catalog(rig->navigator), row.tile);
    row.has_position = rig->rules.free_motion;
    row.position = motion_centre_of(&rig->rules.motion, row.tile);
    sim_add_character(rig->sim, &row);
    character_row_free(&row);
}

void play_join(SimRig *rig, const char *id, int32_t x, int32_t y) {
    play_load(rig, play_row(id, x, y));
    play_commit(rig);
}

void play_define(SimRig *rig, const char *definitions) {
    char *json = double_quoted(definitions);
    Definitions *parsed = definitions_from_json(json);
    sim_set_definitions(rig->sim, parsed);
    definitions_release(parsed);
    free(json);
}

int64_t play_command(SimRig *rig, const char *id, const char *kind, const char *arguments, ...) {
    char text[512];
    va_list values;
    va_start(values, arguments);
    vsnprintf(text, sizeof text, arguments, values);
    va_end(values);
    GameCommand command = {++rig->command_count, play_number_of(id), (char *)id,
                           (char *)kind,         parse(text),        NULL};
    Buffer payload = {0};
    if (json_object_get(command.arguments, "data")) {
        buffer_add_json(&payload, json_object_get(command.arguments, "data"));
        command.payload = buffer_text(&payload);
    }
    sim_apply_command(rig->sim, &command);
    buffer_free(&payload);
    json_decref(command.arguments);
    return command.command_id;
}

void play_input(SimRig *rig, const char *id, Input input) {
    input.character_no = play_number_of(id);
    input.number = ++rig->input_count;
    sim_apply_input(rig->sim, &input);
}

void play_walk(SimRig *rig, const char *id, int32_t x, int32_t y) {
    play_input(rig, id, (Input){.kind = INPUT_INTENT, .requested = {x, y}});
}

void play_hold(SimRig *rig, const char *id, int dx, int dy) {
    play_input(rig, id, (Input){.kind = INPUT_DIRECTION, .direction = {(int8_t)dx, (int8_t)dy, false}});
}

void play_act(SimRig *rig, const char *id, int64_t sequence, const char *name, const char *target) {
    json_t *parsed = parse(target ? target : "{}");
    Input input = {.kind = INPUT_ACTION,
                   .token_no = 7,
                   .sequence = sequence,
                   .target = target_from(parsed),
                   .text = text_format("\"name\":\"%s\"", name),
                   .action_name = text_copy(name)};
    play_input(rig, id, input);
    input_free(&input);
    json_decref(parsed);
}

void play_set_tiles(SimRig *rig, int32_t x, int32_t y, int32_t length, const char *terrain) {
    if (terrain)
        play_command(rig, NULL, "tiles", "{'runs': [[%d, %d, %d, '%s']]}", x, y, length, terrain);
    else
        play_command(rig, NULL, "tiles", "{'runs': [[%d, %d, %d, null]]}", x, y, length);
}

static const Tick *finish(SimRig *rig, bool advances) {
    while (sim_plan(rig->sim))
        continue;
    if (advances)
        sim_advance(rig->sim);
    tick_free(rig->tick);
    const Tick *tick = rig->tick = sim_finish_tick(rig->sim);
    sim_watcher_apply(&rig->watcher, rig->sim, tick);
    ARRAY_EACH (event, &tick->events) {
        json_t *data = json_loads(tick->event_texts.data + event->data_at, 0, NULL);
        ck_assert_ptr_nonnull(data);
        json_object_set_new(data, "type", json_string(event->type));
        json_object_set_new(data, "who", json_string(tick->event_texts.data + event->character_id_at));
        json_array_append_new(rig->events, data);
    }
    return tick;
}

const Tick *play_commit(SimRig *rig) {
    return finish(rig, false);
}

const Tick *play_step(SimRig *rig, int count) {
    while (count--)
        finish(rig, true);
    return rig->tick;
}

Tile play_tile(const SimRig *rig, const char *id) {
    const WatchedBody *body = sim_watcher_find(&rig->watcher, id);
    return body ? body->tile : (Tile){-1, -1};
}

size_t play_count_events(const SimRig *rig, const char *members) {
    json_t *wanted = parse(members), *event, *value;
    size_t count = 0, index;
    const char *key;
    json_array_foreach (rig->events, index, event) {
        bool matches = true;
        json_object_foreach (wanted, key, value)
            matches = matches && json_equal(json_object_get(event, key), value);
        count += matches;
    }
    json_decref(wanted);
    return count;
}

bool play_has_outcome(const SimRig *rig, int64_t command_id, const char *outcome) {
    char *members = text_format("{'command_id': %lld, 'outcome': '%s'}", (long long)command_id, outcome);
    size_t count = play_count_events(rig, members);
    free(members);
    return count == 1;
}

size_t play_count_changes(const SimRig *rig, ChangeKind kind) {
    size_t count = 0;
    ARRAY_EACH (change, &rig->tick->changes)
        count += change->kind == kind;
    return count;
}

const Change *play_change(const SimRig *rig, ChangeKind kind) {
    const Change *last = NULL;
    ARRAY_EACH (change, &rig->tick->changes)
        last = change->kind == kind ? change : last;
    return last;
}

const char *play_text(const SimRig *rig, const Change *change) {
    ck_assert_ptr_nonnull(change);
    return rig->tick->texts.data + change->text_at;
}
