#include "passes/curve.h"

#include <inttypes.h>
#include <math.h>

#include "base/memory.h"
#include "data/curves/columns.h"
#include "data/frame.h"
#include "data/job.h"
#include "data/values.h"

#define CURVE_NAME "data"

enum { MOST_SAMPLES = 1 << 26, SAMPLES_AT_ONCE = 1 << 16 };
enum { WIDTH = 1280, HEIGHT = 720, MARGIN = 24, PEN = 2 };

/* RGBA8, with red in the low byte. */
#define BACKGROUND 0xff120f0eu
#define LINE 0xffbbdc4fu
#define NONFINITE 0xff8981ffu

struct reading {
    struct job job;
    struct array array;
    struct curves *curves;
    struct bitmap drawing;
    struct error error;
};

struct curve_pass {
    struct pass pass;
    struct waker waker;
    bool is_offline;
    uint64_t version; /* of the array that is being read */
    struct reading *reading;
};

bool curve_suits(const struct frame *frame)
{
    const struct item *item = frame_find(frame, DATA_ARRAY);
    return item && item->array->rank == 1;
}

/* Of a complex number, the magnitude. */
static double true_value(const struct array *part, const struct array *whole, int64_t index)
{
    const uint8_t *at = part->data + index * part->axes[0].stride;
    double value = element_value(at, part->element, part->is_swapped);
    if (element_is_complex(part->element))
        value = hypot(value, element_value(at + element_bytes(part->element) / 2, part->element,
                                           part->is_swapped));
    const struct appearance *appearance = &whole->appearance;
    return array_has_scale(whole) ? appearance->scale * value + appearance->offset : value;
}

static bool read_samples(const struct array *array, struct curves *curves, struct error *error)
{
    double missing = array->appearance.missing[0] ? strtod(array->appearance.missing, NULL) : NAN;
    missing = array->element == ELEMENT_F32 ? (float)missing : missing;
    struct sample *samples = memory_resize(NULL, SAMPLES_AT_ONCE, sizeof *samples);
    int64_t size = array->axes[0].size;
    bool ok = true;
    for (int64_t start = 0; ok && start < size; start += SAMPLES_AT_ONCE) {
        struct box box = {{start}, {MIN(size - start, SAMPLES_AT_ONCE)}};
        struct array part;
        ok = array_read(array, &box, &part, error);
        for (int64_t i = 0; ok && i < box.count[0]; i++) {
            double value = true_value(&part, array, i);
            samples[i] = (struct sample){start + i, value == missing ? NAN : value};
        }
        ok = ok && curves_append(curves, CURVE_NAME, samples, box.count[0], error);
        array_release(&part);
    }
    free(samples);
    return ok;
}

struct point {
    double x, y;
};

/* Differences are halved, so that those of the largest doubles do not overflow. */
static struct point place(const struct summary *whole, struct sample sample)
{
    double span = whole->high.value / 2 - whole->low.value / 2;
    double across = whole->last_step ? (double)sample.step / (double)whole->last_step : 0.5;
    double down = span > 0 ? (whole->high.value / 2 - sample.value / 2) / span : 0.5;
    return (struct point){MARGIN + across * (WIDTH - 2 * MARGIN),
                          MARGIN + down * (HEIGHT - 2 * MARGIN)};
}

static void draw_line(const struct bitmap *drawing, struct point from, struct point to,
                      uint32_t colour)
{
    int steps = 1 + (int)fmax(fabs(to.x - from.x), fabs(to.y - from.y));
    for (int i = 0; i <= steps; i++) {
        int x = (int)(from.x + (to.x - from.x) * i / steps);
        int y = (int)(from.y + (to.y - from.y) * i / steps);
        for (int j = 0; j < PEN * PEN; j++)
            ((uint32_t *)bitmap_row(drawing, y - j / PEN))[x - j % PEN] = colour;
    }
}

