#include "import/tiled_project.h"

#include "import/properties.h"

/* An empty text is a member that was given no default. */
static void add_class(TiledProject *project, const char *name, json_t *members) {
    json_t *holder = json_pack("{sO*}", "properties", members), *defaults = properties_of(holder), *value;
    const char *key;
    void *next;
    json_object_foreach_safe(defaults, next, key, value) {
        if (json_is_string(value) && !json_string_length(value))
            json_object_del(defaults, key);
    }
    if (*name && json_object_size(defaults))
        json_object_set(project->defaults, name, defaults);
    json_decref(defaults);
    json_decref(holder);
}

/* Before Tiled 1.9, classes were "object types", in a file of their own. */
static void read_object_types(Importer *importer, TiledProject *project, const char *reference) {
    char *path = path_resolve(project->path, reference);
    Document document;
    if (!document_load(importer, path, &document))
        importer_warn(importer, "the object types in \"%s\" are left out: %s", path,
                      importer->error->message);
    size_t index, member_index;
    json_t *type, *member;
    json_array_foreach (json_object_get(document.root, "objecttypes"), index, type) {
        json_array_foreach (json_object_get(type, "properties"), member_index, member)
            json_object_set(member, "value", json_object_get(member, "default"));
        add_class(project, node_text(type, "name"), json_object_get(type, "properties"));
    }
    document_free(&document);
    free(path);
}

void tiled_project_find(Importer *importer, const char *map_path, TiledProject *project) {
    *project = (TiledProject){source_find_above(importer->options, map_path, "tiled-project"), json_object()};
    if (!project->path)
        return;
    Document document;
    if (!document_load(importer, project->path, &document))
        importer_warn(importer, "the classes of project \"%s\" are left out: %s", project->path,
                      importer->error->message);
    if (*node_text(document.root, "objectTypesFile"))
        read_object_types(importer, project, node_text(document.root, "objectTypesFile"));
    size_t index;
    const json_t *type;
    json_array_foreach (json_object_get(document.root, "propertyTypes"), index, type)
        add_class(project, node_text(type, "name"), json_object_get(type, "members"));
    document_free(&document);
    size_t count = json_object_size(project->defaults);
    if (count)
        importer_note(importer, "defaults of %zu class%s come from \"%s\"", count, count == 1 ? "" : "es",
                      project->path);
}

void tiled_project_free(TiledProject *project) {
    free(project->path);
    json_decref(project->defaults);
}

void tiled_project_add_defaults(const TiledProject *project, const char *class_name, json_t *properties) {
    json_object_update_missing(properties, json_object_get(project->defaults, class_name));
}
