/* Speeds and costs: how far a walker gets. */
#include "unit/sim_rig.h"

enum { LENGTH = 60, START = 10 };

static SimRig *road(bool free_motion, double speed) {
    char grid[LENGTH + 2] = {[LENGTH] = '\n'};
    memset(grid, '.', LENGTH);
    SimRig *rig =
        sim_rig_new((RigPlan){.grid = grid,
                              .chunk_size = 32,
                              .rules = {.free_motion = free_motion},
                              .definitions = "{'terrains': {'mud': {'cost': 3}, 'tar': {'cost': 16}}}"});
    play_join(rig, "a", START, 0);
    play_command(rig, "a", "set_movement", "{'speed': %f}", speed);
    play_commit(rig);
    return rig;
}

static int32_t progress(const SimRig *rig) {
    return play_tile(rig, "a").x - START;
}

typedef enum { BY_ONE_INTENT, BY_MANY_INTENTS, BY_HOLDING, BY_PRESSING_AGAIN, WAY_COUNT } Way;

START_TEST(walker_covers_its_speed_over_the_cost_however_it_asks) {
    static const int32_t speeds[] = {100, 400, 1000, 1500, 2000, 2700};
    for (size_t i = 0; i < 2 * COUNT_OF(speeds); i++) {
        int32_t speed = speeds[i / 2], cost = i % 2 ? 3 : 1;
        SimRig *rig = road(false, speed / 1000.0);
        play_set_tiles(rig, 0, 0, LENGTH, cost == 3 ? "mud" : NULL);
        for (int32_t tick = 1; tick <= 16; tick++) {
            if (_i == BY_MANY_INTENTS || (_i == BY_ONE_INTENT && tick == 1))
                play_walk(rig, "a", LENGTH - 1 - tick % 2, 0);
            if (_i == BY_PRESSING_AGAIN)
                play_hold(rig, "a", 0, 0);
            if (_i == BY_PRESSING_AGAIN || (_i == BY_HOLDING && tick == 1))
                play_hold(rig, "a", 1, 0);
            play_commit(rig);
            play_step(rig, 1);
            ck_assert_int_eq(progress(rig), tick * speed / (1000 * cost));
        }
        sim_rig_free(rig);
    }
}
END_TEST

START_TEST(each_of_two_steps_in_a_tick_has_its_own_row_and_message) {
    SimRig *rig = road(false, 2);
    play_walk(rig, "a", 20, 0);
    const Tick *tick = play_step(rig, 2);
    ck_assert(tick->steps.count == 2 && play_count_changes(rig, CHANGE_MOVED) == 2 && tick->mover_count == 1);
    ck_assert(tick->moves.count == 1 && !tick->moves.items[0].is_plain_step);
    sim_rig_free(rig);
}
END_TEST

START_TEST(nothing_is_saved_up_while_standing_or_on_short_walks) {
    SimRig *rig = road(false, 8);
    play_set_tiles(rig, START + 6, 0, 1, "tar");
    play_step(rig, 20);
    for (int32_t x = 1; x <= 5; x++) {
        play_walk(rig, "a", START + x, 0);
        play_step(rig, 1);
    }
    play_walk(rig, "a", START + 6, 0);
    play_step(rig, 1);
    ck_assert_int_eq(progress(rig), 5);
    play_step(rig, 1);
    ck_assert_int_eq(progress(rig), 6);
    sim_rig_free(rig);
}
END_TEST

START_TEST(pushing_towards_a_dear_tile_buys_no_dash) {
    SimRig *rig = road(false, 1);
    play_set_tiles(rig, START - 1, 0, 1, "tar");
    play_walk(rig, "a", 0, 0);
    play_step(rig, 15);
    play_walk(rig, "a", LENGTH - 1, 0);
    play_step(rig, 3);
    ck_assert_int_eq(progress(rig), 3);
    sim_rig_free(rig);
}
END_TEST

START_TEST(tap_makes_one_step_at_any_speed) {
    SimRig *rig = road(false, _i ? 3 : 0.25);
    play_hold(rig, "a", 1, 0);
    play_hold(rig, "a", 0, 0);
    play_step(rig, 12);
    ck_assert_int_eq(progress(rig), 1);
    sim_rig_free(rig);
}
END_TEST

START_TEST(slow_walker_costs_one_record_for_each_step) {
    SimRig *rig = road(false, 0.25);
    play_walk(rig, "a", 30, 0);
    size_t records = 0;
    for (int step = 0; step < 40; step++) {
        const Tick *tick = play_step(rig, 1);
        ARRAY_EACH (change, &tick->changes)
            records += change->new_record;
    }
    ck_assert_int_eq(progress(rig), 10);
    ck_assert_uint_eq(records, 10);
    sim_rig_free(rig);
}
END_TEST

START_TEST(free_motion_multiplies_by_speed_and_divides_by_the_cost_beneath) {
    SimRig *rig = road(true, 5);
    play_set_tiles(rig, 0, 0, LENGTH, "mud");
    if (_i)
        play_hold(rig, "a", 1, 0);
    else
        play_walk(rig, "a", LENGTH - 1, 0);
    /* The first tick only steers. Each later one makes 4.8 * 5 / 3 = 8 pixels. */
    ck_assert_int_eq(play_step(rig, 11)->moves.items[0].position.x, (START * 16 + 8 + 80) * PIXEL);
    sim_rig_free(rig);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, walker_covers_its_speed_over_the_cost_however_it_asks, 0, WAY_COUNT);
    tcase_add_test(tests, each_of_two_steps_in_a_tick_has_its_own_row_and_message);
    tcase_add_test(tests, nothing_is_saved_up_while_standing_or_on_short_walks);
    tcase_add_test(tests, pushing_towards_a_dear_tile_buys_no_dash);
    tcase_add_loop_test(tests, tap_makes_one_step_at_any_speed, 0, 2);
    tcase_add_test(tests, slow_walker_costs_one_record_for_each_step);
    tcase_add_loop_test(tests, free_motion_multiplies_by_speed_and_divides_by_the_cost_beneath, 0, 2);
}
