/* A picture is deblocked at the start of the next job, not at the end of its own. Its bytes then
 * need not wait for that, and the GPU is not woken a second time, which would cost a busy neighbour
 * more than the filter does. */
#include "encode/h264/encoder.h"

#include "base/memory.h"
#include "encode/h264/parameter_sets.h"
#include "encode/h264/rate.h"
#include "encode/h264/stages.h"
#include "kernels/h264/reference.h"

enum {
    MOST_SIDE = 4096,
    MOST_MACROBLOCKS = 36864, /* level 5.2 */
    /* The standard's limit. Only noise at the least QPs passes it, and is then coded again. */
    MACROBLOCK_CAPACITY = 3200 / 8,
    HEADER_CAPACITY = 64,
    ALIGNMENT = 256,
};

struct h264_encoder {
    struct gpu *gpu;
    int width, height;
    struct h264_parameter_sets parameter_sets;
    struct gpu_buffer on_device, on_host, i420;
    struct h264_rate rate;
    struct h264_frame frame; /* the job that was submitted last, or is about to be */
    bool has_reference, is_submitted;
    int next_number;
    int cut_bits; /* of that job */
};

/* Hands out the parts of a buffer. With no buffer, it only adds up their sizes. */
struct layout {
    uint8_t *start;
    size_t size;
};

static void *take(struct layout *layout, size_t size)
{
    void *part = layout->start ? layout->start + layout->size : NULL;
    layout->size += roundup(size, ALIGNMENT);
    return part;
}

/* Returns the buffer's size. */
static size_t lay_out_device(struct h264_frame *frame, void *start)
{
    struct layout layout = {start};
    size_t count = macroblock_count(frame);
    frame->source = take(&layout, count * SOURCE_BYTES);
    frame->last_source = take(&layout, count * SOURCE_BYTES);
    frame->decoded = take(&layout, count * DECODED_BYTES);
    frame->reference = take(&layout, reference_size(frame));
    frame->macroblocks = take(&layout, count * sizeof *frame->macroblocks);
    frame->last_macroblocks = take(&layout, count * sizeof *frame->macroblocks);
    frame->edges = take(&layout, count * sizeof *frame->edges);
    frame->scratch = take(&layout, count * sizeof *frame->scratch);
    for (int step = 0; step < COUNT_OF(frame->coarse_matches); step++)
        frame->coarse_matches[step] =
            take(&layout, coarse_item_count(frame, step) * sizeof(struct coarse_match));
    frame->bits = take(&layout, count * sizeof *frame->bits);
    frame->groups = take(&layout, group_count(frame) * sizeof *frame->groups);
    frame->tally = take(&layout, sizeof *frame->tally);
    frame->payload = take(&layout, frame->capacity);
    frame->escaped = take(&layout, frame->capacity);
    frame->escape_counts = take(&layout, H264_ESCAPE_PIECES * sizeof(unsigned));
    return layout.size;
}

static size_t lay_out_host(struct h264_frame *frame, void *start)
{
    struct layout layout = {start};
    frame->host_report = take(&layout, sizeof *frame->host_report);
    frame->host_copy = take(&layout, frame->capacity);
    return layout.size;
}

static bool reserve(struct h264_encoder *self, struct error *error)
{
    struct h264_frame *frame = &self->frame;
    if (!gpu_buffer_reserve(self->gpu, &self->on_device, lay_out_device(frame, NULL), ON_DEVICE,
                            error) ||
        !gpu_buffer_reserve(self->gpu, &self->on_host, lay_out_host(frame, NULL), ON_HOST, error))
        return false;
    lay_out_device(frame, self->on_device.data);
    lay_out_host(frame, self->on_host.data);
    return true;
}

