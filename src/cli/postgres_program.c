#include "cli/postgres_program.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <grp.h>
#include <pwd.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { CLUSTER_DESCRIPTOR = 3, EXIT_NOT_STARTED = 127 };

static char *newest_folder(const char *version) {
    char *pattern = text_format("/usr/{lib/postgresql/,pgsql-}%s/bin/initdb", version), *folder = NULL;
    glob_t found;
    if (!glob(pattern, GLOB_BRACE, NULL, &found)) {
        const char *newest = found.gl_pathv[0];
        for (size_t i = 1; i < found.gl_pathc; i++)
            if (strverscmp(found.gl_pathv[i], newest) > 0)
                newest = found.gl_pathv[i];
        folder = memory_copy(newest, strlen(newest) - strlen("/initdb"));
        globfree(&found);
    }
    free(pattern);
    return folder;
}

bool postgres_install_find(PostgresInstall *install, const char *version, Error *error) {
    const char *chosen = getenv("WAYSTONE_PG_BIN");
    *install = (PostgresInstall){chosen && *chosen ? text_copy(chosen) : newest_folder(version), geteuid(),
                                 getegid()};
    if (install->user != 0)
        return true;
    const struct passwd *user = getpwnam("postgres");
    if (!user)
        user = getpwnam("nobody");
    if (!user)
        return FAIL(error, "cannot run PostgreSQL as root, and there is no user \"postgres\" or \"nobody\"");
    install->user = user->pw_uid;
    install->group = user->pw_gid;
    return true;
}

static bool set_descriptors(const PostgresRun *run) {
    int input = memfd_create("input", MFD_CLOEXEC); /* Unlike a pipe, another user can open it again. */
    return input >= 0 && dprintf(input, "%s\n", run->input) > 0 && dup2(input, STDIN_FILENO) >= 0 &&
           dup2(run->log, STDOUT_FILENO) >= 0 && dup2(run->log, STDERR_FILENO) >= 0 &&
           dup2(run->cluster, CLUSTER_DESCRIPTOR) >= 0 && !fcntl(CLUSTER_DESCRIPTOR, F_SETFD, 0);
}

static bool become_owner(const PostgresInstall *install) {
    return geteuid() == install->user ||
           (!setgroups(0, NULL) && !setgid(install->group) && !setuid(install->user));
}

pid_t postgres_program_start(const PostgresInstall *install, const PostgresRun *run) {
    pid_t parent = getpid(), child = fork();
    if (child)
        return child;
    const char *program =
        install->folder ? text_format("%s/%s", install->folder, run->words[0]) : run->words[0];
    const char *words[32] = {program}; /* It finds its other files from its own path. */
    for (size_t i = 1; run->words[i] && i < COUNT_OF(words) - 1; i++)
        words[i] = run->words[i];

    /* A change of user clears the death signal, so that comes last. */
    signal(SIGINT, SIG_DFL);
    if (set_descriptors(run) && setsid() >= 0 && !chdir("/") && become_owner(install) &&
        !prctl(PR_SET_PDEATHSIG, SIGINT) && getppid() == parent)
        execvp(program, (char *const *)words);
    dprintf(STDERR_FILENO, "could not run %s: %s; install PostgreSQL's server, or set WAYSTONE_PG_BIN\n",
            program, strerror(errno));
    _exit(EXIT_NOT_STARTED);
}
