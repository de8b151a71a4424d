/* Which doors and areas are closed to whom. */
#ifndef WAYSTONE_SIM_GATES_H
#define WAYSTONE_SIM_GATES_H
#include "world/catalog.h"

typedef struct {
    char *gate;
    bool allowed;
} Access;

/* One character's exceptions to the locks. By name, so that they outlast a catalog. */
typedef ARRAY(Access) AccessList;

typedef enum { ACCESS_BY_LOCK, ACCESS_ALLOWED, ACCESS_DENIED } AccessRule;

void access_set(AccessList *list, const char *gate, AccessRule rule);
AccessList access_copy(const AccessList *list);
void access_free(AccessList *list);

typedef struct {
    const Catalog *catalog;
    IndexList locked; /* Rising. */
} Gates;

const MapObject *gates_find(const Gates *gates, const char *name); /* NULL unless it is a door or an area. */
bool gates_set_locked(Gates *gates, const MapObject *gate, bool locked); /* False if it already was. */

/* Keeps any rising list of gates. False if it already was so. */
bool gates_set_listed(const Gates *gates, IndexList *list, const MapObject *gate, bool listed);

/* A gate never bars someone who stands in it. */
bool gates_bar(const Gates *gates, const AccessList *access, Tile standing, const MapObject *object);
void gates_list_barred(const Gates *gates, const AccessList *access, Tile standing, IndexList *barred);
#endif
