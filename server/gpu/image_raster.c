/* An image's true samples, and the narrower ones that passes get. */
#include "gpu/homes.h"

static bool is_transparent(const struct blob *palette)
{
    for (size_t alpha = 3; alpha < palette->size; alpha += 4)
        if (palette->data[alpha] != 255)
            return true;
    return false;
}

static struct shape narrowed_shape(const struct raster *raster, const struct blob *palette)
{
    if (palette)
        return (struct shape){raster->width, raster->height, is_transparent(palette) ? 4 : 3,
                              SAMPLE_U8};
    int channels = element_is_complex(raster->element) ? 2 : clamp_int(raster->channels, 1, 4);
    return (struct shape){raster->width, raster->height, channels,
                          element_sample_type(raster->element)};
}

/* Follows each change to `exact`, or to the palette. */
static void describe(struct homes *homes)
{
    struct image *image = &homes->image;
    const struct raster *layout = &homes->exact.layout;
    struct shape shape = narrowed_shape(layout, image->palette);
    if (!shape_equal(shape, image->shape)) {
        homes_drop_linear(homes);
        homes_drop_texture(homes);
    }
    image->shape = shape;
    image->element = layout->element;
    image->true_channels = layout->channels;
    homes_mark_written(homes, HOME_EXACT);
}

/* The image in `*slot`, ready to be given such a raster. */
static struct homes *prepare(struct gpu *gpu, struct image **slot, const struct raster *raster,
                             struct error *error)
{
    if (raster->channels < 1 || raster->channels > RASTER_MAX_CHANNELS) {
        error_set(error, ERROR_LIMIT, "a picture has 1 to %d channels, not %d", RASTER_MAX_CHANNELS,
                  raster->channels);
        return NULL;
    }
    const struct image *old = *slot;
    bool is_alike = old && old->shape.width == raster->width &&
                    old->shape.height == raster->height && old->element == raster->element &&
                    old->true_channels == raster->channels;
    if (!is_alike) {
        image_free(slot);
        if (!image_reserve(gpu, slot, narrowed_shape(raster, NULL), error))
            return NULL;
    }
    struct homes *homes = homes_of(*slot);
    if (homes->linear.ref.block == homes->exact.ref.block)
        homes_drop_linear(homes);
    return homes;
}

bool image_set_raster(struct gpu *gpu, struct image **slot, const struct raster *raster,
                      struct blob *memory, struct error *error)
{
    struct homes *homes = prepare(gpu, slot, raster, error);
    if (!homes || !store_borrow(&homes->exact, gpu, raster, memory, error))
        return false;
    describe(homes);
    return true;
}

bool image_upload_raster(struct gpu *gpu, struct image **slot, const struct raster *raster,
                         struct blob *memory, struct error *error)
{
    if (!gpu->cuda)
        return image_set_raster(gpu, slot, raster, memory, error);
    struct homes *homes = prepare(gpu, slot, raster, error);
    if (!homes || !store_upload(&homes->exact, gpu, &homes->pool, raster, error))
        return false;
    describe(homes);
    return true;
}

bool image_write_raster(struct gpu *gpu, struct image **slot, struct raster *raster,
                        struct error *error)
{
    struct homes *homes = prepare(gpu, slot, raster, error);
    if (!homes || !store_reserve(&homes->exact, gpu, &homes->pool, *raster, error))
        return false;
    describe(homes);
    return store_fetch(&homes->exact, raster, error);
}

void image_set_palette(struct image *image, struct blob *palette)
{
    struct homes *homes = homes_of(image);
    if (palette == image->palette || !homes->exact.ref.block)
        return;
    blob_unref(image->palette);
    image->palette = blob_ref(palette);
    gpu_buffer_free(homes->gpu, &homes->palette);
    describe(homes);
}

static bool load_palette(struct homes *homes, struct error *error)
{
    const struct blob *palette = homes->image.palette;
    return !palette || homes->palette.data ||
           (gpu_buffer_reserve(homes->gpu, &homes->palette, palette->size, ON_DEVICE, error) &&
            gpu_buffer_write(homes->gpu, &homes->palette, palette->data, palette->size, error));
}

bool homes_narrow(struct homes *homes, struct error *error)
{
    struct narrow_args args = {0};
    struct shape shape = homes->image.shape;
    if (!store_fetch(&homes->exact, &args.from, error))
        return false;
    if (!homes->image.palette && raster_is_plane(&args.from)) {
        store_share(&homes->linear, &homes->exact);
        return true;
    }
    if (!load_palette(homes, error) ||
        !store_reserve(&homes->linear, homes->gpu, &homes->pool, raster_of_shape(shape), error) ||
        !homes_linear_plane(homes, &args.to, error))
        return false;
    args.palette = homes->palette.data;
    args.palette_size = (int)(homes->palette.size / sizeof *args.palette);
    return gpu_launch(homes->gpu, &narrow_kernel, &args, shape.width, shape.height, error);
}

struct store *homes_true_store(struct homes *homes, struct error *error)
{
    if (homes->exact.ref.block)
        return &homes->exact;
    return homes_bring_to_linear(homes, error) ? &homes->linear : NULL;
}

bool image_raster(struct image *image, struct raster *raster, struct error *error)
{
    struct store *store = homes_true_store(homes_of(image), error);
    return store && store_fetch(store, raster, error);
}

bool image_has_raster(const struct image *image)
{
    return ((const struct homes *)image)->exact.ref.block != NULL;
}

size_t image_bytes(const struct image *image)
{
    return (size_t)image->shape.width * image->shape.height * image->true_channels *
           element_bytes(image->element);
}
