/* The connection to NATS. A thread of its own does all that can block, so that the loop never waits for the
 * bus. The functions are for the loop's thread, and take effect in the order of their calls. */
#ifndef WAYSTONE_BUS_CARRIER_H
#define WAYSTONE_BUS_CARRIER_H
#include "base/buffer.h"
#include "runtime/runtime.h"

typedef struct Carrier Carrier;

typedef struct {
    char text[80];
} Subject;

/* Both are called on the loop. */
typedef struct {
    void (*received)(void *context, const char *part, size_t size);
    void (*changed)(void *context, const char *fault); /* NULL once it is connected. */
    void *context;
} CarrierCalls;

/* Fails only on wrong settings. It connects later, and again whenever it must. */
Carrier *carrier_start(const Runtime *runtime, CarrierCalls calls, Error *error);
void carrier_stop(Carrier *carrier); /* Sends what is queued, if it can. */
void carrier_free(Carrier *carrier); /* After carrier_stop and a turn of the loop. */

void carrier_subscribe(Carrier *carrier, Subject subject);
void carrier_unsubscribe(Carrier *carrier, Subject subject);
void carrier_move(Carrier *carrier); /* To the next node of the settings, if they name several. */
/* Takes the batch. It is dropped while the bus is away, or if too much is queued. */
void carrier_send(Carrier *carrier, Subject subject, Buffer *batch);
bool carrier_is_behind(Carrier *carrier); /* What can wait should not be sent now. */
#endif
