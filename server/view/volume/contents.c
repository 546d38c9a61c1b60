#include "view/volume/contents.h"

#include "base/memory.h"
#include "data/missing.h"
#include "kernels/kernel.h"

/* A volume is loaded in slabs of whole blocks. One on the host crosses to the card through a buffer
 * of about this size, so that the card never holds it twice. */
enum { STAGED_BYTES = 32 << 20, MOST_GRID_ROWS = 65535 };

/* Small integers keep their size. All else becomes floats, which have a NaN for no data. */
static enum sample_type choose_type(const struct array *array, bool has_missing)
{
    int bytes = element_bytes(array->element);
    if (!element_is_integer(array->element) || bytes > 2 || has_missing || array_has_scale(array))
        return SAMPLE_F32;
    return bytes == 1 ? SAMPLE_U8 : SAMPLE_U16;
}

static struct volume_anchor choose_anchor(const struct array *array, enum sample_type type,
                                          struct volume_state *memory)
{
    double steps = sample_scale(type);
    bool is_shifted = type != SAMPLE_F32 && element_is_signed_integer(array->element);
    return (struct volume_anchor){
        .fixed = {.origin = is_shifted ? -(steps + 1) / 2 : 0, .scale = 1 / steps},
        .magnitudes = element_is_wide(array->element) ? &memory->magnitudes : NULL,
    };
}

static bool reserve(struct volume_contents *contents, struct gpu *gpu, const struct array *array,
                    struct load_args *args, struct error *error)
{
    int size[3];
    for (int axis = 0; axis < 3; axis++) {
        size[axis] = (int)array->axes[2 - axis].size;
        args->blocks.size[axis] = howmany(size[axis], BLOCK_SIDE);
    }
    enum sample_type type = choose_type(array, args->has_missing);
    if (!volume_texture_reserve(gpu, &contents->texture, size, type, error)) {
        error_prefix(error, "cannot hold a volume of %dx%dx%d (try x[::2, ::2, ::2])", size[2],
                     size[1], size[0]);
        return false;
    }
    size_t count = block_count(&args->blocks);
    if (!gpu_buffer_reserve(gpu, &contents->intervals, 2 * count * sizeof(struct interval),
                            ON_DEVICE, error) ||
        !gpu_buffer_reserve(gpu, &contents->memory, sizeof(struct volume_state), ON_DEVICE,
                            error) ||
        !gpu_buffer_reserve(gpu, &contents->report, sizeof(struct volume_report), ON_HOST, error))
        return false;
    args->voxels = contents->texture.voxels;
    args->anchor = choose_anchor(array, type, contents->memory.data);
    args->blocks.intervals = contents->intervals.data;
    contents->cells = args->blocks;
    contents->cells.intervals += count;
    return true;
}

static void set_source(struct load_args *args, const struct array *slab, const uint8_t *data)
{
    args->data = data;
    args->is_swapped = slab->is_swapped;
    for (int axis = 0; axis < 3; axis++)
        args->strides[axis] = slab->axes[2 - axis].stride;
}

/* Whether the bytes of a host array can go to the card as they lie. */
static bool is_packed(const struct array *slab)
{
    bool is_aligned = true;
    for (int axis = 0; axis < 3; axis++)
        is_aligned &= slab->axes[axis].stride % element_bytes(slab->element) == 0;
    return is_aligned && !slab->is_swapped && array_extent(slab).size <= array_bytes(slab);
}

static bool stage(struct volume_contents *contents, struct gpu *gpu, struct array *slab,
                  struct load_args *args, struct error *error)
{
    slab->appearance.scale = 0; /* the kernel applies it */
    if (!is_packed(slab) && !array_convert(slab, slab->element, error))
        return false;
    struct extent extent = array_extent(slab);
    if (!gpu_buffer_reserve(gpu, &contents->staging, extent.size, ON_DEVICE, error))
        return false;
    set_source(args, slab, (uint8_t *)contents->staging.data + (slab->data - extent.first));
    return gpu_buffer_write(gpu, &contents->staging, extent.first, extent.size, error);
}

enum slab_work { SCAN, LOAD };

