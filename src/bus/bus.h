/* Lets any server take the clients of any world, through NATS; see the README. For the loop's thread. */
#ifndef WAYSTONE_BUS_BUS_H
#define WAYSTONE_BUS_BUS_H
#include "session/clients.h"

typedef struct Bus Bus;

typedef struct {
    void (*count_guest)(void *context, const char *address, size_t size); /* Another server has made one. */
    void *context;
} BusCalls;

Bus *bus_start(Clients *clients, BusCalls calls, Error *error); /* Becomes the clients' relay. */
void bus_receive(void *context, const OwnerMessage *message);   /* Replaces clients_receive in an Outbox. */
void bus_flush(Bus *bus); /* Sends what has gathered since the last time. */
void bus_stop(Bus *bus);  /* Once this server's own worlds have closed. Closes the others. */
void bus_free(Bus *bus);  /* After the pools have stopped, and a turn of the loop. */
#endif
