/* Turns the pages after a cursor into one client's messages. What others get too is encoded once a page. */
#include "feed/state.h"

#include "wire/fields.h"

typedef struct {
    Feed *feed;
    Batch *batch;
    Detail detail;
    int64_t character_no, token_no;
    Page *page;
    const IndexList *watched; /* As the page's tick began. */
    const Item *const *own;   /* The page's items about this character, in order. */
    size_t own_count;
} Reader;

static Buffer *begin_message(const Reader *reader) {
    reader->feed->message.size = 0;
    return &reader->feed->message;
}

static void end_message(const Reader *reader) {
    batch_add(reader->batch, reader->feed->message.data, reader->feed->message.size);
}

static MapChanges *find_changes(const Reader *reader, uint32_t map) {
    const MapView *view = &reader->feed->maps[map];
    if (view->changed_serial > reader->page->serial)
        return page_find(reader->page, map);
    return view->changed_serial == reader->page->serial ? &reader->page->maps[view->changes_at] : NULL;
}

/* Fails the batch if it returns false. */
static bool write_item(const Reader *reader, Buffer *out, const Item *item, bool own) {
    MessageContext context = {reader->page->tick, item->since_revision, reader->detail, own,
                              item->profile,      reader->page->texts};
    if (!buffer_try_reserve(out, wire_change_most_bytes(&item->change, context))) {
        reader->batch->failed = true;
        return false;
    }
    if (reader->detail == DETAIL_RECORDS && change_has_map(&item->change))
        context.since_revision = find_changes(reader, item->change.map)->since_revision;
    wire_change(out, &reader->feed->map_names, &item->change, context);
    return true;
}

static void add_own(const Reader *reader, const Item *item) {
    if (write_item(reader, begin_message(reader), item, true))
        end_message(reader);
}

/* Without looking at the item, which is seldom in the cache. */
static bool is_own(const Reader *reader, const Item *item) {
    size_t low = 0, high = reader->own_count - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (reader->own[middle] < item)
            low = middle + 1;
        else
            high = middle;
    }
    return reader->own[low] == item;
}

static void add_item(const Reader *reader, uint32_t index, size_t slice) {
    const Page *page = reader->page;
    const Item *item = &page->items[index];
    if (reader->own_count && is_own(reader, item)) {
        add_own(reader, item);
        return;
    }
    if (reader->batch->binary && item->change.implied &&
        index_list_has(reader->watched, item->change.other_map))
        return;
    Slice encoded = page->encodings->slices.items[slice];
    batch_add(reader->batch, page->encodings->bytes.data + encoded.at, encoded.size);
}

static bool encode_messages(const Reader *reader, ItemList *list) {
    Page *page = reader->page;
    Encodings *encodings = page_encodings(page);
    size_t size_before = encodings->bytes.size;
    const uint32_t *indexes = page->indexes + list->first;
    for (size_t i = 0; i < list->count; i++)
        __builtin_prefetch(&page->items[indexes[i]]);
    for (size_t i = 0; i < list->count; i++)
        __builtin_prefetch(page->items[indexes[i]].profile);
    for (size_t i = 0; i < list->count; i++) {
        uint32_t at = (uint32_t)encodings->bytes.size;
        if (!write_item(reader, &encodings->bytes, &page->items[indexes[i]], false)) {
            encodings->bytes.size = size_before;
            encodings->slices.count -= i;
            return false;
        }
        *ARRAY_ADD(&encodings->slices) = (Slice){at, (uint32_t)encodings->bytes.size - at};
    }
    list->slices_end = (uint32_t)encodings->slices.count;
    return true;
}

static void add_source(const Reader *reader, ItemList *list) {
    if (!list->count || (!list->slices_end && !encode_messages(reader, list)))
        return;
    const uint32_t *indexes = reader->page->indexes + list->first;
    *ARRAY_ADD(&reader->feed->sources) =
        (Source){indexes, indexes + list->count, list->slices_end - list->count};
}

/* In the order that they happened, so that a crossing's halves keep theirs. */
static void merge_sources(const Reader *reader) {
    Source *sources = reader->feed->sources.items;
    for (size_t count = reader->feed->sources.count; count;) {
        size_t first = 0;
        for (size_t i = 1; i < count; i++)
            if (*sources[i].next < *sources[first].next)
                first = i;
        add_item(reader, *sources[first].next++, sources[first].slice++);
        if (sources[first].next == sources[first].end)
            sources[first] = sources[--count];
    }
}

static bool is_own_step(const Reader *reader, const Item *item) {
    return item->change.kind == CHANGE_MOVED &&
           !(reader->feed->rules.free_motion && item->change.status == STATUS_STEPPING);
}

static RecordSet list_records(const Reader *reader, const MapChanges *changed, const Item *left_out) {
    Feed *feed = reader->feed;
    const Page *page = reader->page;
    feed->changes.count = 0;
    const ItemList *list = &changed->lists[LIST_OF_RECORDS];
    for (size_t i = 0; i < list->count; i++) {
        const Item *item = &page->items[page->indexes[list->first + i]];
        if (item != left_out)
            *ARRAY_ADD(&feed->changes) = &item->change;
    }
    return (RecordSet){changed->map,    changed->since_revision, changed->revision,  page->tick,
                       page->tick_time, feed->changes.items,     feed->changes.count};
}

