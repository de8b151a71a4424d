#include "sim/occupancy.h"

#include "base/memory.h"

static size_t first_slot(const Occupancy *occupancy, uint32_t place) {
    return (size_t)(place * UINT64_C(0x9E3779B97F4A7C15) >> 32) & (occupancy->capacity - 1);
}

static size_t next_slot(const Occupancy *occupancy, size_t slot) {
    return (slot + 1) & (occupancy->capacity - 1);
}

static void put(Occupancy *occupancy, Occupant occupant) {
    size_t slot = first_slot(occupancy, occupant.place);
    while (occupancy->slots[slot].place)
        slot = next_slot(occupancy, slot);
    occupancy->slots[slot] = occupant;
}

static void grow(Occupancy *occupancy) {
    Occupancy old = *occupancy;
    occupancy->capacity = old.capacity ? 2 * old.capacity : 16;
    occupancy->slots = memory_zeroed(occupancy->capacity, sizeof(Occupant));
    for (size_t slot = 0; slot < old.capacity; slot++)
        if (old.slots[slot].place)
            put(occupancy, old.slots[slot]);
    free(old.slots);
}

void occupancy_add(Occupancy *occupancy, Occupant occupant) {
    if (3 * ++occupancy->count > occupancy->capacity)
        grow(occupancy);
    put(occupancy, occupant);
}

void occupancy_remove(Occupancy *occupancy, Occupant occupant) {
    Occupant *slots = occupancy->slots;
    size_t hole = first_slot(occupancy, occupant.place), mask = occupancy->capacity - 1;
    while (slots[hole].place != occupant.place || slots[hole].record_id != occupant.record_id)
        hole = next_slot(occupancy, hole);
    /* Whoever was pushed past the hole moves back into it. */
    for (size_t slot = next_slot(occupancy, hole); slots[slot].place; slot = next_slot(occupancy, slot)) {
        if (((slot - first_slot(occupancy, slots[slot].place)) & mask) >= ((slot - hole) & mask)) {
            slots[hole] = slots[slot];
            hole = slot;
        }
    }
    slots[hole].place = 0;
    occupancy->count--;
}

void occupancy_free(Occupancy *occupancy) {
    free(occupancy->slots);
    *occupancy = (Occupancy){0};
}

bool occupancy_next(const Occupancy *occupancy, uint32_t place, size_t *position, uint32_t *record_id) {
    while (occupancy->count) {
        Occupant occupant =
            occupancy->slots[(first_slot(occupancy, place) + (*position)++) & (occupancy->capacity - 1)];
        *record_id = occupant.record_id;
        if (!occupant.place || occupant.place == place)
            return occupant.place;
    }
    return false;
}
