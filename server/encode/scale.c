#include "encode/scale.h"

#include <math.h>

#include "kernels/shrink.h"

/* Fills the middle `inner` pixels of an image of `outer`. */
static bool scale_within(struct gpu *gpu, struct image **slot, struct image *picture,
                         struct shape inner, struct shape outer, struct error *error)
{
    struct shrink_args args = {.step_x = (float)picture->shape.width / inner.width,
                               .step_y = (float)picture->shape.height / inner.height,
                               .left = (outer.width - inner.width) / 2,
                               .top = (outer.height - inner.height) / 2,
                               .width = inner.width,
                               .height = inner.height};
    if (!image_reserve(gpu, slot, outer, error) ||
        !image_plane(picture, ACCESS_READ, &args.from, error) ||
        !image_plane(*slot, ACCESS_WRITE, &args.to, error))
        return false;
    (*slot)->meaning = picture->meaning;
    return gpu_launch(gpu, &shrink_kernel, &args, outer.width, outer.height, error);
}

bool scale_picture(struct gpu *gpu, struct image **slot, struct image *picture, int width,
                   int height, struct error *error)
{
    struct shape size = {width, height, 4, SAMPLE_U8};
    return scale_within(gpu, slot, picture, size, size, error);
}

bool scale_picture_to_fit(struct gpu *gpu, struct image **slot, struct image *picture, int width,
                          int height, struct error *error)
{
    struct shape from = picture->shape;
    double factor = fmin((double)width / from.width, (double)height / from.height);
    struct shape inner = {(int)fmax(round(from.width * factor), 1),
                          (int)fmax(round(from.height * factor), 1)};
    return scale_within(gpu, slot, picture, inner, (struct shape){width, height, 4, SAMPLE_U8},
                        error);
}
