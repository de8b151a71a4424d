/* WebSocket frames to and from bytes, by wslay. No I/O. For the loop's thread. */
#ifndef WAYSTONE_NET_FRAMING_H
#define WAYSTONE_NET_FRAMING_H
#include "base/buffer.h"

#include <stdbool.h>

typedef enum { FRAME_TEXT, FRAME_BINARY, FRAME_PING } FrameKind;

typedef struct Framing Framing;
struct Framing {
    void (*received)(Framing *framing, const char *bytes, size_t size); /* May call any function below. */
    size_t most_message_bytes;
    Buffer output; /* For the owner to send and to empty. */
    bool ended;    /* It reads no more: the other side has closed, or broken a rule. */
    bool close_received;
    bool failed;

    /* The rest is its own. The reader takes 9 KB, so there is one only while a message is unfinished. */
    struct wslay_event_context *reader;
    const char *input;
    size_t input_size, frame_size, unfinished_size;
    bool in_message, closing;
};

void framing_read(Framing *framing, const char *bytes, size_t size);
void framing_write(Framing *framing, FrameKind kind, const char *bytes, size_t size);
void framing_close(Framing *framing, unsigned code, const char *reason);
void framing_free(Framing *framing);
#endif
