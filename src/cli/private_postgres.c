#include "cli/private_postgres.h"

#include "base/clock.h"
#include "base/log.h"
#include "cli/postgres_program.h"
#include "store/database_create.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

#define CLUSTER "postgres"
#define LOG "postgres.log"

enum { PATIENCE_SECONDS = 120, RETRY_MICROSECONDS = 20000 };

struct PrivatePostgres {
    const DataFolder *folder;
    PostgresInstall install;
    Note password, port;
    int log;
    pid_t process;
};

/* The cause is in the last lines of the log. */
static bool fail_with_log(const PrivatePostgres *postgres, const char *what, Error *error) {
    char tail[400] = {0};
    off_t size = lseek(postgres->log, 0, SEEK_END), room = sizeof tail - 1;
    ssize_t length = pread(postgres->log, tail, (size_t)room, size > room ? size - room : 0);
    if (length > 0 && tail[length - 1] == '\n')
        tail[length - 1] = '\0';
    const char *first_break = size > room ? strchr(tail, '\n') : NULL;
    return FAIL(error, "could not %s; \"%s/" LOG "\" ends with:\n%s", what, postgres->folder->path,
                first_break ? first_break + 1 : tail);
}

static bool run_initdb(const PrivatePostgres *postgres, int cluster) {
    const char *const words[] = {"initdb", "--pgdata",      CLUSTER_PATH, "--username", "dev",
                                 "--auth", "scram-sha-256", "--pwfile",   INPUT_PATH,   "--encoding",
                                 "UTF8",   "--no-locale",   NULL};
    PostgresRun run = {words, postgres->password.text, cluster, postgres->log};
    pid_t child = postgres_program_start(&postgres->install, &run);
    int status;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

/* Under another name until it is whole, so that an interrupted first start does not spoil the second. */
static bool create_cluster(const PrivatePostgres *postgres, Error *error) {
    log_info("creating a PostgreSQL cluster in \"%s\"", postgres->folder->path);
    char *path = text_format("%s/" CLUSTER "-XXXXXX", postgres->folder->path);
    int cluster = mkdtemp(path) ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    bool created = false;
    if (cluster < 0 || fchown(cluster, postgres->install.user, postgres->install.group))
        error_set(error, "could not create \"%s\": %s", path, strerror(errno));
    else if (!run_initdb(postgres, cluster))
        fail_with_log(postgres, "create a PostgreSQL cluster", error);
    else if (renameat(AT_FDCWD, path, postgres->folder->descriptor, CLUSTER))
        error_set(error, "could not rename \"%s\": %s", path, strerror(errno));
    else
        created = true;
    if (cluster >= 0)
        close(cluster);
    if (!created)
        rmdir(path);
    free(path);
    return created;
}

/* Returns the port, which for 0 is any free one, or 0 if it is taken. */
static int try_port(long port) {
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons((uint16_t)port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), on = 1;
    if (probe < 0)
        return 0;
    bool available = !setsockopt(probe, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) &&
                     !bind(probe, (struct sockaddr *)&address, size) &&
                     !getsockname(probe, (struct sockaddr *)&address, &size);
    close(probe);
    return available ? ntohs(address.sin_port) : 0;
}

/* The last run's if it is free, so that a URL copied into game code keeps working. */
static bool choose_port(PrivatePostgres *postgres, Error *error) {
    data_folder_read(postgres->folder, "port", &postgres->port);
    int port = try_port(strtol(postgres->port.text, NULL, 10));
    snprintf(postgres->port.text, sizeof postgres->port.text, "%d", port ? port : try_port(0));
    return data_folder_write(postgres->folder, "port", &postgres->port, error);
}

/* Every process of the cluster inherits this lock, so it is free only once those of a killed run are gone. */
static bool lock_cluster(const PrivatePostgres *postgres, int cluster, Error *error) {
    double deadline = clock_seconds() + PATIENCE_SECONDS;
    while (flock(cluster, LOCK_EX | LOCK_NB)) {
        if (clock_seconds() > deadline)
            return FAIL(error, "an earlier PostgreSQL still runs in \"%s/" CLUSTER "\"",
                        postgres->folder->path);
        usleep(RETRY_MICROSECONDS);
    }
    return true;
}

static bool start_server(PrivatePostgres *postgres, Error *error) {
    int cluster = openat(postgres->folder->descriptor, CLUSTER, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (cluster < 0)
        return FAIL(error, "could not open \"%s/" CLUSTER "\": %s", postgres->folder->path, strerror(errno));
    if (lock_cluster(postgres, cluster, error) && choose_port(postgres, error)) {
        const char *const words[] = {"postgres",          "-D", CLUSTER_PATH, "-h", "127.0.0.1", "-p",
                                     postgres->port.text, "-k", "",           NULL};
        PostgresRun run = {words, "", cluster, postgres->log};
        postgres->process = postgres_program_start(&postgres->install, &run);
        if (postgres->process < 0)
            error_set(error, "could not start PostgreSQL: %s", strerror(errno));
    }
    close(cluster);
    return postgres->process > 0;
}

static char *url_of(const PrivatePostgres *postgres, const char *name) {
    return text_format("postgresql://dev:%s@127.0.0.1:%s/%s", postgres->password.text, postgres->port.text,
                       name);
}

static Database *connect_to(const PrivatePostgres *postgres, const char *name, Error *error) {
    char *url = url_of(postgres, name);
    Database *database = database_open(url, PATIENCE_SECONDS, error);
    free(url);
    return database;
}

static bool wait_for_server(PrivatePostgres *postgres, Error *error) {
    for (double deadline = clock_seconds() + PATIENCE_SECONDS; clock_seconds() < deadline;) {
        usleep(RETRY_MICROSECONDS);
        if (waitpid(postgres->process, NULL, WNOHANG)) {
            postgres->process = 0;
            return fail_with_log(postgres, "start PostgreSQL", error);
        }
        Database *database = connect_to(postgres, "postgres", error);
        database_close(database);
        if (database)
            return true;
    }
    return false;
}

static bool start(PrivatePostgres *postgres, Error *error) {
    const DataFolder *folder = postgres->folder;
    postgres->log =
        openat(folder->descriptor, LOG, O_RDWR | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC | O_NOFOLLOW, 0600);
    if (postgres->log < 0)
        return FAIL(error, "could not write \"%s/" LOG "\": %s", folder->path, strerror(errno));
    Note version;
    bool exists = data_folder_read(folder, CLUSTER "/PG_VERSION", &version);
    if (exists && !data_folder_read(folder, "password", &postgres->password))
        return FAIL(error, "cannot open the cluster in \"%s\": the file \"password\" is missing",
                    folder->path);
    version.text[strspn(version.text, "0123456789")] = '\0';
    return postgres_install_find(&postgres->install, exists ? version.text : "*", error) &&
           (exists || (data_folder_secret(folder, "password", &postgres->password, error) &&
                       create_cluster(postgres, error))) &&
           start_server(postgres, error) && wait_for_server(postgres, error);
}

PrivatePostgres *private_postgres_start(const DataFolder *folder, Error *error) {
    PrivatePostgres *postgres = NEW(PrivatePostgres);
    postgres->folder = folder;
    if (start(postgres, error))
        return postgres;
    private_postgres_stop(postgres);
    return NULL;
}

void private_postgres_stop(PrivatePostgres *postgres) {
    if (!postgres)
        return;
    if (postgres->process > 0) {
        kill(postgres->process, SIGINT);
        waitpid(postgres->process, NULL, 0);
    }
    if (postgres->log >= 0)
        close(postgres->log);
    free(postgres->install.folder);
    free(postgres);
}

char *private_postgres_database(const PrivatePostgres *postgres, const char *name, Error *error) {
    Database *database = connect_to(postgres, "postgres", error);
    bool exists = database && database_create(database, name, error);
    database_close(database);
    return exists ? url_of(postgres, name) : NULL;
}
