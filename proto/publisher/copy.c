#include "copy.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "driver.h"

/* What overheads cost, as the bytes that could have been copied meanwhile. */
enum { PIECE_COST = 32, GPU_CALL_COST = 4 << 20 };

/* The axes that have more than one entry, from the shortest stride to the longest. */
struct order {
    int count;
    int axes[WIRE_AXES];
};

static struct order sort_axes(const struct wire_array *array)
{
    struct order order = {0};
    for (int axis = 0; axis < (int)array->rank; axis++) {
        if (array->sizes[axis] == 1)
            continue;
        int at = order.count++;
        for (; at > 0 && llabs(array->strides[order.axes[at - 1]]) > llabs(array->strides[axis]);
             at--)
            order.axes[at] = order.axes[at - 1];
        order.axes[at] = axis;
    }
    return order;
}

/* A piece spans the first `inner` axes, gaps and all. Pieces are packed in the region. */
static struct copy_plan plan_pieces(const struct wire_array *array, const struct order *order,
                                    int inner, int element_bytes, int64_t strides[WIRE_AXES])
{
    struct copy_plan plan = {.run = element_bytes, .bytes = element_bytes};
    for (int i = 0; i < WIRE_AXES; i++)
        plan.axes[i] = (struct copy_axis){.size = 1};
    int used = 0;
    for (int i = 0; i < order->count; i++) {
        int axis = order->axes[i];
        int64_t size = array->sizes[axis], stride = llabs(array->strides[axis]);
        strides[axis] = i < inner ? stride : (int64_t)plan.bytes;
        if (i < inner) {
            plan.bytes = plan.run += (size - 1) * stride;
            continue;
        }
        struct copy_axis *last = &plan.axes[used ? used - 1 : 0];
        if (used && stride == last->from_stride * last->size)
            last->size *= size;
        else
            plan.axes[used++] = (struct copy_axis){size, stride, strides[axis]};
        plan.bytes *= size;
    }
    for (int i = 1; i < used; i++)
        if (plan.axes[i].size > plan.axes[0].size) {
            struct copy_axis longest = plan.axes[i];
            plan.axes[i] = plan.axes[0];
            plan.axes[0] = longest;
        }
    return plan;
}

static bool is_one_call(const struct copy_plan *plan)
{
    const struct copy_axis *rows = &plan->axes[0];
    return rows->from_stride >= (int64_t)plan->run && rows->from_stride <= INT32_MAX &&
           rows->to_stride <= INT32_MAX;
}

static double cost_of(const struct copy_plan *plan, bool is_on_gpu)
{
    double pieces = (double)plan->bytes / (double)plan->run;
    double calls = is_one_call(plan) ? pieces / (double)plan->axes[0].size : pieces;
    return (double)plan->bytes + pieces * PIECE_COST + (is_on_gpu ? calls * GPU_CALL_COST : 0);
}

static int choose_inner(const struct wire_array *array, const struct order *order,
                        int element_bytes, enum copy_kind kind)
{
    int best = 0;
    double least = INFINITY;
    size_t dense_bytes = 0;
    for (int inner = 0; inner <= order->count; inner++) {
        /* Elements must end up aligned, and those inside a piece keep their distances. */
        if (inner > 0 && array->strides[order->axes[inner - 1]] % element_bytes != 0)
            break;
        int64_t strides[WIRE_AXES];
        struct copy_plan plan = plan_pieces(array, order, inner, element_bytes, strides);
        if (inner == 0)
            dense_bytes = plan.bytes;
        double cost = cost_of(&plan, kind == COPY_ON_GPU);
        if (cost <= least && (kind != COPY_WITHOUT_GAPS || plan.bytes == dense_bytes)) {
            least = cost;
            best = inner;
        }
    }
    return best;
}

struct copy_plan copy_plan(const void *data, struct wire_array *array, int element_bytes, size_t to,
                           enum copy_kind kind)
{
    struct order order = sort_axes(array);
    int inner = choose_inner(array, &order, element_bytes, kind);
    int64_t strides[WIRE_AXES] = {0};
    struct copy_plan plan = plan_pieces(array, &order, inner, element_bytes, strides);
    plan.from = data;
    plan.to = array->offset = to;
    for (int axis = 0; axis < WIRE_AXES; axis++) {
        if (array->strides[axis] < 0) { /* it stays reversed */
            plan.from += (array->sizes[axis] - 1) * array->strides[axis];
            array->offset += (array->sizes[axis] - 1) * strides[axis];
            strides[axis] = -strides[axis];
        }
        array->strides[axis] = strides[axis];
    }
    return plan;
}

/* Finds where the `index`th line of pieces starts. False past the last. */
static bool find_line(const struct copy_plan *plan, int64_t index, const uint8_t **from, size_t *to)
{
    *from = plan->from;
    *to = plan->to;
    for (int i = 1; i < WIRE_AXES && index > 0; i++) {
        const struct copy_axis *axis = &plan->axes[i];
        *from += index % axis->size * axis->from_stride;
        *to += index % axis->size * axis->to_stride;
        index /= axis->size;
    }
    return index == 0;
}

void copy_on_host(const struct copy_plan *plan, uint8_t *region)
{
    const struct copy_axis *rows = &plan->axes[0];
    const uint8_t *from;
    size_t to;
    for (int64_t line = 0; find_line(plan, line, &from, &to); line++)
        for (int64_t i = 0; i < rows->size; i++)
            memcpy(region + to + i * rows->to_stride, from + i * rows->from_stride, plan->run);
}

static bool copy_line(const struct copy_plan *plan, uint8_t *to, bool is_to_gpu,
                      const uint8_t *from, void *stream)
{
    const struct copy_axis *rows = &plan->axes[0];
    if (is_one_call(plan)) {
        struct cuda_copy_2d copy = {
            .from = {.memory_type = CUDA_MEMORY_DEVICE, .device = from, .pitch = rows->from_stride},
            .to = {.memory_type = is_to_gpu ? CUDA_MEMORY_DEVICE : CUDA_MEMORY_HOST,
                   .host = to,
                   .device = to,
                   .pitch = rows->to_stride},
            .width = plan->run,
            .height = rows->size,
        };
        return CUDA(cuMemcpy2DAsync, &copy, stream);
    }
    bool ok = true;
    for (int64_t i = 0; ok && i < rows->size; i++, to += rows->to_stride, from += rows->from_stride)
        ok = is_to_gpu ? CUDA(cuMemcpyDtoDAsync, to, from, plan->run, stream)
                       : CUDA(cuMemcpyDtoHAsync, to, from, plan->run, stream);
    return ok;
}

bool copy_on_gpu(const struct copy_plan *plan, uint8_t *region, bool is_to_gpu, void *cuda_stream)
{
    const uint8_t *from;
    size_t to;
    for (int64_t line = 0; find_line(plan, line, &from, &to); line++)
        if (!copy_line(plan, region + to, is_to_gpu, from, cuda_stream))
            return false;
    return true;
}
