/* Copies of an image, which share its memory, and parking that memory on the host. */
#include "gpu/homes.h"

bool image_share(struct image **slot, struct image *from, struct error *error)
{
    struct homes *source = homes_of(from);
    if (!homes_true_store(source, error) || !image_reserve(source->gpu, slot, from->shape, error))
        return false;
    struct homes *target = homes_of(*slot);
    target->image.meaning = from->meaning;
    if (!image_has_raster(from)) {
        store_share(&target->linear, &source->linear);
        homes_mark_written(target, HOME_LINEAR);
        return true;
    }
    homes_drop_linear(target);
    store_share(&target->exact, &source->exact);
    target->image.element = from->element;
    target->image.true_channels = from->true_channels;
    image_set_palette(*slot, from->palette);
    homes_mark_written(target, HOME_EXACT);
    return true;
}

/* What is borrowed must go back to its lender soon, or is part of something much larger. */
static bool stop_borrowing(struct homes *homes, struct error *error)
{
    struct store *store = homes_true_store(homes, error);
    if (!store || !block_is_borrowed(&store->ref))
        return store != NULL;
    if (store == &homes->exact && block_is_borrowed(&homes->linear.ref))
        homes_drop_linear(homes);
    return store_detach(store, homes->gpu, &homes->pool, error);
}

bool image_copy(struct image **slot, struct image *from, struct error *error)
{
    return stop_borrowing(homes_of(from), error) && image_share(slot, from, error);
}

bool image_is_cheap_to_copy(const struct image *image)
{
    return image_has_raster(image) || ((const struct homes *)image)->linear_is_current;
}

struct blob *image_download_raster(struct image *image, struct raster *raster, struct error *error)
{
    struct homes *homes = homes_of(image);
    if (homes->gpu->cuda && !stop_borrowing(homes, error)) /* so that no gaps cross the bus */
        return NULL;
    struct store *store = homes_true_store(homes, error);
    return store ? store_download(store, homes->gpu, raster, error) : NULL;
}

static struct block_ref *true_block(struct homes *homes)
{
    return homes->exact.ref.block ? &homes->exact.ref : &homes->linear.ref;
}

bool image_back_up(struct image *image, bool may_start)
{
    return block_back_up(true_block(homes_of(image)), may_start);
}

static void drop_all_but_truth(struct homes *homes)
{
    if (homes->exact.ref.block)
        homes_drop_linear(homes);
    homes_drop_texture(homes);
    gpu_buffer_free(homes->gpu, &homes->palette);
    block_pool_close(&homes->pool);
}

void image_try_parking(struct image *image)
{
    drop_all_but_truth(homes_of(image));
    struct error never;
    block_park(true_block(homes_of(image)), false, &never);
}

bool image_park(struct image *image, struct error *error)
{
    struct homes *homes = homes_of(image);
    if (homes->gpu->cuda ? !stop_borrowing(homes, error) : !homes_true_store(homes, error))
        return false;
    drop_all_but_truth(homes);
    return block_park(true_block(homes), true, error);
}
