/* A RelayMessage as bytes. Each field has a number, and a reader skips the fields that it does not know. */
#ifndef WAYSTONE_BUS_MESSAGE_H
#define WAYSTONE_BUS_MESSAGE_H
#include "base/error.h"
#include "bus/bytes.h"
#include "session/relay.h"

void relay_message_write(Buffer *out, const RelayMessage *message);
/* The next of a batch, which it borrows from. False at the end, and if the rest cannot be read. */
MUST_CHECK bool relay_message_read(ByteReader *batch, RelayMessage *message);
#endif
