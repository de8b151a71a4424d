/* What each player knows: hidden characters, private state, results, and who may chat. */
#include "unit/sim_rig.h"

static const char HALL[] = "............\n"
                           "............\n";

static const Input HELLO = {.kind = INPUT_CHAT, .text = "\"hello\""};

START_TEST(hidden_character_leaves_no_trace_in_the_revisions) {
    SimRig *rig = sim_rig_new((RigPlan){.grid = HALL, .rules = {.free_motion = _i}});
    play_join(rig, "a", 0, 0);
    play_command(rig, "a", "set_hidden", "{'hidden': true}");
    int64_t revision = play_commit(rig)->highest_revision;
    ck_assert(play_change(rig, CHANGE_LEFT)->stays && rig->tick->rows.items[0].hidden);
    play_walk(rig, "a", 11, 0);
    play_input(rig, "a", HELLO);
    play_command(rig, "a", "rename", "{'display_name': 'Ghost'}");
    while (play_tile(rig, "a").x < 6) {
        const Tick *tick = play_step(rig, 1);
        ARRAY_EACH (change, &tick->changes)
            ck_assert(change->hidden);
    }
    ck_assert_int_eq(rig->tick->highest_revision, revision);
    sim_rig_free(rig);
}
END_TEST

START_TEST(character_that_is_shown_again_does_not_tell_where_it_was) {
    SimRig *rig = sim_rig_new((RigPlan){.grid = HALL, .chunk_size = 16});
    CharacterRow row = play_row("a", 0, 0);
    row.hidden = true;
    play_load(rig, row);
    play_commit(rig);
    ck_assert(play_change(rig, CHANGE_ENTERED)->hidden);
    play_walk(rig, "a", 11, 0);
    play_step(rig, 5);
    play_command(rig, "a", "set_hidden", "{'hidden': false}");
    play_commit(rig);
    const Change *entry = play_change(rig, CHANGE_ENTERED);
    ck_assert(entry->stays && !entry->hidden && entry->record.x == 5);
    play_step(rig, 6);
    ASSERT_AT(rig, "a", 11, 0);
    sim_rig_free(rig);
}
END_TEST

START_TEST(nobody_follows_chases_or_acts_on_a_hidden_character) {
    SimRig *rig = sim_rig_new((RigPlan){.grid = HALL});
    play_join(rig, "a", 6, 0);
    play_join(rig, "b", 0, 0);
    play_command(rig, NULL, "spawn_npc",
                 "{'npc_id': 'wolf', 'x': 11, 'y': 0, 'settings': {'behavior': 'chase'}}");
    play_command(rig, "b", "follow", "{'character_id': 'a'}");
    play_step(rig, 2);
    ASSERT_AT(rig, "wolf", 10, 0);
    play_command(rig, "a", "set_hidden", "{'hidden': true}");
    play_act(rig, "b", 1, "hit", "{'character_id': 'a'}");
    ck_assert_int_eq(play_commit(rig)->receipts.items[0].kind, RECEIPT_NOT_FOUND);
    play_step(rig, 10);
    ASSERT_AT(rig, "b", 2, 0);
    ASSERT_AT(rig, "wolf", 11, 0);
    ck_assert_uint_eq(play_count_events(rig, "{'type': 'walk_ended', 'who': 'b', 'status': 'blocked'}"), 1);
    sim_rig_free(rig);
}
END_TEST

