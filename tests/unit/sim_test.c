/* Steps a simulation by hand, under random inputs and commands, and checks what must hold after every tick.
 */
#include "base/json.h"
#include "sim/sim.h"
#include "unit/unit.h"

enum { CHARACTERS = 6, MOST_ACTORS = 32, WIDTH = 14, HEIGHT = 9, TICKS = 6000 };

static const char GRID[] = "......#.......\n"
                           "..##..#..###..\n"
                           "..#......#.#..\n"
                           "..#...#..###..\n"
                           "......#.......\n"
                           "###.####.#####\n"
                           "......#.......\n"
                           ".#.#..........\n"
                           "......#.......\n";

/* An actor as a client that applies every record has it. */
typedef struct {
    bool present;
    uint32_t map;
    Tile tile;
    Record record;
    PixelPosition shadow;
} Watched;

typedef struct {
    Random random;
    Rules rules;
    Navigator *navigator;
    Sim *sim;
    Watched watched[MOST_ACTORS];
    int64_t revisions[16];
    int64_t command_count;
    uint8_t outcomes[4 * TICKS];
    size_t steps;
} Rig;

static void add_object(Catalog *catalog, ObjectKind kind, const char *name, Rect rect, const char *settings) {
    catalog_add_object(
        catalog,
        (MapObject){.kind = kind, .name = text_copy(name), .rect = rect, .settings = text_copy(settings)});
}

static Rig *rig_new(bool free_motion) {
    Catalog *catalog = unit_catalog(GRID, 4);
    add_object(catalog, OBJECT_DOOR, "door", (Rect){6, 2, 1, 1}, "{}");
    add_object(catalog, OBJECT_AREA, "yard", (Rect){7, 6, 4, 3}, "{}");
    add_object(catalog, OBJECT_PORTAL, "out", (Rect){0, 8, 1, 1}, "{\"target\":\"back\"}");
    add_object(catalog, OBJECT_PORTAL, "back", (Rect){13, 0, 1, 1}, "{\"target\":\"out\"}");
    Error error;
    ck_assert(catalog_finish(catalog, &error));
    Rig *rig = NEW(Rig);
    rig->random = unit_random();
    rig->rules = (Rules){.world = "test",
                         .tick_ms = 1000 / 15.0,
                         .view_distance = 16,
                         .free_motion = free_motion,
                         .motion = {16, 10, 6, {4800, 3394, 9600, 6788}}};
    rig->navigator = navigator_new(catalog);
    rig->sim = sim_new(rig->navigator, &rig->rules,
                       (SimStart){.grace_seconds = 1e6, .seed = random_next(&rig->random)});
    for (size_t map = 0; map < COUNT_OF(rig->revisions); map++)
        rig->revisions[map] = 1;
    for (int64_t number = 1; number <= CHARACTERS; number++) {
        char id[] = {(char)('0' + number), '\0'};
        CharacterRow row = {.profile = profile_from((ProfileFields){
                                .character_no = number, .id = id, .display_name = id, .detail = "{}"}),
                            .present = true,
                            .has_position = free_motion};
        sim_add_character(rig->sim, &row);
        character_row_free(&row);
    }
    sim_add_npc(rig->sim, "cat", (Tile){4, 1}, (Tile){4, 1}, FACING_SOUTH, "{\"behavior\":\"wander\"}");
    sim_add_npc(rig->sim, "dog", (Tile){8, 4}, (Tile){8, 4}, FACING_SOUTH, "{\"behavior\":\"chase\"}");
    sim_add_npc(rig->sim, "guard", (Tile){0, 6}, (Tile){0, 6}, FACING_SOUTH,
                "{\"behavior\":\"patrol\",\"patrol\":[[0,6],[13,8],[10,2]]}");
    return rig;
}

static void command(Rig *rig, int64_t character_no, char *kind, json_t *arguments) {
    sim_apply_command(rig->sim,
                      &(GameCommand){++rig->command_count, character_no, NULL, kind, arguments, NULL});
    json_decref(arguments);
}

static void meddle(Rig *rig) {
    Random *random = &rig->random;
    int64_t who = 1 + random_below(random, CHARACTERS);
    Tile tile = {(int32_t)random_below(random, WIDTH + 2) - 1, (int32_t)random_below(random, HEIGHT + 2) - 1};
    Direction direction = {(int8_t)(random_below(random, 3) - 1), (int8_t)(random_below(random, 3) - 1),
                           false};
    direction.run = direction_moves(direction) && random_below(random, 2);
    char other[] = {(char)('1' + who % CHARACTERS), '\0'};
    const char *gate = random_below(random, 2) ? "door" : "yard";
    uint32_t choice = random_below(random, 14);
    if (choice < 3)
        sim_apply_input(
            rig->sim,
            &(Input){.kind = INPUT_INTENT, .character_no = who, .requested = tile, .nearest = choice == 0});
    else if (choice < 6)
        sim_apply_input(rig->sim,
                        &(Input){.kind = INPUT_DIRECTION, .character_no = who, .direction = direction});
    else if (choice < 8)
        command(rig, who, "move", json_pack("{sisi}", "x", tile.x, "y", tile.y));
    else if (choice == 8)
        command(rig, who, "teleport", json_pack("{sisi}", "x", tile.x, "y", tile.y));
    else if (choice == 9)
        command(rig, who, "follow", json_pack("{ss}", "character_id", other));
    else if (choice == 10)
        command(rig, who, "freeze", json_pack("{sb}", "frozen", random_below(random, 5) == 0));
    else if (choice == 11)
        command(rig, 0, "lock", json_pack("{sssb}", "name", gate, "locked", random_below(random, 2)));
    else if (choice == 12)
        command(rig, who, "set_access",
                json_pack("{sssb}", "name", gate, "allowed", random_below(random, 2)));
    else
        command(rig, who, "stop", json_object());
}

