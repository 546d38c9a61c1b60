#include "publish/loan.h"

#include <inttypes.h>

#include "base/workers.h"
#include "kernels/gather.h"
#include "sources/array.h"
#include "sources/vertices.h"

/* Sums are in double, which cannot overflow, and is exact for every size that can pass. */
static bool check_bounds(const struct wire_array *wire, size_t size, struct error *error)
{
    double first = (double)wire->offset;
    double end = first + element_bytes((enum element)wire->type);
    for (int axis = 0; axis < WIRE_AXES; axis++) {
        double reach = (wire->sizes[axis] - 1.0) * (double)wire->strides[axis];
        if (fabs((double)wire->strides[axis]) > (double)size)
            return FAIL(error, ERROR_BAD_REQUEST, "a stride is longer than the frame's slot");
        *(reach < 0 ? &first : &end) += reach;
    }
    return (first >= 0 && end <= (double)size) ||
           FAIL(error, ERROR_BAD_REQUEST, "the frame spans bytes %.0f to %.0f of a slot of %zu",
                first, end, size);
}

static bool check_form(const struct wire_array *wire, bool is_on_gpu, struct error *error)
{
    if (wire->type >= ELEMENT_COUNT)
        return FAIL(error, ERROR_BAD_REQUEST, "there is no element type %" PRIu32, wire->type);
    uint64_t places = wire->offset;
    for (int axis = 0; axis < WIRE_AXES; axis++) {
        if (wire->sizes[axis] < 1 || wire->sizes[axis] > (axis == WIRE_C ? 4 : INT32_MAX))
            return FAIL(error, ERROR_BAD_REQUEST, "an axis has the size %" PRIu32,
                        wire->sizes[axis]);
        places |= (uint64_t)wire->strides[axis];
    }
    if (places % element_bytes((enum element)wire->type) != 0)
        return FAIL(error, ERROR_BAD_REQUEST, "the frame's elements are not aligned");
    return !(is_on_gpu && wire->is_swapped) ||
           FAIL(error, ERROR_BAD_REQUEST, "device memory cannot be big-endian");
}

static bool read_array(struct array *array, const struct wire_array *wire,
                       const struct blob *memory, bool is_on_gpu, struct error *error)
{
    if (!check_form(wire, is_on_gpu, error) || !check_bounds(wire, memory->size, error))
        return false;
    *array = (struct array){
        .data = memory->data + wire->offset,
        .element = (enum element)wire->type,
        .is_swapped = wire->is_swapped,
        .count = (int)wire->sizes[WIRE_N],
        .height = (int)wire->sizes[WIRE_H],
        .width = (int)wire->sizes[WIRE_W],
        .channels = (int)wire->sizes[WIRE_C],
        .image_stride = wire->strides[WIRE_N],
        .row_stride = wire->strides[WIRE_H],
        .column_stride = wire->strides[WIRE_W],
    };
    array_set_channel_stride(array, wire->strides[WIRE_C]);
    return true;
}

static bool describe_image(struct loan *loan, const struct wire_frame *frame, struct error *error)
{
    struct array *samples = &loan->samples;
    bool is_bgr = frame->flags & WIRE_IS_BGR;
    if (frame->bayer > BAYER_GBRG || (frame->bayer && samples->channels != 1) ||
        (is_bgr && samples->channels < 3))
        return FAIL(error, ERROR_BAD_REQUEST, "the format does not suit the frame's channels");
    if (!isfinite((float)frame->range[0]) || !isfinite((float)frame->range[1]))
        return FAIL(error, ERROR_BAD_REQUEST, "the frame's range is not finite");
    if (is_bgr) {
        samples->channel_offsets[0] = samples->channel_offsets[2];
        samples->channel_offsets[2] = 0;
    }
    if (!array_shape(samples, &loan->shape, error))
        return false;
    loan->meaning = meaning_of_samples(loan->shape.type);
    if (frame->range[0] != frame->range[1])
        loan->meaning =
            (struct meaning){.has_range = true, .range = {frame->range[0], frame->range[1]}};
    loan->meaning.bayer = (enum bayer)frame->bayer;
    return true;
}

static bool describe_points(struct loan *loan, struct error *error)
{
    const struct array *positions = &loan->samples, *colours = &loan->colours;
    bool colours_fit =
        !colours->data || (colours->width == positions->width && colours->channels != 2);
    if (positions->channels != 3 || !colours_fit)
        return FAIL(error, ERROR_BAD_REQUEST, "points are N x 3, with N values or colours");
    loan->meaning.vertex_count = positions->width;
    loan->meaning.vertex_colour = !colours->data           ? VERTEX_PLAIN
                                  : colours->channels == 1 ? VERTEX_VALUE
                                                           : VERTEX_RGBA8;
    return vertices_shape(positions->width, &loan->shape, error);
}

bool loan_open(struct loan *loan, const struct wire_frame *frame, struct blob *memory,
               bool is_on_gpu, struct error *error)
{
    *loan = (struct loan){.is_on_gpu = is_on_gpu};
    bool ok = read_array(&loan->samples, &frame->samples, memory, is_on_gpu, error) &&
              (!(frame->flags & WIRE_HAS_COLOURS) ||
               read_array(&loan->colours, &frame->colours, memory, is_on_gpu, error)) &&
              (frame->flags & WIRE_IS_POINTS ? describe_points(loan, error)
                                             : describe_image(loan, frame, error));
    loan->memory = ok ? blob_ref(memory) : NULL;
    return ok;
}

static bool unpack_on_gpu(const struct loan *loan, struct gpu *gpu, struct image **slot,
                          struct error *error)
{
    if (loan->meaning.vertex_count == 0)
        return array_to_image(gpu, &loan->samples, slot, error);
    struct gather_args args = {loan->samples, loan->colours};
    if (*slot && (*slot)->meaning.vertex_count == 0)
        image_free(slot); /* it may have become a texture, and vertices need linear memory */
    return image_reserve(gpu, slot, loan->shape, error) &&
           image_plane(*slot, ACCESS_WRITE, &args.to, error) &&
           gpu_launch(gpu, &gather_kernel, &args, loan->shape.width, loan->shape.height, error);
}

static void gather_rows(void *args, int first, int end)
{
    gather_kernel.run_rows(args, VERTICES_PER_ROW, first, end);
}

static bool unpack_on_host(const struct loan *loan, struct bitmap *bitmap, struct error *error)
{
    if (loan->meaning.vertex_count == 0)
        return array_to_bitmap(&loan->samples, loan->memory, bitmap, error);
    if (!bitmap_create(bitmap, loan->shape, error))
        return false;
    struct plane to = {loan->shape, bitmap->bytes->data, (long long)bitmap->pitch};
    workers_split(loan->shape.height, gather_rows,
                  &(struct gather_args){loan->samples, loan->colours, to});
    return true;
}

bool loan_unpack(const struct loan *loan, struct gpu *gpu, struct image **slot, struct error *error)
{
    struct bitmap bitmap = {0};
    bool ok = loan->is_on_gpu
                  ? unpack_on_gpu(loan, gpu, slot, error)
                  : unpack_on_host(loan, &bitmap, error) && image_upload(gpu, slot, &bitmap, error);
    bitmap_release(&bitmap);
    if (ok)
        (*slot)->meaning = loan->meaning;
    else
        image_free(slot);
    return ok;
}

void loan_release(struct loan *loan)
{
    blob_unref(loan->memory);
    *loan = (struct loan){0};
}
