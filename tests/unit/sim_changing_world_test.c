/* Random play on a map that keeps changing, with commits between steps. The rig's watcher checks each tick.
 */
#include "sim/state.h"
#include "unit/sim_rig.h"

enum { CHARACTERS = 6, WIDTH = 14, HEIGHT = 7, ROUNDS = 6000 };

static const char GRID[] = "......#.......\n"
                           "..##..#..###..\n"
                           "..#......#.#..\n"
                           "..............\n"
                           "###.####.#####\n"
                           "..............\n"
                           ".#.#..........\n";

static void define(SimRig *rig, uint32_t mud_cost) {
    char *text = text_format("{'terrains': {'mud': {'cost': %u, 'solid': %s}, 'water': {'solid': true}},"
                             " 'movements': {'wade': {'costs': {'water': 2, 'mud': 1}}},"
                             " 'actions': {'shoot': {'reach': 3, 'needs_sight': true}, 'hit': {}}}",
                             mud_cost, mud_cost ? "false" : "true");
    play_define(rig, text);
    free(text);
}

static void change_world(SimRig *rig, Random *random, Tile tile) {
    static const char *const terrains[] = {"solid", "mud", "mud", "water", "open", NULL, NULL, NULL, NULL};
    uint32_t choice = random_below(random, 12);
    if (choice < COUNT_OF(terrains))
        play_set_tiles(rig, tile.x, tile.y, 1 + (int32_t)random_below(random, 4), terrains[choice]);
    else if (choice == 9)
        define(rig, random_below(random, 5));
    else if (choice == 10)
        play_command(rig, NULL, "prop", "{'prop_id': 'trap', 'x': %d, 'y': %d, 'triggers': true}", tile.x,
                     tile.y);
    else
        play_command(rig, NULL, "lock", "{'name': 'door', 'locked': %s}", tile.x % 2 ? "true" : "false");
}

static void act(SimRig *rig, Random *random, const char *id, Tile tile) {
    static const char *const targets[] = {"{'prop_id': 'trap'}", "{'npc_id': 'guard'}",
                                          "{'character_id': 'a'}", "{'object': 'door'}"};
    char *at_tile = text_format("{'world_tile_x': %d, 'world_tile_y': %d}", tile.x, tile.y);
    uint32_t choice = random_below(random, COUNT_OF(targets) + 1);
    play_act(rig, id, rig->input_count, tile.y % 2 ? "shoot" : "hit",
             choice < COUNT_OF(targets) ? targets[choice] : at_tile);
    free(at_tile);
}

/* Returns how many actions it began. */
static size_t meddle(SimRig *rig, Random *random) {
    static const double speeds[] = {1, 1, 1, 0.1, 0.7, 1.5, 2, 3.3, 8};
    char id[] = {(char)('a' + random_below(random, CHARACTERS)), '\0'};
    Tile tile = {(int32_t)random_below(random, WIDTH + 2) - 1, (int32_t)random_below(random, HEIGHT + 2) - 1};
    uint32_t choice = random_below(random, 16);
    if (choice < 4)
        change_world(rig, random, tile);
    else if (choice < 7)
        play_command(rig, id, "move", "{'x': %d, 'y': %d, 'nearest': true}", tile.x, tile.y);
    else if (choice < 10)
        play_hold(rig, id, (int)random_below(random, 3) - 1, (int)random_below(random, 3) - 1);
    else if (choice == 10)
        play_command(rig, id, "teleport", "{'x': %d, 'y': %d}", tile.x, tile.y);
    else if (choice == 11)
        play_command(rig, id, "set_hidden", "{'hidden': %s}", tile.x % 3 ? "false" : "true");
    else if (choice == 12)
        play_command(rig, id, "set_movement", "{'movement': '%s', 'speed': %f}", tile.x % 2 ? "wade" : "walk",
                     speeds[random_below(random, COUNT_OF(speeds))]);
    else if (choice == 13)
        play_command(rig, id, "stop", "{}");
    else
        act(rig, random, id, tile);
    return choice > 13;
}

static void check_tick(const SimRig *rig) {
    const Tick *tick = rig->tick;
    ARRAY_EACH (step, &tick->steps) {
        ck_assert(tick->is_step || step->kind != STEP_WALKED);
        if (step->kind == STEP_WALKED)
            ck_assert(abs(step->tile.x - step->previous.x) <= 1 && abs(step->tile.y - step->previous.y) <= 1);
    }
    ARRAY_EACH (slot, &rig->sim->actors) {
        const Actor *actor = *slot;
        ck_assert(landscape_cost(rig->sim->landscape, actor->movement, actor->tile) != CANNOT_ENTER);
        ck_assert(!actor->has_pending && !actor->record_forced && (actor->npc || !actor->unsaved));
    }
}

static void check_tiles_were_told(const SimRig *rig) {
    const Landscape *real = rig->sim->landscape, *told = rig->watcher.landscape;
    for (Tile tile = {0, 0}; tile.y < HEIGHT; tile.y++)
        for (tile.x = 0; tile.x < WIDTH; tile.x++)
            ck_assert_str_eq(landscape_terrain(real, landscape_terrain_at(real, tile)).name,
                             landscape_terrain(told, landscape_terrain_at(told, tile)).name);
}

START_TEST(random_changes_keep_footing_records_outcomes_and_receipts_true) {
    Random random = unit_random();
    SimRig *rig = sim_rig_new(
        (RigPlan){.grid = GRID,
                  .rules = {.free_motion = _i % 2, .avoid_portals = _i == 2, .bodies_block = _i == 2},
                  .objects = {{OBJECT_DOOR, "door", {6, 2, 1, 1}, NULL},
                              {OBJECT_PORTAL, "hole", {5, 5, 1, 1}, "{'tile_x': 13, 'tile_y': 0}"}}});
    define(rig, 3);
    for (int i = 0; i < CHARACTERS; i++)
        play_join(rig, (char[]){(char)('a' + i), '\0'}, i, 3);
    sim_add_npc(rig->sim, "cat", (Tile){4, 1}, (Tile){4, 1}, FACING_SOUTH, "{\"behavior\":\"wander\"}");
    sim_add_npc(rig->sim, "dog", (Tile){8, 3}, (Tile){8, 3}, FACING_SOUTH, "{\"behavior\":\"chase\"}");
    sim_add_npc(rig->sim, "guard", (Tile){0, 6}, (Tile){0, 6}, FACING_SOUTH,
                "{\"behavior\":\"patrol\",\"patrol\":[[0,6],[13,6],[0,0]]}");
    size_t actions = 0, receipts = 0;
    for (int round = 0; round < ROUNDS; round++) {
        for (uint32_t count = random_below(&random, 2) ? 0 : random_below(&random, 4); count; count--)
            actions += meddle(rig, &random);
        receipts += (random_below(&random, 3) ? play_step(rig, 1) : play_commit(rig))->receipts.count;
        check_tick(rig);
    }
    check_tiles_were_told(rig);
    for (int i = 0; i < CHARACTERS; i++)
        play_input(rig, (char[]){(char)('a' + i), '\0'}, (Input){.kind = INPUT_LOGOUT});
    ck_assert_uint_eq(receipts + play_commit(rig)->receipts.count, actions);
    ck_assert(sim_is_idle(rig->sim));
    ck_assert_uint_gt(play_count_events(rig, "{'type': 'action'}"), actions / 8);
    ck_assert_uint_gt(play_count_events(rig, "{'type': 'prop_entered'}"), 0);
    sim_rig_free(rig);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, random_changes_keep_footing_records_outcomes_and_receipts_true, 0, 3);
}
