#include "cli/demo_birds.h"

#include "store/documents.h"

#include <math.h>

enum { BIRD_COUNT = 5 };

static bool live_in(const char *world) {
    return strcmp(world, "demo") == 0 || strcmp(world, "demo-free") == 0;
}

bool demo_birds_define(Database *database, const char *world, Error *error) {
    Buffer arguments = {0}, answer = {0};
    buffer_format(
        &arguments,
        "{\"world\":\"%s\",\"stream\":\"birds\",\"rate\":10,\"schema\":{\"max\":16,\"array\":{\"struct\":"
        "{\"Id\":\"u8\",\"At\":{\"vector\":\"f24\",\"size\":2},\"Back\":\"boolean\"}}}}",
        world);
    bool defined = document_call(database, "define_stream", buffer_text(&arguments), &answer, error);
    buffer_free(&arguments);
    buffer_free(&answer);
    return defined;
}

static double hundredths(double number) {
    return round(number * 100) / 100;
}

static void fly(StreamSet *streams, const Catalog *catalog, double seconds) {
    Tile around = catalog->spawn;
    json_t *birds = json_array();
    for (int id = 0; id < BIRD_COUNT; id++) {
        double radius = 4 + 0.7 * id, angle = seconds * 2.5 / radius + 2.4 * id;
        json_array_append_new(
            birds, json_pack("{si,s[ff],sb}", "Id", id, "At", hundredths(around.x + radius * cos(angle)),
                             hundredths(around.y + 0.6 * radius * sin(angle)), "Back", sin(angle) > 0));
    }
    Error error;
    /* It is refused if a game took the stream over. */
    StreamOutcome ignored =
        stream_set_call(streams, &(StreamCall){STREAM_SET_STATE, "birds", NULL, birds}, &error);
    (void)ignored;
    json_decref(birds);
}

const StreamFeeder DEMO_BIRDS = {live_in, fly};
