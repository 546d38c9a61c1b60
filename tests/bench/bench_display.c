/* bench_display [--json] PICTURE...
 *
 * Times data made from a mosaic of the pictures: from the back end's memory to JPEG bytes on the
 * host (quality 85, 4:2:0), the display and each filter alone, and panning over data of two sizes.
 * Every run has a new version of the data, unless it pans, and ends with a wait. */
#include "base/memory.h"
#include "bench.h"
#include "data/array.h"
#include "encode/jpeg.h"
#include "mosaic.h"
#include "passes/passes.h"
#include "view/display.h"

#define SECONDS 0.1

static struct gpu *gpu;
static struct error error;
static struct bitmap mosaic;

#define CHECK(call) bench_check(call, &error)

struct trial {
    struct image *data, *filtered;
    struct pass *filter;
    struct value filter_values[8], values[DISPLAY_PARAM_COUNT];
    struct display *display;
    struct jpeg_encoder *encoder;
    int width, height;
    bool pans;
    struct raster tensor; /* if it has data, each run starts by taking it as the data */
    struct blob *tensor_memory;
    struct raster labels; /* if it has data, it is taken as the mask in the same way */
    struct blob *labels_memory;
    struct image *mask;
};

/* One channel of 16 bits is a Bayer mosaic. Floats run from -1 to 3, so their range must be found.
 */
static struct image *make_data(struct shape shape)
{
    struct bitmap bitmap;
    CHECK(bitmap_create(&bitmap, shape, &error));
    bool is_bayer = shape.channels == 1 && shape.type == SAMPLE_U16;
    for (int y = 0; y < shape.height; y++) {
        const uint8_t *row = bitmap_row(&mosaic, y % mosaic.shape.height);
        for (int x = 0; x < shape.width; x++)
            for (int c = 0; c < shape.channels; c++) {
                float value =
                    row[x % mosaic.shape.width * 4 + (is_bayer ? x % 2 + y % 2 : c)] / 255.0f;
                sample_store(bitmap_row(&bitmap, y), x * shape.channels + c, shape.type,
                             shape.type == SAMPLE_F32 ? 4 * value - 1 : value);
            }
    }
    struct image *image = NULL;
    CHECK(image_upload(gpu, &image, &bitmap, &error) && gpu_wait(gpu, &error));
    image->meaning =
        (struct meaning){.is_opaque = true, .has_range = is_bayer, .range = {0, 65535}};
    bitmap_release(&bitmap);
    return image;
}

static struct trial start_trial(struct shape shape, const char *filter)
{
    struct trial trial = {.data = make_data(shape), .width = shape.width, .height = shape.height};
    for (int i = 0; i < display_param_count; i++)
        trial.values[i] = display_params[i].initial;
    trial.values[DISPLAY_COLORMAP].number[0] = 1;
    if (filter) {
        trial.filter = render_open_filter(&(struct pass_spec){.gpu = gpu, .path = filter}, &error);
        CHECK(trial.filter != NULL);
        for (int i = 0; i < trial.filter->params.count; i++)
            trial.filter_values[i] = trial.filter->params.items[i].initial;
    }
    return trial;
}

static void end_trial(struct trial *trial)
{
    if (trial->encoder)
        jpeg_encoder_destroy(trial->encoder);
    display_destroy(trial->display);
    pass_close(trial->filter);
    image_free(&trial->filtered);
    image_free(&trial->mask);
    image_free(&trial->data);
}

