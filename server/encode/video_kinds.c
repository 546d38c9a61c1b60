#include "encode/video_kinds.h"

#include <stdatomic.h>

#include "base/memory.h"

/* However small its picture, an encoder costs as much as one of this many pixels. */
enum { LEAST_PIXELS = 512 * 512, TRIAL_SIDE = 256 };

static const struct video_backend *const backends[VIDEO_KIND_COUNT] = {
#if FARGLASS_CUDA
    [VIDEO_NVENC] = &video_nvenc,
#endif
    [VIDEO_FARGLASS] = &video_farglass,
    [VIDEO_OPENH264] = &video_openh264,
};

static struct video_options options;
static struct error why_unavailable[VIDEO_KIND_COUNT];
static double pixels_in_use[VIDEO_KIND_COUNT];
static atomic_int open_count;

int video_encoders_open(void)
{
    return open_count;
}

/* Ends with VIDEO_AUTO. */
static const enum video_kind *order_of_kinds(const struct gpu *gpu)
{
    static const enum video_kind on_cuda[] = {VIDEO_NVENC, VIDEO_FARGLASS, VIDEO_OPENH264,
                                              VIDEO_AUTO},
                                 on_cpu[] = {VIDEO_OPENH264, VIDEO_FARGLASS, VIDEO_AUTO};
    static enum video_kind chosen[2];
    chosen[0] = options.choice;
    return options.choice ? chosen : gpu_info(gpu)->backend == BACKEND_CUDA ? on_cuda : on_cpu;
}

static double weight(struct video_format format)
{
    return MAX(format.width * format.height, LEAST_PIXELS);
}

/* The first encoder always has room, whatever its size. */
static bool has_room(const struct gpu *gpu, enum video_kind kind, double pixels)
{
    struct video_limits limits = backends[kind]->limits(gpu);
    double used = 0;
    for (enum video_kind other = 0; other < VIDEO_KIND_COUNT; other++)
        if (other == kind ||
            (limits.uses_cores && backends[other] && backends[other]->limits(gpu).uses_cores))
            used += pixels_in_use[other];
    return options.limit > 0 || used == 0 || used + pixels <= limits.capacity;
}

static bool may_open(const struct gpu *gpu, enum video_kind kind, double pixels,
                     struct error *error)
{
    if (!backends[kind])
        return FAIL(error, ERROR_UNAVAILABLE, "NVENC needs a build with CUDA");
    if (why_unavailable[kind].code) {
        *error = why_unavailable[kind];
        return false;
    }
    if (options.limit > 0 && open_count >= options.limit)
        return FAIL(error, ERROR_LIMIT, "all %d H.264 encoders are in use; --max-video allows more",
                    options.limit);
    return has_room(gpu, kind, pixels) ||
           FAIL(error, ERROR_LIMIT,
                "the %s encoders have all the work that they can take; --max-video allows more",
                backends[kind]->name);
}

static struct video_session *open_kind(struct gpu *gpu, enum video_kind kind,
                                       struct video_format format, struct error *error)
{
    if (!may_open(gpu, kind, weight(format), error))
        return NULL;
    struct video_session *session = memory_zeroed(1, backends[kind]->session_size);
    *session = (struct video_session){backends[kind], gpu, format, .job.wants_key_frame = true};
    pixels_in_use[kind] += weight(format);
    open_count++;
    if (session->backend->open(session, error))
        return session;
    if (error->code == ERROR_UNAVAILABLE)
        why_unavailable[kind] = *error;
    video_session_close(session);
    return NULL;
}

struct video_session *video_session_open(struct gpu *gpu, struct video_format format,
                                         unsigned excluded, struct error *passed_over)
{
    struct video_session *session = NULL;
    for (const enum video_kind *kind = order_of_kinds(gpu); *kind && !session; kind++)
        if (!(excluded & 1u << *kind))
            session = open_kind(gpu, *kind, format, passed_over);
    return session;
}

enum video_kind video_session_kind(const struct video_session *session)
{
    enum video_kind kind = 0;
    while (backends[kind] != session->backend)
        kind++;
    return kind;
}

void video_session_close(struct video_session *session)
{
    if (!session)
        return;
    session->backend->close(session);
    gpu_buffer_free(session->gpu, &session->memory);
    pixels_in_use[video_session_kind(session)] -= weight(session->format);
    open_count--;
    free(session);
}

double video_next_speed(const struct gpu *gpu)
{
    struct error error;
    for (const enum video_kind *kind = order_of_kinds(gpu); *kind; kind++)
        if (may_open(gpu, *kind, LEAST_PIXELS, &error))
            return backends[*kind]->limits(gpu).speed;
    return 0;
}

bool video_start(struct gpu *gpu, struct video_options given, struct error *error)
{
    options = given;
    for (int kind = 0; kind < VIDEO_KIND_COUNT; kind++)
        why_unavailable[kind].code = ERROR_NONE;
    if (options.choice == VIDEO_AUTO)
        return true;
    struct video_format format = {TRIAL_SIDE, TRIAL_SIDE, VIDEO_COLOUR_SRGB};
    struct video_session *session = video_session_open(gpu, format, 0, error);
    bool is_open = session;
    video_session_close(session);
    if (!is_open)
        error_prefix(error, "--video-encoder");
    return is_open;
}
