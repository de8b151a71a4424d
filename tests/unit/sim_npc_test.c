/* NPCs that chase, flee, escort, notice and take orders. A tick is a fifteenth of a second. */
#include "sim/npc.h"
#include "unit/sim_rig.h"

static const char CORRIDOR[] = "..............................\n";
static const char HALL[] = "............\n"
                           ".#########..\n"
                           "............\n";

static SimRig *start(const char *grid, bool free_motion) {
    return sim_rig_new((RigPlan){.grid = grid,
                                 .rules = {.free_motion = free_motion},
                                 .definitions =
                                     "{'terrains': {'water': {'solid': true, 'blocks_sight': false}},"
                                     " 'movements': {'swim': {'costs': {'water': 1}}}}"});
}

static void spawn(SimRig *rig, const char *id, int32_t x, int32_t y, const char *settings) {
    play_command(rig, NULL, "spawn_npc", "{'npc_id': '%s', 'x': %d, 'y': %d, 'settings': {%s}}", id, x, y,
                 settings);
}

static void teleport(SimRig *rig, const char *id, int32_t x, int32_t y) {
    play_command(rig, id, "teleport", "{'x': %d, 'y': %d}", x, y);
}

static int64_t send_wolf(SimRig *rig, const char *kind, int32_t x, int32_t y) {
    return play_command(rig, NULL, kind, "{'npc_id': 'wolf', 'x': %d, 'y': %d}", x, y);
}

static NpcState state_of(const SimRig *rig, const char *id) {
    return npc_state(table_get(&rig->sim->npcs_by_id, TEXT_KEY(id)));
}

static size_t catches(const SimRig *rig) {
    return play_count_events(rig, "{'type': 'npc_caught'}");
}

START_TEST(chaser_stops_at_its_reach_and_tells_its_tile_only_with_a_new_setting) {
    SimRig *rig = start(CORRIDOR, _i);
    play_join(rig, "a", 6, 0);
    spawn(rig, "archer", 0, 0, "'behavior': 'chase', 'reach': 4");
    spawn(rig, "wolf", 10, 0, "'behavior': 'chase'");
    play_step(rig, 40);
    ASSERT_AT(rig, "archer", 2, 0);
    ASSERT_AT(rig, "wolf", 7, 0);
    ck_assert_uint_eq(catches(rig), 2);
    ck_assert_uint_eq(play_count_events(rig, "{'who': 'a', 'npc_id': 'archer', 'npc_tile_x': 2}"), 1);
    ck_assert_uint_eq(play_count_events(rig, "{'npc_tile_y': 0}"), 1);
    sim_rig_free(rig);
}
END_TEST

START_TEST(archer_strikes_across_water_and_a_swimmer_crosses_it) {
    SimRig *rig = start(CORRIDOR, false);
    play_set_tiles(rig, 4, 0, 2, "water");
    play_join(rig, "a", 7, 0);
    spawn(rig, "archer", 3, 0, "'behavior': 'chase', 'reach': 4, 'needs_sight': true");
    spawn(rig, "wolf", 3, 0, "'behavior': 'chase'");
    spawn(rig, "otter", 2, 0, "'behavior': 'chase', 'movement': 'swim', 'speed': 2");
    play_step(rig, 3);
    ASSERT_AT(rig, "otter", 6, 0);
    ck_assert_uint_eq(catches(rig), 2);
    ck_assert_int_eq(state_of(rig, "wolf"), NPC_IDLE);
    sim_rig_free(rig);
}
END_TEST

START_TEST(catch_repeats_at_its_rate_and_no_sooner_for_one_who_steps_out_and_back) {
    SimRig *rig = start(CORRIDOR, false);
    play_join(rig, "a", 1, 0);
    spawn(rig, "wolf", 0, 0, "'behavior': 'chase', 'repeat_ms': 500, 'speed': 0.1");
    play_step(rig, 1);
    for (int tick = 0; tick < 150; tick++) {
        if (_i)
            teleport(rig, "a", 1 + tick % 2 * 5, 0);
        play_step(rig, 1);
    }
    ck_assert_uint_le(catches(rig), 20);
    ck_assert_uint_ge(catches(rig), _i ? 1 : 20);
    sim_rig_free(rig);
}
END_TEST

