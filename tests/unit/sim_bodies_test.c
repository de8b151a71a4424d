/* Bodies that block. */
#include "sim/bodies.h"
#include "unit/sim_rig.h"
#include "world/detour.h"

static const char CORRIDOR[] = "..........\n";
static const char FIELD[] = "..........\n"
                            "..........\n"
                            "..........\n";

static SimRig *start(const char *grid) {
    return sim_rig_new((RigPlan){.grid = grid,
                                 .rules = {.bodies_block = true},
                                 .definitions = "{'terrains': {'mud': {'cost': 3}},"
                                                " 'movements': {'ghost': {'blocks': false}}}"});
}

static int64_t move(SimRig *rig, const char *id, int32_t x, int32_t y) {
    return play_command(rig, id, "move", "{'x': %d, 'y': %d}", x, y);
}

START_TEST(queue_moves_as_one_whoever_came_first) {
    SimRig *rig = start(CORRIDOR);
    const char *ids[] = {"a", "b", "c"};
    for (int i = 0; i < 3; i++) {
        int x = _i ? i : 2 - i;
        play_join(rig, ids[i], x, 0);
        move(rig, ids[i], x + 5, 0);
    }
    for (int tick = 0; tick < 5; tick++)
        ck_assert_uint_eq(play_step(rig, 1)->steps.count, 3);
    ck_assert_uint_eq(play_count_events(rig, "{'outcome': 'reached'}"), 3);
    sim_rig_free(rig);
}
END_TEST

START_TEST(two_who_meet_swap_and_a_ring_turns) {
    SimRig *rig = start(FIELD);
    const char *ids[] = {"a", "b", "c", "d", "e", "f"};
    const Tile from[] = {{0, 0}, {1, 0}, {1, 1}, {0, 1}, {5, 0}, {6, 0}};
    const size_t next[] = {1, 2, 3, 0, 5, 4};
    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        play_join(rig, ids[i], from[i].x, from[i].y);
        move(rig, ids[i], from[next[i]].x, from[next[i]].y);
    }
    play_step(rig, 1);
    for (size_t i = 0; i < COUNT_OF(ids); i++)
        ASSERT_AT(rig, ids[i], from[next[i]].x, from[next[i]].y);
    sim_rig_free(rig);
}
END_TEST

START_TEST(one_who_waits_at_a_crossing_goes_before_the_rest_of_a_stream) {
    SimRig *rig = start("####.#####\n"
                        "..........\n"
                        "####.#####\n");
    for (int i = 0; i < 4; i++) {
        char id[] = {(char)('a' + i), '\0'};
        play_join(rig, id, 3 - i, 1);
        move(rig, id, 9 - i, 1);
    }
    play_join(rig, "z", 4, 0);
    move(rig, "z", 4, 2);
    play_step(rig, 3);
    ASSERT_AT(rig, "z", 4, 2);
    sim_rig_free(rig);
}
END_TEST

START_TEST(walker_queues_behind_a_slow_one_for_as_long_as_it_takes) {
    SimRig *rig = start(CORRIDOR);
    play_join(rig, "a", 0, 0);
    play_join(rig, "b", 1, 0);
    play_command(rig, "b", "set_movement", "{'speed': 0.1}");
    move(rig, "b", 9, 0);
    int64_t walk = move(rig, "a", 8, 0);
    play_step(rig, 80);
    ck_assert(play_has_outcome(rig, walk, "reached"));
    sim_rig_free(rig);
}
END_TEST

START_TEST(walk_ends_occupied_after_five_ticks_with_no_way_or_a_held_target) {
    SimRig *rig = start(_i ? FIELD : CORRIDOR);
    play_join(rig, "a", 0, 0);
    play_command(rig, NULL, "spawn_npc", "{'npc_id': 'ox', 'x': 1, 'y': 0, 'settings': {}}");
    int64_t walk = move(rig, "a", _i ? 1 : 5, 0);
    play_step(rig, PATIENCE_TICKS - 1);
    ck_assert_uint_eq(play_count_events(rig, "{'type': 'walk_ended'}"), 0);
    play_step(rig, 1);
    ck_assert(play_has_outcome(rig, walk, "blocked"));
    ck_assert_uint_eq(play_count_events(rig, "{'type': 'walk_ended', 'reason': 'occupied'}"), 1);
    ASSERT_AT(rig, "a", 0, 0);
    sim_rig_free(rig);
}
END_TEST

