/* Where `waystone dev` keeps what outlives a run. One process at a time has it open. */
#ifndef WAYSTONE_CLI_DATA_FOLDER_H
#define WAYSTONE_CLI_DATA_FOLDER_H
#include "base/error.h"

typedef struct {
    char *path;
    int descriptor;
} DataFolder;

/* NULL is the user's data folder. Creates it if it is absent. Close it even after a failure. */
MUST_CHECK bool data_folder_open(DataFolder *folder, const char *path, Error *error);
void data_folder_close(DataFolder *folder);

/* A note is a file of one short line that only its owner can read. */
typedef struct {
    char text[64];
} Note;

bool data_folder_read(const DataFolder *folder, const char *name, Note *note); /* False if it is absent. */
MUST_CHECK bool data_folder_write(const DataFolder *folder, const char *name, const Note *note, Error *error);
/* Reads the note, after making it from random bytes if it is absent. */
MUST_CHECK bool data_folder_secret(const DataFolder *folder, const char *name, Note *note, Error *error);
#endif
