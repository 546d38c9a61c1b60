/* Random arrays are sliced, tiled and projected wherever an array can be, and each sample is
 * checked against a plain loop over the elements. */
#include "support.h"

#include <stdio.h>

#include "base/memory.h"
#include "data/values.h"
#include "passes/slicer/host.h"
#include "passes/slicer/plane.h"

enum { CASES = 400, MOST_ELEMENTS = 60000 };

static struct error error;
static uint32_t seed;

static int below(int limit)
{
    return (int)(test_random(&seed) % (uint32_t)limit);
}

static void shuffle(int *items, int count)
{
    for (int i = 0; i < count; i++) {
        int other = below(i + 1);
        items[i] = items[other];
        items[other] = i;
    }
}

/* One axis is long enough for whole runs, for lanes to share, or to be cut into pieces. */
static void choose_shape(int rank, int64_t *sizes)
{
    static const int long_sizes[] = {5, 16, 64, 257, 512, 1040, 2048, 2901};
    int long_axis = below(rank), count = long_sizes[below(COUNT_OF(long_sizes))];
    sizes[long_axis] = count;
    for (int i = 0; i < rank; i++) {
        if (i != long_axis) {
            sizes[i] = count * 5 > MOST_ELEMENTS ? 1 : 1 + below(5);
            count *= (int)sizes[i];
        }
    }
}

/* Bytes of few kinds make for ties, for no data, and for the ends of each type's range. Doubles
 * stay small enough to add up. */
static void fill(struct array *array)
{
    static const uint8_t common[] = {0, 0, 0xff, 0x80, 0x7f, 1};
    bool is_varied = below(2);
    uint8_t *bytes = array->memory->data;
    for (size_t i = 0; i < array->memory->size; i++) {
        bytes[i] = is_varied ? (uint8_t)below(256) : common[below(COUNT_OF(common))];
        if (array->element == ELEMENT_BOOL)
            bytes[i] &= 1;
        if (element_part(array->element) == ELEMENT_F64 && i % 8 == 7)
            bytes[i] &= 0xbf;
        bool has_odd_nan = array->element >= ELEMENT_F8_E4M3FNUZ;
        if (has_odd_nan && isnan(element_decode(bytes[i], array->element)))
            bytes[i] = 1;
    }
}

static struct array random_array(void)
{
    static const char *const layouts[] = {"HW",   "HWC",  "ZHW",   "NHW",    "WZH",     "NCHW",
                                          "TZHW", "ZHWC", "NCZHW", "TNZCHW", "ABNTCZHW"};
    const char *layout = layouts[below(COUNT_OF(layouts))];
    int rank = (int)strlen(layout), order[ARRAY_MAX_AXES] = {0};
    int64_t sizes[ARRAY_MAX_AXES];
    choose_shape(rank, sizes);
    struct array array;
    assert_ok(array_create(&array, (enum element)below(ELEMENT_COUNT), rank, sizes, &error), error);
    fill(&array);
    shuffle(order, rank);
    int64_t stride = element_bytes(array.element);
    for (int i = 0; i < rank; i++) {
        array.axes[order[i]].stride = stride;
        stride *= sizes[order[i]];
    }
    for (int i = 0; i < rank; i++) {
        array.axes[i].is_reversed = below(4) == 0;
        if (below(6) == 0)
            array_flip(&array, i);
    }
    assert_ok(array_set_layout(&array, layout, LAYOUT_FROM_USER, &error), error);
    return array;
}

/* A long double holds every value of every type. */
static long double value_at(const uint8_t *at, enum element element)
{
    uint64_t bits = 0;
    memcpy(&bits, at, MIN(element_bytes(element), 8));
    return element == ELEMENT_U64   ? (long double)bits
           : element == ELEMENT_I64 ? (long double)(int64_t)bits
                                    : (long double)element_value(at, element, false);
}

static struct choices random_choices(const struct array *array)
{
    struct choices choices = choices_default();
    bool is_complex = element_is_complex(array->element);
    choices.plane = (enum view_plane)below(3);
    for (int i = 0; i < STEERED_AXIS_COUNT; i++) {
        int mode = below(i == STEERED_CHANNELS ? MODE_COMPOSITE + 1 : MODE_MEAN + 1);
        choices.axes[i].mode = is_complex && mode > MODE_TILE ? MODE_MEAN : mode;
        choices.axes[i].index = below(6);
    }
    choices.has_missing = !is_complex && below(2);
    if (choices.has_missing)
        snprintf(choices.missing, sizeof choices.missing, "%La",
                 value_at(array->data, array->element));
    return choices;
}