/* The other door is `distance` rows away. */
START_TEST(walker_finds_another_door_within_its_limit) {
    const int distances[] = {2, DETOUR_MAX_RADIUS, DETOUR_MAX_RADIUS + 1};
    int distance = distances[_i];
    Buffer grid = {0};
    for (int y = 0; y <= distance; y++)
        buffer_add_text(&grid, y % distance ? "..#..\n" : ".....\n");
    SimRig *rig = start(buffer_text(&grid));
    play_join(rig, "a", 0, 0);
    play_join(rig, "b", 2, 0);
    int64_t walk = move(rig, "a", 4, 0);
    play_step(rig, 2 * distance + 4 + PATIENCE_TICKS + 1);
    ck_assert(play_has_outcome(rig, walk, distance > DETOUR_MAX_RADIUS ? "blocked" : "reached"));
    buffer_free(&grid);
    sim_rig_free(rig);
}
END_TEST

START_TEST(ghosts_and_hidden_characters_pass_and_are_passed) {
    SimRig *rig = start(CORRIDOR);
    play_join(rig, "a", 0, 0);
    play_join(rig, "b", 2, 0);
    if (_i)
        play_command(rig, "b", "set_hidden", "{'hidden': true}");
    else
        play_command(rig, "b", "set_movement", "{'movement': 'ghost'}");
    move(rig, "a", 4, 0);
    play_step(rig, 4);
    move(rig, "b", 6, 0);
    play_step(rig, 4);
    ASSERT_AT(rig, "a", 4, 0);
    ASSERT_AT(rig, "b", 6, 0);
    sim_rig_free(rig);
}
END_TEST

START_TEST(whoever_is_placed_lands_on_the_closest_free_tile) {
    SimRig *rig = start(CORRIDOR);
    play_join(rig, "a", 0, 0);
    play_join(rig, "b", 9, 0);
    play_command(rig, "b", "teleport", "{'x': 0, 'y': 0}");
    play_command(rig, NULL, "spawn_npc", "{'npc_id': 'ox', 'x': 0, 'y': 0, 'settings': {}}");
    CharacterRow away = play_row("c", 0, 0);
    away.present = false;
    play_load(rig, away);
    move(rig, "c", 9, 0);
    play_commit(rig);
    ASSERT_AT(rig, "b", 1, 0);
    ASSERT_AT(rig, "ox", 2, 0);
    ASSERT_AT(rig, "c", 3, 0);
    sim_rig_free(rig);
}
END_TEST

START_TEST(those_who_share_a_tile_at_a_restart_stay_and_can_part) {
    SimRig *rig = start(CORRIDOR);
    play_join(rig, "a", 3, 0);
    play_join(rig, "b", 3, 0);
    play_step(rig, 2);
    ASSERT_AT(rig, "b", 3, 0);
    move(rig, "a", 6, 0);
    move(rig, "b", 5, 0);
    play_step(rig, 4);
    ck_assert_uint_eq(play_count_events(rig, "{'outcome': 'reached'}"), 2);
    sim_rig_free(rig);
}
END_TEST

START_TEST(pack_surrounds_its_quarry) {
    SimRig *rig = start("..........\n"
                        "..........\n"
                        "..........\n"
                        "..........\n");
    play_join(rig, "a", 7, 1);
    for (int x = 0; x < 4; x++)
        play_command(
            rig, NULL, "spawn_npc",
            "{'npc_id': 'wolf%d', 'x': %d, 'y': 1, 'settings': {'behavior': 'chase', 'sight_range': 9}}", x,
            x);
    play_step(rig, 30);
    ck_assert_uint_eq(play_count_events(rig, "{'type': 'npc_caught'}"), 4);
    sim_rig_free(rig);
}
END_TEST

enum { ROOM = 12, SIDE = 2 * ROOM + 1 };

static void assert_nobody_shares(const SimRig *rig) {
    bool held[ROOM][SIDE] = {0};
    ARRAY_EACH (body, &rig->watcher.bodies) {
        if (body->profile && held[body->tile.y][body->tile.x])
            ck_abort_msg("two are on %d,%d", body->tile.x, body->tile.y);
        held[body->tile.y][body->tile.x] |= body->profile != NULL;
    }
}