static bool launch_on_slab(struct gpu *gpu, enum slab_work work, const struct load_args *args,
                           struct error *error)
{
    const int *size = args->voxels.size;
    if (work == SCAN)
        return gpu_launch(gpu, &volume_scan_kernel, args, size[0], size[1], error);
    int block_rows = howmany(args->slice_count, BLOCK_SIDE) * args->blocks.size[1];
    return gpu_launch(gpu, &volume_load_kernel, args, size[0], block_rows * BLOCK_SIDE, error);
}

static bool launch_on_slabs(struct volume_contents *contents, struct gpu *gpu,
                            const struct array *array, enum slab_work work, struct load_args args,
                            struct error *error)
{
    bool is_staged = array->residence == ARRAY_ON_HOST && gpu_info(gpu)->backend == BACKEND_CUDA;
    int depth = args.voxels.size[2];
    size_t layers = MOST_GRID_ROWS / args.blocks.size[1];
    if (is_staged)
        layers = MIN(layers, howmany(STAGED_BYTES, array_bytes(array) / depth * BLOCK_SIDE));
    bool ok = true;
    for (; ok && args.first_slice < depth; args.first_slice += args.slice_count) {
        struct array slab = array_ref(array);
        struct box box = array_whole_box(array);
        box.start[0] = args.first_slice;
        box.count[0] = args.slice_count = MIN((int)layers * BLOCK_SIDE, depth - args.first_slice);
        array_crop(&slab, &box);
        set_source(&args, &slab, slab.data);
        ok = (!is_staged || stage(contents, gpu, &slab, &args, error)) &&
             launch_on_slab(gpu, work, &args, error);
        array_release(&slab);
    }
    return ok;
}

static bool scan(struct volume_contents *contents, struct gpu *gpu, const struct array *array,
                 const struct load_args *args, struct error *error)
{
    _Static_assert(offsetof(struct volume_state, magnitudes) == 0, "a fill starts at the start");
    return gpu_buffer_fill(gpu, &contents->memory, 0xff, sizeof(struct magnitudes), error) &&
           launch_on_slabs(contents, gpu, array, SCAN, *args, error);
}

static bool find_cells_and_range(struct volume_contents *contents, struct gpu *gpu,
                                 const struct load_args *load, bool continues, struct error *error)
{
    struct cells_args cells = {load->blocks, contents->cells};
    struct volume_range_args range = {load->blocks, load->anchor, continues, contents->memory.data,
                                      contents->report.data};
    int rows = howmany(block_count(&load->blocks), CELL_ROW);
    return gpu_launch(gpu, &volume_cells_kernel, &cells, CELL_ROW, rows, error) &&
           gpu_launch(gpu, &volume_range_kernel, &range, 1, VOLUME_GROUPS, error);
}

bool volume_contents_load(struct volume_contents *contents, struct gpu *gpu,
                          const struct array *array, struct error *error)
{
    struct missing missing = missing_parse(array, array->appearance.missing);
    struct load_args args = {
        .element = array->element,
        .scale = array_has_scale(array) ? array->appearance.scale : 0,
        .offset = array->appearance.offset,
        .has_missing = missing.exists,
        .missing_bits = missing.bits,
    };
    bool continues = contents->version && contents->element == array->element;
    contents->version = 0;
    contents->element = array->element;
    if (!reserve(contents, gpu, array, &args, error) ||
        (args.anchor.magnitudes && !scan(contents, gpu, array, &args, error)) ||
        !launch_on_slabs(contents, gpu, array, LOAD, args, error) ||
        !find_cells_and_range(contents, gpu, &args, continues, error))
        return false;
    contents->version = array->version;
    return true;
}

void volume_contents_release(struct volume_contents *contents, struct gpu *gpu)
{
    volume_texture_free(gpu, &contents->texture);
    gpu_buffer_free(gpu, &contents->memory);
    gpu_buffer_free(gpu, &contents->report);
    gpu_buffer_free(gpu, &contents->intervals);
    gpu_buffer_free(gpu, &contents->staging);
    *contents = (struct volume_contents){0};
}
