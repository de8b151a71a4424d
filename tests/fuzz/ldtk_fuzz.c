/* The input is an LDtk project, and also the file "level.ldtkl" that its levels may name. */
#include "import_checks.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

/* As much of a 64 by 64 image as an import reads. */
static const char IMAGE[] = "\x89PNG\r\n\x1A\n\0\0\0\rIHDR\0\0\0\x40\0\0\0\x40";

static const char EDGE_VALUES[] =
    "[null, true, false, \"\", [], {}, 0, 1, 2, -1, 0.5, 7, -16, 48, 65535, 65536, "
    "1048576, 1000000000, -1000000000, 2147483648, 1e300, -1e300, 1e-300]";

/* Where a value is: under a key of an object, or at an index of an array. */
typedef struct {
    json_t *parent, *value;
    const char *key;
    size_t index;
} Slot;

typedef ARRAY(Slot) SlotList;

static void list_slots(json_t *parent, SlotList *slots) {
    const char *key;
    size_t index;
    json_t *value;
    json_object_foreach (parent, key, value) {
        *ARRAY_ADD(slots) = (Slot){parent, value, .key = key};
        list_slots(value, slots);
    }
    json_array_foreach (parent, index, value) {
        *ARRAY_ADD(slots) = (Slot){parent, value, .index = index};
        list_slots(value, slots);
    }
}

static size_t pick(unsigned *seed, size_t count) {
    return (size_t)rand_r(seed) % count;
}

/* Removes a value, or puts an edge value or a copy of another in its place, or before it in a list. */
static void change_one(const SlotList *slots, unsigned *seed) {
    json_t *edges = json_loads(EDGE_VALUES, 0, NULL);
    Slot slot = slots->items[pick(seed, slots->count)];
    json_t *other = json_deep_copy(pick(seed, 2) ? json_array_get(edges, pick(seed, json_array_size(edges)))
                                                 : slots->items[pick(seed, slots->count)].value);
    size_t change = pick(seed, 5);
    if (change == 0 && slot.key)
        json_object_del(slot.parent, slot.key);
    else if (change == 0)
        json_array_remove(slot.parent, slot.index);
    else if (slot.key)
        json_object_set(slot.parent, slot.key, other);
    else if (change == 1)
        json_array_insert(slot.parent, slot.index, slot.value);
    else
        json_array_set(slot.parent, slot.index, other);
    json_decref(other);
    json_decref(edges);
}

/* Most changes of bytes only break the JSON, and never reach the reader. So most of these change a value. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
    json_t *root = pick(&seed, 4) ? json_loadb((const char *)data, size, 0, NULL) : NULL;
    SlotList slots = {0};
    list_slots(root, &slots);
    if (slots.count)
        change_one(&slots, &seed);
    size_t new_size = slots.count ? json_dumpb(root, NULL, 0, JSON_COMPACT) : 0;
    bool fits = new_size && new_size <= max_size;
    new_size = fits ? json_dumpb(root, (char *)data, max_size, JSON_COMPACT)
                    : LLVMFuzzerMutate(data, size, max_size);
    ARRAY_FREE(&slots);
    json_decref(root);
    return new_size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const EmbeddedFile files[] = {{"game.ldtk", (const char *)data, size},
                                  {"level.ldtkl", (const char *)data, size},
                                  {"tiles.png", IMAGE, sizeof IMAGE},
                                  {0}};
    const char *value = "mud", *layer = "Roof", *property = "l*";
    ImportOptions options = {.solid_values = {&value, size % 7 == 0, 1},
                             .solid_layers = {&layer, size % 5 == 0, 1},
                             .ignored_layers = {&layer, size % 17 == 0, 1},
                             .terrain_values = {&value, size % 2 == 0, 1},
                             .terrain_layers = {&layer, size % 3 == 0, 1},
                             .private_properties = {&property, 1, 1},
                             .level = size % 11 ? NULL : "B",
                             .solid_void = size % 13 == 0,
                             .with_assets = true,
                             .files = files};
    import_and_check(files[0].name, &options);
    return 0;
}
