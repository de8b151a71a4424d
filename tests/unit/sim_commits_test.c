/* Commits between steps, and when a world has nothing left to do. */
#include "unit/sim_rig.h"

static const char HALL[] = "............\n"
                           "............\n";

START_TEST(commit_between_steps_keeps_the_number_and_moves_nobody) {
    SimRig *rig = sim_rig_new((RigPlan){.grid = HALL, .rules = {.free_motion = _i}});
    ck_assert(rig->tick->is_step && rig->tick->number == 1);
    play_join(rig, "a", 0, 0);
    play_walk(rig, "a", 11, 0);
    ck_assert_int_eq(play_step(rig, 3)->number, 4);
    const Tick *tick = play_commit(rig);
    ck_assert(!tick->is_step && tick->number == 4 && tick_is_empty(tick) && tick->present_count == 1);
    tick = play_step(rig, 1);
    ck_assert(tick->is_step && tick->number == 5 && tick->mover_count == 1);
    sim_rig_free(rig);
}
END_TEST

START_TEST(commit_between_steps_holds_earlier_inputs_and_only_those_who_changed) {
    SimRig *rig = sim_rig_new((RigPlan){.grid = HALL});
    play_join(rig, "a", 0, 0);
    play_join(rig, "b", 0, 1);
    play_walk(rig, "b", 11, 1);
    play_step(rig, 2);
    play_input(rig, "a", (Input){.kind = INPUT_INTENT, .requested = {5, 0}, .token_no = 3, .sequence = 9});
    const Tick *tick = play_commit(rig);
    ck_assert(tick->rows.count == 1 && !tick->moves.count && !tick->changes.count);
    ck_assert(tick->rows.items[0].last_sequence == 9 && tick->rows.items[0].destination.x == 5);
    ck_assert_int_eq(tick->last_input_number, rig->input_count);
    sim_rig_free(rig);
}
END_TEST

START_TEST(stop_between_steps_takes_back_the_moving_record) {
    SimRig *rig = sim_rig_new((RigPlan){.grid = HALL});
    play_join(rig, "a", 0, 0);
    play_walk(rig, "a", 11, 0);
    play_step(rig, 2);
    play_command(rig, "a", "stop", "{}");
    const Tick *tick = play_commit(rig);
    const Change *move = play_change(rig, CHANGE_MOVED);
    ck_assert(move->new_record && move->record.tick == tick->number && move->record.x == 2);
    ck_assert(tick_is_empty(play_step(rig, 1)));
    sim_rig_free(rig);
}
END_TEST

START_TEST(only_what_should_not_wait_wants_a_commit) {
    SimRig *rig = sim_rig_new((RigPlan){.grid = HALL});
    play_join(rig, "a", 0, 0);
    play_walk(rig, "a", 5, 0);
    play_hold(rig, "a", 1, 0);
    play_input(rig, "a", (Input){.kind = INPUT_STOP});
    ck_assert(!sim_wants_commit(rig->sim));
    const Input urgent[] = {{.kind = INPUT_CHAT, .text = "\"hi\""},
                            {.kind = INPUT_ACTION, .text = "\"name\":\"wave\""},
                            {.kind = INPUT_ATTACH}};
    for (size_t i = 0; i < COUNT_OF(urgent); i++) {
        play_input(rig, "a", urgent[i]);
        ck_assert(sim_wants_commit(rig->sim));
        play_commit(rig);
        ck_assert(!sim_wants_commit(rig->sim));
    }
    play_command(rig, "a", "move", "{'x': 99, 'y': 0}");
    ck_assert(sim_wants_commit(rig->sim));
    sim_rig_free(rig);
}
END_TEST

START_TEST(absent_character_is_dropped_by_the_next_commit) {
    SimRig *rig = sim_rig_new((RigPlan){.grid = HALL});
    CharacterRow row = play_row("a", 1, 1);
    row.present = false;
    play_load(rig, row);
    ck_assert(tick_is_empty(play_commit(rig)));
    ck_assert(!sim_has_character(rig->sim, play_number_of("a")));
    sim_rig_free(rig);
}
END_TEST

