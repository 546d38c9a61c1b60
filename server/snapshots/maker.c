#include "snapshots/maker.h"

#include <unistd.h>

#include "base/bell.h"
#include "base/clock.h"
#include "base/memory.h"
#include "data/values.h"
#include "encode/band_writer.h"
#include "sinks/delivery.h"
#include "view/still.h"

/* While anyone watches, snapshots get one part in RENDER_SHARE of the render thread's time. A few
 * may come at once after a quiet spell. */
enum { RENDER_SHARE = 12 };
#define BURST (200 * MILLISECOND)
#define LONGEST_FRAME (100 * MILLISECOND) /* beyond that, the time went on waiting for a load */
#define LONGEST_SLEEP (100 * MILLISECOND)

/* A piece of painting takes a few milliseconds: a 1080p picture on the CPU, a 4K one on a GPU. */
enum { CPU_BAND_PIXELS = 1920 * 1088, GPU_BAND_PIXELS = 4096 * 2304 };

enum { LARGEST_WHOLE_ARRAY = 128 << 20 };

struct work {
    const struct snapshot_maker *maker;
    struct gpu *gpu;
    struct bell inspected;
    int64_t inspected_at;
    bool ok;
    struct error *error;
    struct snapshot_plan plan;
    struct capture capture;

    /* For a picture of more than one band. The band is in `capture`. */
    struct still *still;
    int width, height, band_rows, next_row;
};

static bool is_anyone_watching(struct engine *engine)
{
    struct stream **streams = engine_list(engine);
    bool is_watched = false;
    for (struct stream **stream = streams; *stream && !is_watched; stream++)
        is_watched = delivery_viewer_count(stream_delivery(*stream)) > 0;
    stream_list_free(streams);
    return is_watched;
}

void pacer_wait(const struct pacer *pacer)
{
    for (int64_t left; (left = pacer->rested_at - BURST - clock_now()) > 0 && !pacer->is_cancelled;)
        usleep(MIN(left, LONGEST_SLEEP));
}

static void owe_rest(const struct work *work, int64_t busy)
{
    if (!is_anyone_watching(work->maker->engine))
        return;
    struct pacer *pacer = work->maker->pacer;
    int64_t old = pacer->rested_at, rest = busy * RENDER_SHARE;
    while (!atomic_compare_exchange_weak(&pacer->rested_at, &old, MAX(old, clock_now()) + rest))
        continue;
}

static bool plan_and_capture(struct work *work, const struct inspected *frame,
                             const struct array *source)
{
    const struct snapshot_maker *maker = work->maker;
    enum snapshot_format format = maker->options.format;
    bool has_source = source->rank > 0;
    /* The size of an array that a pass computes is known only once it has been taken. */
    bool is_computed = format == SNAPSHOT_DATA && !has_source;
    if (is_computed && !capture_array(&work->capture, frame, format, source, work->error))
        return false;
    size_t bytes = is_computed  ? array_bytes(&work->capture.array)
                   : has_source ? array_bytes(source)
                                : image_bytes(frame->image);
    bool is_in_parts = bytes > LARGEST_WHOLE_ARRAY;
    work->plan = (struct snapshot_plan){
        .version = has_source ? source->version : frame->image->version,
        .bytes = is_in_parts && has_source && source->residence == ARRAY_UNREAD ? 0 : bytes,
        .element_count = has_source ? array_count(source) : 0,
        .is_in_parts = is_in_parts,
    };
    return maker->approve(maker->context, &work->plan, work->error) &&
           (is_computed || capture_array(&work->capture, frame, format, source, work->error));
}

static bool take_array(struct work *work, const struct inspected *frame)
{
    struct array source;
    bool ok = snapshot_find_source(frame, &work->maker->options, &source, work->error) &&
              plan_and_capture(work, frame, &source);
    array_release(&source);
    return ok;
}

static void end_still(void *context)
{
    struct work *work = context;
    still_destroy(work->still);
    work->still = NULL;
}

