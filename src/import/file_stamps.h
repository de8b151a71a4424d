/* Files as they were at one moment, to tell whether any has been saved since. A zeroed list is empty. */
#ifndef WAYSTONE_IMPORT_FILE_STAMPS_H
#define WAYSTONE_IMPORT_FILE_STAMPS_H
#include "base/array.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    char *path;
    int64_t state[4]; /* All zero while the file is missing. */
} FileStamp;

typedef ARRAY(FileStamp) FileStamps;

void file_stamps_add(FileStamps *stamps, const char *path);
bool file_stamps_refresh(FileStamps *stamps); /* Takes the stamps again. True if any has changed. */
void file_stamps_free(FileStamps *stamps);
#endif
