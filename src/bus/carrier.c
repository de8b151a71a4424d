#include "bus/carrier.h"

#include "base/log.h"
#include "bus/parts.h"

#include <limits.h>
#include <nats/nats.h>
#include <pthread.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

/* A node that is frozen or cut off is left within 2 seconds. */
enum { PING_MS = 500, MOST_PINGS_OUT = 3, CONNECT_MS = 1000, WRITE_MS = 2000, RETRY_MS = 100 };
enum { STATUS_CHECK_MS = 200, MOST_URLS = 64, PART_MAX_BYTES = 256 << 10 };
enum { BEHIND_BYTES = 32 << 20, QUEUE_MAX_BYTES = 128 << 20 }; /* Each way. */

typedef enum { ORDER_SEND, ORDER_SUBSCRIBE, ORDER_UNSUBSCRIBE, ORDER_MOVE } OrderKind;

typedef struct {
    OrderKind kind;
    Subject subject;
    Buffer batch;
} Order;

typedef ARRAY(Order) Orders;

typedef struct {
    Subject subject;
    natsSubscription *handle; /* NULL while there is no connection. */
} Subscription;

struct Carrier {
    const Runtime *runtime;
    CarrierCalls calls;
    natsOptions *options;
    pthread_t thread;
    atomic_size_t bytes_to_send, bytes_to_read;
    atomic_bool is_stopping;

    pthread_mutex_t lock;
    pthread_cond_t has_orders;
    Orders orders;

    /* These belong to its thread. */
    char *url_list; /* Holds the texts of the next. */
    const char *urls[MOST_URLS];
    int url_count;
    natsConnection *connection;
    Table subscriptions;
    int64_t batch_no;
    Buffer part;
    Error fault; /* As last reported. */
};

/* A part, or a fault with its NUL. */
typedef struct {
    Carrier *carrier;
    bool is_fault;
    size_t size;
    char bytes[];
} Arrival;

static void hand_over(void *context) {
    Arrival *arrival = context;
    Carrier *self = arrival->carrier;
    self->bytes_to_read -= sizeof *arrival + arrival->size;
    if (!self->is_stopping && arrival->is_fault)
        self->calls.changed(self->calls.context, *arrival->bytes ? arrival->bytes : NULL);
    else if (!self->is_stopping)
        self->calls.received(self->calls.context, arrival->bytes, arrival->size);
    free(arrival);
}

static void post(Carrier *self, bool is_fault, const char *bytes, size_t size) {
    Arrival *arrival = memory_resize(NULL, 1, sizeof *arrival + size);
    *arrival = (Arrival){self, is_fault, size};
    memcpy(arrival->bytes, bytes, size);
    self->bytes_to_read += sizeof *arrival + size;
    loop_post(self->runtime->loop, hand_over, arrival);
}

static void take_message(natsConnection *connection, natsSubscription *subscription, natsMsg *message,
                         void *context) {
    (void)connection;
    (void)subscription;
    Carrier *self = context;
    if (natsMsg_GetDataLength(message) > 0 && self->bytes_to_read < QUEUE_MAX_BYTES)
        post(self, false, natsMsg_GetData(message), (size_t)natsMsg_GetDataLength(message));
    natsMsg_Destroy(message);
}

static void log_trouble(natsConnection *connection, natsSubscription *subscription, natsStatus status,
                        void *context) {
    (void)connection;
    (void)subscription;
    (void)context;
    static atomic_llong logged_at;
    long long now = time(NULL);
    if (atomic_exchange(&logged_at, now) != now)
        log_warning("NATS reported an error: %s", natsStatus_GetText(status));
}

static void report(Carrier *self, const char *fault) {
    if (strcmp(fault, self->fault.message) == 0)
        return;
    error_set(&self->fault, "%s", fault);
    post(self, true, fault, strlen(fault) + 1);
}

static void disconnect(Carrier *self) {
    Subscription *subscription;
    natsConnection_Close(self->connection);
    for (size_t position = 0; (subscription = table_next(&self->subscriptions, &position));) {
        natsSubscription_Destroy(subscription->handle);
        subscription->handle = NULL;
    }
    natsConnection_Destroy(self->connection);
    self->connection = NULL;
}

static void listen_to(Carrier *self, Subscription *subscription) {
    if (self->connection &&
        natsConnection_Subscribe(&subscription->handle, self->connection, subscription->subject.text,
                                 take_message, self) != NATS_OK)
        disconnect(self);
}

/* The library's longer texts may quote a URL, and with it a password. Those about TLS do not. */
static void report_failed_connect(Carrier *self, natsStatus status) {
    Error fault;
    const char *detail = status == NATS_SSL_ERROR ? nats_GetLastError(NULL) : NULL;
    error_set(&fault, "could not connect to NATS: %s", detail ? detail : natsStatus_GetText(status));
    report(self, fault.message);
}