static unsigned is_open(const void *catalog, Tile tile) {
    return catalog_is_open(catalog, tile);
}

static void extrapolate(const Rig *rig, Watched *watched) {
    uint8_t d = watched->record.d;
    Direction direction = {(int8_t)((d >> 2 & 3) - 1), (int8_t)((d >> 4 & 3) - 1), d >> 6};
    if (rig->rules.free_motion)
        watched->shadow = motion_step(&rig->rules.motion, watched->shadow, direction, SPEED_NORMAL,
                                      (TileCosts){is_open, navigator_catalog(rig->navigator)});
    else
        watched->shadow = (PixelPosition){watched->shadow.x + direction.dx * PIXEL,
                                          watched->shadow.y + direction.dy * PIXEL};
}

static void apply_change(Rig *rig, const Tick *tick, const Change *change) {
    ck_assert_int_eq(change->revision, ++rig->revisions[change->map]);
    Watched *watched = &rig->watched[change->record_id];
    ck_assert(change->kind == CHANGE_ENTERED ? !watched->present
                                             : watched->present && watched->map == change->map);
    ck_assert(catalog_is_open(navigator_catalog(rig->navigator), change->tile));
    watched->present = change->kind != CHANGE_LEFT;
    watched->map = change->map;
    watched->tile = change->tile;
    if (change->new_record || (change->kind == CHANGE_ENTERED && change->record.tick == tick->number)) {
        watched->record = change->record;
        watched->shadow =
            (PixelPosition){(int64_t)change->record.x * PIXEL, (int64_t)change->record.y * PIXEL};
    }
}

static void check_track(const Rig *rig, const Watched *watched) {
    if (!rig->rules.free_motion) {
        ck_assert(watched->shadow.x == (int64_t)watched->tile.x * PIXEL &&
                  watched->shadow.y == (int64_t)watched->tile.y * PIXEL);
        return;
    }
    PixelPosition centre = motion_centre_of(&rig->rules.motion, watched->tile);
    int64_t reach = 8 * PIXEL + 3 * PIXEL / 2;
    ck_assert(llabs(watched->shadow.x - centre.x) <= reach && llabs(watched->shadow.y - centre.y) <= reach);
}

static void check_steps(Rig *rig, const Tick *tick) {
    int walked[CHARACTERS + 1] = {0};
    ARRAY_EACH (step, &tick->steps) {
        if (step->kind != STEP_WALKED)
            continue;
        rig->steps++;
        ck_assert(abs(step->tile.x - step->previous.x) <= 1 && abs(step->tile.y - step->previous.y) <= 1);
        ck_assert(rig->rules.free_motion ||
                  (tile_distance(step->tile, step->previous) == 1 && ++walked[step->character_no] == 1));
    }
}

static void run_tick(Rig *rig) {
    while (sim_plan(rig->sim))
        continue;
    sim_advance(rig->sim);
    Tick *tick = sim_finish_tick(rig->sim);
    for (size_t id = 0; id < MOST_ACTORS; id++)
        if (rig->watched[id].present)
            extrapolate(rig, &rig->watched[id]);
    bool records_began = false;
    ARRAY_EACH (change, &tick->changes) {
        ck_assert(!records_began || change->kind == CHANGE_MOVED || change->kind == CHANGE_RECORD);
        records_began |= change->new_record;
        if (change_has_map(change))
            apply_change(rig, tick, change);
    }
    for (size_t id = 0; id < MOST_ACTORS; id++)
        if (rig->watched[id].present)
            check_track(rig, &rig->watched[id]);
    check_steps(rig, tick);
    ARRAY_EACH (event, &tick->events) {
        json_t *data = json_loads(tick->event_texts.data + event->data_at, 0, NULL);
        ck_assert_ptr_nonnull(data);
        rig->outcomes[json_whole_field(data, "command_id", 0)] += strcmp(event->type, "command_done") == 0;
        json_decref(data);
    }
    tick_free(tick);
}

START_TEST(random_play_keeps_revisions_records_steps_and_outcomes_true) {
    Rig *rig = rig_new(_i);
    for (int tick = 0; tick < TICKS; tick++) {
        for (uint32_t count = random_below(&rig->random, 4) ? 0 : random_below(&rig->random, 4); count;
             count--)
            meddle(rig);
        run_tick(rig);
    }
    /* Left alone, every walk ends by itself. */
    for (int tick = 0; tick < 400; tick++)
        run_tick(rig);
    ck_assert_uint_gt(rig->steps, TICKS / 4);
    for (int64_t id = 1; id <= rig->command_count; id++)
        ck_assert_msg(rig->outcomes[id] == 1, "command %d has %d outcomes", (int)id, rig->outcomes[id]);
    sim_free(rig->sim);
    navigator_release(rig->navigator);
    free(rig);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, random_play_keeps_revisions_records_steps_and_outcomes_true, 0, 2);
}
