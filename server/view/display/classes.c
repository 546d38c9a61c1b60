#include "view/display/classes.h"

#include <inttypes.h>

#include "base/memory.h"
#include "kernels/display/labels.h"
#include "view/display/source.h"

enum { MOST_CLASSES = LOWEST_LABEL_COUNT - 2, MOST_CLASSES_WITH_ABSENT = 24 };

bool class_finder_submit(struct class_finder *finder, struct gpu *gpu, struct image *image,
                         int channel, struct error *error)
{
    if (finder->found && finder->version == image->version && finder->channel == channel)
        return true;
    blob_unref(finder->found);
    finder->found = NULL;
    struct find_labels_args args = {.channel = MIN(channel, image->true_channels - 1)};
    size_t size = sizeof *args.lowest;
    if (!operand_of(image, false, &args.from, error) ||
        !gpu_buffer_reserve(gpu, &finder->table, size, ON_DEVICE, error) ||
        !gpu_buffer_fill(gpu, &finder->table, 0, size, error))
        return false;
    args.lowest = finder->table.data;
    if (!gpu_launch(gpu, &find_labels_kernel, &args, image->shape.width, image->shape.height,
                    error))
        return false;
    struct blob *table = blob_wrap(args.lowest, size, NULL, NULL);
    finder->found = gpu_download(gpu, table, error);
    blob_unref(table);
    finder->version = image->version;
    finder->channel = channel;
    finder->element = image->element;
    return finder->found;
}

void class_finder_release(struct class_finder *finder, struct gpu *gpu)
{
    blob_unref(finder->found);
    gpu_buffer_free(gpu, &finder->table);
    *finder = (struct class_finder){0};
}

json_t *write_colour(unsigned colour)
{
    return json_sprintf("#%02x%02x%02x", colour & 0xff, colour >> 8 & 0xff, colour >> 16 & 0xff);
}

struct listed_class {
    int64_t label;
    bool is_absent;
};

struct class_list {
    struct listed_class items[LOWEST_LABEL_COUNT + 1 + MOST_CLASSES_WITH_ABSENT];
    int count;
};

/* Keeps the list in order. A label that it has already stays as it is. */
static void insert_class(struct class_list *list, struct listed_class listed)
{
    int place = list->count;
    while (place > 0 && list->items[place - 1].label > listed.label)
        place--;
    if (place > 0 && list->items[place - 1].label == listed.label)
        return;
    memmove(list->items + place + 1, list->items + place, (list->count++ - place) * sizeof listed);
    list->items[place] = listed;
}

static void list_classes(const struct class_finder *finder, const json_t *names,
                         struct class_list *list)
{
    const struct lowest_labels *lowest = (const struct lowest_labels *)finder->found->data;
    for (int i = 0; i < LOWEST_LABEL_COUNT && lowest->entries[i]; i++) {
        int64_t label = (int64_t)label_entry(lowest->entries[i]);
        if (label != 0 || json_object_get(names, "0"))
            insert_class(list, (struct listed_class){label});
    }
    if (lowest->has_greatest)
        insert_class(list, (struct listed_class){INT64_MAX});
    if (json_object_size(names) > MOST_CLASSES_WITH_ABSENT)
        return;
    const char *key;
    json_t *name;
    json_object_foreach ((json_t *)names, key, name)
        insert_class(list, (struct listed_class){strtoll(key, NULL, 10), .is_absent = true});
}

static json_t *write_class(struct listed_class listed, enum element element, const json_t *names)
{
    char key[24];
    bool is_huge = element == ELEMENT_U64 && listed.label < 0;
    snprintf(key, sizeof key, is_huge ? "%" PRIu64 : "%" PRId64, listed.label);
    /* Integers that a double cannot hold are written as text. */
    bool is_exact =
        !is_huge && listed.label >= -(INT64_C(1) << 53) && listed.label <= INT64_C(1) << 53;
    return json_pack("{so so ss* so*}", "value",
                     is_exact ? json_integer(listed.label) : json_string(key), "colour",
                     write_colour(label_colour(listed.label)), "name",
                     json_string_value(json_object_get(names, key)), "absent",
                     listed.is_absent ? json_true() : NULL);
}

static json_t *write_classes(const struct class_finder *finder, const struct class_list *list,
                             const json_t *names, int most)
{
    json_t *classes = json_array();
    for (int i = 0; i < MIN(list->count, most); i++)
        json_array_append_new(classes, write_class(list->items[i], finder->element, names));
    return classes;
}

json_t *class_finder_lowest(const struct class_finder *finder, int most)
{
    struct class_list list = {0};
    list_classes(finder, NULL, &list);
    return write_classes(finder, &list, NULL, most);
}

json_t *class_finder_describe(const struct class_finder *finder, const json_t *names)
{
    struct class_list list = {0};
    list_classes(finder, names, &list);
    return json_pack("{so sb}", "classes", write_classes(finder, &list, names, MOST_CLASSES),
                     "has_more", list.count > MOST_CLASSES);
}
