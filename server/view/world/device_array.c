#include "view/world/device_array.h"

#include "data/geometry.h"

/* A GPU needs aligned elements in its own byte order, and wide gaps would waste its memory. */
static bool can_copy_as_it_lies(const struct array *array)
{
    size_t size = element_bytes(array->element);
    bool is_aligned = true;
    for (int i = 0; i < array->rank; i++)
        is_aligned &= array->axes[i].stride % (int64_t)size == 0;
    return is_aligned && !array->is_swapped &&
           array_extent(array).size <= array_bytes(array) * 3 / 2;
}

static bool upload(struct device_array *cache, struct gpu *gpu, const struct array *array,
                   struct error *error)
{
    struct array source = array_ref(array);
    source.appearance.scale = source.appearance.offset = 0;
    bool ok = can_copy_as_it_lies(&source) || array_convert(&source, source.element, error);
    struct extent extent = array_extent(&source);
    if (cache->copy.size > 2 * extent.size)
        gpu_buffer_free(gpu, &cache->copy);
    ok = ok && gpu_buffer_reserve(gpu, &cache->copy, extent.size, ON_DEVICE, error) &&
         gpu_buffer_write(gpu, &cache->copy, extent.first, extent.size, error);
    if (ok) {
        cache->copied = geometry_view(&source);
        cache->copied.data = (uint8_t *)cache->copy.data + (source.data - extent.first);
    }
    cache->version = ok ? array->version : 0;
    array_release(&source);
    return ok;
}

bool device_array_view(struct device_array *cache, struct gpu *gpu, const struct array *array,
                       struct vertex_array *view, struct error *error)
{
    bool exists = array && array->memory;
    if (!exists || array->residence == ARRAY_ON_DEVICE || gpu_info(gpu)->backend != BACKEND_CUDA) {
        device_array_release(cache, gpu);
        *view = exists ? geometry_view(array) : (struct vertex_array){0};
        return true;
    }
    if (cache->version != array->version && !upload(cache, gpu, array, error))
        return false;
    *view = cache->copied;
    return true;
}

void device_array_release(struct device_array *cache, struct gpu *gpu)
{
    gpu_buffer_free(gpu, &cache->copy);
    cache->version = 0;
}
