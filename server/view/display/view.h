/* Zoom and pan: which part of the data the picture shows, and that part at the picture's scale. */
#pragma once

#include "kernels/display/paint.h"
#include "view/display.h"

struct framing {
    int width, height;           /* of the picture */
    int data_width, data_height; /* other images are stretched to this */
    double x, y;                 /* the picture's top left corner, in pixels of the data */
    double step;                 /* pixels of the data for each of the picture's */
    struct area area;            /* where the data lies in the picture; empty only in a band */
    double area_pixels;          /* of the whole picture's area, so that all bands are made alike */
};

struct framing framing_choose(const struct display_job *job);

/* Whether the picture's pixels are the data's, one for one. */
bool framing_is_plain(const struct framing *framing);

enum { VIEW_MAX_LEVELS = 16 };

/* What is kept for looking at one image. All zeros to begin with. */
struct view {
    struct image *resampled;
    /* Each half the size of the last, and made when first needed. */
    struct image *levels[VIEW_MAX_LEVELS];
    int level_count;
    uint64_t version; /* of the image that the levels are of */
    bool has_alpha;
};

/* Data at the picture's scale: the picture's (x, y) is the plane's (x + shift_x, y + shift_y). */
struct sight {
    struct plane plane;
    int shift_x, shift_y;
};

/* Queues whatever resampling it takes. Only the framing's area is valid. */
bool view_take(struct view *view, struct gpu *gpu, struct image *image,
               const struct framing *framing, bool has_alpha, struct sight *sight,
               struct error *error);

/* Leaves it as it began. */
void view_release(struct view *view);
