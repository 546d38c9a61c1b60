/* Baseline JPEG from an rgba8 picture: our own kernel on CUDA, libjpeg-turbo on all cores without.
 * For the render thread. */
#pragma once

#include "encode/regions.h"

struct jpeg_job {
    struct image *picture; /* up to PICTURE_MAX_SIDE */
    int quality;           /* 1 to 100 */
    bool full_chroma;      /* 4:4:4 rather than 4:2:0 */
    struct grid grid;      /* each region becomes a file. All zeros for one file of the whole */
    /* If not NULL, only regions with a version above `since` are encoded. The comparison may still
     * be queued: the GPU decides, with no wait in between. */
    const struct changes *changes;
    uint32_t since;
};

struct jpeg_encoder;

struct jpeg_encoder *jpeg_encoder_create(struct gpu *gpu);
void jpeg_encoder_destroy(struct jpeg_encoder *encoder);

/* One job at a time: submit, gpu_wait(), collect. Until then the picture must stay as it is. */
bool jpeg_encoder_submit(struct jpeg_encoder *encoder, const struct jpeg_job *job,
                         struct error *error);

/* Gives the caller one file per region, and NULL for each that was skipped. The blobs may outlive
 * the encoder. */
bool jpeg_encoder_collect(struct jpeg_encoder *encoder, struct blob **parts, struct error *error);
