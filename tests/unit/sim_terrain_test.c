/* Changed tiles, props and ways of moving. */
#include "sim/state.h"
#include "unit/sim_rig.h"

static const char DEFINITIONS[] = "{'terrains': {'mud': {'cost': 3}, 'water': {'solid': true}},"
                                  " 'movements': {'boat': {'costs': {'water': 1, 'open': null}}}}";

static const char FIELD[] = "............\n"
                            "............\n"
                            "............\n";

static SimRig *field(bool free_motion) {
    SimRig *rig = sim_rig_new(
        (RigPlan){.grid = FIELD, .rules = {.free_motion = free_motion}, .definitions = DEFINITIONS});
    play_join(rig, "a", 0, 0);
    return rig;
}

START_TEST(tiles_are_told_once_for_each_map_and_only_if_they_changed) {
    SimRig *rig = field(false);
    play_set_tiles(rig, 2, 1, 4, "mud");
    play_set_tiles(rig, -5, 2, 7, "water");
    play_set_tiles(rig, 3, 1, 1, NULL);
    play_set_tiles(rig, 8, 0, 1000000000, "open");
    const Tick *tick = play_commit(rig);
    ck_assert(play_count_changes(rig, CHANGE_TILES) == 2 && tick->tile_runs.count == 4 &&
              !tick->events.count);
    ChangedTileList told = {0};
    landscape_list_changes(rig->watcher.landscape, (Rect){0, 0, 12, 3}, &told);
    ck_assert_uint_eq(told.count, 5);
    ARRAY_FREE(&told);
    sim_rig_free(rig);
}
END_TEST

START_TEST(walk_goes_round_a_new_wall_or_mud_and_loses_no_tick) {
    SimRig *rig = field(false);
    play_walk(rig, "a", 11, 0);
    play_step(rig, 2);
    play_set_tiles(rig, _i ? 6 : 3, 0, 2, _i ? "mud" : "solid");
    play_commit(rig);
    play_step(rig, 11);
    ASSERT_AT(rig, "a", 11, 0);
    ck_assert_uint_eq(play_count_events(rig, "{'type': 'walk_ended', 'status': 'reached'}"), 1);
    sim_rig_free(rig);
}
END_TEST

START_TEST(walk_whose_target_is_sealed_off_ends_at_the_next_step) {
    SimRig *rig = field(_i);
    int64_t walk = play_command(rig, "a", "move", "{'x': 11, 'y': 0}");
    play_step(rig, 2);
    for (int32_t y = 0; y < 3; y++)
        play_set_tiles(rig, 9, y, 1, "solid");
    play_step(rig, 1);
    ck_assert(play_has_outcome(rig, walk, "blocked"));
    sim_rig_free(rig);
}
END_TEST

START_TEST(wall_on_the_step_that_a_new_intent_keeps_does_not_end_its_walk) {
    SimRig *rig = field(_i);
    play_walk(rig, "a", 11, 0);
    play_step(rig, 1);
    int64_t walk = play_command(rig, "a", "move", "{'x': 11, 'y': 2}");
    const Route *route = &rig->sim->actors.items[0]->route;
    ck_assert_uint_eq(route_left(route), 1);
    play_set_tiles(rig, route->goal.x, route->goal.y, 1, "solid");
    play_step(rig, 100);
    ck_assert(play_has_outcome(rig, walk, "reached"));
    sim_rig_free(rig);
}
END_TEST

START_TEST(only_walks_that_a_change_touches_are_planned_again) {
    SimRig *rig = field(false);
    play_join(rig, "b", 0, 2);
    play_walk(rig, "a", 11, 0);
    play_walk(rig, "b", 11, 2);
    play_step(rig, 3);
    play_set_tiles(rig, 8, 2, 1, "solid");
    play_step(rig, 1);
    /* A new route counts its steps afresh. */
    ck_assert_uint_eq(rig->sim->actors.items[0]->route.next, 4);
    ck_assert_uint_eq(rig->sim->actors.items[1]->route.next, 1);
    sim_rig_free(rig);
}
END_TEST

START_TEST(whoever_is_built_over_moves_aside_in_the_same_commit_and_walks_on) {
    SimRig *rig = field(_i);
    play_command(rig, NULL, "spawn_npc", "{'npc_id': 'cat', 'x': 1, 'y': 0, 'settings': {}}");
    int64_t walk = play_command(rig, "a", "move", "{'x': 11, 'y': 0}");
    play_set_tiles(rig, 0, 0, 3, "solid");
    ck_assert_int_eq(play_commit(rig)->steps.items[0].kind, STEP_TELEPORTED);
    ASSERT_AT(rig, "a", 0, 1);
    ASSERT_AT(rig, "cat", 1, 1);
    play_step(rig, 60);
    ck_assert(play_has_outcome(rig, walk, "reached"));
    sim_rig_free(rig);
}
END_TEST

