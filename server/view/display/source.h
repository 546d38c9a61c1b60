/* Gives kernels a field to read for one layer: the image's own memory where they can read that, and
 * otherwise floats that are converted from it. */
#pragma once

#include "view/display/look.h"

struct source {
    struct field field;
    uint64_t version; /* changes with the samples */
};

/* What decides a conversion's result. */
struct conversion {
    uint64_t version, other_version;
    struct subject subject;
    bool has_origin;
    double origin;
};

/* Keeps the last conversion. All zeros to begin with. */
struct converter {
    struct image *planes[FIELD_MAX_PLANES];
    struct gpu_buffer anchor;
    struct conversion done;
};

/* Leaves it as it began. */
void converter_release(struct converter *converter, struct gpu *gpu);

/* The job's data, or its difference from the pinned frame. */
bool source_of_data(struct converter *converter, struct gpu *gpu, const struct display_job *job,
                    const struct look *look, const struct layer *layer, struct source *source,
                    struct error *error);

/* The pinned frame, in the terms of `data`, so that the same range suits it. */
bool source_of_pinned(struct converter *converter, struct gpu *gpu, const struct display_job *job,
                      const struct look *look, const struct layer *layer, const struct source *data,
                      struct source *source, struct error *error);

/* An image's true samples, or its palette's colours. */
bool operand_of(struct image *image, bool wants_colours, struct operand *operand,
                struct error *error);

/* In an image's own pixels. */
struct corner empty_corner_of(const struct image *image);