struct h264_encoder *h264_encoder_create(struct gpu *gpu, int width, int height,
                                         struct h264_colour colour, struct error *error)
{
    int columns = howmany(width, 16), rows = howmany(height, 16);
    if (MIN(width, height) < 1 || MAX(width, height) > MOST_SIDE ||
        columns * rows > MOST_MACROBLOCKS) {
        error_set(error, ERROR_LIMIT, "H.264 cannot carry %dx%d: the limit is 4096x2304", width,
                  height);
        return NULL;
    }
    struct h264_encoder *self = NEW(struct h264_encoder);
    *self = (struct h264_encoder){
        .gpu = gpu,
        .width = width,
        .height = height,
        .parameter_sets = h264_parameter_sets(width, height, colour),
        .rate = H264_RATE_INITIALIZER,
        .frame = {columns, rows, howmany(1u << 31, columns),
                  .capacity = HEADER_CAPACITY + columns * rows * MACROBLOCK_CAPACITY},
    };
    if (reserve(self, error))
        return self;
    h264_encoder_destroy(self);
    return NULL;
}

void h264_encoder_destroy(struct h264_encoder *self)
{
    if (!self)
        return;
    gpu_buffer_free(self->gpu, &self->on_device);
    gpu_buffer_free(self->gpu, &self->on_host);
    gpu_buffer_free(self->gpu, &self->i420);
    free(self);
}

static bool take_i420(struct h264_encoder *self, const uint8_t *i420, struct error *error)
{
    size_t size =
        self->width * self->height + 2 * howmany(self->width, 2) * howmany(self->height, 2);
    if (!gpu_buffer_reserve(self->gpu, &self->i420, size, ON_DEVICE, error))
        return false;
    self->frame.picture.shape = (struct shape){.width = self->width, .height = self->height};
    self->frame.i420 = self->i420.data;
    return gpu_buffer_write(self->gpu, &self->i420, i420, size, error);
}

static bool take_picture(struct h264_encoder *self, struct image *picture, struct error *error)
{
    struct shape shape = picture->shape;
    if (shape.width != self->width || shape.height != self->height || shape.channels != 4 ||
        shape.type != SAMPLE_U8)
        return FAIL(error, ERROR_BAD_REQUEST, "this encoder takes rgba8 pictures of %dx%d",
                    self->width, self->height);
    self->frame.i420 = NULL;
    return image_plane(picture, ACCESS_READ, &self->frame.picture, error);
}

static bool take_job(const struct h264_job *job, struct error *error)
{
    struct h264_encoder *self = job->encoder;
    struct h264_frame *frame = &self->frame;
    if (job->qp && (job->qp < H264_LEAST_QP || job->qp > H264_MOST_QP))
        return FAIL(error, ERROR_BAD_REQUEST, "the QP must be from %d to %d", H264_LEAST_QP,
                    H264_MOST_QP);
    frame->is_key = job->wants_key_frame || !self->has_reference;
    frame->number = frame->is_key ? 0 : self->next_number;
    self->cut_bits = MAX(job->cut_bits, job->bits);
    frame->budget = h264_rate_plan(&self->rate, job, frame);
    return job->picture ? take_picture(self, job->picture, error)
                        : take_i420(self, job->i420, error);
}

static bool queue_all(struct gpu *gpu, struct h264_batch *batch, int count, struct error *error)
{
    return h264_queue_preparing(gpu, batch, count, error) &&
           h264_queue_coding(gpu, batch, count, error);
}

static bool submit_batch(const struct h264_job *jobs, int count, struct error *error)
{
    struct gpu *gpu = jobs->encoder->gpu;
    struct h264_batch batch = {0};
    for (int i = 0; i < count; i++) {
        if (!take_job(&jobs[i], error))
            return false;
        batch.frames[i] = jobs[i].encoder->frame;
        batch.frames[i].is_new = true;
    }
    bool ok = queue_all(gpu, &batch, count, error);
    for (int i = 0; i < count; i++) {
        jobs[i].encoder->frame.owes_reference = false;
        jobs[i].encoder->has_reference &= ok;
        jobs[i].encoder->is_submitted = ok;
    }
    return ok;
}

