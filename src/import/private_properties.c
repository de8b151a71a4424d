#include "import/private_properties.h"

#include <strings.h>

static bool matches(const char *pattern, const char *name) {
    size_t length = strlen(pattern);
    return length && pattern[length - 1] == '*' ? strncasecmp(pattern, name, length - 1) == 0
                                                : name_equal(pattern, name);
}

/* Its keys are the names of all the objects' properties. */
static json_t *names_in_use(const Catalog *catalog) {
    json_t *names = json_object();
    ARRAY_EACH (object, &catalog->objects)
        json_object_update_missing_new(names, json_loads(object->properties, 0, NULL));
    return names;
}

void private_properties_find(Importer *importer) {
    const NameList *patterns = &importer->options->private_properties;
    if (!patterns->count)
        return;
    json_t *names = names_in_use(importer->result->catalog), *chosen = json_array(), *value;
    bool *used = memory_zeroed(patterns->count, sizeof *used);
    Buffer list = {0};
    const char *name;
    json_object_foreach (names, name, value) {
        bool is_private = false;
        for (size_t i = 0; i < patterns->count; i++)
            if (matches(patterns->items[i], name))
                is_private = used[i] = true;
        if (!is_private)
            continue;
        json_array_append_new(chosen, json_string(name));
        buffer_format(&list, "%s\"%.100s\"", list.size ? ", " : "", name);
    }
    for (size_t i = 0; i < patterns->count; i++)
        if (!used[i])
            importer_warn(importer, "--private-property \"%s\" names no property of an object",
                          patterns->items[i]);
    if (list.size) {
        importer_note(importer, "private properties: %s", buffer_text(&list));
        importer->result->private_properties = json_incref(chosen);
    }
    buffer_free(&list);
    free(used);
    json_decref(chosen);
    json_decref(names);
}
