#include "sim/gates.h"

static Access *access_find(const AccessList *list, const char *gate) {
    ARRAY_EACH (access, list)
        if (strcmp(access->gate, gate) == 0)
            return access;
    return NULL;
}

void access_set(AccessList *list, const char *gate, AccessRule rule) {
    Access *access = access_find(list, gate);
    if (access) {
        free(access->gate);
        *access = list->items[--list->count];
    }
    if (rule != ACCESS_BY_LOCK)
        *ARRAY_ADD(list) = (Access){text_copy(gate), rule == ACCESS_ALLOWED};
}

AccessList access_copy(const AccessList *list) {
    AccessList copy = {0};
    ARRAY_EACH (access, list)
        *ARRAY_ADD(&copy) = (Access){text_copy(access->gate), access->allowed};
    return copy;
}

void access_free(AccessList *list) {
    ARRAY_EACH (access, list)
        free(access->gate);
    ARRAY_FREE(list);
}

const MapObject *gates_find(const Gates *gates, const char *name) {
    const MapObject *object = catalog_find_object(gates->catalog, name);
    return object && object_is_gate(object) ? object : NULL;
}

static uint32_t index_of(const Gates *gates, const MapObject *gate) {
    return (uint32_t)(gate - gates->catalog->objects.items);
}

bool gates_set_listed(const Gates *gates, IndexList *list, const MapObject *gate, bool listed) {
    uint32_t index = index_of(gates, gate);
    if (rising_list_has(list, index) == listed)
        return false;
    size_t at = rising_list_place(list, index), later = list->count - at;
    if (listed) {
        *ARRAY_ADD(list) = index;
        memmove(&list->items[at + 1], &list->items[at], later * sizeof index);
        list->items[at] = index;
    } else {
        memmove(&list->items[at], &list->items[at + 1], (later - 1) * sizeof index);
        list->count--;
    }
    return true;
}

bool gates_set_locked(Gates *gates, const MapObject *gate, bool locked) {
    return gates_set_listed(gates, &gates->locked, gate, locked);
}

bool gates_bar(const Gates *gates, const AccessList *access, Tile standing, const MapObject *object) {
    if (!object_is_gate(object) || object_covers(object, standing))
        return false;
    const Access *exception = access_find(access, object->name);
    return exception ? !exception->allowed : rising_list_has(&gates->locked, index_of(gates, object));
}

void gates_list_barred(const Gates *gates, const AccessList *access, Tile standing, IndexList *barred) {
    barred->count = 0;
    ARRAY_EACH (index, &gates->locked)
        if (!object_covers(&gates->catalog->objects.items[*index], standing))
            *ARRAY_ADD(barred) = *index;
    ARRAY_EACH (exception, access) {
        const MapObject *gate = gates_find(gates, exception->gate);
        if (gate)
            gates_set_listed(gates, barred, gate, !exception->allowed && !object_covers(gate, standing));
    }
}
