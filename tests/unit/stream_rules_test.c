/* When a state is sent. Rate 10 is a beat every 6 steps. */
#include "unit/stream_rig.h"

#include <stdio.h>

static void come_to_rest(const char *settings, const char *state) {
    rig_define(settings);
    rig_set(state);
    rig_step(8);
    ck_assert_int_eq(rig.sends, 2);
    rig_heard();
}

START_TEST(change_is_followed_by_one_unchanged_send_then_keepalives) {
    rig_define("'rate': 10");
    rig_set("1");
    rig_step(130);
    ck_assert_str_eq(rig_heard(), "0:1 6:1 66:1 126:1");
    rig_set("2");
    rig_step(70);
    ck_assert_str_eq(rig_heard(), "132:2 138:2 198:2");
}
END_TEST

START_TEST(keepalive_is_rounded_up_to_whole_intervals) {
    come_to_rest("'rate': 10, 'keepalive': 0.25", "1");
    rig_step(40);
    ck_assert_str_eq(rig_heard(), "24:1 42:1");
}
END_TEST

START_TEST(setting_the_same_state_every_frame_sends_only_keepalives) {
    come_to_rest("'rate': 10", "{'a': 1, 'b': 2}");
    for (int i = 0; i < 120; i++) {
        rig_set("{'b': 2.0, 'a': 1}");
        rig_step(1);
    }
    ck_assert_str_eq(rig_heard(), "66:{\"a\":1,\"b\":2} 126:{\"a\":1,\"b\":2}");
}
END_TEST

START_TEST(slow_drift_adds_up_and_is_sent) {
    come_to_rest("'rate': 10, 'epsilon': 0.05", "0");
    const char *drift[] = {"0.02", "0.04", "0.06"};
    for (size_t i = 0; i < COUNT_OF(drift); i++) {
        rig_set(drift[i]);
        rig_step(6);
    }
    ck_assert_str_eq(rig_heard(), "24:0.06");
}
END_TEST

static const struct {
    const char *epsilon, *before, *after;
    bool changed;
} comparisons[] = {
    {"0.5", "[0, 0, 0]", "[0.5, -0.5, 0.5]", false},
    {"0.5", "[0, 0, 0]", "[0, 0, -0.51]", true},
    {"0.5", "{'a': {'b': 1e-7}}", "{'a': {'b': -0.25}}", false},
    {"0", "0.1", "0.10000000000000002", true},
    {"0", "0", "-0.0", false},
    {"0", "1e18", "1000000000000000000", false},
    {"0.5", "9007199254740992", "9007199254740993", true},
    {"9", "[true]", "[false]", true},
    {"9", "'1'", "'2'", true},
    {"9", "'\\'1'", "'\\'2'", true},
    {"9", "1", "'1'", true},
    {"9", "[1]", "[1, 1]", true},
    {"9", "[1, 1]", "[1]", true},
    {"9", "{'a1': 1}", "{'a2': 1}", true},
    {"9", "[0]", "[null]", true},
    {"9", "[]", "{}", true},
};

START_TEST(only_numbers_may_differ_and_each_by_epsilon) {
    char settings[64];
    snprintf(settings, sizeof settings, "'rate': 10, 'epsilon': %s", comparisons[_i].epsilon);
    come_to_rest(settings, comparisons[_i].before);
    rig_set(comparisons[_i].after);
    rig_step(30);
    ck_assert_int_eq(rig.sends, comparisons[_i].changed ? 4 : 2);
}
END_TEST

START_TEST(every_rate_is_kept_exactly) {
    char settings[32];
    snprintf(settings, sizeof settings, "'rate': %d", _i);
    rig_define(settings);
    rig.step += 86400 * 60;
    for (int second = 1; second <= 10; second++) {
        rig_move(60);
        ck_assert_int_eq(rig.sends, second * (_i < 60 ? _i : 60));
    }
}
END_TEST

START_TEST(least_rate_sends_only_the_first_state) {
    rig_define("'rate': 1e-320");
    rig_move(200);
    ck_assert_str_eq(rig_heard(), "0:0");
}
END_TEST

START_TEST(short_delay_is_made_up) {
    rig_define("'rate': 10");
    rig_move(5);
    rig.step += 4;
    rig_move(10);
    ck_assert_str_eq(rig_heard(), "0:0 9:9 12:12 18:18");
}
END_TEST

START_TEST(stall_longer_than_an_interval_starts_afresh_with_no_burst) {
    rig_define("'rate': 10");
    rig_move(1);
    rig.step += 10;
    rig_move(7);
    rig.step += 600;
    rig_move(7);
    ck_assert_str_eq(rig_heard(), "0:0 11:11 17:17 618:618 624:624");
}
END_TEST

START_TEST(urgent_sends_at_the_next_step_and_restarts_the_interval) {
    rig_define("'rate': 10");
    rig_move(2);
    rig_call(STREAM_URGENT, NULL, NULL);
    rig_move(13);
    ck_assert_str_eq(rig_heard(), "0:0 2:2 8:8 14:14");
}
END_TEST

START_TEST(urgent_sends_an_unchanged_state_once) {
    come_to_rest("'rate': 10", "1");
    rig_call(STREAM_URGENT, NULL, NULL);
    rig_step(61);
    ck_assert_str_eq(rig_heard(), "8:1 68:1");
}
END_TEST

START_TEST(fast_holds_until_it_is_switched_back) {
    rig_define("'rate': 10, 'fast': 20");
    rig_move(1);
    rig_call(STREAM_SET_FAST, NULL, "true");
    rig_move(9);
    rig_call(STREAM_SET_FAST, NULL, "false");
    rig_move(12);
    ck_assert_str_eq(rig_heard(), "0:0 3:3 6:6 9:9 15:15 21:21");
}
END_TEST

