/* A list that grows while a file is read. A zeroed one is empty. All its items are of one size,
 * which each call repeats. */
#pragma once

#include "data/array.h"

struct list {
    void *items;
    size_t count, capacity;
};

bool list_append(struct list *list, const void *item, size_t size, struct error *error);

static inline bool list_append_index(struct list *list, uint32_t index, struct error *error)
{
    return list_append(list, &index, sizeof index, error);
}

/* Hands the items over as the rows of an array, and leaves the list empty. There is at least one.
 */
bool list_to_array(struct list *list, enum element element, int columns, struct array *array,
                   struct error *error);

void list_release(struct list *list);