/* The library moves from node to node by itself, but gives up at first, and on some errors. */
static void keep_connected(Carrier *self) {
    if (self->connection && natsConnection_IsClosed(self->connection))
        disconnect(self);
    if (!self->connection) {
        natsStatus status = natsConnection_Connect(&self->connection, self->options);
        if (status != NATS_OK) {
            report_failed_connect(self, status);
            return;
        }
        Subscription *subscription;
        for (size_t position = 0; (subscription = table_next(&self->subscriptions, &position));)
            listen_to(self, subscription);
    }
    bool is_up = natsConnection_Status(self->connection) == NATS_CONN_STATUS_CONNECTED;
    report(self, is_up ? "" : "the connection to NATS was lost");
}

static void publish(Carrier *self, const Order *order) {
    if (!self->connection || natsConnection_Status(self->connection) != NATS_CONN_STATUS_CONNECTED)
        return;
    int64_t allowed = natsConnection_GetMaxPayload(self->connection);
    size_t most_bytes =
        allowed > PART_HEADER_MAX_BYTES && allowed < PART_MAX_BYTES ? (size_t)allowed : PART_MAX_BYTES;
    BusBatch batch = {self->runtime->server_id, ++self->batch_no, order->batch.data, order->batch.size};
    natsStatus status = NATS_OK;
    for (size_t offset = 0; offset < batch.size && status == NATS_OK;) {
        offset = part_write(&self->part, &batch, offset, most_bytes);
        status = natsConnection_Publish(self->connection, order->subject.text, self->part.data,
                                        (int)self->part.size);
    }
    /* After half a write, the library would go on as if it had been whole. */
    if (status != NATS_OK && natsConnection_Status(self->connection) == NATS_CONN_STATUS_CONNECTED)
        disconnect(self);
}

/* The library tries them in their order. */
static bool rotate_urls(Carrier *self) {
    const char *first = self->urls[0];
    for (int i = 1; i < self->url_count; i++)
        self->urls[i - 1] = self->urls[i];
    self->urls[self->url_count - 1] = first;
    return natsOptions_SetServers(self->options, self->urls, self->url_count) == NATS_OK;
}

static void carry_out(Carrier *self, Order *order) {
    if (order->kind == ORDER_SEND) {
        publish(self, order);
        self->bytes_to_send -= order->batch.size;
        buffer_free(&order->batch);
    } else if (order->kind == ORDER_SUBSCRIBE) {
        Subscription *subscription = NEW(Subscription);
        subscription->subject = order->subject;
        table_put(&self->subscriptions, TEXT_KEY(subscription->subject.text), subscription);
        listen_to(self, subscription);
    } else if (order->kind == ORDER_MOVE) {
        if (self->url_count > 1 && rotate_urls(self))
            disconnect(self);
    } else {
        Subscription *subscription = table_get(&self->subscriptions, TEXT_KEY(order->subject.text));
        table_remove(&self->subscriptions, TEXT_KEY(order->subject.text));
        natsSubscription_Destroy(subscription->handle);
        free(subscription);
    }
}

/* Waits that long for some. With no connection it waits in any case, so that tries are spaced. */
static Orders take_orders(Carrier *self, long wait_ms) {
    enum { NS_A_MS = 1000000, NS_A_SECOND = 1000000000 };
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    until.tv_nsec += wait_ms * NS_A_MS;
    until.tv_sec += until.tv_nsec / NS_A_SECOND;
    until.tv_nsec %= NS_A_SECOND;
    pthread_mutex_lock(&self->lock);
    while (!self->is_stopping && !(self->orders.count && self->connection) &&
           pthread_cond_clockwait(&self->has_orders, &self->lock, CLOCK_MONOTONIC, &until) == 0)
        continue;
    Orders orders = self->orders;
    self->orders = (Orders){0};
    pthread_mutex_unlock(&self->lock);
    return orders;
}

static void *run(void *context) {
    Carrier *self = context;
    for (bool is_last = false; !is_last;) {
        is_last = self->is_stopping;
        if (!is_last)
            keep_connected(self);
        Orders orders = take_orders(self, self->connection ? STATUS_CHECK_MS : RETRY_MS);
        ARRAY_EACH (order, &orders)
            carry_out(self, order);
        ARRAY_FREE(&orders);
    }
    disconnect(self);
    return NULL;
}

static bool load_file(natsStatus status, const char *what, const char *path, Error *error) {
    return status == NATS_OK || FAIL(error, "could not read the NATS %s \"%s\"", what, path);
}

static bool set_security(natsOptions *options, const Settings *settings, bool has_tls_url, Error *error) {
    const char *ca = settings->nats_ca, *certificate = settings->nats_certificate,
               *key = settings->nats_key ? settings->nats_key : certificate,
               *user = settings->nats_credentials;
    return (natsOptions_SetSecure(options, has_tls_url || ca || certificate) == NATS_OK ||
            FAIL(error, "cannot use TLS: libnats was built without it")) &&
           (!ca || load_file(natsOptions_LoadCATrustedCertificates(options, ca), "CA file", ca, error)) &&
           (!certificate || load_file(natsOptions_LoadCertificatesChain(options, certificate, key),
                                      "certificate and its key", certificate, error)) &&
           (!user ||
            load_file(access(user, R_OK) == 0 ? natsOptions_SetUserCredentialsFromFiles(options, user, NULL)
                                              : NATS_ERR,
                      "credentials", user, error));
}