START_TEST(last_call_between_two_steps_wins) {
    rig_define("'rate': 10, 'fast': 20");
    for (int i = 0; i < 13; i++) {
        rig_set("-1");
        rig_call(STREAM_SET_FAST, NULL, "true");
        rig_call(STREAM_SET_FAST, NULL, "false");
        rig_call(STREAM_CLEAR_STATE, NULL, NULL);
        rig_move(1);
    }
    ck_assert_str_eq(rig_heard(), "0:0 6:6 12:12");
}
END_TEST

START_TEST(clear_is_one_null_and_nothing_follows) {
    come_to_rest("'rate': 10", "1");
    for (int i = 0; i < 2; i++) {
        rig_call(STREAM_CLEAR_STATE, NULL, NULL);
        rig_call(STREAM_URGENT, NULL, NULL);
        rig_step(200);
    }
    ck_assert_str_eq(rig_heard(), "8:null");
    ck_assert(!stream_set_needs_steps(rig.set));
    rig_set("1");
    rig_step(10);
    ck_assert_str_eq(rig_heard(), "408:1 414:1");
}
END_TEST

START_TEST(clear_of_a_state_never_sent_is_silent) {
    rig_define("'rate': 10");
    rig_set("1");
    rig_call(STREAM_CLEAR_STATE, NULL, NULL);
    rig_step(100);
    ck_assert_int_eq(rig.wakes, 0);
}
END_TEST

START_TEST(empty_list_is_sent_and_kept_alive) {
    rig_define("'rate': 10");
    rig_set("[]");
    rig_step(70);
    ck_assert_str_eq(rig_heard(), "0:[] 6:[] 66:[]");
}
END_TEST

START_TEST(newcomer_gets_the_current_state_and_no_null) {
    come_to_rest("'rate': 10", "1");
    ck_assert_str_eq(rig_visit("bob", 0), "7:1");
    rig_set("2");
    ck_assert_str_eq(rig_visit("bob", 0), "7:2");
    rig_call(STREAM_CLEAR_STATE, NULL, NULL);
    rig_step(1);
    ck_assert_str_eq(rig_visit("bob", 0), "");
}
END_TEST

START_TEST(change_that_only_a_newcomer_saw_is_undone_at_the_next_beat) {
    come_to_rest("'rate': 10", "1");
    rig_set("2");
    rig_visit("bob", 0);
    rig_set("1");
    rig_step(5);
    ck_assert_str_eq(rig_heard(), "12:1");
}
END_TEST

START_TEST(slow_client_gets_only_the_newest) {
    rig_define("'rate': 10");
    uint64_t before = rig.serial;
    rig_move(20);
    ck_assert_str_eq(rig_visit("bob", before), "19:18");
    ck_assert_str_eq(rig_visit("bob", stream_set_serial(rig.set)), "");
}
END_TEST

START_TEST(server_time_holds_when_the_wall_clock_is_set_back) {
    rig_define("'rate': 10, 'schema': 'u8'");
    rig_move(7);
    ck_assert_double_eq(rig.server_time, 1800000000.1);
    rig.unix_start -= 3600;
    rig_move(6);
    ck_assert_int_eq(rig.sends, 3);
    ck_assert_double_eq(rig.server_time, 1800000000.1);
    ck_assert_int_eq(rig.packets, 2);
}
END_TEST

START_TEST(send_too_old_for_its_stamp_is_not_a_packet) {
    come_to_rest("'rate': 10, 'keepalive': 100, 'schema': 'u8'", "1");
    rig_step(40 * 60);
    ck_assert_str_eq(rig_visit("bob", rig.serial - 1), "2407:1");
    ck_assert_int_eq(rig.packets, 2);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, rig_start, rig_stop);
    tcase_add_test(tests, change_is_followed_by_one_unchanged_send_then_keepalives);
    tcase_add_test(tests, keepalive_is_rounded_up_to_whole_intervals);
    tcase_add_test(tests, setting_the_same_state_every_frame_sends_only_keepalives);
    tcase_add_test(tests, slow_drift_adds_up_and_is_sent);
    tcase_add_loop_test(tests, only_numbers_may_differ_and_each_by_epsilon, 0, COUNT_OF(comparisons));
    tcase_add_loop_test(tests, every_rate_is_kept_exactly, 1, 63);
    tcase_add_test(tests, least_rate_sends_only_the_first_state);
    tcase_add_test(tests, short_delay_is_made_up);
    tcase_add_test(tests, stall_longer_than_an_interval_starts_afresh_with_no_burst);
    tcase_add_test(tests, urgent_sends_at_the_next_step_and_restarts_the_interval);
    tcase_add_test(tests, urgent_sends_an_unchanged_state_once);
    tcase_add_test(tests, fast_holds_until_it_is_switched_back);
    tcase_add_test(tests, last_call_between_two_steps_wins);
    tcase_add_test(tests, clear_is_one_null_and_nothing_follows);
    tcase_add_test(tests, clear_of_a_state_never_sent_is_silent);
    tcase_add_test(tests, empty_list_is_sent_and_kept_alive);
    tcase_add_test(tests, newcomer_gets_the_current_state_and_no_null);
    tcase_add_test(tests, change_that_only_a_newcomer_saw_is_undone_at_the_next_beat);
    tcase_add_test(tests, slow_client_gets_only_the_newest);
    tcase_add_test(tests, server_time_holds_when_the_wall_clock_is_set_back);
    tcase_add_test(tests, send_too_old_for_its_stamp_is_not_a_packet);
}
