/* --movement-debug. A log is a way of telling, so it too waits for the commit. */
#include "base/log.h"
#include "feed/state.h"

void feed_log_movement(Feed *feed) {
    feed->logs_movement = true;
}

void movement_log(const Feed *feed, const Change *change, const Profile *profile) {
    if (change->kind != CHANGE_MOVED || profile_is_npc(profile))
        return;
    const Map *map = &feed->map_names.catalog->maps.items[change->map];
    log_debug("world \"%s\" tick %lld: \"%s\" %s%s%s: %d,%d to %d,%d, which is %d,%d on map \"%s\"%s; "
              "requested %d,%d, resolved to %d,%d",
              feed->rules.world, (long long)feed->tick, profile->id,
              change->teleported ? "teleported" : status_name(change->status), change->reason ? ", " : "",
              change->reason ? reason_name(change->reason) : "", change->previous.x, change->previous.y,
              change->tile.x, change->tile.y, change->tile.x - map->rect.x, change->tile.y - map->rect.y,
              map->id, change->map == change->other_map ? "" : " (crossed a map boundary)",
              change->requested.x, change->requested.y, change->resolved.x, change->resolved.y);
}