static void run(void *context)
{
    struct trial *trial = context;
    if (trial->pans)
        trial->values[DISPLAY_CENTER].number[0] = 1 - trial->values[DISPLAY_CENTER].number[0];
    else if (trial->tensor.data)
        CHECK(image_set_raster(gpu, &trial->data, &trial->tensor, trial->tensor_memory, &error));
    else
        CHECK(image_plane(trial->data, ACCESS_UPDATE, &(struct plane){0}, &error));
    struct image *data = trial->data;
    if (trial->filter) {
        struct pass_run work = {.gpu = gpu,
                                .values = trial->filter_values,
                                .inputs = {data},
                                .outputs = &trial->filtered};
        CHECK(trial->filter->ops->run(trial->filter, &work, &error));
        data = trial->filtered;
    }
    if (trial->labels.data)
        CHECK(image_set_raster(gpu, &trial->mask, &trial->labels, trial->labels_memory, &error));
    struct display_job job = {.data = data,
                              .mask = {trial->mask},
                              .values = trial->values,
                              .width = trial->width,
                              .height = trial->height};
    struct display_result result = {0};
    if (trial->display)
        CHECK(display_submit(trial->display, &job, &result, &error));
    if (trial->encoder)
        CHECK(jpeg_encoder_submit(
            trial->encoder, &(struct jpeg_job){.picture = result.picture, .quality = 85}, &error));
    CHECK(gpu_wait(gpu, &error));
    struct blob *file = NULL;
    if (trial->encoder)
        CHECK(jpeg_encoder_collect(trial->encoder, &file, &error));
    blob_unref(file);
}

static void measure_to_jpeg(const char *name, struct shape shape, const char *filter)
{
    struct trial trial = start_trial(shape, filter);
    trial.display = display_create(gpu);
    bench_row("%s to JPEG", name);
    double before_jpeg = bench_median(run, &trial, SECONDS);
    trial.encoder = jpeg_encoder_create(gpu);
    bench_value("us", bench_median(run, &trial, SECONDS));
    bench_value("us_without_jpeg", before_jpeg);
    end_trial(&trial);
}

/* Slanted patches of 20 classes, of which only one is the background. An argmax gives int64. */
static void measure_mask(struct trial *trial, enum element element)
{
    int width = trial->tensor.width, height = trial->tensor.height, size = element_bytes(element);
    size_t bytes = (size_t)width * height * size;
    uint8_t *labels = memory_zeroed(bytes, 1);
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            labels[((size_t)y * width + x) * size] = ((x + y / 3) / 97 + (y + x / 5) / 71 * 7) % 20;
    struct gpu_buffer buffer = {0};
    CHECK(gpu_buffer_reserve(gpu, &buffer, bytes, ON_DEVICE, &error) &&
          gpu_buffer_write(gpu, &buffer, labels, bytes, &error));
    free(labels);
    trial->labels =
        (struct raster){buffer.data, element, width, height, 1, (long long)width * size, size};
    trial->labels_memory = blob_wrap(buffer.data, bytes, NULL, NULL);
    trial->width = width, trial->height = height;
    bench_row("1080p CHW float tensor with a mask of %s to JPEG", element_name(element));
    for (int is_outline = 0; is_outline < 2; is_outline++) {
        trial->values[DISPLAY_LABELS_OUTLINE].number[0] = is_outline;
        bench_value(is_outline ? "us_outlined" : "us", bench_median(run, trial, SECONDS));
    }
    image_free(&trial->mask);
    blob_unref(trial->labels_memory);
    gpu_buffer_free(gpu, &buffer);
}

/* As PyTorch lays it out, in a publisher's slot. Read as doubles, floats' bits are noise that spans
 * many decades. */
static void measure_tensor(const char *name, enum element element, int channels)
{
    enum { WIDTH = 1920, HEIGHT = 1080 };
    int size = element_bytes(element);
    struct trial trial = start_trial((struct shape){WIDTH, HEIGHT, 1, SAMPLE_F32}, NULL);
    struct image *planes =
        make_data((struct shape){WIDTH * size / 4, channels * HEIGHT, 1, SAMPLE_F32});
    struct plane memory;
    CHECK(image_plane(planes, ACCESS_READ, &memory, &error));
    trial.tensor = (struct raster){memory.data, element,      WIDTH, HEIGHT,
                                   channels,    memory.pitch, size,  memory.pitch * HEIGHT};
    trial.tensor_memory = blob_wrap(memory.data, shape_bytes(memory.shape), NULL, NULL);
    trial.display = display_create(gpu);
    trial.encoder = jpeg_encoder_create(gpu);
    bench_row("%s to JPEG", name);
    bench_value("us", bench_median(run, &trial, SECONDS));
    trial.width = 1280, trial.height = 720;
    bench_value("us_shrunk_to_720p", bench_median(run, &trial, SECONDS));
    if (channels == 3) {
        measure_mask(&trial, ELEMENT_I64);
        measure_mask(&trial, ELEMENT_U8);
    }
    end_trial(&trial);
    blob_unref(trial.tensor_memory);
    image_free(&planes);
}