bool h264_encoders_submit(const struct h264_job *jobs, int count, struct error *error)
{
    for (int first = 0; first < count; first += H264_BATCH_SIZE)
        if (!submit_batch(jobs + first, MIN(count - first, H264_BATCH_SIZE), error))
            return false;
    return true;
}

/* From the source that it has kept, since the picture may be gone. The model learns from the miss,
 * or it would repeat it. */
static bool code_again(struct h264_encoder *self, struct error *error)
{
    h264_rate_learn(&self->rate, self->frame.host_report);
    struct h264_batch batch = {{self->frame}};
    return queue_all(self->gpu, &batch, 1, error) && gpu_wait(self->gpu, error);
}

static bool code_as_key_frame(struct h264_encoder *self, struct error *error)
{
    struct h264_frame *frame = &self->frame;
    frame->is_key = true;
    frame->number = 0;
    frame->budget = h264_rate_plan(&self->rate, &(struct h264_job){.bits = self->cut_bits}, frame);
    return code_again(self, error);
}

static struct blob *make_access_unit(const struct h264_encoder *self, struct error *error)
{
    const struct h264_frame *frame = &self->frame;
    size_t sets = frame->is_key ? self->parameter_sets.size : 0, size = frame->host_report->size;
    struct blob *unit = blob_create(sets + H264_START_CODE_SIZE + size, error);
    if (unit)
        memcpy(h264_put_start_code(mempcpy(unit->data, self->parameter_sets.bytes, sets)),
               frame->host_copy, size);
    return unit;
}

/* Makes the picture the one that the next is predicted from. */
static void advance(struct h264_encoder *self)
{
    struct h264_frame *frame = &self->frame, coded = *frame;
    frame->source = coded.last_source;
    frame->last_source = coded.source;
    frame->macroblocks = coded.last_macroblocks;
    frame->last_macroblocks = coded.macroblocks;
    frame->owes_reference = true;
    frame->last_qp = coded.host_report->qp;
    frame->key_number ^= coded.is_key; /* two key frames in a row must differ in it */
    self->next_number = (coded.number + 1) % (1 << H264_FRAME_NUMBER_BITS);
    self->has_reference = true;
    h264_rate_learn(&self->rate, coded.host_report);
}

bool h264_encoder_collect(struct h264_encoder *self, struct h264_result *result,
                          struct error *error)
{
    struct h264_frame *frame = &self->frame;
    if (!self->is_submitted)
        return FAIL(error, ERROR_CONFLICT, "no picture was submitted to the H.264 encoder");
    self->is_submitted = false;
    if (h264_rate_finds_cut(frame) && !code_as_key_frame(self, error))
        return false;
    while (h264_rate_rejects(&frame->budget, frame->host_report, frame->capacity))
        if (!code_again(self, error))
            return false;
    if (frame->host_report->size > frame->capacity)
        return FAIL(error, ERROR_LIMIT, "a picture takes more bits than H.264 allows");
    *result =
        (struct h264_result){make_access_unit(self, error), frame->is_key, frame->host_report->qp};
    if (result->access_unit)
        advance(self);
    return result->access_unit;
}

struct blob *h264_encoder_reconstruction(struct h264_encoder *self, struct error *error)
{
    struct h264_batch batch = {{self->frame}};
    self->frame.owes_reference = false;
    if (!h264_queue_preparing(self->gpu, &batch, 1, error))
        return NULL;
    size_t size = (size_t)macroblock_count(&self->frame) * DECODED_BYTES;
    struct blob *decoded = blob_wrap(self->frame.decoded, size, NULL, NULL);
    struct blob *on_host = gpu_download(self->gpu, decoded, error);
    struct blob *copy =
        on_host && gpu_wait(self->gpu, error) ? blob_copy(on_host->data, size, error) : NULL;
    blob_unref(on_host);
    blob_unref(decoded);
    return copy;
}
