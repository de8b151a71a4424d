/* The input is a cursor's text, and also the numbers of one. Either must come back the same from its text. */
#include "base/memory.h"
#include "wire/cursor.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_round_trip(Cursor cursor) {
    CursorText written = cursor_write(cursor);
    assert(strspn(written.text, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_") ==
           strlen(written.text));
    Cursor again = cursor_read(written.text);
    assert(again.world_no == cursor.world_no && again.feed_id == cursor.feed_id);
    assert(again.serial == cursor.serial && again.stream_serial == cursor.stream_serial);
    assert(again.detail == cursor.detail && again.detail < DETAIL_COUNT);
    assert(again.owes_results == cursor.owes_results);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = memory_copy(data, size);
    check_round_trip(cursor_read(text));
    free(text);

    uint64_t numbers[4] = {0};
    memcpy(numbers, data, size < sizeof numbers ? size : sizeof numbers);
    check_round_trip((Cursor){numbers[0] >> 1, numbers[1], numbers[2], numbers[3] >> 1,
                              (Detail)(numbers[0] & 1), numbers[3] & 1});
    return 0;
}
