#include "sim/places.h"

#include "base/json.h"
#include "sim/actor.h"
#include "sim/character.h"
#include "sim/errand.h"
#include "sim/events.h"

/* A portal that names a copy's template stays within the copy. */
static bool is_this_world(const Sim *sim, const char *world) {
    return !world || strcmp(world, sim->rules.world) == 0 ||
           (*sim->rules.template_name && strcmp(world, sim->rules.template_name) == 0);
}

static int compare_portal_worlds(const void *a, const void *b) {
    return strcmp(((const PortalWorld *)a)->name, ((const PortalWorld *)b)->name);
}

void places_list_portal_worlds(Sim *sim) {
    ARRAY_EACH (object, &sim->catalog->objects) {
        json_t *settings = object->kind == OBJECT_PORTAL ? json_loads(object->settings, 0, NULL) : NULL;
        const char *world = json_text_field(settings, "world");
        if (!is_this_world(sim, world))
            *ARRAY_ADD(&sim->portal_worlds) = (PortalWorld){.name = text_copy(world)};
        json_decref(settings);
    }
    PortalWorld *worlds = sim->portal_worlds.items;
    if (!worlds)
        return;
    qsort(worlds, sim->portal_worlds.count, sizeof *worlds, compare_portal_worlds);
    size_t kept = 0;
    ARRAY_EACH (world, &sim->portal_worlds) {
        if (kept && compare_portal_worlds(world, &worlds[kept - 1]) == 0)
            free(world->name);
        else
            worlds[kept++] = *world;
    }
    sim->portal_worlds.count = kept;
}

static PortalWorld *find_portal_world(const Sim *sim, const char *name) {
    if (!sim->portal_worlds.count)
        return NULL;
    return bsearch(&(PortalWorld){.name = (char *)name}, sim->portal_worlds.items, sim->portal_worlds.count,
                   sizeof(PortalWorld), compare_portal_worlds);
}

size_t sim_portal_world_count(const Sim *sim) {
    return sim->portal_worlds.count;
}

const char *sim_portal_world(const Sim *sim, size_t index) {
    return sim->portal_worlds.items[index].name;
}

void sim_add_world(Sim *sim, const char *world) {
    PortalWorld *found = find_portal_world(sim, world);
    if (found)
        found->exists = true;
}

void sim_forget_worlds(Sim *sim) {
    ARRAY_EACH (world, &sim->portal_worlds)
        world->exists = false;
}

static void note_areas(Sim *sim, Actor *actor, const char *type, const Tile *inside, const Tile *outside) {
    if (!inside)
        return;
    catalog_objects_at(sim->catalog, *inside, &sim->nearby);
    ARRAY_EACH (index, &sim->nearby) {
        const MapObject *object = &sim->catalog->objects.items[*index];
        if (object->kind == OBJECT_AREA && !(outside && object_covers(object, *outside)))
            event_add(sim, type, actor, "area", object->name);
    }
}

void places_note_areas(Sim *sim, Actor *actor, const Tile *from, const Tile *to) {
    note_areas(sim, actor, "area_left", from, to);
    note_areas(sim, actor, "area_entered", to, from);
}

void places_depart(Sim *sim, Actor *actor, const char *world, json_t *arguments) {
    json_object_set_new(arguments, "present", json_boolean(actor->present));
    errand_drop(sim, actor);
    actor->held = actor->tapped = (Direction){0};
    places_note_areas(sim, actor, &actor->tile, NULL);
    character_add_step(sim, actor, STEP_DEPARTED, actor->tile, false);
    character_leave(sim, actor);
    change_set_text(sim, actor_announce(sim, actor, CHANGE_WORLD_CHANGED), world);
    actor->departed = true;

    Buffer text = {0};
    buffer_add_json(&text, arguments);
    json_decref(arguments);
    *ARRAY_ADD(&sim->tick->transfers) = (Transfer){actor->character_no, text_copy(world), buffer_take(&text)};
}

static bool find_landing(const Sim *sim, const json_t *settings, Tile *landing) {
    const char *target = json_text_field(settings, "target");
    const MapObject *object = target ? catalog_find_object(sim->catalog, target) : NULL;
    *landing = object
                   ? (Tile){object->rect.x + object->rect.width / 2, object->rect.y + object->rect.height / 2}
                   : (Tile){(int32_t)json_whole_field(settings, "tile_x", sim->catalog->spawn.x),
                            (int32_t)json_whole_field(settings, "tile_y", sim->catalog->spawn.y)};
    return object || !target || json_object_get(settings, "tile_x");
}

static void pass_through(Sim *sim, Actor *actor, const MapObject *portal) {
    json_t *settings = json_loads(portal->settings, 0, NULL);
    const char *world = json_text_field(settings, "world");
    bool stays = is_this_world(sim, world);
    const PortalWorld *other = stays ? NULL : find_portal_world(sim, world);
    Tile landing;
    if (stays ? find_landing(sim, settings, &landing) : other && other->exists) {
        Buffer *data = event_begin(sim, "portal_used", actor);
        buffer_add_text(data, ",\"portal\":");
        buffer_add_quoted(data, portal->name);
        buffer_add_text(data, ",\"to_world\":");
        buffer_add_quoted(data, stays ? sim->rules.world : world);
        event_end(sim);
        /* In free motion a walk ends at the tile's centre, which it now never gets to. */
        if (actor->errand.kind == ERRAND_WALK && tile_equal(actor->tile, actor->errand.requested))
            errand_end(sim, actor, STATUS_REACHED, REASON_NONE);
        if (stays)
            actor_teleport(sim, actor, landing);
        else
            places_depart(sim, actor, world, json_incref(settings));
    }
    json_decref(settings);
}

/* Only a step from outside enters a portal, so two that point at each other cannot loop. */
void places_use_portal(Sim *sim, Actor *actor, Tile previous) {
    if (actor->npc)
        return;
    catalog_objects_at(sim->catalog, actor->tile, &sim->nearby);
    ARRAY_EACH (index, &sim->nearby) {
        const MapObject *object = &sim->catalog->objects.items[*index];
        if (object->kind == OBJECT_PORTAL && !object_covers(object, previous)) {
            pass_through(sim, actor, object);
            return;
        }
    }
}
