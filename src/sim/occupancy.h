/* Who is on which tile, in a world where bodies block. Several may be on one. A zeroed Occupancy is empty. */
#ifndef WAYSTONE_SIM_OCCUPANCY_H
#define WAYSTONE_SIM_OCCUPANCY_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint32_t place; /* Any number for a tile but 0, which marks a free slot. */
    uint32_t record_id;
} Occupant;

/* Not a Table: it is asked at every step, and must stay small enough for the processor's cache. */
typedef struct {
    Occupant *slots;
    size_t count, capacity;
} Occupancy;

void occupancy_add(Occupancy *occupancy, Occupant occupant);
void occupancy_remove(Occupancy *occupancy, Occupant occupant); /* One that was added. */
void occupancy_free(Occupancy *occupancy);

/* Gives each occupant of a place in turn, and then false. Start with *position = 0. */
bool occupancy_next(const Occupancy *occupancy, uint32_t place, size_t *position, uint32_t *record_id);
#endif