static void draw_curve(const struct bitmap *drawing, const struct curve_view *curve)
{
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        ((uint32_t *)drawing->bytes->data)[i] = BACKGROUND;
    struct columns columns = curve_columns(curve, (struct step_range){0, CURVE_MAX_STEP}, WIDTH);
    struct point last = {0};
    for (const struct summary *column = columns.items; column < columns.items + columns.count;
         column++) {
        if (column->nonfinite_count) {
            double x = place(&curve->whole, column->nonfinite).x;
            draw_line(drawing, (struct point){x, MARGIN / 4.0}, (struct point){x, MARGIN},
                      NONFINITE);
        }
        if (!column->finite_count)
            continue;
        bool rises = column->low.step < column->high.step;
        struct point first = place(&curve->whole, rises ? column->low : column->high);
        if (column > columns.items && column[-1].finite_count)
            draw_line(drawing, last, first, LINE);
        last = place(&curve->whole, rises ? column->high : column->low);
        draw_line(drawing, first, last, LINE);
    }
    free(columns.items);
}

static void read_and_draw(struct job *job)
{
    struct reading *reading = (struct reading *)job;
    struct shape shape = {WIDTH, HEIGHT, 4, SAMPLE_U8};
    if (!reading->error.code && read_samples(&reading->array, reading->curves, &reading->error) &&
        bitmap_create(&reading->drawing, shape, &reading->error)) {
        struct curves_view view = curves_view(reading->curves);
        draw_curve(&reading->drawing, view.curves);
        curves_view_release(&view);
    }
    array_release(&reading->array);
}

static void destroy_reading(struct job *job)
{
    struct reading *reading = (struct reading *)job;
    curves_unref(reading->curves);
    bitmap_release(&reading->drawing);
    free(reading);
}

/* The samples are for the page, so those on the GPU must come to the host first. */
static bool fetch(struct gpu *gpu, const struct array *array, struct array *on_host,
                  struct error *error)
{
    if (array->axes[0].size > MOST_SAMPLES)
        return FAIL(error, ERROR_LIMIT,
                    "a 1-D array is shown as a curve of at most %d samples, and this has %" PRId64
                    "; show a part of it, or reshape it to rows and columns",
                    MOST_SAMPLES, array->axes[0].size);
    if (array->residence == ARRAY_ON_DEVICE)
        return array_download(gpu, array, on_host, error) && gpu_wait(gpu, error);
    *on_host = array_ref(array);
    return true;
}

static bool is_ready(struct pass *pass, const struct pass_run *run)
{
    static const struct job_ops ops = {read_and_draw, destroy_reading};
    struct curve_pass *self = (struct curve_pass *)pass;
    const struct array *array = frame_find(run->frame, DATA_ARRAY)->array;
    if (!self->reading || (job_is_done(&self->reading->job) && self->version != array->version)) {
        job_drop((struct job *)self->reading);
        self->version = array->version;
        self->reading = NEW(struct reading);
        self->reading->curves = curves_create();
        fetch(run->gpu, array, &self->reading->array, &self->reading->error);
        job_start(&self->reading->job, &ops, self->is_offline ? NULL : &self->waker);
    }
    return job_is_done(&self->reading->job);
}

static bool run_curve(struct pass *pass, const struct pass_run *run, struct error *error)
{
    const struct reading *reading = ((struct curve_pass *)pass)->reading;
    curves_unref(pass->array_curve);
    pass->array_curve = reading->drawing.bytes ? curves_ref(reading->curves) : NULL;
    if (!pass->array_curve) {
        *error = reading->error;
        return false;
    }
    if (!image_upload(run->gpu, run->outputs, &reading->drawing, error))
        return false;
    run->outputs[0]->meaning = (struct meaning){.is_colour = true, .is_opaque = true};
    return true;
}

static void close_curve(struct pass *pass)
{
    job_drop((struct job *)((struct curve_pass *)pass)->reading);
    curves_unref(pass->array_curve);
}

struct pass *curve_open(const struct pass_spec *spec, UNUSED struct error *error)
{
    static const struct pass_ops ops = {
        .run = run_curve, .is_ready = is_ready, .close = close_curve};
    struct curve_pass *self = pass_create(&ops, sizeof *self);
    self->waker = spec->waker;
    self->is_offline = spec->is_offline;
    return &self->pass;
}
