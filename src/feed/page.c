#include "feed/page.h"

MapChanges *page_find(const Page *page, uint32_t map) {
    size_t low = 0, high = page->maps.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        MapChanges *changed = &page->maps.items[middle];
        if (changed->map == map)
            return changed;
        if (changed->map < map)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

void page_drop_encodings(Page *page) {
    if (!page->encoded.data)
        return;
    buffer_free(&page->encoded);
    ARRAY_FREE(&page->slices);
    page->for_everyone.slices_end = 0;
    ARRAY_EACH (changed, &page->maps) {
        changed->lists[DETAIL_FULL].slices_end = changed->lists[DETAIL_RECORDS].slices_end = 0;
        memset(changed->encoded_records, 0, sizeof changed->encoded_records);
    }
}

void page_free(Page *page) {
    page_drop_encodings(page);
    for (size_t i = 0; i < page->item_count; i++)
        profile_release(page->items[i].profile);
    buffer_free(&page->texts);
    ARRAY_EACH (changed, &page->maps) {
        ARRAY_EACH (visible, &changed->state)
            profile_release(visible->profile);
        ARRAY_FREE(&changed->state);
    }
    ARRAY_FREE(&page->maps);
    free(page->indexes);
    free(page->items);
    free(page);
}
