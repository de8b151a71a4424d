/* Actions: their reach, their sight, their cooldowns and their sequences. */
#include "unit/sim_rig.h"

static SimRig *yard(bool free_motion) {
    SimRig *rig = sim_rig_new((RigPlan){
        .grid = "............\n"
                "......#.....\n"
                "......#..###\n"
                "......#..#.#\n"
                ".........###\n",
        .rules = {.free_motion = free_motion},
        .objects = {{OBJECT_OTHER, "table", {2, 3, 3, 2}, NULL}, {OBJECT_DOOR, "door", {3, 0, 1, 1}, NULL}},
        .definitions = "{'actions': {'hit': {'cooldown_ms': 500}, 'throw': {'reach': 3}, 'sit': {'reach': 0},"
                       " 'shoot': {'reach': 5, 'needs_sight': true}}}"});
    play_join(rig, "a", 0, 2);
    return rig;
}

static Receipt only_receipt(const Tick *tick) {
    ck_assert_uint_eq(tick->receipts.count, 1);
    return tick->receipts.items[0];
}

static Receipt await_receipt(SimRig *rig) {
    play_commit(rig);
    for (int step = 0; step < 200 && !rig->tick->receipts.count; step++)
        play_step(rig, 1);
    return only_receipt(rig->tick);
}

START_TEST(action_in_reach_happens_at_once_and_names_its_sender) {
    SimRig *rig = yard(false);
    play_join(rig, "b", 2, 1);
    play_act(rig, "a", 4, "throw", "{'character_id': 'b'}");
    ck_assert(!sim_has_plans(rig->sim));
    const Tick *tick = play_commit(rig);
    ck_assert(only_receipt(tick).kind == RECEIPT_DONE && !tick->changes.count && tick->events.count == 1);
    ck_assert(tick->events.items[0].token_no == 7 && tick->events.items[0].sequence == 4);
    ck_assert_int_eq(tick->rows.items[0].last_sequence, 4);
    ck_assert_uint_eq(play_count_events(rig, "{'name': 'throw', 'target_tile_x': 2, 'target_tile_y': 1}"), 1);
    sim_rig_free(rig);
}
END_TEST

START_TEST(undefined_action_walks_beside_its_target_and_has_nothing_new) {
    SimRig *rig = yard(false);
    play_join(rig, "b", 4, 2);
    play_act(rig, "a", 1, "greet", "{'character_id': 'b'}");
    ck_assert_int_eq(await_receipt(rig).kind, RECEIPT_DONE);
    ASSERT_AT(rig, "a", 3, 2);
    ck_assert_int_eq(rig->tick->events.items[rig->tick->events.count - 1].token_no, 0);
    ck_assert(play_count_events(rig, "{'name': 'greet'}") == 1 &&
              !play_count_events(rig, "{'target_tile_x': 4}"));
    sim_rig_free(rig);
}
END_TEST