struct reference {
    const struct array *array;
    const struct slicing *slicing;
    long double missing; /* or NaN */
    long double largest; /* of the magnitudes that went into a mean */
};

/* What is left out is NaN. */
// NOLINTNEXTLINE(misc-no-recursion)
static long double project(struct reference *reference, const uint8_t *at, int axis)
{
    const struct array *array = reference->array;
    if (axis == array->rank) {
        long double value = value_at(at, array->element);
        return value == reference->missing ? NAN : value;
    }
    enum axis_role role = reference->slicing->slice.axes[axis].role;
    if (!role_is_projection(role))
        return project(reference, at, axis + 1);
    long double best = NAN, sum = 0, count = 0;
    for (int64_t i = 0; i < array->axes[axis].size; i++) {
        long double value = project(reference, at + i * array->axes[axis].stride, axis + 1);
        if (isnan(value))
            continue;
        best = role == ROLE_MAX ? fmaxl(best, value) : fminl(best, value);
        sum += value;
        count++;
        if (role == ROLE_MEAN)
            reference->largest = fmaxl(reference->largest, fabsl(value));
    }
    return role == ROLE_MEAN ? sum / count : best;
}

/* NULL in a cell past the last tile. */
static const uint8_t *locate(const struct array *array, const struct slicing *slicing, int x, int y,
                             int channel)
{
    struct tiling tiles = slicing->tiles;
    int tile = y / tiles.height * tiles.columns + x / tiles.width;
    if (tile >= tiles.count)
        return NULL;
    const uint8_t *at = array->data;
    for (int i = array->rank - 1; i >= 0; i--) {
        const struct sliced_axis *axis = &slicing->slice.axes[i];
        int index = axis->role == ROLE_SLICED     ? axis->index
                    : axis->role == ROLE_CHANNELS ? channel
                                                  : 0;
        if (axis->role == ROLE_ROWS || axis->role == ROLE_COLUMNS) {
            index = (axis->role == ROLE_ROWS ? y : x) % axis->size;
            index = axis->is_reversed ? axis->size - 1 - index : index;
        } else if (axis->role == ROLE_TILED) {
            index = tile % axis->size;
            tile /= axis->size;
        }
        at += index * array->axes[i].stride;
    }
    return at;
}

static void check_sample(struct reference reference, const uint8_t *from, long double found)
{
    long double expected = from ? project(&reference, from, 0) : 0;
    bool is_right = isnan(expected) ? isnan(found) || found == reference.missing
                                    : found == expected || fabsl(found - expected) <=
                                                               1e-6 * reference.largest + 1e-44;
    if (!is_right)
        fail_msg("%s %s: %Lg where %Lg is right", element_name(reference.array->element),
                 reference.array->layout, found, expected);
}

static void check_plane(const struct array *plane, const struct array *array,
                        const struct slicing *slicing)
{
    struct reference reference = {array, slicing, NAN, 0};
    if (slicing->missing.exists)
        reference.missing = value_at((const uint8_t *)&slicing->missing.bits, array->element);
    const struct axis *axes = plane->axes;
    assert_int_equal(axes[PLANE_COLUMNS].size, slicing->tiles.columns * slicing->tiles.width);
    int parts = element_is_complex(array->element) ? 2 : 1,
        part_bytes = element_bytes(array->element) / parts;
    for (int y = 0; y < axes[PLANE_ROWS].size; y++)
        for (int x = 0; x < axes[PLANE_COLUMNS].size; x++)
            for (int c = 0; c < slicing->channels * parts; c++) {
                const uint8_t *from = locate(array, slicing, x, y, c / parts);
                const uint8_t *at = plane->data + y * axes[PLANE_ROWS].stride +
                                    x * axes[PLANE_COLUMNS].stride +
                                    c / parts * axes[PLANE_CHANNELS].stride;
                if (from || array->element != ELEMENT_F8_E8M0) /* which has no zero */
                    check_sample(reference, from ? from + c % parts * part_bytes : NULL,
                                 value_at(at + c % parts * part_bytes, plane->element));
            }
}

typedef struct array slicer_of(struct gpu *gpu, const struct array *array,
                               const struct slicing *slicing);

