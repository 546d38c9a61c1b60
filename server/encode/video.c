/* An encoder is a session of one kind, and after a failure a session of the next. */
#include "encode/video.h"

#include "base/bell.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/workers.h"
#include "encode/regions.h"
#include "encode/video_kinds.h"

enum {
    MAX_SIDE = 4096,
    MAX_MACROBLOCKS = 36864, /* level 5.2 */
};

struct video_encoder {
    struct gpu *gpu;
    struct video_format format;
    struct video_session *session;       /* NULL once every kind has failed */
    const struct video_backend *backend; /* the last session's */
    unsigned failed_kinds;
    struct error fallback;

    /* The job, which a worker may own from video_encoder_collect() to the callback. */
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

struct shape video_fit_size(struct shape size)
{
    struct shape fitted = size;
    for (int side = MAX_SIDE; !video_size_fits(fitted.width, fitted.height); side -= 16)
        fitted = shape_fit(size, side);
    return fitted;
}

static bool open_session(struct video_encoder *encoder)
{
    encoder->session = video_session_open(encoder->gpu, encoder->format, encoder->failed_kinds,
                                          &encoder->fallback);
    if (encoder->session)
        encoder->backend = encoder->session->backend;
    return encoder->session;
}

struct video_encoder *video_encoder_create(struct gpu *gpu, struct video_format format,
                                           struct error *error)
{
    if (!video_size_fits(format.width, format.height)) {
        error_set(error, ERROR_LIMIT, "H.264 cannot carry %dx%d: the limit is 4096x2304",
                  format.width, format.height);
        return NULL;
    }
    struct video_encoder *encoder = NEW(struct video_encoder);
    *encoder = (struct video_encoder){gpu, format, .lock = PTHREAD_MUTEX_INITIALIZER,
                                      .idle = PTHREAD_COND_INITIALIZER};
    if (open_session(encoder))
        return encoder;
    *error = encoder->fallback;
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
    video_session_close(encoder->session);
    free(encoder);
}

const char *video_encoder_name(const struct video_encoder *encoder)
{
    return encoder->backend->name;
}

bool video_encoder_uses_cores(const struct video_encoder *encoder)
{
    return encoder->backend->limits(encoder->gpu).uses_cores;
}

const char *video_encoder_fallback(const struct video_encoder *encoder)
{
    return encoder->fallback.code == ERROR_NONE ? NULL : encoder->fallback.message;
}

double video_encoder_speed(const struct video_encoder *encoder)
{
    return encoder->backend->limits(encoder->gpu).speed;
}

static void fall_to_next_kind(struct video_encoder *encoder)
{
    const char *failed = encoder->backend->name;
    encoder->failed_kinds |= 1u << video_session_kind(encoder->session);
    video_session_close(encoder->session);
    encoder->fallback = encoder->failure;
    if (!open_session(encoder))
        return;
    log_warn("%s takes over from %s: %s", encoder->backend->name, failed, encoder->failure.message);
    encoder->failure.code = ERROR_NONE;
}

/* Returns whether there is something to submit. If not, `failure` says why. */
static bool accept_job(const struct video_job *job)
{
    struct video_encoder *encoder = job->encoder;
    if (encoder->session && encoder->failure.code)
        fall_to_next_kind(encoder);
    struct video_session *session = encoder->session;
    struct grid whole = grid_whole(encoder->format.width, encoder->format.height);
    if (!session || (job->picture && !grid_check(whole, job->picture, &encoder->failure)))
        return false;
    bool owes_key_frame = session->job.wants_key_frame;
    session->job = *job;
    session->job.wants_key_frame |= owes_key_frame;
    session->job.bits = MAX(job->bits, VIDEO_LEAST_BITS);
    session->job.key_frame_bits = MAX(job->key_frame_bits, session->job.bits);
    return true;
}

void video_encoders_submit(const struct video_job *jobs, int count)
{
    if (count == 0)
        return;
    /* A row for each kind. */
    struct video_session **sessions =
        memory_zeroed((size_t)VIDEO_KIND_COUNT * count, sizeof *sessions);
    int counts[VIDEO_KIND_COUNT] = {0};
    for (const struct video_job *job = jobs; job < jobs + count; job++)
        if (accept_job(job)) {
            int kind = video_session_kind(job->encoder->session);
            sessions[kind * count + counts[kind]++] = job->encoder->session;
        }
    for (int kind = 0; kind < VIDEO_KIND_COUNT; kind++) {
        struct video_session **row = &sessions[kind * count];
        struct error error;
        if (counts[kind] > 0 && !row[0]->backend->submit(row, counts[kind], &error))
            for (int i = 0; i < counts[kind]; i++)
                row[i]->job.encoder->failure = error;
    }
    free(sessions);
}

static void collect(struct video_encoder *encoder)
{
    struct video_session *session = encoder->session;
    struct video_result result = {0};
    if (!encoder->failure.code && session->backend->collect(session, &result, &encoder->failure)) {
        session->job.wants_key_frame = false;
        encoder->done(encoder->context, &result);
        return;
    }
    blob_unref(result.access_unit);
    struct error error = encoder->failure; /* the next job may begin during the callback */
    encoder->done(encoder->context, &(struct video_result){.error = &error, .may_retry = session});
}

static void collect_on_worker(void *context)
{
    struct video_encoder *encoder = context;
    collect(encoder);
    pthread_mutex_lock(&encoder->lock);
    encoder->running--;
    pthread_cond_signal(&encoder->idle);
    pthread_mutex_unlock(&encoder->lock);
}

void video_encoder_collect(struct video_encoder *encoder, video_callback *done, void *context)
{
    encoder->done = done;
    encoder->context = context;
    if (encoder->failure.code || !encoder->session->backend->collects_on_worker) {
        collect(encoder);
        return;
    }
    pthread_mutex_lock(&encoder->lock);
    encoder->running++;
    pthread_mutex_unlock(&encoder->lock);
    workers_post(collect_on_worker, encoder);
}

struct awaited_result {
    struct video_result result;
    struct error *error;
    struct bell has_come;
};

static void keep_result(void *context, const struct video_result *result)
{
    struct awaited_result *awaited = context;
    awaited->result = *result;
    if (result->error)
        *awaited->error = *result->error;
    bell_ring(&awaited->has_come);
}

struct blob *video_encode_now(const struct video_job *job, struct error *error)
{
    struct awaited_result awaited = {.error = error, .has_come = BELL_INITIALIZER};
    do {
        video_encoders_submit(job, 1);
        if (!gpu_wait(job->encoder->gpu, error))
            return NULL;
        video_encoder_collect(job->encoder, keep_result, &awaited);
        bell_wait(&awaited.has_come, NEVER);
    } while (awaited.result.may_retry);
    return awaited.result.access_unit;
}
