/* An instance is an open pass with its frame and its images. When a stream is reloaded, the old
 * chain and the new one share the instances that did not change, so a simulation or a camera goes
 * on undisturbed. */
#pragma once

#include "data/frame.h"
#include "data/pass.h"
#include "gpu/stopwatch.h"

struct instance {
    atomic_int references;
    /* Constant. */
    struct pass *pass;
    json_t *spec;   /* its step's; NULL if the pass was open already */
    json_t *stamps; /* of the files that it was made from */
    uint32_t key;   /* in the journal; 0 unless it is the user's code */

    /* For the loader that is working on its stream. */
    bool is_outdated; /* the pass has said so */

    /* For the render thread. */
    struct frame *newest; /* a source's last, or NULL */
    struct frame *frame;  /* what the passes work on: that one, or a stored one */
    bool shows_stored;
    uint64_t frame_version; /* counts those */
    struct image *outputs[PASS_MAX_OUTPUTS];
    struct image *previous[PASS_MAX_OUTPUTS]; /* the last frame's, if they are fed back */
    unsigned asked_outputs;                   /* by viewers; a bit for each */
    struct stopwatch stopwatch;
};

/* `base` has the members that all of a stream's passes share. Files are added to `stamps`, even
 * if it fails. ERROR_BUSY says that a file of data is still being written. */
struct instance *instance_open(const json_t *spec, const struct pass_spec *base, json_t *stamps,
                               struct error *error);

/* Takes over a pass that is open already. */
struct instance *instance_adopt(struct pass *pass);

/* Whether opening `spec` now, with the files as they are, would give the same instance. If so, its
 * files are added to `stamps`. */
bool instance_is_current(const struct instance *instance, const json_t *spec, json_t *stamps);

/* Asks a pass that follows files by itself whether it must be opened anew. True only once. */
bool instance_poll(struct instance *instance);

struct instance *instance_ref(struct instance *instance);

/* Accepts NULL. If the instance has run, its last reference must go on the render thread. */
void instance_unref(struct instance *instance);

bool instance_has_news(const struct instance *instance);

/* Replaces `newest` with the source's. */
bool instance_read(struct instance *instance, const struct pass_run *run, struct error *error);

/* Has the passes work on a stored frame, to which it takes a reference, or with NULL on the newest.
 */
void instance_show(struct instance *instance, struct frame *stored);

/* Runs the pass, unless it is switched off, in such a way that a crash can be traced to it. */
bool instance_run(struct instance *instance, const struct pass_run *run, struct error *error);

void instance_free_images(struct instance *instance);

/* Has the pass free what it can of its own memory on the GPU. */
void instance_trim(struct instance *instance);

/* The output's index, or -1. The first has the name "". */
int instance_find_output(const struct instance *instance, const char *name);
