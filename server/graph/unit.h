/* A unit is an open pass with its images. When a stream is reloaded, the old chain and the new one
 * share the units that did not change, so a simulation or a camera goes on undisturbed. */
#pragma once

#include "data/pass.h"
#include "gpu/stopwatch.h"

struct unit {
    atomic_int references;
    /* Constant. */
    struct pass *pass;
    json_t *spec;   /* its step's */
    json_t *stamps; /* of the files that it was made from */
    uint32_t key;   /* in the journal; 0 unless it is the user's code */
    /* The built-in that its output needs after it, or NULL. */
    const char *_Atomic adapter;

    /* For the render thread. */
    struct image *outputs[PASS_MAX_OUTPUTS];
    struct image *previous[PASS_MAX_OUTPUTS]; /* the last frame's, if they are fed back */
    unsigned asked_outputs;                   /* by viewers; a bit for each */
    struct stopwatch stopwatch;
};

/* `base` has the members that all of a stream's passes share. Files are added to `stamps`, even
 * if it fails. */
struct unit *unit_open(const json_t *spec, const struct pass_spec *base, json_t *stamps,
                       struct error *error);

/* Takes over a pass that is open already. */
struct unit *unit_adopt(struct pass *pass);

/* Whether opening `spec` now, with the files as they are, would give the same unit. If so, its
 * files are added to `stamps`. */
bool unit_is_current(const struct unit *unit, const json_t *spec, json_t *stamps);

struct unit *unit_ref(struct unit *unit);

/* Accepts NULL. If the unit has run, its last reference must go on the render thread. */
void unit_unref(struct unit *unit);

/* Runs the pass, unless it is switched off, in such a way that a crash can be traced to it. */
bool unit_run(struct unit *unit, const struct pass_run *run, struct error *error);

/* The output's index, or -1. The first has the name "". */
int unit_find_output(const struct unit *unit, const char *name);
