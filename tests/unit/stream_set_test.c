/* Definitions, per-character states and limits. */
#include "stream/stream_channel.h"
#include "unit/stream_rig.h"

#include <stdio.h>

#define PER_CHARACTER "'rate': 10, 'fast': 20, 'per_character': true"

static StreamOutcome set_for_number(int number, const json_t *state) {
    char character_id[16];
    snprintf(character_id, sizeof character_id, "c%d", number);
    return rig_try(STREAM_SET_STATE, character_id, state);
}

START_TEST(per_character_state_reaches_that_character_alone) {
    rig_define(PER_CHARACTER);
    uint64_t start = rig.serial;
    rig_call(STREAM_SET_STATE, "ada", "1");
    rig_step(2);
    rig_call(STREAM_SET_STATE, "bob", "2");
    rig_step(10);
    rig_call(STREAM_CLEAR_STATE, "bob", NULL);
    ck_assert_str_eq(rig_visit("bob", start), "11:2");
    rig_step(1);
    ck_assert_str_eq(rig_heard(), "0:1 6:1");
    ck_assert_str_eq(rig_visit("bob", start), "12:null");
    ck_assert_str_eq(rig_visit("eve", 0), "");
}
END_TEST

START_TEST(fast_and_urgent_are_for_one_character_or_for_all) {
    rig_define(PER_CHARACTER);
    rig_call(STREAM_SET_FAST, "ada", "true");
    rig_call(STREAM_SET_FAST, "bob", "false");
    rig_step(1);
    rig_call(STREAM_SET_STATE, "ada", "1");
    rig_step(10);
    rig_call(STREAM_URGENT, "bob", NULL);
    rig_step(1);
    rig_call(STREAM_SET_FAST, NULL, "false");
    rig_call(STREAM_URGENT, NULL, NULL);
    rig_call(STREAM_SET_STATE, "ada", "2");
    rig_step(10);
    ck_assert_str_eq(rig_heard(), "1:1 4:1 12:2 18:2");
}
END_TEST

START_TEST(each_of_many_characters_keeps_its_own_clock) {
    enum { CHARACTERS = 300 };
    Random random = unit_random();
    rig_define(PER_CHARACTER);
    int started[CHARACTERS], expected = 0;
    for (int i = 0; i < CHARACTERS; i++)
        started[i] = (int)random_below(&random, 100);
    for (int step = 0; step < 200; step++) {
        for (int i = 0; i < CHARACTERS; i++) {
            if (step == started[i])
                ck_assert_int_eq(set_for_number(i, json_true()), STREAM_DONE);
            expected += step == started[i] || (step - started[i]) % 60 == 6;
        }
        rig_step(1);
        ck_assert_int_eq(rig.wakes, expected);
    }
}
END_TEST

START_TEST(states_of_absent_characters_are_dropped_in_time) {
    rig_define(PER_CHARACTER);
    const char *characters[] = {"ada", "bob", "eve"};
    for (size_t i = 0; i < COUNT_OF(characters); i++)
        rig_call(STREAM_SET_STATE, characters[i], "1");
    rig_step(1);
    rig_call(STREAM_CLEAR_STATE, "eve", NULL);
    rig_step((STREAM_UNUSED_SECONDS - 2) * 60);
    ck_assert_uint_eq(rig.set->characters.count, 3);
    rig_step(4 * 60);
    ck_assert_uint_eq(rig.set->characters.count, 1);
    ck_assert_str_ne(rig_visit("ada", 0), "");
}
END_TEST

START_TEST(state_set_after_a_long_silence_is_not_taken_for_old) {
    rig_define(PER_CHARACTER);
    rig.step += 2 * STREAM_UNUSED_SECONDS * 60;
    rig_call(STREAM_SET_STATE, "bob", "1");
    rig_step(100);
    ck_assert_str_ne(rig_visit("bob", 0), "");
}
END_TEST

START_TEST(number_of_states_is_limited_until_one_is_cleared) {
    rig_define(PER_CHARACTER);
    int count = 0;
    while (set_for_number(count, json_true()) == STREAM_DONE && count <= STREAM_MAX_STATES)
        count++;
    ck_assert_int_eq(count, STREAM_MAX_STATES);
    ck_assert_str_eq(rig.error.message, "the world already has 200000 states: clear some");
    rig_call(STREAM_CLEAR_STATE, "c5", NULL);
    rig_step(1);
    ck_assert_int_eq(set_for_number(count, json_true()), STREAM_DONE);
}
END_TEST

START_TEST(bytes_of_a_state_and_of_a_world_are_limited) {
    static char text[STREAM_MAX_STATE_BYTES];
    memset(text, 'a', sizeof text);
    json_t *largest = json_stringn(text, sizeof text - 2), *too_large = json_stringn(text, sizeof text - 1);
    rig_define(PER_CHARACTER);
    ck_assert_int_eq(set_for_number(0, too_large), STREAM_TOO_LARGE);
    int count = 0;
    for (; count < STREAM_MAX_TOTAL_BYTES / STREAM_MAX_STATE_BYTES; count++)
        ck_assert_int_eq(set_for_number(count, largest), STREAM_DONE);
    ck_assert_int_eq(set_for_number(count, largest), STREAM_FULL);
    ck_assert_int_eq(set_for_number(0, largest), STREAM_DONE);
    rig_define_all("[]");
    ck_assert_uint_eq(rig.set->state_bytes, 0);
    json_decref(largest);
    json_decref(too_large);
}
END_TEST

