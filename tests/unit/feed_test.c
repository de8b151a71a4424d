/* The invariants of src/feed/README, on the commits of a real simulation. */
#include "base/json.h"
#include "bus/tick_codec.h"
#include "unit/feed_rig.h"

#include <stdio.h>

enum { CHARACTERS = 5, WIDTH = 16, HEIGHT = 8, COMMITS = 700 };

static const char GRID[] = "......#.........\n"
                           "..##..#..###....\n"
                           "..#......#......\n"
                           "......#.........\n"
                           "................\n"
                           "###.####.###....\n"
                           ".#.#............\n"
                           "......#.........\n";

static void change_the_map(FeedRig *rig, Random *random, Tile tile) {
    static const char *const terrains[] = {"null", "\"open\"", "\"solid\"", "\"mud\""};
    uint32_t choice = random_below(random, 4), prop = random_below(random, 6);
    if (choice < 2)
        feed_rig_command(rig, 0, "tiles", NULL, "{\"runs\":[[%d,%d,%u,%s]]}", tile.x, tile.y,
                         1 + random_below(random, 5), terrains[random_below(random, COUNT_OF(terrains))]);
    else if (choice == 2)
        feed_rig_command(rig, 0, "prop", "{\"gold\":1}", "{\"prop_id\":\"p%u\",\"x\":%d,\"y\":%d}", prop,
                         tile.x, tile.y);
    else
        feed_rig_command(rig, 0, "prop_removed", NULL, "{\"prop_id\":\"p%u\"}", prop);
}

static void meddle_with(FeedRig *rig, Random *random, int64_t who, bool may_hide) {
    Tile tile = {(int32_t)random_below(random, WIDTH), (int32_t)random_below(random, HEIGHT)};
    uint32_t choice = random_below(random, 11);
    if (choice < 4)
        feed_rig_command(rig, who, "move", NULL, "{\"x\":%d,\"y\":%d,\"nearest\":true}", tile.x, tile.y);
    else if (choice == 4)
        feed_rig_command(rig, who, "teleport", NULL, "{\"x\":%d,\"y\":%d}", tile.x, tile.y);
    else if (choice == 5)
        feed_rig_command(rig, who, "set_movement", NULL, "{\"speed\":%g}",
                         0.5 * (1 + random_below(random, 6)));
    else if (choice == 6)
        feed_rig_command(rig, who, "private_state", tile.x % 3 ? "[1]" : "null", "{\"key\":\"k%d\"}",
                         tile.y % 3);
    else if (choice == 7)
        sim_apply_input(rig->sim, &(Input){.kind = INPUT_CHAT, .character_no = who, .text = "\"hello\""});
    else if (choice == 8)
        feed_rig_command(rig, who, "set_metadata", tile.x % 2 ? "{\"hp\":1}" : "{}", "{}");
    else if (may_hide)
        feed_rig_command(rig, who, "set_hidden", NULL, "{\"hidden\":%s}", tile.x % 2 ? "true" : "false");
}

static void commit_at_random(FeedRig *rig, Random *random) {
    for (uint32_t count = random_below(random, 4); count; count--) {
        Tile tile = {(int32_t)random_below(random, WIDTH), (int32_t)random_below(random, HEIGHT)};
        if (random_below(random, 4))
            meddle_with(rig, random, 1 + random_below(random, CHARACTERS), true);
        else
            change_the_map(rig, random, tile);
    }
    rig->now += 0.02;
    feed_rig_commit(rig, random_below(random, 2));
}

static FeedRig *busy_rig_new(bool free_motion) {
    FeedRig *rig = feed_rig_new(GRID, free_motion, CHARACTERS);
    sim_add_npc(rig->sim, "cat", (Tile){4, 3}, (Tile){4, 3}, FACING_SOUTH, "{\"behavior\":\"wander\"}");
    feed_rig_commit(rig, true);
    return rig;
}

