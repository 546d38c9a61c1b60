/* Copies and converts arrays in host memory. */
#include "data/array.h"

/* What is left to go through once the axes that can be have been merged. */
struct walk {
    int rank;
    struct {
        int64_t size, to_stride, from_stride;
    } axes[ARRAY_MAX_AXES + 1];
};

static struct walk plan_walk(const struct array *to, const struct array *from)
{
    struct walk walk = {.rank = 1, .axes[0].size = 1};
    for (int i = 0; i < from->rank; i++) {
        int64_t size = from->axes[i].size;
        int64_t to_stride = to->axes[i].stride, from_stride = from->axes[i].stride;
        if (size == 1)
            continue;
        int last = walk.rank - 1;
        bool merges =
            walk.axes[last].size == 1 || (walk.axes[last].to_stride == size * to_stride &&
                                          walk.axes[last].from_stride == size * from_stride);
        if (merges)
            size *= walk.axes[last].size;
        else
            last = walk.rank++;
        walk.axes[last].size = size;
        walk.axes[last].to_stride = to_stride;
        walk.axes[last].from_stride = from_stride;
    }
    return walk;
}

bool array_has_scale(const struct array *array)
{
    double scale = array->appearance.scale;
    return scale != 0 && (scale != 1 || array->appearance.offset != 0);
}

enum element array_true_element(const struct array *array)
{
    return !array_has_scale(array)              ? array->element
           : element_is_complex(array->element) ? ELEMENT_C128
                                                : ELEMENT_F64;
}

static void convert_element(uint8_t *to, enum element element, const struct array *from,
                            const uint8_t *at)
{
    const struct appearance *appearance = &from->appearance;
    int from_bytes = element_bytes(element_part(from->element));
    for (int part = 0; part < (element_is_complex(element) ? 2 : 1); part++) {
        double value = element_value(at + part * from_bytes, from->element, from->is_swapped);
        if (array_has_scale(from))
            value = appearance->scale * value + (part == 0 ? appearance->offset : 0);
        if (element_part(element) == ELEMENT_F64)
            ((double *)to)[part] = value;
        else
            ((float *)to)[part] = (float)value;
    }
}

INLINE void copy_element(uint8_t *to, const uint8_t *from, int bytes, int parts, bool is_swapped)
{
    for (int part = 0; part < parts; part++) {
        unsigned long long bits = element_bits(from + part * bytes, bytes, is_swapped);
        memcpy(to + part * bytes, &bits, bytes);
    }
}

struct copy {
    const struct array *from;
    enum element element;
    bool converts;
    struct walk walk;
};

static void copy_line(const struct copy *copy, uint8_t *to, const uint8_t *from)
{
    int last = copy->walk.rank - 1, bytes = element_bytes(copy->element);
    int64_t size = copy->walk.axes[last].size;
    int64_t to_stride = copy->walk.axes[last].to_stride;
    int64_t from_stride = copy->walk.axes[last].from_stride;
    bool is_swapped = copy->from->is_swapped;
    if (!copy->converts && !is_swapped && to_stride == bytes && from_stride == bytes) {
        memcpy(to, from, (size_t)size * bytes);
        return;
    }
    int part_bytes = element_bytes(element_part(copy->element));
    for (int64_t i = 0; i < size; i++) {
        uint8_t *target = to + i * to_stride;
        const uint8_t *source = from + i * from_stride;
        if (copy->converts)
            convert_element(target, copy->element, copy->from, source);
        else if (bytes == 1)
            *target = *source;
        else if (bytes == 2)
            copy_element(target, source, 2, 1, is_swapped);
        else if (part_bytes == 4)
            copy_element(target, source, 4, bytes / 4, is_swapped);
        else
            copy_element(target, source, 8, bytes / 8, is_swapped);
    }
}

// NOLINTNEXTLINE(misc-no-recursion): one level for each axis
static void copy_axis(const struct copy *copy, int axis, uint8_t *to, const uint8_t *from)
{
    if (axis == copy->walk.rank - 1) {
        copy_line(copy, to, from);
        return;
    }
    for (int64_t i = 0; i < copy->walk.axes[axis].size; i++)
        copy_axis(copy, axis + 1, to + i * copy->walk.axes[axis].to_stride,
                  from + i * copy->walk.axes[axis].from_stride);
}

void array_copy_elements(const struct array *to, const struct array *from)
{
    bool converts = to->element != from->element || array_has_scale(from);
    struct copy copy = {from, to->element, converts, plan_walk(to, from)};
    copy_axis(&copy, 0, (uint8_t *)to->data, from->data);
}

bool array_convert(struct array *array, enum element element, struct error *error)
{
    struct array copy;
    if (!array_create(&copy, element, array->rank, array_whole_box(array).count, error))
        return false;
    array_copy_elements(&copy, array);
    array_release(array);
    *array = copy;
    return true;
}
