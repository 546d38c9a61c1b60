#include "encode/jpeg_backend.h"

#include <string.h>

struct jpeg_encoder *jpeg_encoder_create(struct gpu *gpu)
{
#if FARGLASS_CUDA
    if (gpu_info(gpu)->backend == BACKEND_CUDA)
        return jpeg_cuda_create(gpu);
#endif
    (void)gpu;
    return jpeg_turbo_create();
}

void jpeg_encoder_destroy(struct jpeg_encoder *encoder)
{
    if (encoder)
        encoder->destroy(encoder);
}

bool jpeg_encoder_submit(struct jpeg_encoder *encoder, const struct jpeg_job *job,
                         struct error *error)
{
    encoder->part_count = 0;
    if (job->quality < 1 || job->quality > 100)
        return FAIL(error, ERROR_BAD_REQUEST, "JPEG quality %d is not from 1 to 100", job->quality);
    struct jpeg_job complete = *job;
    if (job->grid.width == 0)
        complete.grid = grid_whole(job->picture->shape.width, job->picture->shape.height);
    struct plane picture;
    if (!grid_check(complete.grid, job->picture, error) ||
        !image_plane(job->picture, ACCESS_READ, &picture, error) ||
        !encoder->submit(encoder, &complete, &picture, error))
        return false;
    encoder->part_count = grid_count(complete.grid);
    return true;
}

bool jpeg_encoder_collect(struct jpeg_encoder *encoder, struct blob **parts, struct error *error)
{
    if (encoder->part_count == 0)
        return FAIL(error, ERROR_BAD_REQUEST, "no JPEG job was submitted");
    memset(parts, 0, encoder->part_count * sizeof *parts);
    bool is_done = encoder->collect(encoder, parts, error);
    for (int i = 0; i < encoder->part_count && !is_done; i++) {
        blob_unref(parts[i]);
        parts[i] = NULL;
    }
    encoder->part_count = 0;
    return is_done;
}