static void assert_up_to_date(const FeedClient *client) {
    FeedClient fresh = feed_client_new(client->rig, client->reading.character_no, client->reading.detail);
    if (!json_equal(client->world, fresh.world)) {
        json_t *parts = json_pack("[OOO]", client->messages, client->world, fresh.world);
        json_dumpf(parts, stderr, JSON_SORT_KEYS);
        ck_abort_msg("after these messages, the first world is the client's and the second a snapshot's");
    }
    feed_client_free(&fresh);
}

/* _i: 0 is a tile world, and 1 a free-motion one. */
START_TEST(messages_lead_to_what_a_snapshot_shows_with_no_gap_however_seldom_they_are_read) {
    Random random = unit_random();
    FeedRig *rig = busy_rig_new(_i);
    FeedClient clients[2 * CHARACTERS];
    for (size_t i = 0; i < COUNT_OF(clients); i++)
        clients[i] = feed_client_new(rig, 1 + (int64_t)i / 2, i % 2 ? DETAIL_RECORDS : DETAIL_FULL);
    size_t maps_entered = 0, tile_messages = 0;
    for (int commit = 0; commit < COMMITS; commit++) {
        commit_at_random(rig, &random);
        FeedClient *client = &clients[random_below(&random, COUNT_OF(clients))];
        ck_assert_int_eq(feed_client_read(client), READ_CAUGHT_UP);
        assert_up_to_date(client);
        maps_entered += feed_client_count(client, "map_entered");
        tile_messages += feed_client_count(client, "tiles_changed");
    }
    ck_assert(maps_entered > 50 && tile_messages > 50);
    for (size_t i = 0; i < COUNT_OF(clients); i++)
        feed_client_free(&clients[i]);
    feed_rig_free(rig);
}
END_TEST

static void publish_encoded(FeedRig *edge, const Buffer *bytes) {
    const CommittedTick *tick = tick_decode(bytes->data, bytes->size);
    ck_assert(tick && feed_publish_checked(edge->feed, tick, edge->now));
    committed_tick_free(tick);
}

static FeedRig edge_of(const FeedRig *rig) {
    FeedRig edge = {.navigator = rig->navigator,
                    .feed = feed_new(rig->navigator, feed_rules(rig->feed), feed_first_revision(rig->feed)),
                    .now = rig->now};
    const CommittedTick *view = feed_restate(rig->feed);
    Buffer bytes = {0};
    tick_encode(&bytes, view);
    publish_encoded(&edge, &bytes);
    buffer_free(&bytes);
    committed_tick_free(view);
    return edge;
}

/* A feed that began later may name a later revision there, which its clients hold too. */
static const json_t *without_since_revision(json_t *messages) {
    size_t index;
    json_t *message;
    json_array_foreach (messages, index, message)
        json_object_del(json_object_get(message, "payload"), "since_revision");
    return messages;
}

START_TEST(a_feed_made_from_a_view_and_encoded_ticks_sends_what_the_original_does) {
    enum { COMMITS_A_VIEW = 25 };
    Random random = unit_random();
    FeedRig *rig = busy_rig_new(_i);
    for (int view = 0; view < COMMITS / COMMITS_A_VIEW; view++) {
        FeedRig edge = edge_of(rig);
        int64_t who = 1 + random_below(&random, CHARACTERS);
        Detail detail = view % 2 ? DETAIL_RECORDS : DETAIL_FULL;
        FeedClient near = feed_client_new(rig, who, detail), far = feed_client_new(&edge, who, detail);
        for (int commit = 0; commit < COMMITS_A_VIEW; commit++) {
            ck_assert(json_equal(near.world, far.world) && json_equal(near.revisions, far.revisions));
            commit_at_random(rig, &random);
            edge.now = rig->now;
            publish_encoded(&edge, &rig->encoded);
            ck_assert(feed_client_read(&near) == READ_CAUGHT_UP && feed_client_read(&far) == READ_CAUGHT_UP);
            if (!feed_client_count(&near, "map_entered") &&
                !json_equal(without_since_revision(near.messages), without_since_revision(far.messages)))
                ck_abort_msg("the owner sent %s, and the edge %s", json_dumps(near.messages, 0),
                             json_dumps(far.messages, 0));
        }
        feed_client_free(&near);
        feed_client_free(&far);
        feed_free(edge.feed);
        buffer_free(&edge.batch.bytes);
    }
    feed_rig_free(rig);
}
END_TEST