START_TEST(state_that_does_not_fit_is_refused_with_its_path) {
    json_t *vectors = json_load_file(VECTORS "/stream_refusals.json", 0, NULL), *vector;
    size_t i;
    json_array_foreach (json_object_get(vectors, "states"), i, vector) {
        json_t *definitions = json_pack("[{ss,si,si,sO}]", "name", "s", "index", 0, "rate", 1, "schema",
                                        json_object_get(vector, "schema"));
        ck_assert(stream_set_define(rig.set, definitions, &rig.error));
        ck_assert_int_eq(rig_try(STREAM_SET_STATE, NULL, json_object_get(vector, "state")), STREAM_INVALID);
        ck_assert_str_eq(rig.error.message, json_string_value(json_object_get(vector, "message")));
        json_decref(definitions);
    }
    ck_assert_uint_gt(i, 0);
    ck_assert(!stream_set_needs_steps(rig.set));
    json_decref(vectors);
}
END_TEST

START_TEST(call_must_suit_the_definition) {
    ck_assert_int_eq(rig_try(STREAM_URGENT, NULL, NULL), STREAM_UNKNOWN);
    rig_define("'rate': 10");
    ck_assert_int_eq(rig_try(STREAM_SET_FAST, NULL, json_true()), STREAM_INVALID);
    ck_assert_int_eq(rig_try(STREAM_SET_FAST, NULL, json_null()), STREAM_INVALID);
    ck_assert_int_eq(rig_try(STREAM_SET_STATE, "ada", json_true()), STREAM_INVALID);
    rig_define(PER_CHARACTER);
    ck_assert_int_eq(rig_try(STREAM_SET_STATE, NULL, json_true()), STREAM_INVALID);
    ck_assert_int_eq(rig_try(STREAM_SET_STATE, "", json_true()), STREAM_INVALID);
}
END_TEST

START_TEST(defining_again_keeps_the_state_and_takes_the_new_rate) {
    rig_define("'rate': 10, 'fast': 60");
    rig_move(1);
    rig_call(STREAM_SET_FAST, NULL, "true");
    rig_define("'rate': 20");
    rig_move(6);
    ck_assert_str_eq(rig_heard(), "0:0 3:3 6:6");
}
END_TEST

START_TEST(new_schema_clears_and_no_packet_comes_with_the_new_list) {
    rig_define("'rate': 10, 'schema': 'u8'");
    rig_move(1);
    rig_define("'rate': 10, 'schema': 'u16'");
    ck_assert_str_eq(rig_visit("bob", rig.serial), "0:list 0:null");
    rig_move(7);
    ck_assert_str_eq(rig_heard(), "0:0 1:list 1:1 7:7");
    ck_assert_int_eq(rig.packets, 2);
}
END_TEST

START_TEST(null_of_a_per_character_state_comes_before_the_shared_one) {
    rig_define(PER_CHARACTER);
    rig_call(STREAM_SET_STATE, "ada", "1");
    rig_step(1);
    rig_define("'rate': 10");
    rig_set("2");
    rig_step(1);
    ck_assert_str_eq(rig_heard(), "0:1 1:null 1:2");
}
END_TEST

START_TEST(snapshot_is_followed_by_current_states_and_any_later_list) {
    rig_define("'rate': 10");
    rig_move(1);
    uint64_t snapshot = stream_set_snapshot_serial(rig.set);
    ck_assert_str_eq(rig_visit("bob", snapshot), "0:0");
    rig_define("'rate': 10, 'schema': 'u8'");
    ck_assert_str_eq(rig_visit("bob", snapshot), "0:list");
}
END_TEST

START_TEST(list_follows_streams_that_move_or_go) {
    rig_define_all("[{'name': 's', 'index': 0, 'rate': 1}, {'name': 'b', 'index': 1, 'rate': 1}, "
                   "{'name': 'c', 'index': 2, 'rate': 1}]");
    rig_move(1);
    rig_define_all("[{'name': 'b', 'index': 0, 'rate': 1}, {'name': '\\'', 'index': 1, 'rate': 1}, "
                   "{'name': 'c', 'index': 254, 'rate': 1, 'schema': {'string': 3.0}}]");
    Buffer list = {0};
    stream_set_write_list(rig.set, &list);
    ck_assert_str_eq(buffer_text(&list), "[{\"name\":\"b\",\"index\":0,\"schema\":null},"
                                         "{\"name\":\"\\\"\",\"index\":1,\"schema\":null},"
                                         "{\"name\":\"c\",\"index\":254,\"schema\":{\"string\":3}}]");
    ck_assert(!stream_set_needs_steps(rig.set));
    buffer_free(&list);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, rig_start, rig_stop);
    tcase_add_test(tests, per_character_state_reaches_that_character_alone);
    tcase_add_test(tests, fast_and_urgent_are_for_one_character_or_for_all);
    tcase_add_test(tests, each_of_many_characters_keeps_its_own_clock);
    tcase_add_test(tests, states_of_absent_characters_are_dropped_in_time);
    tcase_add_test(tests, state_set_after_a_long_silence_is_not_taken_for_old);
    tcase_add_test(tests, number_of_states_is_limited_until_one_is_cleared);
    tcase_add_test(tests, bytes_of_a_state_and_of_a_world_are_limited);
    tcase_add_test(tests, state_that_does_not_fit_is_refused_with_its_path);
    tcase_add_test(tests, call_must_suit_the_definition);
    tcase_add_test(tests, defining_again_keeps_the_state_and_takes_the_new_rate);
    tcase_add_test(tests, new_schema_clears_and_no_packet_comes_with_the_new_list);
    tcase_add_test(tests, null_of_a_per_character_state_comes_before_the_shared_one);
    tcase_add_test(tests, snapshot_is_followed_by_current_states_and_any_later_list);
    tcase_add_test(tests, list_follows_streams_that_move_or_go);
}
