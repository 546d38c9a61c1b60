#include "publish/parcel.h"

#include <inttypes.h>

#include "base/workers.h"
#include "kernels/gather.h"
#include "source/array.h"
#include "source/vertices.h"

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

static bool describe_image(struct parcel *parcel, const struct wire_frame *frame,
                           struct error *error)
{
    struct array *samples = &parcel->samples;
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
    if (!array_shape(samples, &parcel->shape, error))
        return false;
    parcel->meaning = meaning_of_samples(parcel->shape.type);
    if (frame->range[0] != frame->range[1])
        parcel->meaning =
            (struct meaning){.has_range = true, .range = {frame->range[0], frame->range[1]}};
    parcel->meaning.bayer = (enum bayer)frame->bayer;
    return true;
}

static bool describe_points(struct parcel *parcel, struct error *error)
{
    const struct array *positions = &parcel->samples, *colours = &parcel->colours;
    bool colours_fit =
        !colours->data || (colours->width == positions->width && colours->channels != 2);
    if (positions->channels != 3 || !colours_fit)
        return FAIL(error, ERROR_BAD_REQUEST, "points are N x 3, with N values or colours");
    parcel->meaning.vertex_count = positions->width;
    parcel->meaning.vertex_colour = !colours->data           ? VERTEX_PLAIN
                                    : colours->channels == 1 ? VERTEX_VALUE
                                                             : VERTEX_RGBA8;
    return vertices_shape(positions->width, &parcel->shape, error);
}

bool parcel_open(struct parcel *parcel, const struct wire_frame *frame, struct blob *memory,
                 bool is_on_gpu, struct error *error)
{
    *parcel = (struct parcel){.is_on_gpu = is_on_gpu};
    bool ok = read_array(&parcel->samples, &frame->samples, memory, is_on_gpu, error) &&
              (!(frame->flags & WIRE_HAS_COLOURS) ||
               read_array(&parcel->colours, &frame->colours, memory, is_on_gpu, error)) &&
              (frame->flags & WIRE_IS_POINTS ? describe_points(parcel, error)
                                             : describe_image(parcel, frame, error));
    parcel->memory = ok ? blob_ref(memory) : NULL;
    return ok;
}

static bool unpack_on_gpu(const struct parcel *parcel, struct gpu *gpu, struct image **slot,
                          struct error *error)
{
    if (parcel->meaning.vertex_count == 0)
        return array_to_image(gpu, &parcel->samples, slot, error);
    struct gather_args args = {parcel->samples, parcel->colours};
    if (*slot && (*slot)->meaning.vertex_count == 0)
        image_free(slot); /* it may have become a texture, and vertices need linear memory */
    return image_reserve(gpu, slot, parcel->shape, error) &&
           image_plane(*slot, ACCESS_WRITE, &args.to, error) &&
           gpu_launch(gpu, &gather_kernel, &args, parcel->shape.width, parcel->shape.height, error);
}

static void gather_rows(void *args, int first, int end)
{
    gather_kernel.run_rows(args, VERTICES_PER_ROW, first, end);
}

static bool unpack_on_host(const struct parcel *parcel, struct bitmap *bitmap, struct error *error)
{
    if (parcel->meaning.vertex_count == 0)
        return array_to_bitmap(&parcel->samples, parcel->memory, bitmap, error);
    if (!bitmap_create(bitmap, parcel->shape, error))
        return false;
    struct plane to = {parcel->shape, bitmap->bytes->data, (long long)bitmap->pitch};
    workers_split(parcel->shape.height, gather_rows,
                  &(struct gather_args){parcel->samples, parcel->colours, to});
    return true;
}

bool parcel_unpack(const struct parcel *parcel, struct gpu *gpu, struct image **slot,
                   struct error *error)
{
    struct bitmap bitmap = {0};
    bool ok = parcel->is_on_gpu ? unpack_on_gpu(parcel, gpu, slot, error)
                                : unpack_on_host(parcel, &bitmap, error) &&
                                      image_upload(gpu, slot, &bitmap, error);
    bitmap_release(&bitmap);
    if (ok)
        (*slot)->meaning = parcel->meaning;
    else
        image_free(slot);
    return ok;
}

void parcel_release(struct parcel *parcel)
{
    blob_unref(parcel->memory);
    *parcel = (struct parcel){0};
}
