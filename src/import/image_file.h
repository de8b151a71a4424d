/* What an image file is, by its first bytes: its name proves nothing, and the server hands these to browsers.
 */
#ifndef WAYSTONE_IMPORT_IMAGE_FILE_H
#define WAYSTONE_IMPORT_IMAGE_FILE_H
#include "import/import.h"

enum { MAX_IMAGE_PIXELS = 1 << 20 }; /* A side. */

typedef struct {
    Buffer content;
    const char *content_type, *extension;
    Tile size; /* In pixels; 0 by 0 if the header makes no sense. */
} ImageFile;

/* Free the content after a failure too. The error gives the cause alone. */
MUST_CHECK bool image_file_read(const ImportOptions *options, const char *path, ImageFile *image,
                                Error *error);
/* A measure of an image in an editor's file. 0 if it is absent or makes no sense: art never fails an import.
 */
int32_t node_image_pixels(const json_t *node, const char *key, int32_t min);
#endif
