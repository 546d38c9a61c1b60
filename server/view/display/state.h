/* The inside of a `struct display`, for this folder only. */
#pragma once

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
    struct gpu_buffer sampled_labels;

    /* Of the last job that was queued whole. */
    bool has_look, has_histogram;
    struct look look;
    struct meaning meaning;
    enum element element;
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

/* Queues filling `sampled_labels`. */
bool painting_sample_labels(const struct painting *painting, struct error *error);
