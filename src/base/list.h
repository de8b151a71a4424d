/* Circular lists whose links lie inside their members. A zeroed Link is an empty list, or in no list. */
#ifndef WAYSTONE_BASE_LIST_H
#define WAYSTONE_BASE_LIST_H
#include "base/memory.h"

#include <stdbool.h>

typedef struct Link {
    struct Link *next, *previous;
} Link;

static inline bool list_is_empty(const Link *list) {
    return !list->next || list->next == list;
}

static inline bool link_is_listed(const Link *link) {
    return link->next != NULL;
}

static inline void link_remove(Link *link) {
    if (!link->next)
        return;
    link->next->previous = link->previous;
    link->previous->next = link->next;
    *link = (Link){0};
}

/* Takes the link out of any list that it is in first. */
static inline void list_append(Link *list, Link *link) {
    link_remove(link);
    if (!list->next)
        list->next = list->previous = list;
    *link = (Link){list, list->previous};
    list->previous->next = link;
    list->previous = link;
}

static inline void *link_owner(const Link *list, Link *link, size_t offset) {
    return link && link != list ? (char *)link - offset : NULL;
}

#define LIST_FIRST_OF(list, Type, member) ((Type *)link_owner(list, (list)->next, offsetof(Type, member)))
#define LIST_NEXT_OF(list, item, Type, member)                                                               \
    ((Type *)link_owner(list, (item)->member.next, offsetof(Type, member)))

/* The body may remove the current item, and no other. */
/* NOLINTBEGIN(bugprone-macro-parentheses): a type and a declared name. */
#define LIST_EACH(Type, item, list, member)                                                                  \
    for (Type *item = LIST_FIRST_OF(list, Type, member), *item##_next;                                       \
         item && (item##_next = LIST_NEXT_OF(list, item, Type, member), true); item = item##_next)
/* NOLINTEND(bugprone-macro-parentheses) */
#endif