START_TEST(a_cursor_gives_the_same_messages_again_and_then_the_newer_ones) {
    Random random = unit_random();
    FeedRig *rig = busy_rig_new(_i);
    FeedClient client = feed_client_new(rig, 1, DETAIL_FULL);
    for (int round = 0; round < 20; round++) {
        for (int commit = 0; commit < 10; commit++)
            commit_at_random(rig, &random);
        char *first = feed_rig_peek(rig, client.reading);
        for (int commit = 0; commit < 10; commit++)
            commit_at_random(rig, &random);
        char *again = feed_rig_peek(rig, client.reading);
        ck_assert_mem_eq(first, again, strlen(first) - 1);
        free(first);
        free(again);
        ck_assert_int_eq(feed_client_read(&client), READ_CAUGHT_UP);
    }
    feed_client_free(&client);
    feed_rig_free(rig);
}
END_TEST

static void note_owed(void *context, int64_t character_no, bool own) {
    int *visits = context;
    ck_assert_int_eq(visits[character_no], 0);
    visits[character_no] = 1 + own;
}

START_TEST(a_commit_between_steps_visits_all_whom_it_owes_and_spares_the_distant) {
    Random random = unit_random();
    FeedRig *rig = busy_rig_new(_i);
    FeedClient clients[CHARACTERS];
    for (size_t i = 0; i < CHARACTERS; i++)
        clients[i] = feed_client_new(rig, 1 + (int64_t)i, DETAIL_FULL);
    int told = 0, spared = 0;
    for (int commit = 0; commit < COMMITS / 2; commit++) {
        commit_at_random(rig, &random);
        int visits[1 + CHARACTERS] = {0};
        ck_assert(rig->last_was_step || feed_visit_owed(rig->feed, note_owed, visits));
        for (size_t i = 0; i < CHARACTERS; i++) {
            bool can_wait = feed_can_wait(rig->feed, 1 + (int64_t)i, clients[i].reading.cursor);
            ck_assert_int_eq(feed_client_read(&clients[i]), READ_CAUGHT_UP);
            size_t count = json_array_size(clients[i].messages);
            ck_assert(rig->last_was_step ? !count || !can_wait : (visits[1 + i] == 2) == !can_wait);
            ck_assert(rig->last_was_step || (count > 0) == (visits[1 + i] > 0) || visits[1 + i] == 2);
            told += visits[1 + i] == 1;
            spared += !rig->last_was_step && !visits[1 + i];
        }
    }
    ck_assert(told > 20 && spared > told);
    for (size_t i = 0; i < CHARACTERS; i++)
        feed_client_free(&clients[i]);
    feed_rig_free(rig);
}
END_TEST