START_TEST(action_walks_to_the_nearest_tile_in_reach) {
    static const struct {
        const char *name, *target;
        Tile end;
    } cases[] = {
        {"throw", "{'world_tile_x': 6, 'world_tile_y': 2}", {3, 2}}, /* A wall. */
        {"hit", "{'world_tile_x': 6, 'world_tile_y': 2}", {5, 2}},
        {"mine", "{'world_tile_x': 6, 'world_tile_y': 2}", {5, 2}},
        {"throw", "{'world_tile_x': 10, 'world_tile_y': 3}", {7, 3}}, /* Sealed off. */
        {"sit", "{'prop_id': 'stool'}", {4, 0}},
        {"throw", "{'object': 'table'}", {0, 2}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        SimRig *rig = yard(_i);
        play_command(rig, NULL, "prop", "{'prop_id': 'stool', 'x': 4, 'y': 0}");
        play_act(rig, "a", 1, cases[i].name, cases[i].target);
        ck_assert_int_eq(await_receipt(rig).kind, RECEIPT_DONE);
        Tile end = play_tile(rig, "a");
        ck_assert_msg(tile_equal(end, cases[i].end) || (i == 3 && tile_equal(end, (Tile){8, 4})),
                      "case %zu ends at %d,%d", i, end.x, end.y);
        sim_rig_free(rig);
    }
}
END_TEST

START_TEST(action_that_needs_sight_goes_round_a_wall) {
    SimRig *rig = yard(_i);
    play_join(rig, "b", 7, 2);
    play_act(rig, "a", 1, "shoot", "{'character_id': 'b'}");
    ck_assert_int_eq(await_receipt(rig).kind, RECEIPT_DONE);
    ck_assert_int_eq(play_tile(rig, "a").x, 7);
    play_act(rig, "a", 2, "shoot", "{'world_tile_x': 10, 'world_tile_y': 3}");
    ck_assert_int_eq(await_receipt(rig).kind, RECEIPT_BLOCKED);
    sim_rig_free(rig);
}
END_TEST

START_TEST(locked_door_blocks_sight) {
    SimRig *rig = yard(false);
    play_join(rig, "b", 2, 0);
    play_command(rig, NULL, "lock", "{'name': 'door', 'locked': %s}", _i ? "true" : "false");
    play_act(rig, "b", 1, "shoot", "{'world_tile_x': 4, 'world_tile_y': 0}");
    ck_assert_uint_eq(play_commit(rig)->receipts.count, !_i);
    sim_rig_free(rig);
}
END_TEST

START_TEST(action_whose_prop_is_taken_is_blocked_and_gives_its_sequence_back) {
    SimRig *rig = yard(false);
    play_command(rig, NULL, "prop", "{'prop_id': 'coin', 'x': 11, 'y': 0}");
    play_act(rig, "a", 1, "wave", NULL);
    play_act(rig, "a", 2, "hit", "{'prop_id': 'coin'}");
    ck_assert_int_eq(play_step(rig, 1)->rows.items[0].action_sequence, 2);
    play_command(rig, NULL, "prop_removed", "{'prop_id': 'coin'}");
    ck_assert_int_eq(await_receipt(rig).kind, RECEIPT_BLOCKED);
    const CharacterRow *row = &rig->tick->rows.items[0];
    ck_assert(row->last_sequence == 1 && row->action_sequence == SEQUENCE_NONE && !row->cooldowns.count);
    play_act(rig, "a", 2, "hit", "{'prop_id': 'coin'}");
    ck_assert_int_eq(await_receipt(rig).kind, RECEIPT_NOT_FOUND);
    sim_rig_free(rig);
}
END_TEST

START_TEST(action_outlasts_a_restart_and_its_repeat_waits_for_its_end) {
    SimRig *before = yard(false), *after = yard(false);
    play_join(before, "b", 0, 0);
    play_act(before, "b", 5, "throw", "{'world_tile_x': 11, 'world_tile_y': 0}");
    sim_add_character(after->sim, &play_commit(before)->rows.items[0]);
    after->input_count = 40;
    play_act(after, "b", 5, "throw", "{'world_tile_x': 11, 'world_tile_y': 0}");
    Receipt receipt = await_receipt(after);
    ck_assert(receipt.kind == RECEIPT_DONE && receipt.input_number == 41 && receipt.sequence == 5);
    ASSERT_AT(after, "b", 8, 0);
    play_act(after, "b", 5, "throw", NULL);
    ck_assert_int_eq(await_receipt(after).kind, RECEIPT_DONE);
    ck_assert_uint_eq(play_count_events(after, "{'name': 'throw', 'target_tile_x': 11}"), 1);
    ck_assert_uint_eq(play_count_events(after, "{'name': 'throw'}"), 1);
    sim_rig_free(before);
    sim_rig_free(after);
}
END_TEST

START_TEST(cooldown_refuses_an_action_with_no_event_and_no_sequence) {
    SimRig *rig = yard(false);
    play_act(rig, "a", 1, "hit", NULL);
    const Tick *tick = play_commit(rig);
    ck_assert(tick->cooldown_writes.count == 1 && tick->cooldown_writes.items[0].until == 1000.5);
    sim_set_time(rig->sim, 1000.25);
    play_act(rig, "a", 2, "hit", NULL);
    Receipt receipt = only_receipt(tick = play_commit(rig));
    ck_assert(receipt.kind == RECEIPT_COOLING_DOWN && receipt.retry_after_ms == 250);
    ck_assert(!tick->events.count && !tick->rows.count);
    sim_set_time(rig->sim, 1000.5);
    play_act(rig, "a", 2, "hit", NULL);
    play_commit(rig);
    ck_assert_uint_eq(play_count_events(rig, "{'name': 'hit'}"), 2);
    sim_rig_free(rig);
}
END_TEST

START_TEST(cooldown_is_loaded_and_is_checked_again_when_a_walk_ends) {
    SimRig *rig = yard(false);
    CharacterRow row = play_row("b", 0, 0);
    cooldowns_set(&row.cooldowns, "hit", 1001);
    play_load(rig, row);
    play_act(rig, "b", 1, "hit", NULL);
    ck_assert_int_eq(await_receipt(rig).retry_after_ms, 1000);
    play_act(rig, "a", 1, "hit", "{'world_tile_x': 5, 'world_tile_y': 2}");
    play_act(rig, "a", 2, "hit", NULL);
    play_commit(rig);
    ck_assert_int_eq(await_receipt(rig).kind, RECEIPT_COOLING_DOWN);
    ck_assert_uint_eq(play_count_events(rig, "{'name': 'hit'}"), 1);
    sim_rig_free(rig);
}
END_TEST

START_TEST(refusal_ends_its_own_cooldown_but_not_a_later_one) {
    static const char refusal[] =
        "{'name': 'hit', 'ends_cooldown': true, 'cooldown_until': %f, 'token_no': 7, 'data': {}}";
    SimRig *rig = yard(false);
    play_act(rig, "a", 1, "hit", NULL);
    play_commit(rig);
    play_command(rig, "a", "action_result", refusal, 1000.1);
    ck_assert_uint_eq(play_commit(rig)->cooldown_writes.count, 0);
    play_command(rig, "a", "action_result", refusal, 1000.51);
    play_act(rig, "a", 2, "hit", NULL);
    play_command(rig, "a", "action_result", refusal, 1000.51);
    const Tick *tick = play_commit(rig);
    ck_assert(only_receipt(tick).kind == RECEIPT_DONE && tick->events.count == 1);
    ck_assert(tick->cooldown_writes.count == 1 && tick->cooldown_writes.items[0].until == 0);
    sim_rig_free(rig);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, action_in_reach_happens_at_once_and_names_its_sender);
    tcase_add_test(tests, undefined_action_walks_beside_its_target_and_has_nothing_new);
    tcase_add_loop_test(tests, action_walks_to_the_nearest_tile_in_reach, 0, 2);
    tcase_add_loop_test(tests, action_that_needs_sight_goes_round_a_wall, 0, 2);
    tcase_add_loop_test(tests, locked_door_blocks_sight, 0, 2);
    tcase_add_test(tests, action_whose_prop_is_taken_is_blocked_and_gives_its_sequence_back);
    tcase_add_test(tests, action_outlasts_a_restart_and_its_repeat_waits_for_its_end);
    tcase_add_test(tests, cooldown_refuses_an_action_with_no_event_and_no_sequence);
    tcase_add_test(tests, cooldown_is_loaded_and_is_checked_again_when_a_walk_ends);
    tcase_add_test(tests, refusal_ends_its_own_cooldown_but_not_a_later_one);
}
