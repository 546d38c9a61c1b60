/* Times queued work where it runs, without waiting for it. For the render thread. */
#pragma once

#include "gpu/gpu.h"

/* All zeros is a new one. The members are private. */
struct stopwatch {
    enum { STOPWATCH_IDLE, STOPWATCH_HOST, STOPWATCH_GL, STOPWATCH_CUDA } clock;
    int64_t started_at;
    bool finishes_gl;
    unsigned query;
    void *events[2];
    float milliseconds;
};

/* One runs at a time. A timing that fails is logged, and harms no frame. */
void stopwatch_start(struct gpu *gpu, struct stopwatch *watch, bool is_gl);
void stopwatch_stop(struct gpu *gpu, struct stopwatch *watch);

/* After gpu_wait(): the latest timing. */
float stopwatch_milliseconds(struct stopwatch *watch);

void stopwatch_release(struct stopwatch *watch);
