#include "encode/video.h"

#include <pthread.h>

#include "base/memory.h"
#include "base/workers.h"
#include "encode/h264.h"
#include "encode/regions.h"

enum {
    MAX_SIDE = 4096,
    MAX_MACROBLOCKS = 36864, /* level 5.2 */
};

struct video_encoder {
    struct h264 *codec;
    struct grid whole;
    struct error fallback;

    /* The job, which the worker owns from video_encoder_finish() to the callback. */
    int bits, codec_bits; /* for each picture */
    bool needs_key_frame;
    struct error failure;
    video_callback *done;
    void *context;

    pthread_mutex_t lock;
    pthread_cond_t idle;
    int running; /* two, if a job starts while the last one's callback is returning */
};

bool video_size_fits(int width, int height)
{
    return MIN(width, height) >= 1 && MAX(width, height) <= MAX_SIDE &&
           howmany(width, 16) * howmany(height, 16) <= MAX_MACROBLOCKS;
}

/* The first that opens is used. */
static h264_opener *const encoders[] = {
#if FARGLASS_CUDA
    h264_open_nvenc,
#endif
    h264_open_openh264,
};

struct video_encoder *video_encoder_create(struct gpu *gpu, int width, int height,
                                           struct error *error)
{
    if (!video_size_fits(width, height)) {
        error_set(error, ERROR_LIMIT, "H.264 cannot carry %dx%d: the limit is 4096x2304", width,
                  height);
        return NULL;
    }
    struct video_encoder *encoder = NEW(struct video_encoder);
    *encoder = (struct video_encoder){.whole = grid_whole(width, height),
                                      .needs_key_frame = true,
                                      .lock = PTHREAD_MUTEX_INITIALIZER,
                                      .idle = PTHREAD_COND_INITIALIZER};
    for (int i = 0; i < COUNT_OF(encoders) && !encoder->codec; i++)
        if (!(encoder->codec = encoders[i](gpu, width, height, error)))
            encoder->fallback = *error;
    if (encoder->codec)
        return encoder;
    free(encoder);
    return NULL;
}

void video_encoder_destroy(struct video_encoder *encoder)
{
    if (!encoder)
        return;
    pthread_mutex_lock(&encoder->lock);
    while (encoder->running > 0)
        pthread_cond_wait(&encoder->idle, &encoder->lock);
    pthread_mutex_unlock(&encoder->lock);
    h264_close(encoder->codec);
    free(encoder);
}

const char *video_encoder_name(const struct video_encoder *encoder)
{
    return encoder->codec->name;
}

const char *video_encoder_fallback(const struct video_encoder *encoder)
{
    return encoder->fallback.code == ERROR_NONE ? NULL : encoder->fallback.message;
}

bool video_encoder_submit(struct video_encoder *encoder, const struct video_job *job,
                          struct error *error)
{
    if (encoder->failure.code != ERROR_NONE) {
        *error = encoder->failure;
        return false;
    }
    encoder->bits = clamp_int(job->bit_rate / MAX(job->frame_rate, 1), H264_LEAST_BITS,
                              h264_most_bits(encoder->codec->frame));
    encoder->needs_key_frame |= job->wants_key_frame;
    struct yuv_args args = {.frame = encoder->codec->frame};
    return grid_check(encoder->whole, job->picture, error) &&
           image_plane(job->picture, ACCESS_READ, &args.picture, error) &&
           gpu_launch(encoder->codec->gpu, &yuv_kernel, &args,
                      howmany(args.frame.width, YUV_CELL_WIDTH),
                      args.frame.height / YUV_CELL_HEIGHT, error);
}

static bool encode(struct video_encoder *encoder, struct video_result *result, struct error *error)
{
    struct h264 *codec = encoder->codec;
    if (encoder->bits != encoder->codec_bits && !codec->set_bits(codec, encoder->bits, error))
        return false;
    encoder->codec_bits = encoder->bits;
    return codec->encode(codec, encoder->needs_key_frame, result, error);
}

static void run_job(void *context)
{
    struct video_encoder *encoder = context;
    struct video_result result = {0};
    struct error error;
    if (!encode(encoder, &result, &error)) {
        blob_unref(result.unit);
        result = (struct video_result){.error = &error};
        encoder->failure = error;
    }
    encoder->needs_key_frame = false;
    encoder->done(encoder->context, &result);

    pthread_mutex_lock(&encoder->lock);
    encoder->running--;
    pthread_cond_signal(&encoder->idle);
    pthread_mutex_unlock(&encoder->lock);
}

void video_encoder_finish(struct video_encoder *encoder, video_callback *done, void *context)
{
    encoder->done = done;
    encoder->context = context;
    pthread_mutex_lock(&encoder->lock);
    encoder->running++;
    pthread_mutex_unlock(&encoder->lock);
    workers_post(run_job, encoder);
}
