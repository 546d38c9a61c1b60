#include "encode/scale.h"

#include "kernels/shrink.h"

bool scale_picture(struct gpu *gpu, struct image **slot, struct image *picture, int width,
                   int height, struct error *error)
{
    struct shrink_args args = {.step_x = (float)picture->shape.width / width,
                               .step_y = (float)picture->shape.height / height};
    if (!image_reserve(gpu, slot, (struct shape){width, height, 4, SAMPLE_U8}, error) ||
        !image_plane(picture, ACCESS_READ, &args.from, error) ||
        !image_plane(*slot, ACCESS_WRITE, &args.to, error))
        return false;
    (*slot)->meaning = picture->meaning;
    return gpu_launch(gpu, &shrink_kernel, &args, width, height, error);
}
