#include "feed/page.h"

MapChanges *page_find(const Page *page, uint32_t map) {
    size_t low = 0, high = page->map_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        MapChanges *changed = &page->maps[middle];
        if (changed->map == map)
            return changed;
        if (changed->map < map)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

Encodings *page_encodings(Page *page) {
    if (!page->encodings)
        page->encodings = memory_copy(&(Encodings){.page = page, .read_at = -1}, sizeof(Encodings));
    return page->encodings;
}

void page_drop_encodings(Page *page) {
    if (!page->encodings)
        return;
    link_remove(&page->encodings->in_backlog);
    buffer_free(&page->encodings->bytes);
    ARRAY_FREE(&page->encodings->slices);
    free(page->encodings);
    page->encodings = NULL;
    page->for_everyone.slices_end = 0;
    for (uint32_t i = 0; i < page->map_count; i++) {
        MapChanges *changed = &page->maps[i];
        changed->lists[DETAIL_FULL].slices_end = changed->lists[DETAIL_RECORDS].slices_end = 0;
        memset(changed->encoded_records, 0, sizeof changed->encoded_records);
    }
}

static void free_state(KeptState *state) {
    if (!state)
        return;
    ARRAY_EACH (visible, &state->actors)
        profile_release(visible->profile);
    ARRAY_FREE(&state->actors);
    scenery_text_release(state->scenery);
    free(state);
}

void page_free(Page *page) {
    if (!page)
        return;
    page_drop_encodings(page);
    for (uint32_t i = 0; i < page->item_count; i++)
        profile_release(page->items[i].profile);
    for (uint32_t i = 0; i < page->map_count; i++)
        free_state(page->maps[i].state);
    free(page->texts);
    free(page->maps);
    free(page->indexes);
    free(page->items);
    free(page);
}
