#include "display_rig.h"

struct rig rig;
static struct error error;

int rig_open(void **state)
{
    rig = (struct rig){.gpu = *state, .display = display_create(*state), .job.values = rig.values};
    assert_int_equal(COUNT_OF(rig.values), display_param_count);
    for (int i = 0; i < display_param_count; i++)
        rig.values[i] = display_params[i].initial;
    return 0;
}

int rig_close(void **state)
{
    bitmap_release(&rig.picture);
    image_free(&rig.job.data);
    image_free(&rig.job.pinned);
    display_destroy(rig.display);
    return gpu_memory_used(*state) == 0 ? 0 : -1;
}

void rig_load(struct shape shape, sample_formula *formula)
{
    samples_upload(rig.gpu, &rig.job.data, shape, formula);
    rig.job.width = shape.width;
    rig.job.height = shape.height;
}

static void store_element(unsigned char *at, enum element element, double value)
{
    int64_t whole = element_is_integer(element) ? (int64_t)value : 0;
    float single = (float)value;
    const void *bytes = element == ELEMENT_F64   ? (void *)&value
                        : element == ELEMENT_F32 ? (void *)&single
                                                 : (void *)&whole;
    memcpy(at, bytes, element_bytes(element));
}

void rig_load_raster(struct image **slot, struct raster layout, enum rig_order order,
                     sample_formula *formula)
{
    long long size = element_bytes(layout.element), parts = 1 + element_is_complex(layout.element);
    long long pixels = (long long)layout.width * layout.height;
    layout.column_stride = order == RIG_PLANAR ? size : size * layout.channels;
    layout.channel_stride = order == RIG_PLANAR ? size * pixels : size;
    layout.row_stride = layout.column_stride * layout.width;
    struct blob *memory = blob_create(size * pixels * layout.channels, &error);
    assert_non_null(memory);
    layout.data = memory->data;
    for (int y = 0; y < layout.height; y++)
        for (int x = 0; x < layout.width; x++)
            for (int c = 0; c < layout.channels * parts; c++)
                store_element(raster_address(&layout, x, y, c / parts) + c % parts * size / 2,
                              element_part(layout.element), formula(x, y, c));
    assert_ok(image_upload_raster(rig.gpu, slot, &layout, memory, &error), error);
    blob_unref(memory);
    (*slot)->meaning = (struct meaning){.is_opaque = true};
    rig.job.width = layout.width;
    rig.job.height = layout.height;
}

void rig_set(enum display_param param, double value)
{
    rig.values[param].number[0] = value;
}

void rig_set_pair(enum display_param param, double first, double second)
{
    rig.values[param].number[0] = first;
    rig.values[param].number[1] = second;
    if (param == DISPLAY_RANGE)
        rig_set(DISPLAY_AUTO, false);
}

void rig_choose(enum display_param param, const char *option)
{
    json_t *name = json_string(option);
    assert_ok(param_read(&display_params[param], name, &rig.values[param], &error), error);
    json_decref(name);
}

void rig_show(void)
{
    bitmap_release(&rig.picture);
    assert_ok(display_submit(rig.display, &rig.job, &rig.result, &error), error);
    rig.picture = samples_download(rig.gpu, rig.result.picture);
    assert_true(shape_equal(rig.picture.shape,
                            (struct shape){rig.job.width, rig.job.height, 4, SAMPLE_U8}));
    if (!display_found_range(rig.display, DISPLAY_RANGE, rig.range))
        memcpy(rig.range, rig.values[DISPLAY_RANGE].number, sizeof rig.range);
}

void rig_show_at(int width, int height)
{
    rig.job.width = width, rig.job.height = height;
    rig_show();
}

unsigned rig_colour(int x, int y)
{
    const uint8_t *pixel = bitmap_row(&rig.picture, y) + 4 * x;
    return pixel[0] << 16 | pixel[1] << 8 | pixel[2];
}

json_t *rig_report(const char *member)
{
    json_t *stats = json_object();
    display_report(rig.display, stats);
    json_t *found = json_incref(json_object_get(stats, member));
    json_decref(stats);
    return found;
}
