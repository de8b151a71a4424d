/* --movement-debug. A log is a way of telling, so it too waits for the commit. */
#include "server/ticker_inside.h"

#include "base/log.h"

void movement_log(const Tenure *tenure, const Tick *tick) {
    const Map *maps = navigator_catalog(tenure->navigator)->maps.items;
    ARRAY_EACH (change, &tick->changes) {
        if (change->kind != CHANGE_MOVED || profile_is_npc(change->profile))
            continue;
        const Map *map = &maps[change->map];
        log_debug("world \"%s\" tick %lld: \"%s\" %s%s%s: %d,%d to %d,%d, which is %d,%d on map \"%s\"%s; "
                  "requested %d,%d, resolved to %d,%d",
                  tenure->world, (long long)tick->number, change->profile->id,
                  change->teleported ? "teleported" : status_name(change->status), change->reason ? ", " : "",
                  change->reason ? reason_name(change->reason) : "", change->previous.x, change->previous.y,
                  change->tile.x, change->tile.y, change->tile.x - map->rect.x, change->tile.y - map->rect.y,
                  map->id, change->map == change->other_map ? "" : " (crossed a map boundary)",
                  change->requested.x, change->requested.y, change->resolved.x, change->resolved.y);
    }
}
