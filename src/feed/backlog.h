/* The pages that cursors may still ask for. For this folder alone. A zeroed one is empty. */
#ifndef WAYSTONE_FEED_BACKLOG_H
#define WAYSTONE_FEED_BACKLOG_H
#include "feed/page.h"

typedef struct {
    double stored_at;
    Page *page; /* NULL if nobody was owed anything of that commit. */
} BacklogEntry;

typedef struct {
    ARRAY(BacklogEntry) entries; /* From `first` on: the oldest first, with no serial missing. */
    size_t first, bytes;
    Link encoded; /* The pages that hold encodings, the longest unread first. */
} Backlog;

void backlog_add(Backlog *backlog, Page *page, double now); /* Takes the page, which may be NULL. */
void backlog_note_read(Backlog *backlog, Page *page, double now);
/* Drops what is too old or too much, and the encodings that nobody is reading. */
void backlog_trim(Backlog *backlog, uint64_t last_serial, size_t most_bytes, double now);
void backlog_free(Backlog *backlog);

static inline size_t backlog_length(const Backlog *backlog) {
    return backlog->entries.count - backlog->first;
}

static inline Page *backlog_page(const Backlog *backlog, uint64_t commits_back) {
    return backlog->entries.items[backlog->entries.count - 1 - commits_back].page;
}
#endif
