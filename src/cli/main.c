#include "cli/command.h"

#include <errno.h>
#include <signal.h>
#include <sodium.h>
#include <stdio.h>
#include <string.h>

static const Command *const commands[] = {
    &dev_command,     &serve_command, &import_command, &remove_command,
    &migrate_command, &map_command,   &path_command,   NULL,
};

static void print_commands(FILE *out) {
    fputs("Usage: waystone COMMAND [ARGUMENT]...\n\n"
          "An authoritative world service for 2D multiplayer games, on PostgreSQL.\n\n"
          "Commands:\n",
          out);
    for (const Command *const *command = commands; *command; command++)
        fprintf(out, "  %-10s%s\n", (*command)->name, (*command)->summary);
    fputs("\n\"waystone COMMAND --help\" explains a command. \"waystone --version\" prints the version.\n",
          out);
}

static int run_command(int argc, char **argv) {
    for (const Command *const *command = commands; *command; command++)
        if (!strcmp(argv[0], (*command)->name))
            return (*command)->run(argc, argv);
    fprintf(stderr, "waystone: unknown command \"%s\"\n\n", argv[0]);
    print_commands(stderr);
    return EXIT_USAGE;
}

static int run(int argc, char **argv) {
    if (argc < 2) {
        print_commands(stderr);
        return EXIT_USAGE;
    }
    if (!strcmp(argv[1], "--version")) {
        puts("waystone " PACKAGE_VERSION);
        return EXIT_SUCCESS;
    }
    if (strcmp(argv[1], "--help") != 0 && strcmp(argv[1], "-h") != 0 && strcmp(argv[1], "help") != 0)
        return run_command(argc - 1, argv + 1);
    if (argc > 2)
        return run_command(2, (char *[]){argv[2], "--help", NULL});
    print_commands(stdout);
    return EXIT_SUCCESS;
}

int main(int argc, char **argv) {
    if (sodium_init() < 0)
        return command_failed(&(Error){.message = "could not start libsodium"});
    signal(SIGPIPE, SIG_IGN);

    int status = run(argc, argv);
    if (status == EXIT_SUCCESS && (fflush(stdout) || ferror(stdout))) {
        if (errno != EPIPE) /* As after "| head", which is no news. */
            perror("waystone: could not write to standard output");
        return EXIT_FAILURE;
    }
    return status;
}
