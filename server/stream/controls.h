/* All of a stream's parameters, and their values. The stream's lock guards it. */
#pragma once

#include "graph/chain.h"
#include "view/display.h"

struct controls {
    /* The chain's come first, then the display's, the stream's own, and a publisher's. */
    struct param_list params;
    struct value *values;
    uint32_t revision;
    json_t *chosen; /* what was ever set, by name. It outlasts the list, which a reload replaces */
    struct moment hands; /* its pointer and keys */

    /* What the list is built from, beside the chain. */
    struct param_list declared;
    bool wants_pointer;
    int fixed_width, fixed_height; /* 0 unless --size is given */
};

/* One frame's view of the controls. */
struct settings {
    uint32_t revision;
    struct value *values;        /* a copy, which starts with the chain's */
    const struct value *display; /* within it */
    int view_width, view_height;
    bool view_is_chosen; /* if not, the picture takes the data's size */
    int pass;            /* an index into the chain's outputs */
    bool is_paused, restarts, steps;
    double speed;
    int history_depth, history_back;
    bool pins;
    enum comparison comparison;
    float wipe;
    struct moment hands;
};

void controls_release(struct controls *controls);

/* Lists the parameters afresh, or changes nothing. `chain` may be NULL. */
bool controls_build(struct controls *controls, const struct chain *chain, struct error *error);

/* Applies an update, all or nothing. Returns what was set, as clamped, with its side effects. */
json_t *controls_set(struct controls *controls, const json_t *update, struct error *error);

/* Turns an array of [name, value] into an update. Strings are read as on the command line. */
json_t *controls_parse(const struct controls *controls, const json_t *assignments,
                       struct error *error);

bool controls_has_event(const struct controls *controls);
bool controls_is_paused(const struct controls *controls);

/* Fills `settings`, whose `values` it reallocates, and uses up the events. Returns whether there
 * were any: the frame after this one will then differ from it. */
bool controls_take(struct controls *controls, struct settings *settings);

/* Records what a frame found for the values that are left to the server. */
void controls_follow(struct controls *controls, const double range[2], struct shape picture);

json_t *controls_values(const struct controls *controls);
json_t *controls_describe(const struct controls *controls);
