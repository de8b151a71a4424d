/* The images that a world's art uses, each read once and stored as an asset. */
#ifndef WAYSTONE_IMPORT_ART_IMAGES_H
#define WAYSTONE_IMPORT_ART_IMAGES_H
#include "import/importer.h"

/* Set the importer, and zero the rest. */
typedef struct {
    Importer *importer;
    json_t *by_path; /* Its asset's name, width and height in a list, or null. */
    size_t bytes;
    char *first_miss;
    size_t miss_count;
} ArtImages;

/* The name of the image's asset, or NULL if it cannot be read. Sets the size if the file tells it. */
const char *art_images_find(ArtImages *images, const char *referrer, const char *reference, Tile *size);
bool art_images_over_limit(const ArtImages *images);

void art_images_note_misses(const ArtImages *images);
/* Every player can fetch an asset, so this names those from outside the folder of project_path. */
void art_images_note_outsiders(const ArtImages *images, const char *project_path);
void art_images_free(ArtImages *images);
#endif
