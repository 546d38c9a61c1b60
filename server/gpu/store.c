#include "gpu/store.h"

#include "base/memory.h"

struct raster raster_packed(enum element element, int width, int height, int channels)
{
    long long size = element_bytes(element);
    return (struct raster){.element = element,
                           .width = width,
                           .height = height,
                           .channels = channels,
                           .row_stride = size * channels * width,
                           .column_stride = size * channels,
                           .channel_stride = size};
}

struct raster raster_of_shape(struct shape shape)
{
    static const enum element elements[] = {
        [SAMPLE_U8] = ELEMENT_U8,
        [SAMPLE_U16] = ELEMENT_U16,
        [SAMPLE_F16] = ELEMENT_F16,
        [SAMPLE_F32] = ELEMENT_F32,
    };
    return raster_packed(elements[shape.type], shape.width, shape.height, shape.channels);
}

size_t raster_bytes(const struct raster *raster)
{
    return (size_t)raster->width * raster->height * raster->channels *
           element_bytes(raster->element);
}

static bool is_interleaved(const struct raster *raster)
{
    long long size = element_bytes(raster->element);
    return raster->column_stride == size * raster->channels &&
           (raster->channels == 1 || raster->channel_stride == size);
}

bool raster_is_plane(const struct raster *raster)
{
    bool is_sample =
        element_sample_type(raster->element) != SAMPLE_F32 || raster->element == ELEMENT_F32;
    return is_sample && raster->channels <= 4 && is_interleaved(raster) &&
           raster->row_stride >= raster->column_stride * raster->width &&
           (uintptr_t)raster->data % 16 == 0;
}

/* The bytes from a raster's lowest address to its highest. */
struct extent {
    size_t before, size; /* `before` is how many lie below its first sample */
};

static struct extent extent_of(const struct raster *raster)
{
    const long long reaches[] = {(raster->height - 1) * raster->row_stride,
                                 (raster->width - 1) * raster->column_stride,
                                 (raster->channels - 1) * raster->channel_stride};
    struct extent extent = {0, element_bytes(raster->element)};
    for (int i = 0; i < COUNT_OF(reaches); i++) {
        extent.before += MAX(-reaches[i], 0);
        extent.size += llabs(reaches[i]);
    }
    return extent;
}

/* Replaces the block, unless it may be written and has the right size. */
static bool reserve_extent(struct store *store, struct gpu *gpu, struct block_pool **pool,
                           struct raster layout, struct error *error)
{
    struct extent extent = extent_of(&layout);
    bool suits = block_is_writable(&store->ref) && extent_of(&store->layout).size == extent.size;
    if (!suits && !block_allocate(&store->ref, gpu, pool, extent.size, error))
        return false;
    store->layout = layout;
    store->offset = extent.before;
    return true;
}

bool store_reserve(struct store *store, struct gpu *gpu, struct block_pool **pool,
                   struct raster layout, struct error *error)
{
    layout = raster_packed(layout.element, layout.width, layout.height, layout.channels);
    return reserve_extent(store, gpu, pool, layout, error);
}

bool store_borrow(struct store *store, struct gpu *gpu, const struct raster *raster,
                  struct blob *memory, struct error *error)
{
    if (!block_borrow(&store->ref, gpu, memory, raster_bytes(raster), error))
        return false;
    store->layout = *raster;
    store->offset = raster->data - memory->data;
    return true;
}

bool store_upload(struct store *store, struct gpu *gpu, struct block_pool **pool,
                  const struct raster *raster, struct error *error)
{
    struct extent extent = extent_of(raster);
    struct raster to;
    return reserve_extent(store, gpu, pool, *raster, error) && store_fetch(store, &to, error) &&
           gpu_write(gpu, to.data - extent.before, raster->data - extent.before, extent.size,
                     error);
}

/* Samples with no gaps keep their order, so that planar channels stay planar. */
static bool copy_samples(struct store *store, struct gpu *gpu, struct block_pool **pool,
                         struct raster from, struct error *error)
{
    struct extent extent = extent_of(&from);
    struct raster to;
    if (extent.size == raster_bytes(&from))
        return reserve_extent(store, gpu, pool, from, error) && store_fetch(store, &to, error) &&
               gpu->ops->copy(gpu, to.data - extent.before, from.data - extent.before, extent.size,
                              error);
    return store_reserve(store, gpu, pool, from, error) && store_fetch(store, &to, error) &&
           gpu_launch(gpu, &repack_kernel, &(struct repack_args){from, to}, to.width, to.height,
                      error);
}

bool store_detach(struct store *store, struct gpu *gpu, struct block_pool **pool,
                  struct error *error)
{
    struct store own = {0};
    struct raster from;
    bool ok = store_fetch(store, &from, error) && copy_samples(&own, gpu, pool, from, error);
    if (ok)
        store_share(store, &own);
    block_release(&own.ref);
    return ok;
}

void store_share(struct store *store, const struct store *other)
{
    block_share(&store->ref, &other->ref);
    store->layout = other->layout;
    store->offset = other->offset;
}

bool store_fetch(struct store *store, struct raster *raster, struct error *error)
{
    struct blob *bytes = block_fetch(&store->ref, error);
    if (!bytes)
        return false;
    *raster = store->layout;
    raster->data = bytes->data + store->offset;
    return true;
}

struct blob *store_download(struct store *store, struct gpu *gpu, struct raster *raster,
                            struct error *error)
{
    struct blob *bytes = block_fetch(&store->ref, error);
    if (!bytes)
        return NULL;
    struct extent extent = extent_of(&store->layout);
    struct blob *samples = blob_slice(bytes, store->offset - extent.before, extent.size);
    struct blob *copy = gpu->ops->read(gpu, samples, error);
    blob_unref(samples);
    *raster = store->layout;
    raster->data = copy ? copy->data + extent.before : NULL;
    return copy;
}
