/* Brings the part of a field that the picture shows to the picture's scale. */
#pragma once

#include "view/display/framing.h"
#include "view/display/source.h"

enum { SCALER_MAX_LEVELS = 16 };

/* What is kept for scaling one field. All zeros to begin with. */
struct scaler {
    struct image *scaled[FIELD_MAX_PLANES];
    /* Each half the size of the last, and made when first needed. */
    struct image *levels[SCALER_MAX_LEVELS][FIELD_MAX_PLANES];
    int level_count;
    /* What the levels are of. */
    uint64_t version;
    const unsigned char *data;
    int plane_count;
    bool weighs_by_alpha;
};

/* Queues whatever resampling it takes. Only the framing's area of the sight is valid. */
bool scaler_take(struct scaler *scaler, struct gpu *gpu, const struct source *source,
                 const struct framing *framing, bool weighs_by_alpha, struct sight *sight,
                 struct error *error);

/* Leaves it as it began. */
void scaler_release(struct scaler *scaler);
