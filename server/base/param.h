/* A parameter is anything that a viewer can change. One description drives the command line, the
 * protocol and the page's controls. */
#pragma once

#include <jansson.h>

#include "base/text.h"

enum param_type {
    PARAM_FLOAT,
    PARAM_INT,
    PARAM_BOOL,
    PARAM_ENUM,
    PARAM_EVENT,
    PARAM_VEC2,
    PARAM_COLOR,
    PARAM_TEXT,
    PARAM_VEC3,
};

enum { PARAM_NAME_SIZE = 2 * NAME_SIZE, PARAM_TEXT_SIZE = 256, PARAM_LIST_MAX = 1024 };
enum { PARAM_LONG_TEXT_BYTES = 8192 };

struct value {
    double number[4]; /* a bool or event is 0 or 1, and an enum the index of its option */
    bool is_set;      /* by a user, a program or a scene; otherwise it is the default */
    char text[PARAM_TEXT_SIZE];
};

bool value_equal(const struct value *a, const struct value *b);

struct param {
    char name[PARAM_NAME_SIZE];
    char label[PARAM_NAME_SIZE]; /* empty for the name */
    enum param_type type;
    struct value initial;
    double min[2],
        max[2]; /* for a vec2, one per axis. Infinite ones, or two zeros, limit nothing */
    const char *const *options; /* an enum's names, ending in NULL */
    /* If not NULL, the parameter is a long text, such as a program's prompt, and this its default.
     * Values are copied often, so they leave such a text out, and its stream keeps it as JSON. */
    const char *long_default;
    bool read_only;
    bool is_of_program; /* a program declared it, and reads it */
    bool is_wide;       /* an int that may pass 32 bits, up to 2^53 */
    bool is_hidden;     /* it does nothing at present, so it is not listed. It can still be set */
    bool is_transient;  /* it belongs to this moment or this window, and is not saved */
    bool is_derived;    /* its value is `initial`, whatever was set */
    bool may_be_auto;   /* until it is set its value is written as "auto", which also unsets it */
    bool follows_max;   /* once set to its maximum, it stays there as that grows */
    /* Prefixes, with spaces between. Setting it resets the parameters whose names start so. */
    char unsets[PARAM_NAME_SIZE];
    /* Optional: refuses a value of the right type that makes no sense, or tidies it. */
    bool (*check)(const struct param *param, struct value *value, struct error *error);
};

int param_option_count(const struct param *param);

/* Owns copies of its parameters and their options. All zeros is the empty list. */
struct param_list {
    struct param *items;
    int count;
};

/* Appends copies. Refuses a name that is there already, and more than PARAM_LIST_MAX. */
bool param_list_add(struct param_list *list, const struct param *params, int count,
                    struct error *error);

/* The index, or -1. */
int param_list_find(const struct param_list *list, const char *name);
void param_list_clear(struct param_list *list);

/* Checks type and length, and clamps. Errors name the parameter. */
bool param_read(const struct param *param, const json_t *json, struct value *value,
                struct error *error);

/* The value that `value`, which was read for `declared`, has once the data has made that `fitted`:
 * clamped, or the default if it was never set or does not suit. */
struct value param_fit_value(const struct param *declared, const struct param *fitted,
                             const struct value *value);

/* Whether a viewer would make the same control of both. Their defaults may differ. */
bool param_looks_same(const struct param *a, const struct param *b);

/* Makes the list a copy of `params`, unless it is one already. Tells whether it changed. */
bool param_list_update(struct param_list *list, const struct param *params, int count);

/* What text such as "1,0,0,1" or "true" on the command line means, for param_read(). */
json_t *param_parse(const struct param *param, const char *text);

json_t *param_write(const struct param *param, const struct value *value);

/* To and from an entry of the `stream` message's "params". param_list_declare() appends one as a
 * program's. */
json_t *param_describe(const struct param *param);
bool param_list_declare(struct param_list *list, const json_t *description, struct error *error);
