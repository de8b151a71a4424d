#include "import/art_images.h"

#include "import/image_file.h"
#include "import/source.h"

enum { MAX_ALL_IMAGES_MIB = 64, MAX_IMAGES = 2000 };

static json_t *load_image(ArtImages *images, const char *path) {
    Import *import = images->importer->result;
    ImageFile image;
    Error error;
    if (!image_file_read(images->importer->options, path, &image, &error)) {
        if (!images->miss_count++)
            images->first_miss = text_format("\"%s\": %s", path, error.message);
        buffer_free(&image.content);
        return json_null();
    }
    char *name = text_format("image-%zu.%s", import->assets.count, image.extension);
    *ARRAY_ADD(&import->assets) = (Asset){name, image.content_type, image.content};
    images->bytes += image.content.size;
    return json_pack("[sii]", name, image.size.x, image.size.y);
}

const char *art_images_find(ArtImages *images, const char *referrer, const char *reference, Tile *size) {
    if (!*reference)
        return NULL;
    images->by_path = images->by_path ? images->by_path : json_object();
    char *path = path_resolve(referrer, reference);
    if (!json_object_get(images->by_path, path))
        json_object_set_new_nocheck(images->by_path, path, load_image(images, path));
    const char *name = NULL;
    Tile measured;
    if (json_unpack(json_object_get(images->by_path, path), "[sii]", &name, &measured.x, &measured.y) == 0 &&
        measured.x)
        *size = measured;
    free(path);
    return name;
}

bool art_images_over_limit(const ArtImages *images) {
    return images->bytes > (size_t)MAX_ALL_IMAGES_MIB << 20 ||
           images->importer->result->assets.count > MAX_IMAGES;
}

void art_images_note_misses(const ArtImages *images) {
    if (images->miss_count)
        importer_note(images->importer, "art: could not read %zu image%s, such as %s", images->miss_count,
                      plural(images->miss_count), images->first_miss);
}

void art_images_note_outsiders(const ArtImages *images, const char *project_path) {
    const char *path;
    const json_t *image;
    json_object_foreach (images->by_path, path, image)
        if (!json_is_null(image) && !source_is_beside_or_below(images->importer->options, path, project_path))
            importer_note(images->importer, "art: \"%s\" lies outside the map's project, and is published",
                          path);
}

void art_images_free(ArtImages *images) {
    json_decref(images->by_path);
    free(images->first_miss);
}
