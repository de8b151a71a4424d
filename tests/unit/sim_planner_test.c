/* How searches share their time. It is counted in slices, so no test here reads a clock. */
#include "sim/state.h"
#include "unit/sim_rig.h"

enum { SIDE = 1535, CHARACTERS = 12 };

/* Corridors one tile wide, with one way between any two. Every tile with even coordinates is open. */
static SimRig *maze(void) {
    Random random = {1};
    char *grid = memory_zeroed((size_t)SIDE * (SIDE + 1) + 1, 1);
    for (size_t y = 0; y < SIDE; y++) {
        memset(grid + y * (SIDE + 1), '#', SIDE);
        grid[y * (SIDE + 1) + SIDE] = '\n';
    }
    TileList trail = {0};
    *ARRAY_ADD(&trail) = (Tile){0, 0};
    grid[0] = '.';
    while (trail.count) {
        Tile at = trail.items[--trail.count];
        for (uint32_t turn = 0, first = random_below(&random, 4); turn < 4; turn++) {
            Tile wall = tile_step(at, (first + turn) % 4), next = tile_step(wall, (first + turn) % 4);
            if (!rect_contains((Rect){0, 0, SIDE, SIDE}, next) || grid[next.y * (SIDE + 1) + next.x] == '.')
                continue;
            grid[wall.y * (SIDE + 1) + wall.x] = grid[next.y * (SIDE + 1) + next.x] = '.';
            trail.count++;
            *ARRAY_ADD(&trail) = next;
            break;
        }
    }
    SimRig *rig = sim_rig_new((RigPlan){.grid = grid, .chunk_size = 64});
    for (int i = 0; i < CHARACTERS; i++)
        play_join(rig, (char[]){(char)('a' + i), '\0'}, 0, 0);
    ARRAY_FREE(&trail);
    free(grid);
    return rig;
}

static void walk_far(SimRig *rig, int who, int variant) {
    play_walk(rig, (char[]){(char)('a' + who), '\0'}, SIDE - 1 - 2 * (variant % 2), SIDE - 1);
}

static bool has_route(const SimRig *rig, int who) {
    return !actor_is_planning(rig->sim->actors.items[who]);
}

static int slices_alone(SimRig *rig) {
    int slices = 0;
    for (walk_far(rig, 0, 0); sim_plan(rig->sim);)
        slices++;
    ck_assert_int_gt(slices, 12);
    play_input(rig, "a", (Input){.kind = INPUT_STOP});
    return slices;
}

START_TEST(one_who_keeps_asking_hardly_delays_another_long_walk) {
    SimRig *rig = maze();
    int alone = slices_alone(rig), slices = 0, repeats = 0;
    for (int slice = 0; slice < 4 * alone || !has_route(rig, 2); slice++) {
        if (slice % (alone / 2) == 0)
            walk_far(rig, 1, repeats++);
        if (slice == 4 * alone - 1)
            walk_far(rig, 2, 0);
        slices += slice >= 4 * alone - 1;
        sim_plan(rig->sim);
        ck_assert_int_le(slices, alone * 5 / 4 + 3);
    }
    ck_assert_int_ge(slices, alone);
    sim_rig_free(rig);
}
END_TEST

START_TEST(repeating_one_intent_does_not_restart_its_search) {
    SimRig *rig = maze();
    for (int slices = slices_alone(rig); slices--;) {
        walk_far(rig, 0, 0);
        ck_assert(sim_plan(rig->sim));
    }
    ck_assert(has_route(rig, 0));
    sim_rig_free(rig);
}
END_TEST

START_TEST(search_for_one_who_stopped_or_left_is_dropped) {
    SimRig *rig = maze();
    for (int who = 0; who < CHARACTERS; who++)
        walk_far(rig, who, 0);
    for (int slice = 0; slice < CHARACTERS + 3; slice++)
        sim_plan(rig->sim);
    for (int who = 0; who < CHARACTERS; who++) {
        ck_assert(!has_route(rig, who));
        play_input(rig, (char[]){(char)('a' + who), '\0'},
                   (Input){.kind = who % 2 ? INPUT_STOP : INPUT_LOGOUT});
    }
    ck_assert(!sim_has_plans(rig->sim) && !sim_plan(rig->sim));
    sim_rig_free(rig);
}
END_TEST

START_TEST(short_walk_waits_for_no_long_one_and_all_long_ones_end) {
    SimRig *rig = maze();
    int alone = slices_alone(rig), slices = 0;
    for (int who = 1; who < CHARACTERS; who++)
        walk_far(rig, who, 0);
    for (; slices < CHARACTERS; slices++)
        sim_plan(rig->sim);
    play_walk(rig, "a", 2, 0);
    sim_plan(rig->sim);
    ck_assert(has_route(rig, 0));
    while (sim_plan(rig->sim))
        slices++;
    ck_assert_int_le(slices, (CHARACTERS - 1) * (alone + 1));
    ck_assert_uint_eq(play_step(rig, 1)->mover_count, CHARACTERS);
    sim_rig_free(rig);
}
END_TEST

START_TEST(walkers_whose_way_closes_far_ahead_walk_on_until_their_search_has_its_turn) {
    SimRig *rig = maze();
    play_define(rig, "{'terrains': {'mud': {'cost': 3}}}");
    for (int who = 0; who < CHARACTERS; who++)
        walk_far(rig, who, 0);
    play_step(rig, 1);
    play_set_tiles(rig, SIDE - 1, SIDE - 1, 1, "mud");
    for (int step = 0; step < 5; step++) {
        sim_advance(rig->sim);
        Tick *tick = sim_finish_tick(rig->sim);
        ck_assert_uint_ge(tick->mover_count, CHARACTERS - 1);
        tick_free(tick);
    }
    ck_assert(sim_has_plans(rig->sim));
    while (sim_plan(rig->sim))
        continue;
    /* A new route counts its steps afresh. */
    ck_assert_uint_eq(rig->sim->actors.items[CHARACTERS - 1]->route.next, 0);
    sim_rig_free(rig);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, walkers_whose_way_closes_far_ahead_walk_on_until_their_search_has_its_turn);
    tcase_add_test(tests, one_who_keeps_asking_hardly_delays_another_long_walk);
    tcase_add_test(tests, repeating_one_intent_does_not_restart_its_search);
    tcase_add_test(tests, search_for_one_who_stopped_or_left_is_dropped);
    tcase_add_test(tests, short_walk_waits_for_no_long_one_and_all_long_ones_end);
}