/* Two worlds differ only in what a hidden character does. */
START_TEST(what_a_hidden_character_does_changes_no_byte_that_another_is_sent) {
    Random deeds = unit_random(), others[2] = {{7}, {7}};
    FeedRig *rigs[2];
    FeedClient watchers[2], ghost;
    for (int i = 0; i < 2; i++) {
        rigs[i] = feed_rig_new(GRID, _i == 2, 3);
        feed_rig_command(rigs[i], 3, "set_hidden", NULL, "{\"hidden\":true}");
        feed_rig_commit(rigs[i], false);
        watchers[i] = feed_client_new(rigs[i], 1, _i ? DETAIL_RECORDS : DETAIL_FULL);
    }
    ghost = feed_client_new(rigs[1], 3, DETAIL_FULL);
    size_t own_messages = 0;
    for (int commit = 0; commit < COMMITS / 2; commit++) {
        meddle_with(rigs[1], &deeds, 3, false);
        for (int i = 0; i < 2; i++) {
            meddle_with(rigs[i], &others[i], 1 + commit % 2, false);
            feed_rig_commit(rigs[i], commit % 3);
            ck_assert_int_eq(feed_client_read(&watchers[i]), READ_CAUGHT_UP);
        }
        ck_assert(json_equal(watchers[0].messages, watchers[1].messages));
        ck_assert_int_eq(feed_client_read(&ghost), READ_CAUGHT_UP);
        own_messages += feed_client_count(&ghost, "map_entered");
        ck_assert(!feed_can_see(rigs[1]->feed, (Tile){commit % WIDTH, commit % HEIGHT}, false, "c3"));
    }
    ck_assert_uint_gt(own_messages, 10);
    feed_client_free(&ghost);
    for (int i = 0; i < 2; i++) {
        assert_up_to_date(&watchers[i]);
        feed_client_free(&watchers[i]);
        feed_rig_free(rigs[i]);
    }
}
END_TEST

static bool needs_snapshot(FeedRig *rig, Reading reading) {
    char *messages = feed_rig_peek(rig, reading);
    bool is_refused = !messages;
    free(messages);
    return is_refused;
}

static void tell_everyone(FeedRig *rig, const char *json) {
    feed_rig_command(rig, 0, "message", json, "{}");
    feed_rig_commit(rig, false);
}

START_TEST(a_cursor_that_is_foreign_forged_or_too_old_takes_a_snapshot) {
    FeedRig *rig = feed_rig_new(GRID, false, 2);
    FeedClient early = feed_client_new(rig, 1, DETAIL_FULL);
    tell_everyone(rig, "1");
    FeedClient late = feed_client_new(rig, 2, DETAIL_FULL);
    Reading first = early.reading, bad[] = {first, first, first, late.reading};
    bad[0].cursor.feed_id++;
    bad[1].cursor.serial += 2;
    bad[2].detail = DETAIL_RECORDS;
    bad[3].cursor = first.cursor; /* From before its own snapshot. */
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        ck_assert(needs_snapshot(rig, bad[i]));
    for (int second = 1; second <= FEED_BACKLOG_SECONDS + 1; second++) {
        ck_assert(!needs_snapshot(rig, first));
        rig->now++;
        tell_everyone(rig, "2");
        ck_assert_int_eq(feed_client_read(&early), READ_CAUGHT_UP);
    }
    ck_assert(needs_snapshot(rig, first));
    feed_client_free(&early);
    feed_client_free(&late);
    feed_rig_free(rig);
}
END_TEST

START_TEST(a_backlog_over_its_bytes_loses_its_oldest_commits) {
    FeedRig *rig = feed_rig_new(GRID, false, 1);
    feed_limit_backlog(rig->feed, 50000);
    FeedClient client = feed_client_new(rig, 1, DETAIL_FULL);
    char *text = text_format("\"%10000d\"", 0);
    Reading readings[8];
    for (size_t i = 0; i < COUNT_OF(readings); i++) {
        readings[i] = client.reading;
        tell_everyone(rig, text);
        ck_assert_int_eq(feed_client_read(&client), READ_CAUGHT_UP);
    }
    for (size_t i = 0; i < COUNT_OF(readings); i++)
        ck_assert_int_eq(needs_snapshot(rig, readings[i]), i < 4);
    for (int i = 0; i < 5; i++)
        feed_rig_command(rig, 0, "message", text, "{}");
    feed_rig_commit(rig, false);
    ck_assert(needs_snapshot(rig, client.reading));
    ck_assert(!feed_visit_owed(rig->feed, note_owed, (int[2]){0}));
    free(text);
    feed_client_free(&client);
    feed_rig_free(rig);
}
END_TEST