static void measure_filter(const char *name, struct shape shape, const char *filter)
{
    struct trial trial = start_trial(shape, filter);
    bench_row("%s, %s", name, filter);
    bench_value("us", bench_median(run, &trial, SECONDS));
    end_trial(&trial);
}

/* Each picture of a batch is filtered on its own. */
static void measure_tiles(const char *filter)
{
    enum { ACROSS = 8, SIDE = 224 };
    struct trial trial =
        start_trial((struct shape){ACROSS * SIDE, ACROSS * SIDE, 3, SAMPLE_F32}, filter);
    bench_row("%d RGB float tiles of %d x %d, %s", ACROSS * ACROSS, SIDE, SIDE, filter);
    double as_one = bench_median(run, &trial, SECONDS);
    trial.data->meaning.tiles = (struct tiling){ACROSS * ACROSS, ACROSS, SIDE, SIDE};
    bench_value("us", bench_median(run, &trial, SECONDS));
    bench_value("us_as_one_picture", as_one);
    end_trial(&trial);
}

static void measure_panning(const char *name, struct shape shape)
{
    struct trial trial = start_trial(shape, NULL);
    trial.display = display_create(gpu);
    trial.width = 1920, trial.height = 1080;
    trial.values[DISPLAY_CENTER].number[0] = 0.49;
    bench_row("%s in a 1080p picture", name);
    bench_value("new_data_us", bench_median(run, &trial, SECONDS));
    trial.pans = true;
    bench_value("pan_us", bench_median(run, &trial, SECONDS));
    trial.values[DISPLAY_ZOOM].number[0] = shape.width / 256.0;
    bench_value("magnified_pan_us", bench_median(run, &trial, SECONDS));
    end_trial(&trial);
}

int main(int argc, char **argv)
{
    gpu = bench_start(&argc, argv);
    CHECK(argc > 1 || FAIL(&error, ERROR_BAD_REQUEST, "usage: bench_display [--json] PICTURE..."));
    mosaic = mosaic_create(argv + 1, argc - 1, 3840, 2160);
    struct shape bayer = {3840, 2160, 1, SAMPLE_U16}, field = {1920, 1080, 1, SAMPLE_F32};
    measure_to_jpeg("4K 16-bit Bayer frame", bayer, "debayer");
    measure_to_jpeg("1080p float field", field, NULL);
    measure_to_jpeg("1080p RGB float", (struct shape){1920, 1080, 3, SAMPLE_F32}, NULL);
    measure_tensor("1080p CHW float tensor", ELEMENT_F32, 3);
    measure_tensor("1080p field of doubles", ELEMENT_F64, 1);
    measure_to_jpeg("1080p RGB bytes", (struct shape){1920, 1080, 3, SAMPLE_U8}, NULL);
    measure_filter("4K 16-bit Bayer frame", bayer, "debayer");
    for (int i = 0; render_filter_name(i); i++)
        measure_filter("1080p rgba8", (struct shape){1920, 1080, 4, SAMPLE_U8},
                       render_filter_name(i));
    measure_tiles("blur");
    measure_panning("1440p RGB bytes", (struct shape){2560, 1440, 3, SAMPLE_U8});
    measure_panning("2048 x 2048 grey", (struct shape){2048, 2048, 1, SAMPLE_U8});
    measure_panning("16384 x 16384 grey", (struct shape){16384, 16384, 1, SAMPLE_U8});
    bitmap_release(&mosaic);
    return bench_finish(gpu);
}