/* A commit has at most one for each character. */
static const Item *own_record(const Reader *reader) {
    for (size_t i = reader->own_count; i--;)
        if (reader->own[i]->change.new_record)
            return reader->own[i];
    return NULL;
}

static void add_hidden_record(const Reader *reader) {
    const Item *own = own_record(reader);
    if (!own || !own->change.hidden || !index_list_has(reader->watched, own->change.map))
        return;
    wire_hidden_record(begin_message(reader), &reader->feed->map_names, &own->change, reader->page->tick,
                       reader->page->tick_time);
    end_message(reader);
}

static void add_records(const Reader *reader, MapChanges *changed) {
    Page *page = reader->page;
    Batch *batch = reader->batch;
    /* With no records, a binary batch still owes the revisions of the crossings that it left out. */
    if (!changed->lists[LIST_OF_RECORDS].count && !(batch->binary && changed->has_implied))
        return;
    const Item *own = own_record(reader);
    if (own && !own->change.hidden && own->change.map == changed->map && !reader->feed->rules.free_motion) {
        RecordSet others = list_records(reader, changed, own);
        if (!others.count && own->change.kind == CHANGE_MOVED)
            return;
        records_write(begin_message(reader), &reader->feed->map_names, &others, batch->binary);
        batch_add_records(batch, page->tick, page->tick_time, reader->feed->message.data,
                          reader->feed->message.size);
        return;
    }
    Slice *slice = &changed->encoded_records[batch->binary];
    Buffer *encoded = &page_encodings(page)->bytes;
    if (!slice->size) {
        RecordSet all = list_records(reader, changed, NULL);
        slice->at = (uint32_t)encoded->size;
        records_write(encoded, &reader->feed->map_names, &all, batch->binary);
        slice->size = (uint32_t)encoded->size - slice->at;
    }
    batch_add_records(batch, page->tick, page->tick_time, encoded->data + slice->at, slice->size);
}

static void add_changes_of_interest(const Reader *reader, const IndexList *after) {
    ARRAY_EACH (map, reader->watched) {
        if (!index_list_has(after, *map)) {
            wire_map_left(begin_message(reader), &reader->feed->map_names, *map);
            end_message(reader);
        }
    }
    ARRAY_EACH (map, after) {
        if (index_list_has(reader->watched, *map))
            continue;
        const KeptState *kept = find_changes(reader, *map)->state;
        MapState state = {*map, kept->revision, &kept->actors, kept->scenery ? kept->scenery->json : NULL};
        Buffer *out = begin_message(reader);
        WIRE_OPEN(out, "map_entered");
        reader->batch->failed |=
            !wire_map(out, &reader->feed->map_names, state, reader->detail, reader->character_no);
        WIRE_CLOSE(out);
        end_message(reader);
    }
}

/* The client's own steps from this one on wait for the end of the tick: for the records, whose revision they
 * might pass, or for the map_entered of the map that they are on. */
static size_t first_late_step(const Reader *reader) {
    size_t first = reader->detail == DETAIL_FULL ? reader->own_count : 0;
    while (first && !(is_own_step(reader, reader->own[first - 1]) &&
                      index_list_has(reader->watched, reader->own[first - 1]->change.map)))
        first--;
    return first;
}

/* Whether an own item is told among the maps' messages, though no list that is read holds it. */
static bool is_extra(const Reader *reader, const Item *item, bool is_late) {
    const Change *change = &item->change;
    if (!change_has_map(change))
        return change->kind != CHANGE_ACTION_RESULT && change->kind != CHANGE_WORLD_CHANGED;
    if (change->kind == CHANGE_MOVED || change->kind == CHANGE_RECORD)
        return !is_late && is_own_step(reader, item) &&
               (change->hidden || !index_list_has(reader->watched, change->map));
    return change->hidden && index_list_has(reader->watched, change->map);
}

static const Item *own_departure(const Reader *reader) {
    for (size_t i = 0; i < reader->own_count; i++)
        if (reader->own[i]->change.kind == CHANGE_WORLD_CHANGED)
            return reader->own[i];
    return NULL;
}

/* Last, so that none precedes its effects. After a departure, they follow the next world's snapshot. */
static void add_new_results(const Reader *reader) {
    if (own_departure(reader))
        return;
    for (size_t i = 0; i < reader->own_count; i++) {
        const Change *change = &reader->own[i]->change;
        if (change->kind == CHANGE_ACTION_RESULT && change->token_no == reader->token_no)
            add_own(reader, reader->own[i]);
    }
}

