#include "cli/command.h"

#include <assert.h>
#include <ctype.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { FIRST_FLAG_CODE = 256, ARGUMENT_CODE = 1, HELP_COLUMN = 32 };

typedef struct {
    struct option options[MAX_FLAGS + 2];
    FlagGroup rows[MAX_FLAGS]; /* Each is one flag, at its option's index. */
} OptionTable;

static char joint(const Command *command) {
    return command->is_program ? '-' : ' ';
}

int command_misused(const Command *command, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "waystone%c%s: ", joint(command), command->name);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fprintf(stderr, "\nTry \"waystone%c%s --help\".\n", joint(command), command->name);
    return EXIT_USAGE;
}

int command_failed(const Error *error) {
    fprintf(stderr, "waystone: %s\n", error->message);
    return EXIT_FAILURE;
}

static void print_option(const char *name, const char *value_name, const char *help) {
    int width = printf("  --%s %s", name, value_name ? value_name : "");
    if (width >= HELP_COLUMN) {
        putchar('\n');
        width = 0;
    }
    printf("%*s%s\n", HELP_COLUMN - width, "", help);
}

static void print_help(const Command *command, const FlagGroup *groups) {
    for (const char *form = command->usage; *form; form += *form == '\n') {
        int length = (int)strcspn(form, "\n");
        printf("%s waystone%c%s %.*s\n", form == command->usage ? "Usage:" : "      ", joint(command),
               command->name, length, form);
        form += length;
    }
    printf("\n%s\n\nOptions:\n", command->description);
    for (const FlagGroup *group = groups; group->flags; group++)
        for (const Flag *flag = group->flags; flag->name; flag++)
            print_option(flag->name, flag->value_name, flag->help);
    print_option("help", NULL, "print this help");
}

static void option_table_fill(OptionTable *table, const FlagGroup *groups) {
    int count = 0;
    for (const FlagGroup *group = groups; group->flags; group++) {
        for (const Flag *flag = group->flags; flag->name; flag++, count++) {
            assert(count < MAX_FLAGS);
            int takes = flag->kind == FLAG_SWITCH ? optional_argument : required_argument;
            table->options[count] = (struct option){flag->name, takes, NULL, FIRST_FLAG_CODE + count};
            table->rows[count] = (FlagGroup){flag, group->target};
        }
    }
    table->options[count] = (struct option){"help", no_argument, NULL, 'h'};
}

static const Flag *apply_option(const Command *command, const OptionTable *table, int code,
                                const char *word) {
    Error error;
    if (code == ':')
        exit(command_misused(command, "%s needs a value", word));
    if (code < FIRST_FLAG_CODE) /* What follows = may be a secret. */
        exit(command_misused(command, "unknown option \"%.*s\"", (int)strcspn(word, "="), word));
    const FlagGroup *row = &table->rows[code - FIRST_FLAG_CODE];
    assert(row->flags);
    if (!flag_set(row->flags, row->target, optarg ? optarg : "true", &error))
        exit(command_misused(command, "--%s %s", row->flags->name, error.message));
    return row->flags;
}

bool arguments_have(const Arguments *arguments, const Flag *flag) {
    for (size_t i = 0; i < MAX_FLAGS; i++)
        if (arguments->given[i] == flag)
            return true;
    return false;
}

static bool is_negative_number(const char *word) {
    return word[0] == '-' && isdigit((unsigned char)word[1]);
}

Arguments command_parse(const Command *command, int argc, char **argv, const FlagGroup *groups) {
    OptionTable table = {0};
    option_table_fill(&table, groups);

    /* The leading - keeps getopt from reordering argv, so arguments can gather in the part it has read. */
    Arguments arguments = {.items = argv + 1};
    while (optind < argc) {
        char *word = argv[optind];
        int code = ARGUMENT_CODE;
        if (is_negative_number(word))
            optind++;
        else if ((code = getopt_long(argc, argv, "-:h", table.options, NULL)) == -1)
            break;
        if (code == 'h') {
            print_help(command, groups);
            exit(EXIT_SUCCESS);
        }
        if (code == ARGUMENT_CODE) {
            arguments.items[arguments.count++] = word;
            continue;
        }
        const Flag *flag = apply_option(command, &table, code, word);
        arguments.given[code - FIRST_FLAG_CODE] = flag;
    }
    while (optind < argc)
        arguments.items[arguments.count++] = argv[optind++];

    if (arguments.count < command->least_arguments || arguments.count > command->most_arguments)
        exit(command_misused(command, "too %s arguments; expected %.*s",
                             arguments.count < command->least_arguments ? "few" : "many",
                             (int)strcspn(command->usage, "\n"), command->usage));
    return arguments;
}