static void check_many(struct gpu *gpu, slicer_of *make_plane)
{
    for (uint32_t i = 1; i <= CASES; i++) {
        seed = i * 2654435761u;
        struct array array = random_array();
        struct choices choices = random_choices(&array);
        struct slicing slicing = slicing_choose(&array, &choices);
        assert_ok(slicing_check(&slicing, &array, &error), error);
        struct array plane = make_plane(gpu, &array, &slicing);
        check_plane(&plane, &array, &slicing);
        array_release(&plane);
        array_release(&array);
    }
}

static struct array slice_on_host(struct array array, const struct slicing *slicing,
                                  double slab_bytes)
{
    struct host_slice slice = {.array = array, .slicing = *slicing, .slab_bytes = slab_bytes};
    assert_ok(host_slice_make(&slice, &error), error);
    struct array plane = array_ref(&slice.plane);
    host_slice_release(&slice);
    return plane;
}

static struct array from_host(UNUSED struct gpu *gpu, const struct array *array,
                              const struct slicing *slicing)
{
    return slice_on_host(array_ref(array), slicing, INFINITY);
}

/* Gives its parts in the other byte order. */
static bool read_swapped(void *whole, const struct box *box, struct array *part, struct error *why)
{
    if (!array_read(whole, box, part, why))
        return false;
    part->is_swapped = true;
    bool ok = array_convert(part, part->element, why);
    part->is_swapped = true;
    return ok;
}

static struct array from_slabs(UNUSED struct gpu *gpu, const struct array *array,
                               const struct slicing *slicing)
{
    struct array unread = *array;
    unread.data = NULL;
    array_attach_reader(&unread, read_swapped, (void *)array, NULL);
    return slice_on_host(unread, slicing, (double)array_bytes(array) / (2 + below(30)));
}

static struct array from_device(struct gpu *gpu, const struct array *array,
                                const struct slicing *slicing)
{
    struct gpu_buffer buffer = {0};
    size_t size = array->memory->size;
    assert_ok(gpu_buffer_reserve(gpu, &buffer, size, ON_DEVICE, &error) &&
                  gpu_buffer_write(gpu, &buffer, array->memory->data, size, &error),
              error);
    struct array resident = *array, plane;
    assert_ok(array_attach(&resident, buffer.memory, array->data - array->memory->data,
                           ARRAY_ON_DEVICE, &error),
              error);
    struct device_scratch scratch = {0};
    struct image *image = NULL;
    assert_ok(plane_from_device(gpu, &resident, slicing, &scratch, &image, &error) &&
                  image_download_values(image, &plane, &error) && gpu_wait(gpu, &error),
              error);
    image_free(&image);
    array_release(&resident);
    gpu_buffer_free(gpu, &buffer);
    for (int i = 0; i < COUNT_OF(scratch.buffers); i++)
        gpu_buffer_free(gpu, &scratch.buffers[i]);
    return plane;
}

static void test_arrays_on_the_host(void **state)
{
    check_many(*state, from_host);
}

static void test_arrays_that_are_read_in_slabs(void **state)
{
    check_many(*state, from_slabs);
}

static void test_arrays_on_the_device(void **state)
{
    check_many(*state, from_device);
}

/* On a ramp, one extreme lies in the first piece and the other in what is left over. */
static void test_a_long_axis_is_projected_to_both_its_ends(void **state)
{
    struct array array;
    assert_ok(array_create(&array, ELEMENT_U16, 3, (int64_t[]){5000, 2, 3}, &error) &&
                  array_set_layout(&array, "AHW", LAYOUT_FROM_USER, &error),
              error);
    for (int i = 0; i < array_count(&array); i++)
        ((uint16_t *)array.memory->data)[i] = (uint16_t)i;
    for (int mode = MODE_MAX; mode <= MODE_MEAN; mode++) {
        struct choices choices = choices_default();
        choices.axes[0].mode = mode;
        struct slicing slicing = slicing_choose(&array, &choices);
        struct array plane = from_device(*state, &array, &slicing);
        check_plane(&plane, &array, &slicing);
        array_release(&plane);
    }
    array_release(&array);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_arrays_on_the_host),
        cmocka_unit_test(test_arrays_that_are_read_in_slabs),
        cmocka_unit_test(test_arrays_on_the_device),
        cmocka_unit_test(test_a_long_axis_is_projected_to_both_its_ends),
    };
    return cmocka_run_group_tests(tests, test_gpu_open, test_gpu_close);
}
