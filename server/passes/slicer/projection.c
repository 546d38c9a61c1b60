#include "passes/slicer/projection.h"

#include "base/memory.h"
#include "gpu/host_launch.h"
#include "kernels/slice/project.h"

/* Below this many bytes, a depth is too short for lanes to share. */
enum { LEAST_BYTES_ALONG = 512, MOST_GRID_ROWS = 32768 };

/* Few results make few threads, so on the device a long depth is cut into pieces, which are
 * projected side by side and then combined. */
enum {
    PIECE_STEP = 256, /* a piece's depth is a multiple of this, which keeps runs aligned */
    LEAST_PIECES = 8,
    MOST_PIECES = 4096,
    MOST_PIECE_RESULTS = 1 << 18,
};

struct missing projection_missing(enum axis_role role, struct missing missing)
{
    return role == ROLE_MEAN && missing.exists ? (struct missing){true, 0, NAN} : missing;
}

/* Puts the axes in the order of their strides, the shortest first. */
static void sort_axes(const struct array *array, int order[ARRAY_MAX_AXES])
{
    for (int i = 0; i < array->rank; i++) {
        int at = i;
        for (; at > 0 && llabs(array->axes[order[at - 1]].stride) > llabs(array->axes[i].stride);
             at--)
            order[at] = order[at - 1];
        order[at] = i;
    }
}

static enum element result_element(enum element element, enum axis_role role)
{
    if (role != ROLE_MEAN || element_is_complex(element))
        return element;
    return element_is_wide(element) ? ELEMENT_F64 : ELEMENT_F32;
}

/* Its axes lie in the same order as the part's, so that both are gone through in order. */
static bool describe_result(struct projection *projection, const struct array *part,
                            struct error *error)
{
    struct array *result = &projection->result;
    struct box box = array_whole_box(part);
    box.count[projection->axis] = 1;
    if (!array_describe(result, result_element(part->element, projection->role), part->rank,
                        box.count, error))
        return false;
    int order[ARRAY_MAX_AXES];
    sort_axes(part, order);
    int64_t stride = element_bytes(result->element);
    for (int i = 0; i < part->rank; i++) {
        result->axes[order[i]].stride = stride;
        stride *= box.count[order[i]];
    }
    return array_count(result) <= INT32_MAX / 2 ||
           FAIL(error, ERROR_LIMIT, "a projection has at most 2^30 values: slice another axis");
}

static int count_results(const struct array *result)
{
    return (int)(array_bytes(result) / element_bytes(element_part(result->element)));
}

static bool create_result(struct projection *projection, const struct array *part,
                          struct error *error)
{
    struct array *result = &projection->result;
    if (!describe_result(projection, part, error))
        return false;
    result->residence = part->residence;
    if (part->residence == ARRAY_ON_DEVICE) {
        bool ok = gpu_buffer_reserve(projection->gpu, projection->buffer, array_bytes(result),
                                     ON_DEVICE, error);
        result->data = projection->buffer->data;
        return ok;
    }
    if (!(result->memory = blob_create(array_bytes(result), error)))
        return false;
    result->data = result->memory->data;
    if (projection->role != ROLE_MEAN || !projection->has_parts)
        return true;
    size_t count = count_results(result);
    if (!(projection->totals = blob_create(count * sizeof(struct total), error)))
        return false;
    memset(projection->totals->data, 0, projection->totals->size);
    return true;
}

static void keep_axis(struct project_args *args, struct kept_axis axis)
{
    struct kept_axis *last = &args->axes[MAX(args->rank - 1, 0)];
    if (args->rank > 0 && axis.from_stride == last->size * last->from_stride &&
        axis.to_stride == last->size * last->to_stride)
        last->size *= axis.size;
    else
        args->axes[args->rank++] = axis;
}