/* Goals have even coordinates, so that those who have arrived close no way. */
START_TEST(two_crowds_at_any_speeds_cross_through_one_door_and_all_arrive) {
    static const double speeds[] = {1, 1, 1, 0.3, 0.7, 1.5, 2, 8};
    Random random = unit_random();
    random.state += (uint64_t)_i;
    Buffer grid = {0};
    for (int y = 0; y < ROOM; y++)
        buffer_format(&grid, "............%c............\n", y == 5 ? '.' : '#');
    SimRig *rig = start(buffer_text(&grid));
    play_set_tiles(rig, ROOM - 1, 5, _i % 3, "mud");
    size_t count = 0;
    for (int y = 0; y < ROOM; y += 2) {
        for (int x = 0; x < SIDE; x += x == ROOM - 2 ? 4 : 2, count++) {
            play_command(rig, NULL, "spawn_npc",
                         "{'npc_id': '%zu', 'x': %d, 'y': %d, 'settings': {'speed': %f}}", count, x, y,
                         _i ? speeds[random_below(&random, COUNT_OF(speeds))] : 1);
            play_command(rig, NULL, "move_npc", "{'npc_id': '%zu', 'x': %d, 'y': %d}", count, SIDE - 1 - x,
                         y);
        }
    }
    for (int tick = 0; tick < 2000 && rig->sim->unfinished_commands; tick++) {
        play_step(rig, 1);
        assert_nobody_shares(rig);
    }
    ck_assert_uint_eq(play_count_events(rig, "{'outcome': 'reached'}"), count);
    buffer_free(&grid);
    sim_rig_free(rig);
}
END_TEST

START_TEST(nobody_comes_to_share_a_tile_in_random_play_and_every_walk_ends) {
    enum { CHARACTERS = 20 };
    Random random = unit_random();
    SimRig *rig = sim_rig_new(
        (RigPlan){.grid = "....#.....\n"
                          "..........\n"
                          ".##.#.##..\n"
                          "....#.....\n"
                          "..........\n",
                  .rules = {.bodies_block = true},
                  .objects = {{OBJECT_PORTAL, "pit", {2, 1, 1, 1}, "{'tile_x': 7, 'tile_y': 1}"}}});
    for (int i = 0; i < CHARACTERS; i++)
        play_join(rig, (char[]){(char)('a' + i), '\0'}, i % 10, i < 10 ? 1 : 4);
    for (int round = 0; round < 5000; round++) {
        char id[] = {(char)('a' + random_below(&random, CHARACTERS)), '\0'};
        int x = (int)random_below(&random, 10), y = (int)random_below(&random, 5);
        uint32_t choice = random_below(&random, 16);
        if (choice == 0)
            play_command(rig, id, "teleport", "{'x': %d, 'y': %d}", x, y);
        else if (choice == 1)
            play_command(rig, id, "set_movement", "{'speed': %f}", 0.4 * (x + 1));
        else if (choice == 2)
            play_set_tiles(rig, x, 3, 1, y % 2 ? "solid" : NULL);
        else if (choice < 6)
            play_hold(rig, id, x % 3 - 1, y % 3 - 1);
        else
            move(rig, id, x, y);
        round % 2 ? play_step(rig, 1) : play_commit(rig);
        assert_nobody_shares(rig);
    }
    play_step(rig, 300);
    ck_assert_uint_eq(rig->sim->unfinished_commands, 0);
    sim_rig_free(rig);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, queue_moves_as_one_whoever_came_first, 0, 2);
    tcase_add_test(tests, two_who_meet_swap_and_a_ring_turns);
    tcase_add_test(tests, one_who_waits_at_a_crossing_goes_before_the_rest_of_a_stream);
    tcase_add_test(tests, walker_queues_behind_a_slow_one_for_as_long_as_it_takes);
    tcase_add_loop_test(tests, walk_ends_occupied_after_five_ticks_with_no_way_or_a_held_target, 0, 2);
    tcase_add_loop_test(tests, walker_finds_another_door_within_its_limit, 0, 3);
    tcase_add_loop_test(tests, ghosts_and_hidden_characters_pass_and_are_passed, 0, 2);
    tcase_add_test(tests, whoever_is_placed_lands_on_the_closest_free_tile);
    tcase_add_test(tests, those_who_share_a_tile_at_a_restart_stay_and_can_part);
    tcase_add_test(tests, pack_surrounds_its_quarry);
    tcase_add_loop_test(tests, two_crowds_at_any_speeds_cross_through_one_door_and_all_arrive, 0, 6);
    tcase_add_test(tests, nobody_comes_to_share_a_tile_in_random_play_and_every_walk_ends);
}
