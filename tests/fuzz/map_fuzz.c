/* The input is files with a form feed between them, each starting with a line that is its name. The first is
 * imported. */
#include "import_checks.h"

enum { MAX_FILES = 8 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void split(char *text, char *end, EmbeddedFile *files) {
    for (size_t count = 0; count < MAX_FILES && text < end; count++) {
        char *file_end = memchr(text, '\f', (size_t)(end - text));
        file_end = file_end ? file_end : end;
        char *name_end = memchr(text, '\n', (size_t)(file_end - text));
        if (!name_end)
            return;
        *name_end = *file_end = '\0';
        files[count] = (EmbeddedFile){text, name_end + 1, (size_t)(file_end - name_end - 1)};
        text = file_end + 1;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = memory_copy(data, size);
    EmbeddedFile files[MAX_FILES + 1] = {{0}};
    split(text, text + size, files);
    const char *layer = "walls";
    ImportOptions options = {.chunk_size = size % 3 ? 0 : 3,
                             .solid_layers = {&layer, size % 7 == 0, 1},
                             .solid_void = size % 5 == 0,
                             .with_assets = true,
                             .files = files};
    import_and_check(files[0].name ? files[0].name : "", &options);
    free(text);
    return 0;
}
