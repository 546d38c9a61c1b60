#include "sinks/host_copier.h"

#include <string.h>
#include <sys/mman.h>

#include "base/log.h"
#include "base/memory.h"
#include "gpu/cuda_downloader.h"

enum { LEAST_REUSED_BYTES = 128 << 10, MOST_SPARE_BYTES = 32 << 20 };

static bool array_needs_copy(const struct array *array)
{
    return array->is_borrowed || array->residence == ARRAY_ON_DEVICE;
}

bool frame_needs_copy(const struct frame *frame)
{
    bool needs_copy = false;
    for (int i = 0; !needs_copy && i < frame->count; i++) {
        struct parts parts = item_parts(frame->items[i]);
        for (int part = 0; part < parts.count; part++)
            needs_copy |= array_needs_copy(&parts.items[part].array);
        parts_release(&parts);
    }
    return needs_copy;
}

static bool copy_bytes(struct host_copier *copier, uint8_t *to, const struct array *array,
                       struct error *error)
{
    struct extent from = array_extent(array);
    if (FARGLASS_CUDA && array->residence == ARRAY_ON_DEVICE)
        return (copier->downloader ||
                (copier->downloader = cuda_downloader_create(copier->gpu, error))) &&
               cuda_downloader_copy(copier->downloader, to, from.first, from.size, error);
    memcpy(to, from.first, from.size);
    return true;
}

static void unmap_block(void *owner)
{
    struct extent *mapping = owner;
    if (munmap((void *)mapping->first, mapping->size) != 0)
        log_warn("cannot free a stored frame: %m");
    free(mapping);
}

/* Not from malloc(), which keeps freed blocks in an arena for each worker. With many workers, that
 * is several times what history may hold. */
static struct blob *map_block(size_t size, struct error *error)
{
    void *data = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (data == MAP_FAILED) {
        error_set(error, ERROR_OUT_OF_MEMORY, "cannot map %zu bytes: %m", size);
        return NULL;
    }
    if (madvise(data, size, MADV_HUGEPAGE) != 0)
        log_debug("a stored frame gets no huge pages: %m");
    struct extent *mapping = NEW(struct extent);
    *mapping = (struct extent){data, size};
    return blob_wrap(data, size, unmap_block, mapping);
}

/* Fresh pages cost more than the copy. */
static struct blob *take_block(struct host_copier *copier, size_t size, struct error *error)
{
    for (int i = 0; i < copier->block_count; i++)
        if (copier->blocks[i]->size == size && !blob_is_shared(copier->blocks[i]))
            return blob_ref(copier->blocks[i]);
    if (size < LEAST_REUSED_BYTES)
        return blob_create(size, error);
    struct blob *block = map_block(size, error);
    if (block) {
        copier->blocks =
            memory_resize(copier->blocks, copier->block_count + 1, sizeof *copier->blocks);
        copier->blocks[copier->block_count++] = blob_ref(block);
    }
    return block;
}

/* History drops frames in bursts, so a few blocks are kept for the next ones. */
static void free_unused_blocks(struct host_copier *copier)
{
    size_t spare = 0;
    for (int i = copier->block_count - 1; i >= 0; i--) {
        struct blob *block = copier->blocks[i];
        if (blob_is_shared(block) || (spare += block->size) <= MOST_SPARE_BYTES)
            continue;
        blob_unref(block);
        memmove(copier->blocks + i, copier->blocks + i + 1,
                (--copier->block_count - i) * sizeof *copier->blocks);
    }
}

static bool move_to_host(struct host_copier *copier, struct array *array, struct error *error)
{
    struct extent extent = array_extent(array);
    struct blob *copy = take_block(copier, extent.size, error);
    if (!copy || !copy_bytes(copier, copy->data, array, error)) {
        blob_unref(copy);
        return false;
    }
    blob_unref(array->memory);
    array->memory = copy;
    array->data = copy->data + (array->data - extent.first);
    array->residence = ARRAY_ON_HOST;
    array->is_borrowed = false;
    return true;
}

static bool copy_part(struct host_copier *copier, struct part *part, const struct parts *earlier,
                      struct error *error)
{
    if (!array_needs_copy(&part->array))
        return true;
    const struct array *copy = parts_find(earlier, part->name);
    if (!copy || copy->version != part->array.version)
        return move_to_host(copier, &part->array, error);
    array_release(&part->array);
    part->array = array_ref(copy);
    return true;
}

static struct item *copy_item(struct host_copier *copier, const struct item *item,
                              struct error *error)
{
    const struct item *last = item_role_is_layer(item->role)
                                  ? frame_find_layer(copier->last, item->name)
                                  : frame_find_role(copier->last, item->role);
    if (last && last->version == item->version)
        return item_ref(last);
    struct parts parts = item_parts(item), earlier = last ? item_parts(last) : (struct parts){0};
    bool ok = true;
    for (int i = 0; ok && i < parts.count; i++)
        ok = copy_part(copier, &parts.items[i], &earlier, error);
    struct item *copy = ok ? item_with_parts(item, &parts) : NULL;
    parts_release(&parts);
    parts_release(&earlier);
    return copy;
}

struct frame *host_copier_copy(struct host_copier *copier, const struct frame *frame,
                               struct error *error)
{
    struct frame *copy = frame_copy(frame);
    for (int i = 0; i < frame->count; i++) {
        struct item *item = copy_item(copier, frame->items[i], error);
        if (!item) {
            frame_unref(copy);
            return NULL;
        }
        frame_add(copy, item);
    }
    free_unused_blocks(copier);
    frame_unref(copier->last);
    copier->last = frame_ref(copy);
    return copy;
}

void host_copier_release(struct host_copier *copier)
{
    if (FARGLASS_CUDA)
        cuda_downloader_destroy(copier->downloader);
    frame_unref(copier->last);
    while (copier->block_count > 0)
        blob_unref(copier->blocks[--copier->block_count]);
    free(copier->blocks);
    *copier = (struct host_copier){copier->gpu};
}
