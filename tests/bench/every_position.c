/* The baseline for crowds: each tick it sends every client the position of everyone on the maps in view. It
 * uses Waystone's own sockets and encodings, and saves nothing. Usage: every_position WORLD_JSON */
#include "base/clock.h"
#include "base/json.h"
#include "net/socket.h"
#include "wire/batch.h"
#include "wire/client_message.h"

#include <math.h>
#include <stdio.h>

enum {
    MAP_TILES = 32,
    VIEW_TILES = 16,
    TILE_PX = 16,
    MAP_PX = MAP_TILES * TILE_PX,
    MOST_CONNECTIONS = 100000
};

typedef struct {
    Socket *socket;
    bool binary;
    double x, y;
    Direction direction;
    Change change;
} Body;

typedef struct {
    ARRAY(const Change *) present;
    Buffer encoded[2]; /* JSON, binary. */
} Square;

static const char *description;
static ARRAY(Body *) bodies;
static Square *squares;
static MapNames map_names;
static int side; /* In maps. */
static double tick_seconds, step_px;
static int64_t tick;
static Loop *loop;

static void steer(void *owner, const char *bytes, size_t size) {
    ClientMessage message;
    Error error;
    if (!client_message_read(bytes, size, &message, &error))
        ((Body *)owner)->direction = message.input.direction;
    client_message_free(&message);
}

static void ignore(void *owner) {
    (void)owner;
}

static void forget_socket(void *owner) {
    ((Body *)owner)->socket = NULL;
}

static void log_in(Request *request) {
    json_t *login = json_loadb(request->body.data, request->body.size, 0, NULL);
    Body *body = NEW(Body);
    body->x = ((double)json_whole_field(login, "world_tile_x", 0) + 0.5) * TILE_PX;
    body->y = ((double)json_whole_field(login, "world_tile_y", 0) + 0.5) * TILE_PX;
    body->change.record_id = (uint32_t)bodies.count;
    *ARRAY_ADD(&bodies) = body;
    char *answer = text_format("{\"token\":\"%u\"}", body->change.record_id);
    request_answer(request, 200, answer, strlen(answer), (const char *const[]){NULL});
    free(answer);
    json_decref(login);
}

static void take_request(Request *request, void *context) {
    static const SocketHandlers handlers = {steer, ignore, forget_socket, MESSAGE_MAX_BYTES};
    (void)context;
    const char *token = request_query(request, "token");
    if (token) {
        Body *body = bodies.items[strtoul(token, NULL, 10)];
        body->binary = strcmp(request_query(request, "encoding"), "binary") == 0;
        body->socket = socket_accept(request, &handlers, body);
        socket_set_reading(body->socket, true);
    } else if (request->body.size) {
        log_in(request);
    } else {
        request_answer(request, 200, description, strlen(description), (const char *const[]){NULL});
    }
}

static int map_at(double px) {
    return (int)fmin(fmax(px / MAP_PX, 0), side - 1);
}

static void move(Body *body) {
    Direction direction = body->direction;
    double step = step_px * (direction.dx && direction.dy ? M_SQRT1_2 : 1);
    body->x = fmin(fmax(body->x + direction.dx * step, 0), side * MAP_PX - 1);
    body->y = fmin(fmax(body->y + direction.dy * step, 0), side * MAP_PX - 1);
    body->change.record = (Record){(int32_t)body->x, (int32_t)body->y, tick,
                                   (uint8_t)((direction.dx + 1) << 2 | (direction.dy + 1) << 4)};
    *ARRAY_ADD(&squares[map_at(body->y) * side + map_at(body->x)].present) = &body->change;
}

static void add_map(Batch *batch, uint32_t map) {
    Square *square = &squares[map];
    Buffer *encoded = &square->encoded[batch->binary];
    if (!square->present.count)
        return;
    if (!encoded->size)
        records_write(encoded, &map_names,
                      &(RecordSet){map, tick - 1, tick, tick, batch->server_time, square->present.items,
                                   square->present.count},
                      batch->binary);
    batch_add_records(batch, tick, batch->server_time, encoded->data, encoded->size);
}

static void send_view(const Body *body, double now) {
    enum { VIEW_PX = VIEW_TILES * TILE_PX };
    static Batch batch;
    size_t size;
    batch_begin(&batch, body->binary, now);
    for (int row = map_at(body->y - VIEW_PX); row <= map_at(body->y + VIEW_PX); row++)
        for (int column = map_at(body->x - VIEW_PX); column <= map_at(body->x + VIEW_PX); column++)
            add_map(&batch, (uint32_t)(row * side + column));
    const char *bytes = batch_end(&batch, (Cursor){.serial = (uint64_t)tick}, &size);
    socket_queue(body->socket, body->binary, bytes, size);
    socket_flush(body->socket);
}

static void run_tick(Timer *timer) {
    double now = clock_unix_seconds();
    tick++;
    for (Square *square = squares; square < squares + side * side; square++)
        square->present.count = square->encoded[0].size = square->encoded[1].size = 0;
    ARRAY_EACH (body, &bodies)
        move(*body);
    ARRAY_EACH (body, &bodies)
        if ((*body)->socket && !socket_is_congested((*body)->socket))
            send_view(*body, now);
    loop_set_timer(loop, timer, fmax(timer->when.due + tick_seconds, clock_seconds()));
}

static void read_world(void) {
    json_t *world = json_loads(description, 0, NULL);
    side = (int)json_whole_field(world, "width", 0) / MAP_TILES;
    tick_seconds = json_number_value(json_object_get(world, "tick_ms")) / 1000;
    step_px = json_number_value(
                  json_array_get(json_object_get(json_object_get(world, "free_motion"), "steps"), 0)) /
              1000;
    squares = memory_zeroed((size_t)side * (size_t)side, sizeof(Square));
    map_names.map_ids = memory_zeroed((size_t)side * (size_t)side, sizeof(char *));
    for (int map = 0; map < side * side; map++)
        map_names.map_ids[map] = text_format("\"main@%d,%d\"", map % side, map / side);
    json_decref(world);
}

int main(int argc, char **argv) {
    Error error;
    loop = argc == 2 ? loop_new(&error) : NULL;
    HttpOptions options = {
        .host = "127.0.0.1", .max_connections = MOST_CONNECTIONS, .idle_seconds = 75, .handle = take_request};
    Http *http = loop ? http_new(loop, &options, &error) : NULL;
    if (!http)
        return EXIT_FAILURE;
    description = argv[1];
    read_world();
    printf("listening on http://127.0.0.1:%d\n", http_port(http));
    fflush(stdout);
    static Timer ticks = {.fire = run_tick};
    loop_set_timer(loop, &ticks, clock_seconds());
    for (;;)
        loop_turn(loop, http_run(http));
}
