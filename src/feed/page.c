#include "feed/page.h"

MapNews *page_find(const Page *page, uint32_t map) {
    size_t low = 0, high = page->news.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        MapNews *news = &page->news.items[middle];
        if (news->map == map)
            return news;
        if (news->map < map)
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
    ARRAY_EACH (news, &page->news) {
        news->lists[DETAIL_FULL].slices_end = news->lists[DETAIL_RECORDS].slices_end = 0;
        memset(news->encoded_records, 0, sizeof news->encoded_records);
    }
}

void page_free(Page *page) {
    page_drop_encodings(page);
    for (size_t i = 0; i < page->item_count; i++)
        change_free(&page->items[i].change);
    ARRAY_EACH (news, &page->news) {
        ARRAY_EACH (sighting, &news->state)
            profile_release(sighting->profile);
        ARRAY_FREE(&news->state);
    }
    ARRAY_FREE(&page->news);
    free(page->indexes);
    free(page->items);
    free(page);
}
