#include "sources/meshes/list.h"

#include <string.h>

#include "base/memory.h"

bool list_append(struct list *list, const void *item, size_t size, struct error *error)
{
    if (list->count == list->capacity) {
        size_t capacity = list->capacity + list->capacity / 2 + 64;
        void *items = reallocarray(list->items, capacity, size);
        if (!items)
            return FAIL(error, ERROR_LIMIT, "there is no memory for %zu bytes", capacity * size);
        list->items = items;
        list->capacity = capacity;
    }
    memcpy((char *)list->items + list->count++ * size, item, size);
    return true;
}

bool list_to_array(struct list *list, enum element element, int columns, struct array *array,
                   struct error *error)
{
    if (!array_describe(array, element, 2, (int64_t[]){(int64_t)list->count, columns}, error))
        return false;
    struct blob *blob = blob_wrap(list->items, array_bytes(array), free, list->items);
    *list = (struct list){0};
    bool ok = array_attach(array, blob, 0, ARRAY_ON_HOST, error);
    blob_unref(blob);
    return ok;
}

void list_release(struct list *list)
{
    free(list->items);
    *list = (struct list){0};
}