START_TEST(nobody_moves_for_a_change_that_its_batch_undoes_or_with_nowhere_to_go) {
    SimRig *rig = field(false);
    play_set_tiles(rig, 0, 0, 1, "solid");
    play_set_tiles(rig, 0, 0, 1, "mud");
    play_commit(rig);
    play_command(rig, "a", "set_movement", "{'movement': 'boat'}");
    play_set_tiles(rig, 0, 0, 1, NULL);
    ck_assert_uint_eq(play_commit(rig)->steps.count, 0);
    ASSERT_AT(rig, "a", 0, 0);
    sim_rig_free(rig);
}
END_TEST

START_TEST(absent_character_is_moved_only_on_its_return) {
    SimRig *rig = field(false);
    play_set_tiles(rig, 4, 0, 3, "solid");
    for (int returns = 0; returns < 2; returns++) {
        CharacterRow row = play_row("b", 5, 0);
        row.present = false;
        play_load(rig, row);
        if (returns)
            play_input(rig, "b", (Input){.kind = INPUT_ATTACH});
        ck_assert_uint_eq(play_commit(rig)->steps.count, returns);
    }
    ASSERT_AT(rig, "b", 5, 1);
    sim_rig_free(rig);
}
END_TEST

START_TEST(new_wall_pushes_nobody_into_a_locked_area) {
    SimRig *rig = sim_rig_new(
        (RigPlan){.grid = ".....\n", .objects = {{OBJECT_AREA, "vault", {0, 0, 1, 1}, "{'locked': true}"}}});
    play_join(rig, "a", 1, 0);
    play_set_tiles(rig, 1, 0, 3, "solid");
    play_commit(rig);
    ASSERT_AT(rig, "a", 4, 0);
    sim_rig_free(rig);
}
END_TEST

START_TEST(hitbox_that_a_new_wall_overlaps_is_pushed_out) {
    SimRig *rig = field(true);
    play_hold(rig, "a", 1, 0);
    play_hold(rig, "a", 0, 0);
    play_step(rig, 3);
    play_set_tiles(rig, 1, 0, 1, "solid");
    ck_assert_int_eq(play_commit(rig)->moves.items[0].position.x, 8 * PIXEL);
    play_hold(rig, "a", 1, 0);
    play_step(rig, 10);
    ASSERT_AT(rig, "a", 0, 0);
    sim_rig_free(rig);
}
END_TEST

START_TEST(boat_is_put_on_water_and_keeps_to_it) {
    SimRig *rig = field(_i);
    play_set_tiles(rig, 0, 2, 9, "water");
    play_command(rig, "a", "set_movement", "{'movement': 'boat', 'speed': 1.25}");
    const CharacterRow *row = &play_commit(rig)->rows.items[0];
    ck_assert(row->profile_changed);
    ck_assert_str_eq(row->profile->about_json,
                     "\"display_name\":\"a\",\"movement\":\"boat\",\"speed\":1.25,\"metadata\":{}");
    ASSERT_AT(rig, "a", 0, 2);
    play_command(rig, "a", "rename", "{'display_name': 'Captain'}");
    int64_t voyage = play_command(rig, "a", "move", "{'x': 11, 'y': 0, 'nearest': true}");
    play_step(rig, 40);
    ASSERT_AT(rig, "a", 8, 2);
    ck_assert(play_has_outcome(rig, voyage, "partial"));
    sim_rig_free(rig);
}
END_TEST

START_TEST(new_definition_moves_those_who_stand_on_it_and_turns_walks) {
    SimRig *rig = field(false);
    play_join(rig, "b", 5, 0);
    play_set_tiles(rig, 4, 0, 3, "grass");
    play_walk(rig, "a", 11, 0);
    play_step(rig, 1);
    for (size_t repeats = 0; repeats < 2; repeats++) {
        play_define(rig, "{'terrains': {'grass': {'solid': true}}}");
        play_commit(rig);
        ck_assert_uint_eq(play_count_changes(rig, CHANGE_DEFINITIONS), !repeats);
    }
    ASSERT_AT(rig, "b", 5, 1);
    play_step(rig, 12);
    ASSERT_AT(rig, "a", 11, 0);
    sim_rig_free(rig);
}
END_TEST

