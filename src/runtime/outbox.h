/* The seam's way out: all that the owner side tells the client side, in order. The way in is a world's Inbox.
 */
#ifndef WAYSTONE_RUNTIME_OUTBOX_H
#define WAYSTONE_RUNTIME_OUTBOX_H
#include "net/loop.h"
#include "runtime/inbox.h"
#include "sim/committed_tick.h"
#include "sim/rules.h"
#include "store/directory.h"
#include "store/notice.h"
#include "world/navigator.h"

typedef enum {
    OWNER_OPENED_WORLD, /* A simulation's first tick, with what a feed needs to read its ticks. */
    OWNER_COMMITTED_TICK,
    OWNER_CLOSED_WORLD,
    OWNER_READ_DIRECTORY,
    OWNER_LOST_DATABASE,
    OWNER_HEARD_NOTICE,
} OwnerMessageKind;

typedef struct {
    Navigator *navigator;
    Rules rules;
    int64_t first_revision, epoch;
} WorldOpening;

typedef struct {
    OwnerMessageKind kind;
    Inbox *inbox; /* Of the world that it is about. */
    WorldOpening *opening;
    const CommittedTick *tick;
    Directory *directory;
    NoticeKind notice;
    char *text; /* Why the database is away, or a notice's subject. */
} OwnerMessage;

typedef struct {
    Loop *loop;
    void (*receive)(void *receiver, const OwnerMessage *message); /* On the loop. It borrows the message. */
    void *receiver;
} Outbox;

/* From any thread. Takes all that the message refers to. */
void outbox_post(const Outbox *outbox, OwnerMessage message);
#endif
