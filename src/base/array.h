/* Growing arrays. A zeroed one is empty. Adding an item may move the others. */
#ifndef WAYSTONE_BASE_ARRAY_H
#define WAYSTONE_BASE_ARRAY_H
#include "base/memory.h"

#include <stdint.h>

#define ARRAY(Type)                                                                                          \
    struct {                                                                                                 \
        Type *items; /* NOLINT(bugprone-macro-parentheses): a type. */                                       \
        size_t count, capacity;                                                                              \
    }

typedef ARRAY(int64_t) NumberList;

static inline void *array_with_room(void *items, size_t count, size_t *capacity, size_t size) {
    if (items && count < *capacity)
        return items;
    *capacity = count < 4 ? 4 : count * 2;
    return memory_resize(items, *capacity, size);
}

/* Adds an item that is not initialised, and gives its address. */
#define ARRAY_ADD(array)                                                                                     \
    ((array)->items = array_with_room((array)->items, (array)->count, &(array)->capacity,                    \
                                      sizeof(__typeof__(*(array)->items))),                                  \
     &(array)->items[(array)->count++])

/* Makes room in an array that is empty. */
#define ARRAY_RESERVE(array, wanted)                                                                         \
    ((array)->capacity = (wanted),                                                                           \
     (array)->items = memory_resize((array)->items, (array)->capacity, sizeof(__typeof__(*(array)->items))))

#define ARRAY_FREE(array)                                                                                    \
    (free((array)->items), (array)->items = NULL, (array)->count = (array)->capacity = 0)

/* NOLINTBEGIN(bugprone-macro-parentheses): item is a declared name. */
#define ARRAY_EACH(item, array)                                                                              \
    for (__typeof__(*(array)->items) *item = (array)->items; item && item < (array)->items + (array)->count; \
         item++)
/* NOLINTEND(bugprone-macro-parentheses) */
#endif