START_TEST(chaser_that_needs_sight_goes_to_where_it_last_saw_and_then_home) {
    SimRig *rig = start(HALL, _i);
    play_join(rig, "a", 4, 2);
    spawn(rig, "wolf", 4, 0, "'behavior': 'chase', 'needs_sight': true, 'reach': 2");
    play_step(rig, 5);
    ck_assert_int_eq(state_of(rig, "wolf"), NPC_IDLE);
    teleport(rig, "a", 9, 0);
    play_step(rig, 1);
    ck_assert_int_eq(state_of(rig, "wolf"), NPC_CHASING);
    teleport(rig, "a", 5, 2);
    for (int tick = 0; tick < 30 && state_of(rig, "wolf") == NPC_CHASING; tick++)
        play_step(rig, 1);
    ASSERT_AT(rig, "wolf", 9, 0);
    play_step(rig, 30);
    ASSERT_AT(rig, "wolf", 4, 0);
    ck_assert_int_eq(state_of(rig, "wolf"), NPC_IDLE);
    ck_assert_uint_eq(catches(rig), 0);
    sim_rig_free(rig);
}
END_TEST

START_TEST(each_notice_is_followed_by_one_loss_however_the_character_goes) {
    SimRig *rig = start(CORRIDOR, false);
    spawn(rig, "owl", 0, 0, "'notices': true, 'needs_sight': true, 'sight_range': 5");
    play_join(rig, "a", 5, 0);
    play_join(rig, "b", 6, 0);
    play_step(rig, 3);
    ck_assert_uint_eq(play_count_events(rig, "{'type': 'npc_noticed', 'who': 'a', 'npc_tile_x': 0}"), 1);
    if (_i == 0)
        play_walk(rig, "a", 9, 0);
    else if (_i == 1)
        play_set_tiles(rig, 2, 0, 1, "solid");
    else if (_i == 2)
        play_command(rig, "a", "set_hidden", "{'hidden': true}");
    else
        play_input(rig, "a", (Input){.kind = INPUT_LOGOUT});
    play_step(rig, 3);
    ck_assert_uint_eq(play_count_events(rig, "{'type': 'npc_lost', 'who': 'a'}"), 1);
    ck_assert_uint_eq(play_count_events(rig, "{'npc_id': 'owl'}"), 2);
    sim_rig_free(rig);
}
END_TEST

START_TEST(chaser_takes_the_target_that_it_is_given_and_chooses_again_without_one) {
    SimRig *rig = start(CORRIDOR, false);
    play_join(rig, "a", 7, 0);
    play_join(rig, "b", 20, 0);
    spawn(rig, "wolf", 10, 0, "'behavior': 'chase'");
    spawn(rig, "sheep", 1, 0, "");
    for (int tick = 0; tick < 12; tick++) {
        play_command(rig, NULL, "set_npc_target", "{'npc_id': 'wolf', 'character_id': 'b'}");
        play_step(rig, 1);
    }
    ck_assert_uint_eq(play_count_events(rig, "{'type': 'npc_caught', 'who': 'b'}"), 1);
    play_command(rig, NULL, "set_npc_target", "{'npc_id': 'wolf', 'target_npc_id': 'sheep'}");
    play_step(rig, 20);
    ck_assert_uint_eq(play_count_events(rig, "{'type': 'npc_caught', 'target_npc_id': 'sheep'}"), 1);
    ck_assert_uint_eq(catches(rig), 2);
    play_command(rig, NULL, "set_npc_target", "{'npc_id': 'wolf'}");
    play_step(rig, 6);
    ck_assert_uint_eq(play_count_events(rig, "{'type': 'npc_caught', 'who': 'a'}"), 1);
    sim_rig_free(rig);
}
END_TEST

START_TEST(npc_flees_out_of_range_and_goes_home_when_the_threat_has_gone) {
    SimRig *rig = start(CORRIDOR, _i);
    play_join(rig, "a", 8, 0);
    spawn(rig, "hare", 10, 0, "'behavior': 'flee'");
    play_step(rig, 40);
    ck_assert_int_eq(state_of(rig, "hare"), NPC_FLEEING);
    ASSERT_AT(rig, "hare", 15, 0);
    teleport(rig, "a", 0, 0);
    play_step(rig, 40);
    ck_assert_int_eq(state_of(rig, "hare"), NPC_IDLE);
    ASSERT_AT(rig, "hare", 10, 0);
    sim_rig_free(rig);
}
END_TEST

START_TEST(chaser_that_is_told_to_flee_turns_at_once_and_keeps_to_its_leash) {
    SimRig *rig = start(CORRIDOR, false);
    play_join(rig, "a", 8, 0);
    spawn(rig, "wolf", 10, 0, "'behavior': 'chase', 'leash_range': 3");
    play_step(rig, 3);
    play_command(rig, NULL, "steer_npc", "{'npc_id': 'wolf', 'settings': {'behavior': 'flee'}}");
    play_step(rig, 1);
    ASSERT_AT(rig, "wolf", 10, 0);
    play_step(rig, 10);
    ASSERT_AT(rig, "wolf", 13, 0);
    sim_rig_free(rig);
}
END_TEST

