/* ISF's PASSES: the steps of one frame, and the targets that they draw into. */
#pragma once

#include "data/pass.h"

enum { MAX_STEPS = 64, MAX_TARGETS = 24 };

struct target {
    char name[NAME_SIZE];
    bool is_persistent, is_float;
    void *sides[2]; /* muparser's expressions for the width and height; NULL for the output's */
    /* A step draws into an image that is neither of the two below, since it may read `latest`, and
     * a paused frame that is drawn again starts from `kept` once more. */
    struct image *images[3];
    struct image *latest, *kept;
};

struct steps {
    struct target *sequence[MAX_STEPS]; /* NULL for a step with no target */
    int count;
    struct target targets[MAX_TARGETS];
    int target_count;
    double *variables; /* of the expressions: $WIDTH, $HEIGHT, then one for each parameter */
};

/* A header without PASSES has one step. The error's message has no place in it yet. */
bool steps_read(struct steps *steps, const json_t *header, const struct param_list *params,
                struct error *error);

bool steps_persist(const struct steps *steps);

/* `numbers` has what the shader sees of each parameter. */
void steps_start_frame(struct steps *steps, const struct pass_run *run, const double *numbers,
                       int count);

/* The shape that the target is drawn at in this frame. */
struct shape target_shape(const struct target *target, struct shape output);

/* The image to draw into. Make it the target's `latest` once that is done. */
struct image *target_reserve(struct target *target, const struct pass_run *run,
                             struct error *error);

void steps_release(struct steps *steps);
