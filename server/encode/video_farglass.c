/* Our own encoder (h264/), as one of the kinds. */
#include "base/memory.h"
#include "encode/video_backend.h"

#define HD_PIXELS (1920.0 * 1080)

struct own_session {
    struct video_session base;
    struct h264_encoder *encoder;
};

/* The capacity on CUDA is about 600 MB of the card, and under half its time at 60 frames a second.
 * On the CPU it is below OpenH264's, so it takes on no work that OpenH264 had no room for. */
static struct video_limits limits(const struct gpu *gpu)
{
    if (gpu_info(gpu)->backend == BACKEND_CUDA)
        return (struct video_limits){.speed = 1000 * HD_PIXELS, .capacity = 24 * HD_PIXELS};
    return (struct video_limits){
        .speed = 5 * HD_PIXELS, .capacity = 2 * HD_PIXELS, .uses_cores = true};
}

static struct h264_encoder **encoder_of(struct video_session *session)
{
    return &((struct own_session *)session)->encoder;
}

static bool open_encoder(struct video_session *session, struct error *error)
{
    struct video_format format = session->format;
    *encoder_of(session) =
        h264_encoder_create(session->gpu, format.width, format.height, format.colour, error);
    return *encoder_of(session);
}

static bool submit(struct video_session *const *sessions, int count, struct error *error)
{
    struct h264_job *jobs = memory_zeroed(count, sizeof *jobs);
    for (int i = 0; i < count; i++) {
        const struct video_job *job = &sessions[i]->job;
        jobs[i] = (struct h264_job){.encoder = *encoder_of(sessions[i]),
                                    .picture = job->picture,
                                    .i420 = job->i420,
                                    .bits = job->wants_key_frame ? job->key_frame_bits : job->bits,
                                    .cut_bits = job->cut_bits,
                                    .qp = sessions[i]->format.qp,
                                    .wants_key_frame = job->wants_key_frame};
    }
    bool ok = h264_encoders_submit(jobs, count, error);
    free(jobs);
    return ok;
}

static bool collect(struct video_session *session, struct video_result *result, struct error *error)
{
    struct h264_result coded;
    if (!h264_encoder_collect(*encoder_of(session), &coded, error))
        return false;
    result->access_unit = coded.access_unit;
    result->is_key_frame = coded.is_key_frame;
    return true;
}

static void close_encoder(struct video_session *session)
{
    h264_encoder_destroy(*encoder_of(session));
}

const struct video_backend video_farglass = {.name = "Farglass",
                                             .session_size = sizeof(struct own_session),
                                             .limits = limits,
                                             .open = open_encoder,
                                             .submit = submit,
                                             .collect = collect,
                                             .close = close_encoder};
