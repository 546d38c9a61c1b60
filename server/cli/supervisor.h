/* A CUDA fault spoils its whole process, and a pass that never returns cannot be interrupted. So
 * the work is done in a child, whose parent never touches the GPU. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct supervision {
    /* The child's work. Returns its exit status. SIGTERM asks it to stop. */
    int (*run)(void *context, bool is_restart);
    void *context;
    int max_streams;
    bool restarts;        /* after a crash, rather than failing */
    int64_t hang_timeout; /* for one frame; 0 for none */
};

/* Returns, in both processes, the status to exit with. Call it before any thread starts. */
int supervise(const struct supervision *supervision);