static void read_page(const Reader *reader, const IndexList *after) {
    Feed *feed = reader->feed;
    size_t first_late = first_late_step(reader);
    feed->sources.count = feed->own_extras.count = 0;
    for (size_t i = 0; i < reader->own_count; i++)
        if (is_extra(reader, reader->own[i], i >= first_late))
            *ARRAY_ADD(&feed->own_extras) = (uint32_t)(reader->own[i] - reader->page->items);
    const IndexList *extras = &feed->own_extras;
    if (extras->count)
        *ARRAY_ADD(&feed->sources) = (Source){.next = extras->items, .end = extras->items + extras->count};
    add_source(reader, &reader->page->for_everyone);
    ARRAY_EACH (map, reader->watched) {
        MapChanges *changed = find_changes(reader, *map);
        if (changed)
            add_source(reader, &changed->lists[reader->detail]);
    }
    merge_sources(reader);
    ARRAY_EACH (map, reader->watched) {
        MapChanges *changed = reader->detail == DETAIL_RECORDS ? find_changes(reader, *map) : NULL;
        if (changed)
            add_records(reader, changed);
    }
    if (feed->rules.free_motion)
        add_hidden_record(reader);
    if (after != reader->watched)
        add_changes_of_interest(reader, after);
    for (size_t i = first_late; i < reader->own_count; i++)
        if (is_own_step(reader, reader->own[i]))
            add_own(reader, reader->own[i]);
    add_new_results(reader);
}

static void list_own_items(Feed *feed, const Viewer *viewer, uint64_t after_serial) {
    feed->own_items.count = 0;
    uint32_t at = viewer->last_own_at;
    for (uint64_t serial = viewer->last_own_serial; serial > after_serial;) {
        const Item *item = *ARRAY_ADD(&feed->own_items) = &feed_page(feed, serial)->items[at];
        serial -= item->previous_own_pages_back;
        at = item->previous_own_at;
    }
    const Item **items = feed->own_items.items;
    for (size_t low = 0, high = feed->own_items.count; low + 1 < high; low++, high--) {
        const Item *item = items[low];
        items[low] = items[high - 1];
        items[high - 1] = item;
    }
}

static bool page_holds(const Page *page, const Item *item) {
    return (uintptr_t)item - (uintptr_t)page->items < page->item_count * sizeof(Item);
}

bool feed_has_news(const Feed *feed, int64_t character_no, Cursor cursor) {
    const Viewer *viewer = table_get(&feed->viewers, VALUE_KEY(character_no));
    if (!viewer || cursor.feed_id != feed->feed_id)
        return false;
    ARRAY_EACH (map, &viewer->maps)
        if (feed->maps[*map].told_serial[cursor.detail] > cursor.serial)
            return true;
    return viewer->last_own_serial > cursor.serial && !feed->rules.free_motion;
}

bool feed_can_wait(const Feed *feed, int64_t character_no, Cursor cursor) {
    if (cursor.feed_id != feed->feed_id || cursor.serial < feed->step_serial || cursor.owes_results)
        return false;
    const Viewer *viewer = table_get(&feed->viewers, VALUE_KEY(character_no));
    return viewer && viewer->last_own_serial <= cursor.serial;
}

ReadResult feed_read(Feed *feed, Reading *reading, Batch *batch) {
    Cursor *cursor = &reading->cursor;
    Viewer *viewer = table_get(&feed->viewers, VALUE_KEY(reading->character_no));
    Reader reader = {.feed = feed,
                     .batch = batch,
                     .detail = feed_detail(feed, reading->detail),
                     .character_no = reading->character_no,
                     .token_no = reading->token_no};
    if (!viewer || cursor->feed_id != feed->feed_id || cursor->detail != reader.detail ||
        cursor->serial > feed->serial || cursor->serial < viewer->first_serial ||
        feed->serial - cursor->serial > backlog_length(&feed->backlog))
        return READ_NEEDS_SNAPSHOT;
    viewer->read_at = reading->now;

    list_own_items(feed, viewer, cursor->serial);
    const Item **own = feed->own_items.items;
    size_t next_own = 0, own_count = feed->own_items.count;
    IndexList *spare = &feed->maps_after;
    reader.watched = own_count ? &feed->maps_before : &viewer->maps;
    if (own_count)
        viewer_maps_at(feed, own[0]->viewer_was, &feed->maps_before);
    while (cursor->serial < feed->serial) {
        if (batch->bytes.size > (reading->small_batches ? SMALL_BATCH_ENOUGH_BYTES : BATCH_ENOUGH_BYTES))
            return READ_MORE;
        reader.page = feed_page(feed, ++cursor->serial);
        if (!reader.page)
            continue;
        reader.own = next_own < own_count ? &own[next_own] : NULL;
        for (reader.own_count = 0; next_own < own_count && page_holds(reader.page, own[next_own]); next_own++)
            reader.own_count++;
        const IndexList *after = reader.watched;
        if (reader.own_count) {
            viewer_maps_at(feed, next_own < own_count ? own[next_own]->viewer_was : viewer->tile, spare);
            after = spare;
            spare = spare == &feed->maps_after ? &feed->maps_before : &feed->maps_after;
        }
        read_page(&reader, after);
        backlog_note_read(&feed->backlog, reader.page, reading->now);
        reader.watched = after;
        const Item *departure = own_departure(&reader);
        if (departure) {
            reading->new_world = reader.page->texts + departure->change.text_at;
            return READ_DEPARTED;
        }
    }
    feed_add_results(feed, reading, batch);
    return READ_CAUGHT_UP;
}
