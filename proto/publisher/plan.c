#include "plan.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

#include "describe.h"
#include "driver.h"
#include "stream.h"

enum { ALIGNMENT = 16 };

static const char *const part_names[WIRE_PARTS] = {
    [WIRE_VALUES] = "an array", [WIRE_COLOURS] = "colours", [WIRE_FACES] = "faces",
    [WIRE_DEPTH] = "a depth",   [WIRE_LABELS] = "labels",   [WIRE_BOXES] = "boxes",
    [WIRE_MARKS] = "marks",
};

const char *write_shape(char text[SHAPE_TEXT_SIZE], int rank, const int64_t *sizes)
{
    char *at = text + sprintf(text, "(");
    for (int i = 0; i < rank && i < WIRE_AXES; i++)
        at += sprintf(at, "%s%" PRId64, i ? ", " : "", sizes[i]);
    sprintf(at, rank == 1 ? ",)" : ")");
    return text;
}

int refuse_array(const char *what, const farglass_array *array, const char *format, ...)
{
    char shape[SHAPE_TEXT_SIZE], problem[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem, sizeof problem, format, arguments);
    va_end(arguments);
    const char *type = type_name(array->type);
    return fail(FARGLASS_ERROR_ARGUMENT, "cannot show %s of shape %s and type %s: %s", what,
                write_shape(shape, array->rank, array->shape), type ? type : "unknown", problem);
}

int refuse_null(void)
{
    return fail(FARGLASS_ERROR_ARGUMENT, "the stream or the data is NULL");
}

bool array_is_empty(const farglass_array *array)
{
    return array->rank > 0 && array->shape[0] == 0;
}

bool array_is_complex(const farglass_array *array)
{
    return array->type == FARGLASS_COMPLEX64 || array->type == FARGLASS_COMPLEX128;
}

int array_join_rows(const char *what, const farglass_array *array, farglass_array *joined)
{
    struct wire_array described;
    const char *problem = describe_array(array, &described);
    const int64_t *sizes = described.sizes, *strides = described.strides;
    if (!problem && sizes[0] > 1 && sizes[1] > 1 && strides[0] != sizes[1] * strides[1])
        problem = "along its first two axes it must have one even stride, as in C order";
    if (problem)
        return refuse_array(what, array, "%s", problem);
    *joined = *array;
    joined->rank--;
    joined->has_strides = true;
    memcpy(joined->shape, sizes + 1, joined->rank * sizeof *sizes);
    memcpy(joined->strides, strides + 1, joined->rank * sizeof *strides);
    joined->shape[0] *= sizes[0];
    joined->strides[0] = sizes[1] > 1 ? strides[1] : strides[0];
    return FARGLASS_OK;
}

int plan_part(struct planned_frame *planned, enum wire_part part, const farglass_array *array)
{
    const char *problem = describe_array(array, &planned->wire.parts[part]);
    if (!problem && array_is_complex(array) &&
        (part != WIRE_VALUES || planned->wire.kind != WIRE_PICTURE))
        problem = "only a picture may be complex";
    planned->arrays[part] = array;
    return problem ? refuse_array(part_names[part], array, "%s", problem) : FARGLASS_OK;
}

static const char *find_fault(const struct planned_frame *planned, const farglass_array *array,
                              int device)
{
    if (array->memory == FARGLASS_MEMORY_DEVICE && device < 0)
        return "it claims to be on a GPU, but CUDA does not know its address";
    if (device >= 0 && array->is_swapped)
        return "device memory cannot be big-endian";
    if (device >= 0 && planned->device >= 0 && device != planned->device)
        return "the arrays of one call may lie on the host and on one GPU, but not on two GPUs";
    return NULL;
}

static int plan_copy(struct planned_frame *planned, enum wire_part part)
{
    const farglass_array *array = planned->arrays[part];
    int device = array->memory == FARGLASS_MEMORY_HOST ? -1 : driver_find_device(array->data);
    const char *fault = find_fault(planned, array, device);
    if (fault)
        return refuse_array(part_names[part], array, "%s", fault);
    if (device >= 0 && planned->device < 0) {
        planned->device = device;
        planned->cuda_stream = array->cuda_stream;
    }
    struct wire_array *described = &planned->wire.parts[part];
    described->region = device >= 0 ? WIRE_BY_GPU : WIRE_BY_CPU;
    struct wire_region *region = &planned->wire.regions[described->region];
    size_t offset = (region->bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    enum copy_kind kind = part == WIRE_VALUES && planned->wire.packing[0] ? COPY_WITHOUT_GAPS
                          : device >= 0                                   ? COPY_ON_GPU
                                                                          : COPY_ON_HOST;
    struct planned_copy *copy = &planned->copies[planned->copy_count++];
    *copy = (struct planned_copy){
        copy_plan(array->data, described, type_bytes(array->type), offset, kind), described->region,
        array->cuda_stream ? array->cuda_stream : planned->cuda_stream};
    region->bytes = offset + copy->plan.bytes;
    return FARGLASS_OK;
}

int plan_show(farglass_stream *stream, struct planned_frame *planned)
{
    int status = step_check(planned->step);
    if (status != FARGLASS_OK || !stream_is_live(stream))
        return status;
    planned->device = -1;
    for (int part = 0; part < WIRE_PARTS; part++)
        if (planned->arrays[part] && (status = plan_copy(planned, part)) != FARGLASS_OK)
            return status;
    planned->wire.regions[WIRE_BY_CPU].bytes += planned->wire.info_bytes;
    return frames_show(stream, planned);
}