START_TEST(escort_has_no_leash_and_no_event_and_waits_for_its_target_to_return) {
    SimRig *rig = start(CORRIDOR, false);
    play_join(rig, "a", 1, 0);
    spawn(rig, "dog", 0, 0, "'behavior': 'escort', 'reach': 2");
    play_command(rig, NULL, "set_npc_target", "{'npc_id': 'dog', 'character_id': 'a'}");
    play_walk(rig, "a", 29, 0);
    play_step(rig, 35);
    ASSERT_AT(rig, "dog", 27, 0);
    ck_assert_int_eq(state_of(rig, "dog"), NPC_ESCORTING);
    play_input(rig, "a", (Input){.kind = INPUT_LOGOUT});
    play_step(rig, 5);
    ASSERT_AT(rig, "dog", 27, 0);
    play_join(rig, "a", 20, 0);
    play_step(rig, 8);
    ASSERT_AT(rig, "dog", 22, 0);
    ck_assert_uint_eq(catches(rig), 0);
    sim_rig_free(rig);
}
END_TEST

START_TEST(move_ends_with_its_real_outcome_and_only_an_arrival_moves_the_home) {
    SimRig *rig = start(CORRIDOR, false);
    spawn(rig, "wolf", 0, 0, "");
    int64_t first = send_wolf(rig, "move_npc", 20, 0), second = send_wolf(rig, "move_npc", 4, 0);
    play_step(rig, 2);
    play_command(rig, NULL, "set_npc_metadata", "{'npc_id': 'wolf', 'data': {'hp': 3}}");
    play_command(rig, NULL, "steer_npc", "{'npc_id': 'wolf', 'settings': {'speed': 2}}");
    play_step(rig, 1);
    ck_assert(play_has_outcome(rig, first, "replaced") && play_has_outcome(rig, second, "reached"));
    ck_assert_int_eq(rig->tick->npcs.items[0].home.x, 4);

    int64_t third = send_wolf(rig, "move_npc", 20, 0);
    play_step(rig, 2);
    play_set_tiles(rig, 15, 0, 1, "solid");
    play_step(rig, 8);
    ck_assert(play_has_outcome(rig, third, "blocked"));
    ASSERT_AT(rig, "wolf", 4, 0);

    int64_t jump = send_wolf(rig, "teleport_npc", 25, 0);
    ck_assert_int_eq(play_commit(rig)->npcs.items[0].home.x, 25);
    ck_assert(play_has_outcome(rig, jump, "reached") && sim_is_idle(rig->sim));
    sim_rig_free(rig);
}
END_TEST

START_TEST(steering_says_so_when_there_is_no_way_to_the_new_home) {
    SimRig *rig = start("....#....\n", false);
    spawn(rig, "wolf", 0, 0, "");
    send_wolf(rig, "steer_npc", 2, 0);
    play_commit(rig);
    ck_assert_uint_eq(play_count_events(rig, "{'reason': 'no_path'}"), 0);
    send_wolf(rig, "steer_npc", 7, 0);
    play_commit(rig);
    ck_assert_uint_eq(play_count_events(rig, "{'outcome': 'done', 'reason': 'no_path'}"), 1);
    sim_rig_free(rig);
}
END_TEST

START_TEST(only_a_durable_npc_has_its_row_in_the_tick_of_each_step) {
    SimRig *rig = start(CORRIDOR, _i);
    spawn(rig, "boss", 0, 0, "'behavior': 'patrol', 'patrol': [[0, 0], [9, 0]], 'durable': true");
    spawn(rig, "guard", 0, 0, "'behavior': 'patrol', 'patrol': [[0, 0], [9, 0]]");
    Tile stored = play_commit(rig)->npcs.items[0].tile;
    for (int tick = 0; tick < 60 && stored.x < 9; tick++) {
        play_step(rig, 1);
        ARRAY_EACH (row, &rig->tick->npcs) {
            ck_assert_str_eq(row->profile->id, "boss");
            stored = row->tile;
        }
        ASSERT_AT(rig, "boss", stored.x, stored.y);
    }
    ck_assert_int_eq(stored.x, 9);
    sim_rig_free(rig);
}
END_TEST

