#include "gpu/stopwatch.h"

#include <epoxy/gl.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"

#if FARGLASS_CUDA
#include "gpu/cuda_api.h"

static bool mark_event(struct gpu *gpu, void **event)
{
    return (*event || CUDA(NULL, cuEventCreate, (CUevent *)event, CU_EVENT_DEFAULT)) &&
           CUDA(NULL, cuEventRecord, *event, cuda_stream(gpu));
}
#else
#define mark_event(gpu, event) ((void)(gpu), false)
#endif

void stopwatch_start(struct gpu *gpu, struct stopwatch *watch, bool is_gl)
{
    const struct gpu_info *info = gpu_info(gpu);
    watch->started_at = clock_now();
    if (is_gl && info->shares_textures) {
        if (!watch->query)
            glGenQueries(1, &watch->query);
        glBeginQuery(GL_TIME_ELAPSED, watch->query);
        watch->clock = STOPWATCH_GL;
    } else if (!is_gl && info->backend == BACKEND_CUDA) {
        watch->clock = mark_event(gpu, &watch->events[0]) ? STOPWATCH_CUDA : STOPWATCH_IDLE;
    } else {
        watch->clock = STOPWATCH_HOST;
        watch->finishes_gl = is_gl;
    }
}

void stopwatch_stop(struct gpu *gpu, struct stopwatch *watch)
{
    if (watch->clock == STOPWATCH_GL)
        glEndQuery(GL_TIME_ELAPSED);
    if (watch->clock == STOPWATCH_CUDA && !mark_event(gpu, &watch->events[1]))
        watch->clock = STOPWATCH_IDLE;
    if (watch->clock != STOPWATCH_HOST)
        return;
    if (watch->finishes_gl) /* software rendering, whose pixels are about to be read anyway */
        glFinish();
    watch->milliseconds = (float)(clock_now() - watch->started_at) / MILLISECOND;
}

float stopwatch_milliseconds(struct stopwatch *watch)
{
    if (watch->clock == STOPWATCH_GL) {
        GLuint64 nanoseconds = 0;
        struct error error;
        glGetQueryObjectui64v(watch->query, GL_QUERY_RESULT, &nanoseconds);
        if (!gpu_check_gl("timing a pass", &error))
            log_warn("%s", error.message);
        watch->milliseconds = (float)nanoseconds * 1e-6f;
    }
#if FARGLASS_CUDA
    if (watch->clock == STOPWATCH_CUDA)
        CUDA(NULL, cuEventElapsedTime, &watch->milliseconds, watch->events[0], watch->events[1]);
#endif
    watch->clock = STOPWATCH_IDLE;
    return watch->milliseconds;
}

void stopwatch_release(struct stopwatch *watch)
{
    if (watch->query)
        glDeleteQueries(1, &watch->query);
#if FARGLASS_CUDA
    for (int i = 0; i < COUNT_OF(watch->events); i++)
        if (watch->events[i])
            CUDA(NULL, cuEventDestroy, watch->events[i]);
#endif
    *watch = (struct stopwatch){0};
}
