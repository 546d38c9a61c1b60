/* The inside of a `struct display`, for this folder only. */
#pragma once

#include "view/display/classes.h"
#include "view/display/scaler.h"
#include "view/display/survey.h"

/* The two frames that a wipe shows. */
enum side { SIDE_DATA, SIDE_PINNED, SIDE_COUNT };

/* What is kept for one layer from job to job. */
struct layer_state {
    struct converter converters[SIDE_COUNT];
    struct scaler scalers[SIDE_COUNT];
    struct survey survey;
};

struct display {
    struct gpu *gpu;
    struct layer_state layers[COMPOSITE_MAX_CHANNELS];
    int layers_in_use[SIDE_COUNT];
    struct image *picture;
    struct gpu_buffer colours;
    enum colormap colormap; /* the one in `colours` */
    struct class_finder data_classes, mask_classes;

    /* Of the last job that was queued whole. */
    bool has_look, has_histogram, has_mask;
    json_t *class_names;
    struct look look;
    struct meaning meaning;
    double aspect;
};

/* One job, as it is being queued. */
struct painting {
    struct display *display;
    const struct display_job *job;
    struct look look;
    struct framing framing;
    struct source sources[COMPOSITE_MAX_CHANNELS]; /* of the data, for each layer */
};

/* Queues the picture, in the display's own image. */
bool painting_paint(const struct painting *painting, struct error *error);

/* Whether any of the picture has a mask over it. */
bool painting_has_mask(const struct painting *painting);
