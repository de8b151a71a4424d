#include "import/file_stamps.h"

#include <string.h>
#include <sys/stat.h>

/* Editors often save by renaming a new file over the old, which the inode shows. */
static FileStamp stamp_of(char *path) {
    struct stat status;
    if (stat(path, &status) < 0)
        return (FileStamp){path, {0}};
    return (FileStamp){
        path, {(int64_t)status.st_ino, status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec}};
}

void file_stamps_add(FileStamps *stamps, const char *path) {
    *ARRAY_ADD(stamps) = stamp_of(text_copy(path));
}

bool file_stamps_refresh(FileStamps *stamps) {
    bool has_changed = false;
    ARRAY_EACH (stamp, stamps) {
        FileStamp now = stamp_of(stamp->path);
        has_changed |= memcmp(now.state, stamp->state, sizeof now.state) != 0;
        *stamp = now;
    }
    return has_changed;
}

void file_stamps_free(FileStamps *stamps) {
    ARRAY_EACH (stamp, stamps)
        free(stamp->path);
    ARRAY_FREE(stamps);
}
