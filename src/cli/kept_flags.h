/* The flags that say what a map means. A world keeps them from one import to the next, a kind at a time. */
#ifndef WAYSTONE_CLI_KEPT_FLAGS_H
#define WAYSTONE_CLI_KEPT_FLAGS_H
#include "cli/command.h"
#include "import/import.h"

/* A flag's kind is the first word of its name. */
#define KEPT_FLAG_KINDS "solid|terrain|ignore|private"

typedef struct {
    ImportOptions options; /* Borrows from the given options, and from flags. */
    json_t *flags;         /* To store: by a flag's name, its list of values, or true. */
    Buffer notes;          /* Lines for the summary. */
} KeptFlags;

/* Joins the command line's flags with the stored ones. A kind that is given or forgotten replaces its like.
 */
KeptFlags kept_flags_join(const ImportOptions *given, const Arguments *arguments, const TextList *forgotten,
                          const json_t *stored);
void kept_flags_free(KeptFlags *kept);
#endif