/* The parts of a complex number are one more axis. */
static void keep_axes(struct project_args *args, const struct array *part,
                      const struct array *result)
{
    int bytes = element_bytes(args->element), order[ARRAY_MAX_AXES];
    if (element_is_complex(part->element))
        keep_axis(args, (struct kept_axis){2, bytes, bytes});
    sort_axes(part, order);
    for (int i = 0; i < part->rank; i++) {
        const struct axis *to = &result->axes[order[i]];
        if (to->size > 1)
            keep_axis(args,
                      (struct kept_axis){(int)to->size, part->axes[order[i]].stride, to->stride});
    }
    if (args->rank == 0)
        keep_axis(args, (struct kept_axis){1, 0, 0});
}

static bool runs_are_aligned(const struct project_args *args, bool is_cuda)
{
    long long stride = args->is_along ? args->depth_stride : args->axes[0].from_stride;
    uint64_t places = (uintptr_t)args->from | (args->is_along ? 0 : args->depth_stride);
    for (int i = args->is_along ? 0 : 1; i < args->rank; i++)
        places |= (uint64_t)args->axes[i].from_stride;
    return stride == element_bytes(args->element) && (!is_cuda || places % GPU_RUN_BYTES == 0);
}

/* Returns the height of the grid. */
static int divide_work(struct project_args *args, enum axis_role role, bool is_cuda)
{
    int bytes = element_bytes(args->element);
    args->is_along = args->depth_stride == bytes && args->depth >= LEAST_BYTES_ALONG / bytes;
    args->is_aligned = runs_are_aligned(args, is_cuda);
    args->run = args->is_along      ? 1
                : role == ROLE_MEAN ? (is_cuda ? GPU_MEAN_RUN : CPU_MEAN_RUN)
                                    : (is_cuda ? GPU_RUN_BYTES : CPU_RUN_BYTES) / bytes;
    args->items = howmany(args->axes[0].size, args->run);
    for (int i = 1; i < args->rank; i++)
        args->items *= args->axes[i].size;
    args->items *= args->is_along && is_cuda ? GPU_LANES : CPU_LANES;
    int unit = is_cuda ? KERNEL_BLOCK_WIDTH : 1; /* whole warps */
    args->grid_width = (int)roundup(howmany(args->items, MOST_GRID_ROWS), unit);
    return (int)howmany(args->items, args->grid_width);
}

/* A float's zero is no data whatever its sign. */
static uint64_t find_missing_mask(enum element element, struct missing missing)
{
    uint64_t sign = 1ull << (8 * element_bytes(element) - 1);
    bool is_zero = !element_is_integer(element) && element_decode(missing.bits, element) == 0;
    return is_zero ? ~sign : UINT64_MAX;
}

static const struct kernel *choose_kernel(enum element element, enum axis_role role)
{
    static const struct kernel *const extremes[] = {[1] = &extreme_8_kernel,
                                                    [2] = &extreme_16_kernel,
                                                    [4] = &extreme_32_kernel,
                                                    [8] = &extreme_64_kernel};
    return role == ROLE_MEAN ? &project_mean_kernel : extremes[element_bytes(element)];
}

static bool launch_on_device(struct gpu *gpu, enum axis_role role, struct project_args args,
                             struct error *error)
{
    int height = divide_work(&args, role, gpu_info(gpu)->backend == BACKEND_CUDA);
    return gpu_launch(gpu, choose_kernel(args.element, role), &args, args.grid_width, height,
                      error);
}

/* Less than one piece is left over. */
struct pieces {
    int count, depth;
};

static struct pieces choose_pieces(const struct projection *projection,
                                   const struct project_args *args)
{
    int most = MIN(MOST_PIECES, MOST_PIECE_RESULTS / count_results(&projection->result));
    if (most == 0 || args->rank == PROJECT_MAX_AXES)
        return (struct pieces){0};
    int64_t depth = roundup(howmany((int64_t)args->depth, most), PIECE_STEP);
    return (struct pieces){(int)(args->depth / depth), (int)MIN(depth, args->depth)};
}

