/* How far a long job has come, and whether its user has asked it to stop. For the main thread. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct progress {
    int total; /* frames, or 0 if that is not known */
    int64_t started_at, next_at;
    bool has_open_line;
};

/* From now on, Ctrl-C and SIGTERM only interrupt what the process is waiting for. */
struct progress progress_start(int total);

bool progress_is_interrupted(void);

/* Both write only to a terminal. */
void progress_show(struct progress *progress, int done);
void progress_end(struct progress *progress);
