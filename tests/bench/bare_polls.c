/* The floor for long polls: libmicrohttpd alone. It holds each poll until the next tick, then gives all the
 * same answer. Usage: bare_polls WORLD_JSON TICK_MS ANSWER_BYTES */
#include "base/array.h"
#include "base/buffer.h"
#include "base/clock.h"
#include "net/listener.h"

#include <math.h>
#include <microhttpd.h>
#include <netinet/in.h>
#include <poll.h>
#include <stdio.h>

enum { RECEIPT_BYTES = 480, POOL_BYTES = 16 << 10, MOST_CONNECTIONS = 100000, SPARE_DESCRIPTORS = 16 };

static struct MHD_Response *world, *login, *receipt, *batch;
static ARRAY(struct MHD_Connection *) waiting;
static char begun, resumed; /* Their addresses are a request's states. */

static struct MHD_Response *response_of(const char *json, size_t padded_size) {
    Buffer body = {0};
    buffer_format(&body, "%-*s", (int)padded_size, json);
    struct MHD_Response *response =
        MHD_create_response_from_buffer(body.size, body.data, MHD_RESPMEM_MUST_FREE);
    MHD_add_response_header(response, "Access-Control-Allow-Origin", "*");
    MHD_add_response_header(response, "Content-Type", "application/json");
    MHD_add_response_header(response, "Cache-Control", "no-store");
    return response;
}

static enum MHD_Result take_call(void *context, struct MHD_Connection *connection, const char *path,
                                 const char *method, const char *version, const char *upload,
                                 size_t *upload_size, void **state) {
    (void)context;
    (void)version;
    (void)upload;
    if (!*state || *upload_size) {
        *state = &begun;
        *upload_size = 0;
        return MHD_YES;
    }
    if (strcmp(method, "POST") == 0)
        return MHD_queue_response(connection, 200, strcmp(path, "/v1/login") == 0 ? login : receipt);
    if (*state == &resumed || strcmp(path, "/v1/messages") != 0)
        return MHD_queue_response(connection, 200, *state == &resumed ? batch : world);
    *state = &resumed;
    MHD_suspend_connection(connection);
    *ARRAY_ADD(&waiting) = connection;
    return MHD_YES;
}

static void serve(struct MHD_Daemon *daemon, double tick_seconds) {
    struct pollfd events = {MHD_get_daemon_info(daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd, POLLIN, 0};
    for (double tick_at = clock_seconds();;) {
        MHD_UNSIGNED_LONG_LONG most_ms = 1000;
        MHD_get_timeout(daemon, &most_ms);
        poll(&events, 1, (int)ceil(fmin((double)most_ms, fmax(0, 1000 * (tick_at - clock_seconds())))));
        if (clock_seconds() >= tick_at) {
            tick_at = fmax(tick_at + tick_seconds, clock_seconds());
            ARRAY_EACH (connection, &waiting)
                MHD_resume_connection(*connection);
            waiting.count = 0;
        }
        MHD_run(daemon);
    }
}

int main(int argc, char **argv) {
    if (argc != 4)
        return EXIT_FAILURE;
    world = response_of(argv[1], 0);
    login = response_of("{\"token\":\"as-long-as-one-of-the-real-servers-own-tokens\"}", 0);
    receipt = response_of("{}", RECEIPT_BYTES);
    batch = response_of("{\"cursor\":\"a-real-length\",\"messages\":[]}", strtoul(argv[3], NULL, 10));
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    struct MHD_Daemon *daemon =
        MHD_start_daemon(MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME | MHD_USE_SUPPRESS_DATE_NO_CLOCK, 0, NULL,
                         NULL, take_call, NULL, MHD_OPTION_SOCK_ADDR, &address, MHD_OPTION_CONNECTION_LIMIT,
                         (unsigned)listener_capacity(MOST_CONNECTIONS, SPARE_DESCRIPTORS),
                         MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)POOL_BYTES, MHD_OPTION_END);
    if (!daemon)
        return EXIT_FAILURE;
    printf("listening on http://127.0.0.1:%d\n",
           MHD_get_daemon_info(daemon, MHD_DAEMON_INFO_BIND_PORT)->port);
    fflush(stdout);
    serve(daemon, strtod(argv[2], NULL) / 1000);
}
