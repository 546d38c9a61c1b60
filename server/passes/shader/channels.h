/* Everything that a shader samples: its inputs, its own targets, imported images and stand-ins.
 * A channel's index is its texture unit. */
#pragma once

#include "passes/shader/dialect.h"
#include "passes/shader/painter.h"
#include "passes/shader/patterns.h"
#include "passes/shader/steps.h"

enum { MAX_CHANNELS = 32 };

enum filter { FILTER_NEAREST, FILTER_LINEAR, FILTER_MIPMAP };

struct channel {
    char name[NAME_SIZE];
    /* Where its pixels come from. Failing all three, or until they have any, from `stand_in`. */
    int input; /* of the pass, or -1 */
    struct target *target;
    struct image *imported;
    struct bitmap unsent; /* what becomes `imported`, on the render thread */
    enum pattern_kind stand_in;

    enum filter filter;
    unsigned wrap; /* 0 leaves it to the kind of channel */
    bool is_flipped;
    bool is_sampled; /* by the linked program */

    unsigned sampler;
    struct pattern pattern;
    struct image *flipped;
    uint64_t flipped_version; /* of the image that it was made from */
    int size[3];              /* as it was last bound */
};

struct channels {
    struct channel items[MAX_CHANNELS];
    int count;
};

/* Finds the channels in the header, the code and the scene's entry, and adds to the pass's inputs
 * those that the header did not declare. The error's message has no place in it yet. */
bool channels_declare(struct channels *channels, struct pass *pass, const struct pass_spec *spec,
                      const json_t *header, struct steps *steps, const struct dialect *code,
                      struct error *error);

/* The index, or -1. */
int channels_find(const struct channels *channels, const char *name);

/* Binds each to its unit, and notes its size. For the render thread. */
bool channels_bind(struct channels *channels, struct painter *painter, const struct pass_run *run,
                   struct error *error);

void channels_unbind(const struct channels *channels);
void channels_release(struct channels *channels);
