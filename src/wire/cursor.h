/* A client's place in what it is owed. It grants nothing, so it needs no signature. */
#ifndef WAYSTONE_WIRE_CURSOR_H
#define WAYSTONE_WIRE_CURSOR_H
#include <stdbool.h>
#include <stdint.h>

typedef enum { DETAIL_FULL, DETAIL_RECORDS, DETAIL_COUNT } Detail;

/* A zeroed one belongs to no feed, and so gets a snapshot. */
typedef struct {
    uint64_t world_no, feed_id, serial, stream_serial;
    Detail detail;
    bool owes_results; /* It is a snapshot's, and the results that follow one have not been sent. */
} Cursor;

typedef struct {
    char text[64];
} CursorText;

CursorText cursor_write(Cursor cursor);
Cursor cursor_read(const char *text); /* NULL or unreadable text gives a zeroed one. */
#endif