static bool take_picture(struct work *work, const struct inspected *frame)
{
    const struct snapshot_maker *maker = work->maker;
    struct display_job job = snapshot_job(frame, &maker->options);
    bool is_cuda = gpu_info(frame->gpu)->backend == BACKEND_CUDA;
    work->width = job.width;
    work->height = job.height;
    work->band_rows = (is_cuda ? GPU_BAND_PIXELS : CPU_BAND_PIXELS) / job.width;
    bool is_one_band = job.height <= work->band_rows;
    /* Noise does not compress, and bands keep the data while the stream moves on. */
    size_t bytes =
        (size_t)3 * job.width * job.height + (is_one_band ? 0 : image_bytes(frame->image));
    work->plan = (struct snapshot_plan){frame->image->version, frame->revision, .bytes = bytes};
    if (!maker->approve(maker->context, &work->plan, work->error))
        return false;

    struct image *live = frame->is_displayed ? frame->picture : NULL;
    if (is_one_band && live && live->shape.width == job.width && live->shape.height == job.height)
        return capture_picture(&work->capture, frame->gpu, live, &maker->options, work->error);

    /* Another pass's data finds a range of its own. */
    const struct display *ranged_by = frame->is_displayed ? frame->display : NULL;
    work->still = still_create(frame->gpu, ranged_by, &job, work->error);
    if (!work->still || !is_one_band)
        return work->still;
    struct image *picture = still_paint(work->still, 0, job.height, work->error);
    bool ok = picture &&
              capture_picture(&work->capture, frame->gpu, picture, &maker->options, work->error);
    end_still(work);
    return ok;
}

static void inspect(void *context, const struct inspected *frame, const struct error *failure)
{
    struct work *work = context;
    const struct snapshot_options *options = &work->maker->options;
    work->inspected_at = clock_now();
    if (frame && frame->is_stored && options->format == SNAPSHOT_DATA) {
        error_set(
            work->error, ERROR_NOT_FOUND,
            "of a stored frame only the planes on view were kept; go back to the newest frame "
            "to save the whole array");
    } else if (frame) {
        work->gpu = frame->gpu;
        work->ok =
            snapshot_is_picture(options) ? take_picture(work, frame) : take_array(work, frame);
    } else {
        *work->error = *failure;
    }
    if (frame)
        owe_rest(work, clock_now() - work->inspected_at);
    bell_ring(&work->inspected);
}

static void paint_band(void *context)
{
    struct work *work = context;
    int64_t started_at = clock_now();
    int rows = MIN(work->band_rows, work->height - work->next_row);
    capture_release(&work->capture);
    struct image *band = still_paint(work->still, work->next_row, rows, work->error);
    work->ok = band && image_download(band, &work->capture.picture, work->error) &&
               gpu_wait(work->gpu, work->error);
    work->next_row += rows;
    owe_rest(work, clock_now() - started_at);
}

static const struct bitmap *next_band(void *context, struct error *error)
{
    struct work *work = context;
    const struct snapshot_maker *maker = work->maker;
    pacer_wait(maker->pacer);
    if (!maker->is_wanted(maker->context, error))
        return NULL;
    if (!engine_call(maker->engine, paint_band, work))
        work->ok = FAIL(error, ERROR_UNAVAILABLE, "the server is stopping");
    return work->ok ? &work->capture.picture : NULL;
}

static struct blob *encode_bands(struct work *work)
{
    struct bands bands = {work->width, work->height, next_band, work};
    struct blob *file = work->maker->options.format == SNAPSHOT_PNG
                            ? bands_to_png(&bands, work->error)
                            : bands_to_jpeg(&bands, SNAPSHOT_QUALITY, work->error);
    engine_call(work->maker->engine, end_still, work);
    return file;
}

bool snapshot_make(const struct snapshot_maker *maker, struct snapshot_result *result,
                   struct error *error)
{
    struct work work = {maker, .inspected = BELL_INITIALIZER, .error = error};
    struct inspection inspection = {.wants_new_frame = true, .run = inspect, .context = &work};
    text_print(inspection.pass, sizeof inspection.pass, "%s", maker->options.pass);
    int64_t asked_at = clock_now();
    stream_inspect(maker->stream, &inspection);
    bell_wait(&work.inspected, NEVER);
    /* A frame may have been rendered for it. */
    owe_rest(&work, MIN(work.inspected_at - asked_at, LONGEST_FRAME));

    *result = (struct snapshot_result){0};
    if (work.ok && work.plan.is_in_parts) /* a slow download must not hold a program's slot */
        array_download(work.gpu, &work.capture.array, &result->array, error);
    else if (work.ok)
        result->file = work.still ? encode_bands(&work)
                                  : capture_encode(&work.capture, maker->options.format, error);
    capture_release(&work.capture);
    return result->file || result->array.memory;
}