START_TEST(each_step_onto_a_prop_that_triggers_raises_an_event_at_any_speed) {
    SimRig *rig = field(_i);
    for (int x = 1; x <= 10; x++)
        play_command(rig, NULL, "prop", "{'prop_id': 'trap%d', 'x': %d, 'y': 0, 'triggers': true}", x, x);
    play_command(rig, NULL, "prop", "{'prop_id': 'coin', 'x': 3, 'y': 0, 'triggers': true}");
    play_command(rig, NULL, "prop", "{'prop_id': 'trap4', 'x': 4, 'y': 0, 'triggers': false}");
    play_command(rig, NULL, "prop_removed", "{'prop_id': 'trap3'}");
    play_command(rig, "a", "set_movement", "{'speed': 8}");
    play_hold(rig, "a", 1, 0);
    play_step(rig, 8);
    play_command(rig, "a", "teleport", "{'x': 3, 'y': 0}");
    play_commit(rig);
    ck_assert_uint_eq(play_count_events(rig, "{'type': 'prop_entered'}"), 9);
    ck_assert_uint_eq(play_count_events(rig, "{'prop_id': 'coin', 'world_tile_x': 3}"), 1);
    sim_rig_free(rig);
}
END_TEST

START_TEST(prop_that_is_replaced_on_another_map_leaves_its_old_one) {
    SimRig *rig = field(false);
    sim_set_prop(rig->sim, "sign", (Tile){1, 1}, NULL, "{}", false);
    sim_set_prop(rig->sim, "lost", (Tile){99, 1}, NULL, "{}", false);
    ck_assert_uint_eq(play_commit(rig)->changes.count, 1);
    play_command(rig, NULL, "prop",
                 "{'prop_id': 'sign', 'x': 9, 'y': 1, 'type': 'post', 'data': {'text': 'hi'}}");
    play_commit(rig);
    ck_assert_uint_eq(play_change(rig, CHANGE_PROP_REMOVED)->map, 0);
    const Change *placed = play_change(rig, CHANGE_PROP);
    ck_assert(placed->map == 2 && placed->tile.x == 9);
    ck_assert_str_eq(change_second_text(play_text(rig, placed)),
                     "\"prop_id\":\"sign\",\"type\":\"post\",\"metadata\":{\"text\":\"hi\"}");
    sim_rig_free(rig);
}
END_TEST

START_TEST(walk_avoids_a_portal_on_its_way_only_if_the_world_says_so) {
    SimRig *rig = sim_rig_new(
        (RigPlan){.grid = FIELD,
                  .rules = {.avoid_portals = _i},
                  .objects = {{OBJECT_PORTAL, "hole", {5, 0, 1, 1}, "{'tile_x': 0, 'tile_y': 2}"}}});
    play_join(rig, "a", 0, 0);
    play_walk(rig, "a", 11, 0);
    play_step(rig, 13);
    ASSERT_AT(rig, "a", _i ? 11 : 0, _i ? 0 : 2);
    sim_rig_free(rig);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, tiles_are_told_once_for_each_map_and_only_if_they_changed);
    tcase_add_loop_test(tests, walk_goes_round_a_new_wall_or_mud_and_loses_no_tick, 0, 2);
    tcase_add_loop_test(tests, walk_whose_target_is_sealed_off_ends_at_the_next_step, 0, 2);
    tcase_add_loop_test(tests, wall_on_the_step_that_a_new_intent_keeps_does_not_end_its_walk, 0, 2);
    tcase_add_test(tests, only_walks_that_a_change_touches_are_planned_again);
    tcase_add_loop_test(tests, whoever_is_built_over_moves_aside_in_the_same_commit_and_walks_on, 0, 2);
    tcase_add_test(tests, nobody_moves_for_a_change_that_its_batch_undoes_or_with_nowhere_to_go);
    tcase_add_test(tests, absent_character_is_moved_only_on_its_return);
    tcase_add_test(tests, new_wall_pushes_nobody_into_a_locked_area);
    tcase_add_test(tests, hitbox_that_a_new_wall_overlaps_is_pushed_out);
    tcase_add_loop_test(tests, boat_is_put_on_water_and_keeps_to_it, 0, 2);
    tcase_add_test(tests, new_definition_moves_those_who_stand_on_it_and_turns_walks);
    tcase_add_loop_test(tests, each_step_onto_a_prop_that_triggers_raises_an_event_at_any_speed, 0, 2);
    tcase_add_test(tests, prop_that_is_replaced_on_another_map_leaves_its_old_one);
    tcase_add_loop_test(tests, walk_avoids_a_portal_on_its_way_only_if_the_world_says_so, 0, 2);
}
