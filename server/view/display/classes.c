#include "view/display/classes.h"

#include <inttypes.h>

#include "base/memory.h"
#include "kernels/display/labels.h"
#include "view/display/source.h"

enum {
    MOST_SEARCHED_PIXELS = 4 << 20, /* of a larger image, only every few rows are searched */
    MOST_CLASSES_WITH_ABSENT = 24,
};

bool class_finder_submit(struct class_finder *finder, struct gpu *gpu, struct image *image,
                         int channel, struct error *error)
{
    if (finder->found && finder->version == image->version && finder->channel == channel)
        return true;
    blob_unref(finder->found);
    finder->found = NULL;
    struct find_labels_args args = {.channel = MIN(channel, image->true_channels - 1)};
    size_t size = LABEL_SLOTS * sizeof *args.table;
    if (!operand_of(image, false, &args.from, error) ||
        !gpu_buffer_reserve(gpu, &finder->table, size, ON_DEVICE, error) ||
        !gpu_buffer_fill(gpu, &finder->table, 0, size, error))
        return false;
    int width = image->shape.width, height = image->shape.height;
    args.table = finder->table.data;
    args.row_step = (int)howmany((int64_t)width * height, MOST_SEARCHED_PIXELS);
    if (!gpu_launch(gpu, &find_labels_kernel, &args, width, howmany(height, args.row_step), error))
        return false;
    struct blob *table = blob_wrap(args.table, size, NULL, NULL);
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

static int compare_classes(const void *a, const void *b)
{
    const struct listed_class *first = a, *second = b;
    return (first->label > second->label) - (first->label < second->label);
}

static int add_absent(const struct class_finder *finder, const json_t *names,
                      struct listed_class *classes, int count)
{
    const unsigned long long *table = (const unsigned long long *)finder->found->data;
    const char *key;
    json_t *name;
    json_object_foreach ((json_t *)names, key, name) {
        int64_t label = strtoll(key, NULL, 10);
        if (table[label_slot(label)] != label_table_entry(label))
            classes[count++] = (struct listed_class){label, .is_absent = true};
    }
    return count;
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

json_t *class_finder_list(const struct class_finder *finder, const json_t *names, int most,
                          int *total)
{
    const unsigned long long *table = (const unsigned long long *)finder->found->data;
    struct listed_class classes[LABEL_SLOTS + MOST_CLASSES_WITH_ABSENT];
    int count = 0;
    for (int i = 0; i < LABEL_SLOTS; i++) {
        int64_t label = (int64_t)label_table_entry(table[i]);
        if (table[i] != 0 && (label != 0 || json_object_get(names, "0")))
            classes[count++] = (struct listed_class){label};
    }
    if (json_object_size(names) <= MOST_CLASSES_WITH_ABSENT)
        count = add_absent(finder, names, classes, count);
    qsort(classes, count, sizeof *classes, compare_classes);
    json_t *list = json_array();
    for (int i = 0; i < MIN(count, most); i++)
        json_array_append_new(list, write_class(classes[i], finder->element, names));
    *total = count;
    return list;
}
