/* Stands in for this folder in a build without NATS. No bus ever starts, so the rest is never called. */
#include "bus/bus.h"

Bus *bus_start(Clients *clients, BusCalls calls, Error *error) {
    (void)clients;
    (void)calls;
    error_set(error, "cannot use NATS: this program was configured with --without-nats");
    return NULL;
}

void bus_receive(void *context, const OwnerMessage *message) {
    (void)context;
    (void)message;
}

void bus_flush(Bus *bus) {
    (void)bus;
}

void bus_stop(Bus *bus) {
    (void)bus;
}

void bus_free(Bus *bus) {
    (void)bus;
}
