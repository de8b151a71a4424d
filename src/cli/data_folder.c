#include "cli/data_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <sodium.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static char *default_path(void) {
    const char *data = getenv("XDG_DATA_HOME"), *home = getenv("HOME");
    if (data && *data == '/')
        return text_format("%s/waystone", data);
    const struct passwd *user = getpwuid(geteuid());
    if (!home || !*home)
        home = user ? user->pw_dir : ".";
    return text_format("%s/.local/share/waystone", home);
}

static bool make_folders(char *path) {
    for (char *slash = strchr(path + (*path == '/'), '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        (void)mkdir(path, 0700); /* A failure that matters shows in the last one. */
        *slash = '/';
    }
    return !mkdir(path, 0700) || errno == EEXIST;
}

bool data_folder_open(DataFolder *folder, const char *path, Error *error) {
    *folder = (DataFolder){path ? text_copy(path) : default_path(), -1};
    if (make_folders(folder->path))
        folder->descriptor = open(folder->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder->descriptor < 0)
        return FAIL(error, "could not open the data folder \"%s\": %s; name another with --data-dir",
                    folder->path, strerror(errno));
    if (flock(folder->descriptor, LOCK_EX | LOCK_NB))
        return FAIL(error,
                    "another \"waystone dev\" is using \"%s\"; stop it, or give this one its own --data-dir",
                    folder->path);
    return true;
}

void data_folder_close(DataFolder *folder) {
    if (folder->descriptor >= 0)
        close(folder->descriptor);
    free(folder->path);
}

bool data_folder_read(const DataFolder *folder, const char *name, Note *note) {
    *note = (Note){0};
    int file = openat(folder->descriptor, name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW);
    if (file < 0)
        return false;
    ssize_t size = read(file, note->text, sizeof note->text - 1);
    close(file);
    note->text[strcspn(note->text, "\r\n")] = '\0';
    return size > 0;
}

bool data_folder_write(const DataFolder *folder, const char *name, const Note *note, Error *error) {
    int file = openat(folder->descriptor, name, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW, 0600);
    bool written = file >= 0 && dprintf(file, "%s\n", note->text) > 0 && !fsync(file);
    if (!written)
        error_set(error, "could not write \"%s/%s\": %s", folder->path, name, strerror(errno));
    if (file >= 0)
        close(file);
    return written;
}

bool data_folder_secret(const DataFolder *folder, const char *name, Note *note, Error *error) {
    if (data_folder_read(folder, name, note))
        return true;
    unsigned char bytes[16];
    randombytes_buf(bytes, sizeof bytes);
    sodium_bin2hex(note->text, sizeof note->text, bytes, sizeof bytes);
    return data_folder_write(folder, name, note, error);
}
