#include "base/blob.h"

#include <string.h>

#include "base/memory.h"

struct blob *blob_wrap(void *data, size_t size, void (*release)(void *owner), void *owner)
{
    struct blob *blob = NEW(struct blob);
    *blob = (struct blob){data, size, 1, release, owner};
    return blob;
}

struct blob *blob_create(size_t size, struct error *error)
{
    /* Aligned by hand: glibc's aligned allocations leave gaps that keep freed frames from being
     * used again. */
    enum { ALIGNMENT = 64 };
    uint8_t *memory = size < SIZE_MAX / 2 ? malloc(size + ALIGNMENT) : NULL;
    if (!memory) {
        error_set(error, ERROR_OUT_OF_MEMORY, "out of host memory for %zu bytes", size);
        return NULL;
    }
    uint8_t *data = memory + -(uintptr_t)memory % ALIGNMENT;
    data[size] = 0;
    return blob_wrap(data, size, free, memory);
}

struct blob *blob_copy(const void *data, size_t size, struct error *error)
{
    struct blob *blob = blob_create(size, error);
    if (blob && size > 0)
        memcpy(blob->data, data, size);
    return blob;
}

static void release_whole(void *whole)
{
    blob_unref(whole);
}

struct blob *blob_slice(struct blob *whole, size_t offset, size_t size)
{
    return blob_wrap(whole->data + offset, size, release_whole, blob_ref(whole));
}

struct blob *blob_ref(struct blob *blob)
{
    if (blob)
        atomic_fetch_add(&blob->references, 1);
    return blob;
}

void blob_unref(struct blob *blob)
{
    if (!blob || atomic_fetch_sub(&blob->references, 1) > 1)
        return;
    if (blob->release)
        blob->release(blob->owner);
    free(blob);
}

bool blob_is_shared(const struct blob *blob)
{
    return atomic_load(&blob->references) > 1;
}