START_TEST(npc_that_is_built_over_has_its_row_in_that_commit) {
    SimRig *rig = start(CORRIDOR, false);
    spawn(rig, "wolf", 0, 0, "");
    play_commit(rig);
    play_set_tiles(rig, 0, 0, 2, "solid");
    ck_assert_uint_eq(play_commit(rig)->npcs.count, 1);
    ck_assert_int_eq(rig->tick->npcs.items[0].tile.x, 2);
    sim_rig_free(rig);
}
END_TEST

static void give_order(SimRig *rig, Random *random) {
    static const char *const settings[] = {
        "'behavior': 'chase'",  "'behavior': 'flee'",  "'behavior': 'escort'",
        "'behavior': 'wander'", "'needs_sight': true", "'needs_sight': false",
        "'speed': 0.6",         "'speed': 3",          "'movement': 'swim'",
        "'notices': true",      "'notices': false",    "'reach': 3, 'repeat_ms': 200"};
    static const char *const placings[] = {"move_npc", "move_npc", "teleport_npc", "steer_npc"};
    uint32_t id = random_below(random, 5), x = random_below(random, 12), y = random_below(random, 3);
    const char *setting = settings[random_below(random, COUNT_OF(settings))];
    uint32_t choice = random_below(random, 14);
    if (choice < COUNT_OF(placings))
        play_command(rig, NULL, placings[choice], "{'npc_id': '%u', 'x': %u, 'y': %u}", id, x, y);
    else if (choice < 7)
        play_command(rig, NULL, "steer_npc", "{'npc_id': '%u', 'settings': {%s}}", id, setting);
    else if (choice < 9)
        spawn(rig, (char[]){(char)('0' + id), '\0'}, (int32_t)x, 0, setting);
    else if (choice == 9)
        play_command(rig, NULL, "remove_npc", "{'npc_id': '%u'}", id);
    else if (choice == 10)
        play_command(rig, NULL, "set_npc_target", "{'npc_id': '%u', 'target_npc_id': '%u'}", id,
                     (id + 1) % 5);
    else if (choice == 11)
        play_command(rig, NULL, "set_npc_target", "{'npc_id': '%u', 'character_id': %s}", id,
                     y ? "'a'" : "null");
    else if (choice == 12)
        play_command(rig, "a", "move", "{'x': %u, 'y': %u}", x, y);
    else
        play_command(rig, "a", "set_hidden", "{'hidden': %s}", y ? "false" : "true");
}

START_TEST(every_order_in_random_play_has_one_outcome) {
    Random random = unit_random();
    SimRig *rig = start(HALL, _i == 1);
    rig->sim->rules.bodies_block = _i == 2;
    play_join(rig, "a", 0, 0);
    for (int round = 0; round < 5000; round++) {
        for (uint32_t count = random_below(&random, 3); count; count--)
            give_order(rig, &random);
        round % 3 ? play_step(rig, 1) : play_commit(rig);
    }
    play_step(rig, 300);
    ck_assert_uint_eq(play_count_events(rig, "{'type': 'command_done'}"), (size_t)rig->command_count);
    ck_assert_uint_gt(catches(rig), 0);
    sim_rig_free(rig);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, chaser_stops_at_its_reach_and_tells_its_tile_only_with_a_new_setting, 0, 2);
    tcase_add_test(tests, archer_strikes_across_water_and_a_swimmer_crosses_it);
    tcase_add_loop_test(tests, catch_repeats_at_its_rate_and_no_sooner_for_one_who_steps_out_and_back, 0, 2);
    tcase_add_loop_test(tests, chaser_that_needs_sight_goes_to_where_it_last_saw_and_then_home, 0, 2);
    tcase_add_loop_test(tests, each_notice_is_followed_by_one_loss_however_the_character_goes, 0, 4);
    tcase_add_test(tests, chaser_takes_the_target_that_it_is_given_and_chooses_again_without_one);
    tcase_add_loop_test(tests, npc_flees_out_of_range_and_goes_home_when_the_threat_has_gone, 0, 2);
    tcase_add_test(tests, chaser_that_is_told_to_flee_turns_at_once_and_keeps_to_its_leash);
    tcase_add_test(tests, escort_has_no_leash_and_no_event_and_waits_for_its_target_to_return);
    tcase_add_test(tests, move_ends_with_its_real_outcome_and_only_an_arrival_moves_the_home);
    tcase_add_test(tests, steering_says_so_when_there_is_no_way_to_the_new_home);
    tcase_add_loop_test(tests, only_a_durable_npc_has_its_row_in_the_tick_of_each_step, 0, 2);
    tcase_add_test(tests, npc_that_is_built_over_has_its_row_in_that_commit);
    tcase_add_loop_test(tests, every_order_in_random_play_has_one_outcome, 0, 3);
}
