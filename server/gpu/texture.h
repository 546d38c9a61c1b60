/* An image's GL texture, and the crossing of its pixels where CUDA cannot share it. */
#pragma once

#include "gpu/device.h"

struct texture {
    unsigned name; /* 0 for none */
    struct shape shape;
    bool has_mipmaps;
    unsigned pixel_buffer; /* made at the first crossing */
};

/* Its contents are undefined. */
bool texture_create(struct gpu *gpu, struct texture *texture, struct shape shape, bool has_mipmaps,
                    struct error *error);
void texture_destroy(struct gpu *gpu, struct texture *texture);

bool texture_clear(const struct texture *texture, struct error *error);

/* From a bitmap, and to packed rows in the back end's memory. Both turn the rows over. */
bool texture_write(struct texture *texture, const struct bitmap *from, struct error *error);
bool texture_read(struct gpu *gpu, struct texture *texture, uint8_t *to, struct error *error);