static bool set_servers(Carrier *self, Error *error) {
    const Settings *settings = self->runtime->settings;
    char *rest = NULL;
    self->url_list = text_copy(settings->nats_url);
    bool has_tls_url = false, is_right = true;
    for (char *url = strtok_r(self->url_list, ", ", &rest); url && is_right;
         url = strtok_r(NULL, ", ", &rest)) {
        bool is_tls = strncmp(url, "tls://", 6) == 0;
        has_tls_url |= is_tls;
        is_right = self->url_count < MOST_URLS && (is_tls || strncmp(url, "nats://", 7) == 0);
        if (is_right)
            self->urls[self->url_count++] = url;
    }
    is_right = is_right && self->url_count;
    /* A server's id is random, so servers spread over the nodes. */
    for (uint64_t turns = is_right ? 1 + (uint64_t)self->runtime->server_id % (uint64_t)self->url_count : 0;
         turns && is_right; turns--)
        is_right = rotate_urls(self);
    return is_right ? set_security(self->options, settings, has_tls_url, error)
                    : FAIL(error,
                           "nats must be 1 to %d URLs that start with nats:// or tls://, with commas between",
                           MOST_URLS);
}

static bool make_options(Carrier *self, Error *error) {
    /* With one thread to deliver them, messages keep their order across subjects. */
    if (nats_Open(-1) != NATS_OK || natsOptions_Create(&self->options) != NATS_OK)
        return FAIL(error, "could not start libnats");
    natsOptions *options = self->options;
    natsOptions_UseGlobalMessageDelivery(options, true);
    natsOptions_SetName(options, "waystone");
    natsOptions_SetSendAsap(options, true);
    natsOptions_SetTimeout(options, CONNECT_MS);
    natsOptions_SetWriteDeadline(options, WRITE_MS);
    natsOptions_SetPingInterval(options, PING_MS);
    natsOptions_SetMaxPingsOut(options, MOST_PINGS_OUT);
    natsOptions_SetMaxReconnect(options, INT_MAX);
    natsOptions_SetReconnectWait(options, RETRY_MS);
    natsOptions_SetReconnectJitter(options, RETRY_MS, RETRY_MS);
    natsOptions_SetReconnectBufSize(options, 1);
    natsOptions_SetErrorHandler(options, log_trouble, NULL);
    natsOptions_SetNoRandomize(options, true);
    return set_servers(self, error);
}

static void close_library(Carrier *self) {
    natsOptions_Destroy(self->options);
    nats_CloseAndWait(0); /* No callback runs after this. */
}

Carrier *carrier_start(const Runtime *runtime, CarrierCalls calls, Error *error) {
    Carrier *self = NEW(Carrier);
    self->runtime = runtime;
    self->calls = calls;
    error_set(&self->fault, "not tried yet");
    pthread_mutex_init(&self->lock, NULL);
    pthread_cond_init(&self->has_orders, NULL);
    if (make_options(self, error) &&
        (pthread_create(&self->thread, NULL, run, self) == 0 || FAIL(error, "could not start a thread")))
        return self;
    close_library(self);
    carrier_free(self);
    return NULL;
}

void carrier_stop(Carrier *carrier) {
    pthread_mutex_lock(&carrier->lock);
    carrier->is_stopping = true;
    pthread_cond_signal(&carrier->has_orders);
    pthread_mutex_unlock(&carrier->lock);
    pthread_join(carrier->thread, NULL);
    close_library(carrier);
}

void carrier_free(Carrier *carrier) {
    Subscription *subscription;
    for (size_t position = 0; (subscription = table_next(&carrier->subscriptions, &position));)
        free(subscription);
    table_free(&carrier->subscriptions);
    buffer_free(&carrier->part);
    free(carrier->url_list);
    pthread_cond_destroy(&carrier->has_orders);
    pthread_mutex_destroy(&carrier->lock);
    free(carrier);
}

static void give_order(Carrier *self, Order order) {
    pthread_mutex_lock(&self->lock);
    *ARRAY_ADD(&self->orders) = order;
    pthread_mutex_unlock(&self->lock);
    pthread_cond_signal(&self->has_orders);
}

void carrier_subscribe(Carrier *carrier, Subject subject) {
    give_order(carrier, (Order){.kind = ORDER_SUBSCRIBE, .subject = subject});
}

void carrier_unsubscribe(Carrier *carrier, Subject subject) {
    give_order(carrier, (Order){.kind = ORDER_UNSUBSCRIBE, .subject = subject});
}

void carrier_move(Carrier *carrier) {
    give_order(carrier, (Order){.kind = ORDER_MOVE});
}

void carrier_send(Carrier *carrier, Subject subject, Buffer *batch) {
    if (carrier->bytes_to_send >= QUEUE_MAX_BYTES) {
        buffer_free(batch);
        return;
    }
    carrier->bytes_to_send += batch->size;
    give_order(carrier, (Order){ORDER_SEND, subject, *batch});
    *batch = (Buffer){0};
}

bool carrier_is_behind(Carrier *carrier) {
    return carrier->bytes_to_send >= BEHIND_BYTES;
}
