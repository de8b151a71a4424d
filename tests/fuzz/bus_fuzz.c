/* The input is read as a part from the bus. Chance seldom makes a sound one, so the input is also a list of
 * changes to a real batch: two bytes for a place, and one to put there. An edge's feed must survive whatever
 * it accepts. */
#include "bus/message.h"
#include "bus/parts.h"
#include "bus/tick_codec.h"
#include "feed/feed.h"
#include "sim/committed_tick_new.h"
#include "sim/sim.h"

#include <assert.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum { CHARACTERS = 3, PART_BYTES = 200, MOST_CHANGES = 16 };

static const double NOW = 1000;
static const Rules RULES = {.world = "test",
                            .world_no = 1,
                            .tick_ms = 100,
                            .view_distance = 2,
                            .motion = {16, 10, 6, {7200, 5091, 14400, 10182}}};

static Navigator *navigator;
static int64_t first_revision;
static Buffer real_batch;
static Batch for_client;

static Catalog *three_maps_in_a_row(void) {
    Error error;
    Catalog *catalog = catalog_new((Rect){0, 0, 12, 2}, &error);
    for (int32_t i = 0; i < 24; i++)
        catalog_set_open(catalog, (Tile){i % 12, i / 12}, true);
    catalog_add_map(catalog, "west", (Rect){0, 0, 4, 2});
    catalog_add_map(catalog, "middle", (Rect){4, 0, 4, 2});
    catalog_add_map(catalog, "east", (Rect){8, 0, 4, 2});
    bool is_finished = catalog_finish(catalog, &error);
    assert(is_finished);
    return catalog;
}

static void command(Sim *sim, int64_t character_no, const char *kind, const char *payload, const char *json) {
    static int64_t count;
    json_t *arguments = json_loads(json, 0, NULL);
    sim_apply_command(sim, &(GameCommand){.command_id = ++count,
                                          .character_no = character_no,
                                          .kind = (char *)kind,
                                          .arguments = arguments,
                                          .payload = (char *)payload});
    json_decref(arguments);
}

static void commit(Sim *sim, bool is_step) {
    while (sim_plan(sim))
        continue;
    if (is_step)
        sim_advance(sim);
    Tick *tick = sim_finish_tick(sim);
    const CommittedTick *committed = committed_tick_new(tick);
    Buffer bytes = {0};
    tick_encode(&bytes, committed);
    relay_message_write(&real_batch,
                        &(RelayMessage){.kind = RELAY_TICK, .body = bytes.data, .body_size = bytes.size});
    buffer_free(&bytes);
    committed_tick_free(committed);
    tick_free(tick);
}

static void record_real_batch(void) {
    static const char *const ids[CHARACTERS] = {"ada", "bob", "cy"};
    navigator = navigator_new(three_maps_in_a_row());
    Sim *sim = sim_new(navigator, &RULES, (SimStart){.grace_seconds = 1e6, .seed = 1});
    first_revision = sim_first_revision(sim);
    for (int i = 0; i < CHARACTERS; i++) {
        ProfileFields fields = {.character_no = i + 1, .id = ids[i], .display_name = ids[i], .detail = "{}"};
        CharacterRow row = {.profile = profile_from(fields), .present = true};
        sim_add_character(sim, &row);
        character_row_free(&row);
    }
    commit(sim, false);
    sim_add_npc(sim, "cat", (Tile){3, 0}, (Tile){3, 0}, FACING_SOUTH, "{\"behavior\":\"wander\"}");
    command(sim, 0, "tiles", NULL, "{\"runs\":[[5,1,2,\"solid\"]]}");
    command(sim, 0, "prop", "{}", "{\"prop_id\":\"p\",\"x\":1,\"y\":1}");
    command(sim, 1, "private_state", "[1]", "{\"key\":\"k\"}");
    command(sim, 1, "move", NULL, "{\"x\":5,\"y\":0}");
    command(sim, 2, "set_hidden", NULL, "{\"hidden\":true}");
    sim_apply_input(sim, &(Input){.kind = INPUT_CHAT, .character_no = 3, .text = "\"hello\""});
    for (int step = 0; step < 5; step++)
        commit(sim, true);
    command(sim, 3, "teleport", NULL, "{\"x\":11,\"y\":1}");
    command(sim, 0, "prop_removed", NULL, "{\"prop_id\":\"p\"}");
    commit(sim, false);
    sim_free(sim);
}

/* Each character reads what is new, and then starts again from a snapshot. */
static void serve(Feed *feed, Reading *readings) {
    for (int64_t who = 1; who <= CHARACTERS; who++) {
        Reading *reading = &readings[who - 1];
        CharacterState state;
        if (reading->character_no) {
            batch_begin(&for_client, false, NOW);
            ReadResult result = feed_read(feed, reading, &for_client);
            assert(result <= READ_NEEDS_SNAPSHOT);
        }
        if (!feed_find(feed, who, &state))
            continue;
        Detail detail = who % 2 ? DETAIL_FULL : DETAIL_RECORDS;
        *reading = (Reading){.character_no = who, .token_no = who, .detail = detail, .now = NOW};
        SnapshotRequest request = {who, who, 0, detail, NOW, NOW, "[]", 0};
        Buffer text = {0};
        bool is_written = feed_write_snapshot(feed, &text, &request, &reading->cursor);
        assert(is_written);
        buffer_free(&text);
    }
}

static bool take_batch(const BusBatch *batch) {
    Feed *feed = feed_new(navigator, &RULES, first_revision);
    Reading readings[CHARACTERS] = {0};
    ByteReader reader = {batch->bytes, batch->bytes + batch->size, false};
    bool fits = true;
    for (RelayMessage message; fits && relay_message_read(&reader, &message);) {
        const CommittedTick *tick = tick_decode(message.body, message.body_size);
        fits = tick && feed_publish_checked(feed, tick, NOW);
        committed_tick_free(tick);
        if (fits)
            serve(feed, readings);
    }
    if (fits)
        committed_tick_free(feed_restate(feed));
    feed_free(feed);
    return fits && !reader.failed;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!navigator)
        record_real_batch();
    Assembly assembly = {0};
    BusBatch arrived;
    if (assembly_add(&assembly, (const char *)data, size, 0, &arrived) == PART_ENDS_BATCH)
        take_batch(&arrived);
    assembly_forget(&assembly, 1);

    char *changed = memory_copy(real_batch.data, real_batch.size);
    for (size_t at = 0; at + 3 <= size && at / 3 < MOST_CHANGES; at += 3)
        changed[(size_t)(data[at] << 8 | data[at + 1]) % real_batch.size] = (char)data[at + 2];
    BusBatch sent = {1, 1, changed, real_batch.size};
    Buffer part = {0};
    for (size_t offset = 0; offset < sent.size;) {
        offset = part_write(&part, &sent, offset, PART_BYTES);
        PartResult result = assembly_add(&assembly, part.data, part.size, 0, &arrived);
        assert((result == PART_ENDS_BATCH) == (offset == sent.size));
    }
    assert(arrived.size == sent.size && memcmp(arrived.bytes, changed, sent.size) == 0);
    bool is_sound = take_batch(&arrived);
    assert(is_sound || size >= 3);
    assembly_forget(&assembly, 1);
    buffer_free(&part);
    free(changed);
    return 0;
}
