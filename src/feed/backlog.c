#include "feed/backlog.h"

/* Longer than any reader is made to wait for others' changes. */
static const double ENCODING_SECONDS = 0.1;

void backlog_add(Backlog *backlog, Page *page, double now) {
    /* Closing the gap only when it is a quarter of the array makes each commit's share constant. */
    if (backlog->first > backlog->entries.count / 4) {
        backlog->entries.count -= backlog->first;
        memmove(backlog->entries.items, backlog->entries.items + backlog->first,
                backlog->entries.count * sizeof(BacklogEntry));
        backlog->first = 0;
    }
    *ARRAY_ADD(&backlog->entries) = (BacklogEntry){now, page};
    backlog->bytes += page ? page->bytes : 0;
}

void backlog_note_read(Backlog *backlog, Page *page, double now) {
    if (!page->encodings || page->encodings->read_at + ENCODING_SECONDS / 4 > now)
        return;
    page->encodings->read_at = now;
    list_append(&backlog->encoded, &page->encodings->in_backlog);
}

static void drop_oldest(Backlog *backlog) {
    Page *page = backlog->entries.items[backlog->first++].page;
    backlog->bytes -= page ? page->bytes : 0;
    page_free(page);
}

void backlog_trim(Backlog *backlog, uint64_t last_serial, size_t most_bytes, double now) {
    while (backlog_length(backlog) &&
           (backlog->bytes > most_bytes ||
            backlog->entries.items[backlog->first].stored_at < now - FEED_BACKLOG_SECONDS))
        drop_oldest(backlog);
    LIST_EACH (Encodings, encodings, &backlog->encoded, in_backlog) {
        if (encodings->read_at + ENCODING_SECONDS > now)
            break;
        if (encodings->page->serial != last_serial) /* Polls come for the newest at any time. */
            page_drop_encodings(encodings->page);
    }
}

void backlog_free(Backlog *backlog) {
    while (backlog_length(backlog))
        drop_oldest(backlog);
    ARRAY_FREE(&backlog->entries);
}