START_TEST(only_a_created_world_says_that_its_last_character_has_gone) {
    SimRig *rig = sim_rig_new((RigPlan){.grid = HALL, .rules = {.is_created = _i}});
    ck_assert(sim_is_idle(rig->sim));
    play_join(rig, "a", 0, 0);
    play_join(rig, "b", 0, 1);
    play_input(rig, "a", (Input){.kind = INPUT_LOGOUT});
    play_step(rig, 1);
    ck_assert(!sim_is_idle(rig->sim) && !play_count_events(rig, "{'type': 'world_empty'}"));
    play_command(rig, "b", "teleport", "{'x': 0, 'y': 0, 'world': 'unheard_of'}");
    ck_assert(!sim_is_idle(rig->sim));
    ck_assert_str_eq(play_commit(rig)->transfers.items[0].world, "unheard_of");
    play_step(rig, 3);
    ck_assert(sim_is_idle(rig->sim));
    ck_assert_uint_eq(play_count_events(rig, "{'type': 'world_empty', 'who': ''}"), _i);
    sim_rig_free(rig);
}
END_TEST

START_TEST(timer_raises_its_event_and_no_outcome) {
    SimRig *rig = sim_rig_new((RigPlan){.grid = HALL});
    play_command(rig, NULL, "timer", "{'timer_id': 'dawn', 'data': [1]}");
    play_command(rig, NULL, "reload", "{}");
    play_command(rig, "z", "private_state", "{'key': 'gone', 'data': 1}");
    const Tick *tick = play_commit(rig);
    ck_assert(tick->commands.count == 3 && tick->events.count == 1);
    ck_assert_uint_eq(play_count_events(rig, "{'type': 'timer', 'timer_id': 'dawn', 'data': [1]}"), 1);
    sim_rig_free(rig);
}
END_TEST

START_TEST(portals_name_the_worlds_to_look_up_and_keep_within_a_copy) {
    SimRig *rig = sim_rig_new((RigPlan){
        .grid = HALL,
        .rules = {.is_created = true, .template_name = "crypt"},
        .objects = {{OBJECT_PORTAL, "stairs", {1, 0, 1, 1}, "{'world': 'crypt', 'tile_x': 6, 'tile_y': 0}"},
                    {OBJECT_PORTAL, "exit", {7, 0, 1, 1}, "{'world': 'town'}"},
                    {OBJECT_PORTAL, "other_exit", {9, 0, 1, 1}, "{'world': 'town'}"}}});
    ck_assert_uint_eq(sim_portal_world_count(rig->sim), 1);
    ck_assert_str_eq(sim_portal_world(rig->sim, 0), "town");
    sim_add_world(rig->sim, "town");
    sim_forget_worlds(rig->sim);
    play_join(rig, "a", 0, 0);
    play_hold(rig, "a", 1, 0);
    play_step(rig, 3);
    ASSERT_AT(rig, "a", 8, 0);
    ck_assert_uint_eq(play_count_events(rig, "{'type': 'portal_used', 'to_world': 'test'}"), 1);
    sim_add_world(rig->sim, "town");
    ck_assert_uint_eq(play_step(rig, 1)->transfers.count, 1);
    sim_rig_free(rig);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, commit_between_steps_keeps_the_number_and_moves_nobody, 0, 2);
    tcase_add_test(tests, commit_between_steps_holds_earlier_inputs_and_only_those_who_changed);
    tcase_add_test(tests, stop_between_steps_takes_back_the_moving_record);
    tcase_add_test(tests, only_what_should_not_wait_wants_a_commit);
    tcase_add_test(tests, absent_character_is_dropped_by_the_next_commit);
    tcase_add_loop_test(tests, only_a_created_world_says_that_its_last_character_has_gone, 0, 2);
    tcase_add_test(tests, timer_raises_its_event_and_no_outcome);
    tcase_add_test(tests, portals_name_the_worlds_to_look_up_and_keep_within_a_copy);
}
