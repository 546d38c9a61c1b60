#include "view/volume/refinement.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/workers.h"
#include "kernels/kernel.h"
#include "kernels/volume/blend.h"

/* How many samples a first draft may take: a hundredth of a second's worth. */
#define SAMPLES_PER_CORE 1e5
#define SAMPLES_PER_MULTIPROCESSOR 3e7

/* How long the CPU traces rays for one picture. */
static const int64_t time_allowed[] = {
    [WORLD_STEERED] = 50 * MILLISECOND,
    [WORLD_UNCHANGED] = 100 * MILLISECOND,
    [WORLD_NEW_DATA] = 300 * MILLISECOND,
};

enum {
    MOST_COARSENESS = 24,
    RAYS_IN_BAND = 8192, /* between looks at the clock; enough to be shared among the cores */
};

static bool is_complete(const struct traced_rays *rays)
{
    return rays->rows_done >= rays->grid.height;
}

static bool begin_finer(struct refinement *self, int coarseness, const struct canvas *canvas,
                        struct error *error)
{
    struct traced_rays *finer = &self->finer;
    int width = howmany(canvas->camera.width, coarseness);
    int height = howmany(canvas->camera.height, coarseness);
    if (!gpu_buffer_reserve(canvas->gpu, &finer->memory, sizeof(struct ray_result) * width * height,
                            ON_DEVICE, error))
        return false;
    finer->grid = (struct ray_grid){finer->memory.data, coarseness, width, height};
    finer->rows_done = 0;
    return true;
}

/* Traces bands of the finer grid until it is complete, and becomes the whole one, or the deadline
 * has passed. Only the CPU can have one, since only its launches return when they are done. */
static bool trace_finer(struct refinement *self, const struct march_args *march, int64_t deadline,
                        const struct canvas *canvas, struct error *error)
{
    struct traced_rays *finer = &self->finer;
    const struct camera *camera = &canvas->camera;
    struct volume_march_args args = {*march,         canvas->depth,        camera->width,
                                     camera->height, (float)camera->reach, finer->grid};
    int width = roundup(finer->grid.width, KERNEL_BLOCK_WIDTH);
    do {
        int rows = finer->grid.height - finer->rows_done;
        if (deadline != NEVER)
            rows = MIN(rows, howmany(RAYS_IN_BAND, width));
        rows = roundup(rows, KERNEL_BLOCK_HEIGHT);
        args.first_row = finer->rows_done;
        if (!gpu_launch(canvas->gpu, &volume_march_kernel, &args, width, rows, error))
            return false;
        finer->rows_done += rows;
    } while (!is_complete(finer) && clock_now() < deadline);
    if (is_complete(finer)) {
        struct gpu_buffer spare = self->whole.memory;
        self->whole = *finer;
        *finer = (struct traced_rays){spare};
    }
    return true;
}

/* Forgets all rays, and traces a whole grid in the memory that the last one had. */
static bool start_over(struct refinement *self, const struct march_args *march, int coarseness,
                       const struct canvas *canvas, struct error *error)
{
    struct gpu_buffer spare = self->finer.memory;
    *self = (struct refinement){.whole.memory = spare, .finer.memory = self->whole.memory};
    return begin_finer(self, coarseness, canvas, error) &&
           trace_finer(self, march, NEVER, canvas, error);
}

/* Samples grow with the square of the rays along a side. */
static int coarseness_for(double samples, double affordable)
{
    return (int)fmax(1, fmin(ceil(sqrt(samples / affordable)), MOST_COARSENESS));
}

/* The time that the fewest rays take tells how many more fit, which depends much on the data. */
static bool draft_on_cpu(struct refinement *self, const struct march_args *march, double samples,
                         const struct canvas *canvas, struct error *error)
{
    int first = coarseness_for(samples, SAMPLES_PER_CORE * workers_count());
    int64_t start = clock_now(), allowed = time_allowed[canvas->change];
    if (!start_over(self, march, first, canvas, error))
        return false;
    int64_t taken = clock_now() - start;
    int second = coarseness_for((double)taken * first * first, (double)MAX(allowed - taken, 1));
    return second >= first || (begin_finer(self, second, canvas, error) &&
                               trace_finer(self, march, start + 2 * allowed, canvas, error));
}

static bool trace_anew(struct refinement *self, const struct march_args *march, double samples,
                       const struct canvas *canvas, struct error *error)
{
    const struct gpu_info *info = gpu_info(canvas->gpu);
    if (canvas->may_draft && info->backend == BACKEND_CPU)
        return draft_on_cpu(self, march, samples, canvas, error);
    int coarseness =
        canvas->may_draft && canvas->change == WORLD_STEERED
            ? coarseness_for(samples, SAMPLES_PER_MULTIPROCESSOR * info->multiprocessors)
            : 1;
    return start_over(self, march, coarseness, canvas, error);
}

/* A very coarse grid is first replaced by one that has about nine times its rays. */
static bool refine(struct refinement *self, const struct march_args *march,
                   const struct canvas *canvas, struct error *error)
{
    if (self->whole.grid.coarseness == 1)
        return true;
    bool is_timed = canvas->may_draft && gpu_info(canvas->gpu)->backend == BACKEND_CPU;
    int coarseness = is_timed ? MAX(self->whole.grid.coarseness / 3, 1) : 1;
    int64_t deadline = is_timed ? clock_now() + time_allowed[WORLD_UNCHANGED] : NEVER;
    bool is_begun = self->finer.rows_done > 0 && (is_timed || self->finer.grid.coarseness == 1);
    return (is_begun || begin_finer(self, coarseness, canvas, error)) &&
           trace_finer(self, march, deadline, canvas, error);
}

static bool blend_rows(struct ray_grid grid, int first, int end, const struct canvas *canvas,
                       struct error *error)
{
    struct volume_blend_args args = {grid, first, canvas->colour, canvas->depth,
                                     (float)canvas->camera.reach};
    return first == end || gpu_launch(canvas->gpu, &volume_blend_kernel, &args,
                                      canvas->camera.width, end - first, error);
}

bool refinement_draw(struct refinement *self, const struct march_args *march, double samples,
                     struct canvas *canvas, struct error *error)
{
    bool goes_on = canvas->change == WORLD_UNCHANGED && self->whole.rows_done > 0;
    if (!(goes_on ? refine(self, march, canvas, error)
                  : trace_anew(self, march, samples, canvas, error)))
        return false;
    canvas->is_draft |= self->whole.grid.coarseness > 1;
    struct ray_grid done = self->finer.grid;
    done.height = self->finer.rows_done;
    int border = done.height * done.coarseness;
    return blend_rows(done, 0, border, canvas, error) &&
           blend_rows(self->whole.grid, border, canvas->camera.height, canvas, error);
}

void refinement_release(struct refinement *self, struct gpu *gpu)
{
    gpu_buffer_free(gpu, &self->whole.memory);
    gpu_buffer_free(gpu, &self->finer.memory);
    *self = (struct refinement){0};
}