START_TEST(a_batch_ends_only_between_commits) {
    FeedRig *rig = feed_rig_new(GRID, false, 1);
    FeedClient client = feed_client_new(rig, 1, DETAIL_FULL);
    char *text = text_format("\"%10000d\"", 0);
    client.reading.small_batches = true;
    for (int commit = 0; commit < 2; commit++) {
        for (int i = 0; i < 40; i++)
            feed_rig_command(rig, 0, "message", text, "{}");
        feed_rig_commit(rig, false);
    }
    ck_assert_int_eq(feed_client_read(&client), READ_MORE);
    ck_assert_uint_eq(feed_client_count(&client, "game_message"), 40);
    ck_assert_int_eq(feed_client_read(&client), READ_CAUGHT_UP);
    ck_assert_uint_eq(feed_client_count(&client, "game_message"), 40);
    free(text);
    feed_client_free(&client);
    feed_rig_free(rig);
}
END_TEST

static size_t results_after_a_snapshot(FeedRig *rig) {
    FeedClient client = feed_client_new(rig, 1, DETAIL_FULL);
    client.reading.cursor = cursor_read(cursor_write(client.reading.cursor).text);
    ck_assert_int_eq(feed_client_read(&client), READ_CAUGHT_UP);
    size_t count = feed_client_count(&client, "action_result");
    ck_assert_int_eq(feed_client_read(&client), READ_CAUGHT_UP);
    ck_assert_uint_eq(json_array_size(client.messages), 0);
    feed_client_free(&client);
    return count;
}

START_TEST(a_result_follows_its_effects_goes_to_its_token_and_follows_snapshots_for_a_minute) {
    FeedRig *rig = feed_rig_new(GRID, false, 1);
    FeedClient client = feed_client_new(rig, 1, DETAIL_FULL);
    for (int token_no = 1; token_no <= 2; token_no++)
        feed_rig_command(rig, 1, "action_result", "{\"sequence\":7}", "{\"token_no\":%d,\"sequence\":7}",
                         token_no);
    feed_rig_command(rig, 1, "teleport", NULL, "{\"x\":15,\"y\":7}");
    feed_rig_commit(rig, false);
    ck_assert_int_eq(feed_client_read(&client), READ_CAUGHT_UP);
    const json_t *last = json_array_get(client.messages, json_array_size(client.messages) - 1);
    ck_assert_str_eq(json_text_field(last, "type"), "action_result");
    ck_assert_uint_eq(feed_client_count(&client, "action_result"), 1);
    rig->now += RESULT_KEPT_SECONDS - 1;
    ck_assert_uint_eq(results_after_a_snapshot(rig), 1);
    rig->now += 2;
    ck_assert_uint_eq(results_after_a_snapshot(rig), 0);
    feed_client_free(&client);
    feed_rig_free(rig);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(
        tests, messages_lead_to_what_a_snapshot_shows_with_no_gap_however_seldom_they_are_read, 0, 2);
    tcase_add_loop_test(tests, a_cursor_gives_the_same_messages_again_and_then_the_newer_ones, 0, 2);
    tcase_add_loop_test(tests, a_commit_between_steps_visits_all_whom_it_owes_and_spares_the_distant, 0, 2);
    tcase_add_loop_test(tests, what_a_hidden_character_does_changes_no_byte_that_another_is_sent, 0, 3);
    tcase_add_loop_test(tests, a_feed_made_from_a_view_and_encoded_ticks_sends_what_the_original_does, 0, 2);
    tcase_add_test(tests, a_cursor_that_is_foreign_forged_or_too_old_takes_a_snapshot);
    tcase_add_test(tests, a_backlog_over_its_bytes_loses_its_oldest_commits);
    tcase_add_test(tests, a_batch_ends_only_between_commits);
    tcase_add_test(tests, a_result_follows_its_effects_goes_to_its_token_and_follows_snapshots_for_a_minute);
}
