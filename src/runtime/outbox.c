#include "runtime/outbox.h"

typedef struct {
    Outbox outbox;
    OwnerMessage message;
} PostedMessage;

static void deliver(void *context) {
    PostedMessage *posted = context;
    OwnerMessage *message = &posted->message;
    posted->outbox.receive(posted->outbox.receiver, message);
    if (message->inbox)
        inbox_release(message->inbox);
    if (message->opening)
        navigator_release(message->opening->navigator);
    free(message->opening);
    committed_tick_free(message->tick);
    directory_release(message->directory);
    free(message->text);
    free(posted);
}

void outbox_post(const Outbox *outbox, OwnerMessage message) {
    loop_post(outbox->loop, deliver, memory_copy(&(PostedMessage){*outbox, message}, sizeof(PostedMessage)));
}
