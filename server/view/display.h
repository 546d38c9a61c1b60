/* The display stage turns data into a picture: range, exposure, gamma, colour map, zoom and pan.
 * For the render thread. */
#pragma once

#include "base/param.h"
#include "gpu/image.h"

/* display.*, view.zoom, view.center, the overlays' labels.*, boxes.*, marks.* and caption.*, and
 * channel0.* to channel7.* for composites. */
extern const struct param display_params[];
extern const int display_param_count;

/* The order of each channel's parameters. */
enum channel_param {
    CHANNEL_RANGE,
    CHANNEL_AUTO,
    CHANNEL_COLOR,
    CHANNEL_VISIBLE,
    CHANNEL_PARAM_COUNT
};

/* The order of display_params. */
enum display_param {
    DISPLAY_RANGE,
    DISPLAY_AUTO,
    DISPLAY_LOG,
    DISPLAY_CHANNEL,
    DISPLAY_COLORMAP,
    DISPLAY_EXPOSURE,
    DISPLAY_GAMMA,
    DISPLAY_ZOOM,
    DISPLAY_CENTER,
    DISPLAY_LABELS_VISIBLE,
    DISPLAY_LABELS_OUTLINE,
    DISPLAY_LABELS_OPACITY,
    DISPLAY_LABELS_HIDDEN,
    DISPLAY_LABELS_ZERO,
    DISPLAY_BOXES_VISIBLE,
    DISPLAY_BOXES_NAMES,
    DISPLAY_MARKS_VISIBLE,
    DISPLAY_CAPTION_VISIBLE,
    DISPLAY_CHANNELS,
    DISPLAY_PARAM_COUNT = DISPLAY_CHANNELS + COMPOSITE_MAX_CHANNELS * CHANNEL_PARAM_COUNT,
};

#define DISPLAY_OF_CHANNEL(channel, param)                                                         \
    (DISPLAY_CHANNELS + (channel)*CHANNEL_PARAM_COUNT + (param))

/* Suits a copy of display_params to the data: a composite's channels are listed, with their names
 * and colours, labels list no range, and complex numbers get their own choices of display.channel.
 */
void display_fit_params(const struct image *data, const struct value *values, struct param *params);

/* A pixel's height over its width, from the data's spacing. */
double display_aspect(const struct image *data);

/* The size of a picture that has a pixel for each of the data's, or more along the axis whose
 * spacing is the coarser. */
struct shape display_natural_size(const struct image *data);

enum comparison { COMPARE_OFF, COMPARE_WIPE, COMPARE_DIFFERENCE };

/* Labels to paint over a picture. They are stretched to it. */
struct mask {
    struct image *labels; /* NULL for none */
    const json_t *names;  /* of the classes, as in {"1": "road"}; or NULL */
};

struct display_job {
    struct image *data;
    const struct value *values; /* in the order of display_params */
    int width, height;          /* of the picture. The data is fitted inside, in proportion */
    int first_row, row_count;   /* the band of it to paint; no rows for all */
    struct image *pinned;       /* of any shape; NULL if nothing is compared */
    struct mask mask, pinned_mask;
    enum comparison comparison;
    float wipe;           /* the share of the picture, from the left, that shows `pinned` */
    bool wants_histogram; /* a few times a second, while anyone watches */
};

struct display_result {
    /* rgba8, whose alpha means nothing. It is the data itself where the stage would change nothing,
     * and otherwise the display's own, until its next job. */
    struct image *picture;
    float shown[4]; /* the rectangle of the data: x, y, width, height */
};

struct display;

struct display *display_create(struct gpu *gpu);
void display_destroy(struct display *display);

/* Frees the picture and all that was kept to make it. The automatic range is remembered. */
void display_park(struct display *display);

/* Queues the work, automatic ranging included, with no wait. The same version of the data with the
 * same values gives the same picture. */
bool display_submit(struct display *display, const struct display_job *job,
                    struct display_result *result, struct error *error);

/* After gpu_wait(): whether the parameter at this index is an automatic range in use, and what was
 * found for it. */
bool display_found_range(const struct display *display, int param, double range[2]);

/* After gpu_wait(): sets "display" in a `stats` message, "channels" for a composite, and
 * "histogram" and a mask's "labels" if the job wanted the histogram. */
void display_report(const struct display *display, json_t *stats);

/* After gpu_wait(): has a new display start from the automatic ranges of another, so that the same
 * job gives the same picture in both. */
bool display_inherit(struct display *display, const struct display *other, struct error *error);

/* Whether a wipe shows the pinned frame at this column of the data. */
bool display_shows_pinned(const struct display_job *job, int x);

/* Moves from a pixel of the data to the pixel of the pinned frame that is compared with it. */
void display_pinned_place(const struct display_job *job, int *x, int *y);
