/* Starts PostgreSQL's programs, which refuse to run as root. */
#ifndef WAYSTONE_CLI_POSTGRES_PROGRAM_H
#define WAYSTONE_CLI_POSTGRES_PROGRAM_H
#include "base/error.h"

#include <sys/types.h>

/* A program reaches its cluster through an open descriptor, since the user it runs as may have no way
 * through the folders above, such as /root. */
#define CLUSTER_PATH "/proc/self/fd/3"
#define INPUT_PATH "/proc/self/fd/0"

typedef struct {
    char *folder; /* NULL to search the PATH. */
    uid_t user;
    gid_t group;
} PostgresInstall;

/* In $WAYSTONE_PG_BIN, else the newest in Debian's or Red Hat's place that matches the version, which may
 * be "*". The caller frees the folder. */
MUST_CHECK bool postgres_install_find(PostgresInstall *install, const char *version, Error *error);

typedef struct {
    const char *const *words; /* The program's name, its arguments, and NULL. */
    const char *input;
    int cluster, log; /* Descriptors. */
} PostgresRun;

/* The child gets SIGINT when the calling thread ends, and none from the terminal. Returns -1 on failure. */
pid_t postgres_program_start(const PostgresInstall *install, const PostgresRun *run);
#endif