START_TEST(private_state_and_results_write_no_row_and_follow_each_entry) {
    SimRig *rig = sim_rig_new((RigPlan){.grid = HALL});
    CharacterRow row = play_row("a", 0, 0);
    private_values_set(&row.private_values, "gold", "1");
    private_values_set(&row.private_values, "key", "true");
    action_results_add(&row.results, (ActionResult){7, 1, 930, "{}"});
    action_results_add(&row.results, (ActionResult){7, 2, 950, "{}"});
    play_load(rig, row);
    play_commit(rig);
    ck_assert(play_count_changes(rig, CHANGE_PRIVATE_STATE) == 2 &&
              play_count_changes(rig, CHANGE_ACTION_RESULT) == 1);

    play_command(rig, "a", "private_state", "{'key': 'gold', 'data': 2}");
    play_command(rig, "a", "private_state", "{'key': 'key', 'data': null}");
    play_command(rig, "a", "action_result", "{'token_no': 7, 'sequence': 2, 'data': {}}");
    play_command(rig, "a", "action_result", "{'token_no': 7, 'sequence': 3, 'data': {'result': 5}}");
    const Tick *tick = play_commit(rig);
    ck_assert(!tick->rows.count && !tick->events.count && !play_change(rig, CHANGE_PRIVATE_STATE)->restated);
    ck_assert_str_eq(change_second_text(play_text(rig, play_change(rig, CHANGE_PRIVATE_STATE))), "null");

    play_input(rig, "a", (Input){.kind = INPUT_LOGOUT});
    play_input(rig, "a", (Input){.kind = INPUT_ATTACH});
    play_commit(rig);
    ck_assert(play_count_changes(rig, CHANGE_PRIVATE_STATE) == 1 &&
              play_count_changes(rig, CHANGE_ACTION_RESULT) == 2);
    ck_assert_str_eq(change_second_text(play_text(rig, play_change(rig, CHANGE_PRIVATE_STATE))), "2");
    const Change *result = play_change(rig, CHANGE_ACTION_RESULT);
    ck_assert(result->restated && result->token_no == 7 && result->sequence == 3 &&
              result->result_time == 1000);
    ck_assert_str_eq(play_text(rig, result), "{\"result\":5}");
    sim_rig_free(rig);
}
END_TEST

START_TEST(kick_ends_a_walk_and_presence) {
    SimRig *rig = sim_rig_new((RigPlan){.grid = HALL});
    play_join(rig, "a", 0, 0);
    int64_t walk = play_command(rig, "a", "move", "{'x': 9, 'y': 0}"),
            kick = play_command(rig, "a", "kick", "{}");
    ck_assert(!play_commit(rig)->rows.items[0].present && sim_is_idle(rig->sim));
    ck_assert(play_has_outcome(rig, walk, "stopped") && play_has_outcome(rig, kick, "done"));
    sim_rig_free(rig);
}
END_TEST

static bool chat_is_heard(SimRig *rig) {
    play_input(rig, "a", HELLO);
    play_commit(rig);
    return play_count_changes(rig, CHANGE_CHAT) == 1;
}

START_TEST(mute_silences_until_its_time_or_its_end) {
    SimRig *rig = sim_rig_new((RigPlan){.grid = HALL});
    play_join(rig, "a", 0, 0);
    play_command(rig, "a", "mute", "{'until': 1010.5}");
    ck_assert(!chat_is_heard(rig) && rig->tick->rows.items[0].muted_until == 1010.5);
    sim_set_time(rig->sim, 1011);
    ck_assert(chat_is_heard(rig));
    play_command(rig, "a", "mute", "{'until': 2000}");
    play_command(rig, "a", "mute", "{'until': null}");
    ck_assert(chat_is_heard(rig));
    sim_rig_free(rig);
}
END_TEST

START_TEST(chat_is_open_logged_or_off) {
    SimRig *rig = sim_rig_new((RigPlan){.grid = HALL, .rules = {.chat = _i}});
    play_join(rig, "a", 0, 0);
    ck_assert(chat_is_heard(rig) == (_i != CHAT_OFF));
    ck_assert_uint_eq(play_count_events(rig, "{'type': 'chat', 'who': 'a', 'text': 'hello'}"),
                      _i == CHAT_LOGGED);
    sim_rig_free(rig);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, hidden_character_leaves_no_trace_in_the_revisions, 0, 2);
    tcase_add_test(tests, character_that_is_shown_again_does_not_tell_where_it_was);
    tcase_add_test(tests, nobody_follows_chases_or_acts_on_a_hidden_character);
    tcase_add_test(tests, private_state_and_results_write_no_row_and_follow_each_entry);
    tcase_add_test(tests, kick_ends_a_walk_and_presence);
    tcase_add_test(tests, mute_silences_until_its_time_or_its_end);
    tcase_add_loop_test(tests, chat_is_open_logged_or_off, CHAT_OPEN, CHAT_OFF + 1);
}
