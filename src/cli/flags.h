/* Options as tables. One row gives a flag its parsing, its range and its line of help. */
#ifndef WAYSTONE_CLI_FLAGS_H
#define WAYSTONE_CLI_FLAGS_H
#include "base/array.h"
#include "base/error.h"

typedef ARRAY(const char *) TextList;

/* By the type of the field that the flag sets. Texts are borrowed. */
typedef enum {
    FLAG_SWITCH,  /* bool. Takes no value, or =true or =false. */
    FLAG_TEXT,    /* const char * */
    FLAG_LIST,    /* ARRAY(const char *). May be repeated. The owner frees the array. */
    FLAG_INTEGER, /* int, from least to most. */
    FLAG_NUMBER,  /* double, from least to most. */
} FlagKind;

typedef struct {
    const char *name;       /* Without the dashes. NULL ends a table. */
    const char *value_name; /* For the help. NULL for a switch. */
    const char *help;
    FlagKind kind;
    size_t offset; /* Of the field in the group's target. */
    double least, most;
    const char *choices; /* For a text: NULL, or the allowed words with | between them. */
} Flag;

typedef struct {
    const Flag *flags; /* NULL ends a list of groups. */
    void *target;
} FlagGroup;

/* The errors say "must be ..., got ...": the caller puts the value's name in front. */
MUST_CHECK bool flag_set(const Flag *flag, void *target, const char *value, Error *error);
MUST_CHECK bool parse_integer(const char *text, int least, int most, int *value, Error *error);
#endif
