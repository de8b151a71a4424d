#include "net/framing.h"

#include <wslay/wslay.h>

static ssize_t supply(wslay_event_context_ptr reader, uint8_t *bytes, size_t size, int flags, void *context) {
    (void)flags;
    Framing *framing = context;
    size = size < framing->input_size ? size : framing->input_size;
    if (!size) {
        wslay_event_set_error(reader, WSLAY_ERR_WOULDBLOCK);
        return -1;
    }
    memcpy(bytes, framing->input, size);
    framing->input += size;
    framing->input_size -= size;
    return (ssize_t)size;
}

static ssize_t gather(wslay_event_context_ptr reader, const uint8_t *bytes, size_t size, int flags,
                      void *framing) {
    (void)reader;
    (void)flags;
    buffer_add(&((Framing *)framing)->output, bytes, size);
    return (ssize_t)size;
}

/* wslay does not say whether it holds the start of another frame, so we count. It takes only a masked frame
 * whose length is in its shortest form. */
static void begin_frame(wslay_event_context_ptr reader,
                        const struct wslay_event_on_frame_recv_start_arg *frame, void *context) {
    (void)reader;
    Framing *framing = context;
    size_t size = frame->payload_length;
    framing->frame_size = size + (size < 126 ? 6 : size <= UINT16_MAX ? 8 : 14);
    if (!wslay_is_ctrl_frame(frame->opcode))
        framing->in_message = !frame->fin;
}

static void end_frame(wslay_event_context_ptr reader, void *context) {
    (void)reader;
    Framing *framing = context;
    framing->unfinished_size -= framing->frame_size;
}

static void pass_on(wslay_event_context_ptr reader, const struct wslay_event_on_msg_recv_arg *message,
                    void *context) {
    (void)reader;
    Framing *framing = context;
    if (!wslay_is_ctrl_frame(message->opcode))
        framing->received(framing, (const char *)message->msg, message->msg_length);
}

static bool make_reader(Framing *framing) {
    static const struct wslay_event_callbacks callbacks = {.recv_callback = supply,
                                                           .send_callback = gather,
                                                           .on_frame_recv_start_callback = begin_frame,
                                                           .on_frame_recv_end_callback = end_frame,
                                                           .on_msg_recv_callback = pass_on};
    wslay_event_context_ptr reader;
    if (!framing->reader && wslay_event_context_server_init(&reader, &callbacks, framing) == 0) {
        wslay_event_config_set_max_recv_msg_length(reader, framing->most_message_bytes);
        framing->reader = reader;
    }
    framing->failed |= !framing->reader;
    return framing->reader;
}

/* A pong or a close. */
static void write_readers_frames(Framing *framing) {
    framing->failed |= wslay_event_send(framing->reader) != 0;
    framing->ended = !wslay_event_want_read(framing->reader);
    framing->close_received = wslay_event_get_close_received(framing->reader);
}

void framing_read(Framing *framing, const char *bytes, size_t size) {
    if (!make_reader(framing))
        return;
    framing->input = bytes;
    framing->input_size = size;
    framing->unfinished_size += size;
    framing->failed |= wslay_event_recv(framing->reader) != 0;
    write_readers_frames(framing);
    if (!framing->unfinished_size && !framing->in_message && !framing->ended && !framing->closing) {
        wslay_event_context_free(framing->reader);
        framing->reader = NULL;
    }
}

static ssize_t gather_written(const uint8_t *bytes, size_t size, int flags, void *framing) {
    return gather(NULL, bytes, size, flags, *(Framing **)framing);
}

/* One writer serves all, since it is never left in mid-frame. */
void framing_write(Framing *framing, FrameKind kind, const char *bytes, size_t size) {
    enum { MOST_HEADER_BYTES = 10 };
    static const uint8_t opcodes[] = {
        [FRAME_TEXT] = WSLAY_TEXT_FRAME, [FRAME_BINARY] = WSLAY_BINARY_FRAME, [FRAME_PING] = WSLAY_PING};
    static const struct wslay_frame_callbacks callbacks = {.send_callback = gather_written};
    static wslay_frame_context_ptr writer;
    static Framing *receiver;
    if (!writer)
        framing->failed |= wslay_frame_context_init(&writer, &callbacks, &receiver) != 0;
    if (framing->failed || framing->ended || framing->closing)
        return;
    receiver = framing;
    framing->failed = !buffer_try_reserve(&framing->output, MOST_HEADER_BYTES + size);
    if (framing->failed)
        return;
    wslay_frame_send(writer, &(struct wslay_frame_iocb){.fin = 1,
                                                        .opcode = opcodes[kind],
                                                        .payload_length = size,
                                                        .data = (const uint8_t *)bytes,
                                                        .data_length = size});
}

void framing_close(Framing *framing, unsigned code, const char *reason) {
    framing->closing = true;
    if (!make_reader(framing))
        return;
    wslay_event_queue_close(framing->reader, (uint16_t)code, (const uint8_t *)reason, strlen(reason));
    write_readers_frames(framing);
}

void framing_free(Framing *framing) {
    wslay_event_context_free(framing->reader);
    buffer_free(&framing->output);
}