/* Gives each piece its own results, and adds what is left over to the first's. */
static bool project_pieces(const struct projection *projection, struct project_args args,
                           struct pieces pieces, struct error *error)
{
    struct project_args rest = args;
    args.depth = pieces.depth;
    args.axes[args.rank++] = (struct kept_axis){pieces.count, args.depth * args.depth_stride,
                                                (long long)array_bytes(&projection->result)};
    rest.from += (long long)pieces.count * args.depth * args.depth_stride;
    rest.depth -= pieces.count * args.depth;
    rest.continues = true;
    return launch_on_device(projection->gpu, projection->role, args, error) &&
           (rest.depth == 0 || launch_on_device(projection->gpu, projection->role, rest, error));
}

static bool project_in_pieces(const struct projection *projection, struct project_args whole,
                              struct pieces pieces, struct error *error)
{
    struct gpu *gpu = projection->gpu;
    struct gpu_buffer *buffer = projection->pieces;
    int count = count_results(&projection->result);
    size_t totals_size = (size_t)pieces.count * count * sizeof(struct total);
    size_t most_size = MOST_PIECE_RESULTS * (sizeof(struct total) + sizeof(double));
    if (!gpu_buffer_reserve(gpu, buffer, most_size, ON_DEVICE, error))
        return false;
    struct project_args each = whole;
    each.to = (uint8_t *)buffer->data + totals_size;
    if (projection->role == ROLE_MEAN) {
        each.totals = buffer->data;
        struct totals_args totals = {each.totals, pieces.count, count, whole.to,
                                     element_is_wide(whole.element)};
        return gpu_buffer_fill(gpu, buffer, 0, totals_size, error) &&
               project_pieces(projection, each, pieces, error) &&
               gpu_launch(gpu, &mean_of_totals_kernel, &totals, count, 1, error);
    }
    int bytes = element_bytes(whole.element);
    whole.from = each.to;
    whole.depth = pieces.count;
    whole.depth_stride = (long long)count * bytes;
    whole.rank = 1;
    whole.axes[0] = (struct kept_axis){count, bytes, bytes};
    return project_pieces(projection, each, pieces, error) &&
           launch_on_device(gpu, projection->role, whole, error);
}

bool projection_add(struct projection *projection, const struct array *part, struct error *error)
{
    bool continues = projection->result.data != NULL;
    if (!continues && !create_result(projection, part, error))
        return false;
    struct project_args args = {
        .from = part->data,
        .to = (uint8_t *)projection->result.data,
        .element = element_part(part->element),
        .depth = (int)part->axes[projection->axis].size,
        .depth_stride = part->axes[projection->axis].stride,
        .has_missing = projection->missing.exists && !isnan(projection->missing.value),
        .missing = projection->missing.bits,
        .missing_mask = find_missing_mask(element_part(part->element), projection->missing),
        .is_least = projection->role == ROLE_MIN,
        .continues = continues,
        .totals = projection->totals ? (struct total *)projection->totals->data : NULL,
    };
    keep_axes(&args, part, &projection->result);
    if (part->residence == ARRAY_ON_DEVICE) {
        struct pieces pieces = choose_pieces(projection, &args);
        return pieces.count >= LEAST_PIECES
                   ? project_in_pieces(projection, args, pieces, error)
                   : launch_on_device(projection->gpu, projection->role, args, error);
    }
    int height = divide_work(&args, projection->role, false);
    launch_on_host(choose_kernel(args.element, projection->role), &args, args.grid_width, height);
    return true;
}

void projection_finish(struct projection *projection, struct array *array)
{
    array_release(array);
    *array = projection->result;
    projection->result = (struct array){0};
    projection_release(projection);
}

void projection_release(struct projection *projection)
{
    array_release(&projection->result);
    blob_unref(projection->totals);
    projection->totals = NULL;
}
