/* Writes a stream's frames and curves to a folder, in the format of docs/recording-format.md. It
 * has a thread of its own, so any thread may call these, and only recorder_open() waits for the
 * disk. When the disk is full or too slow, frames are skipped and counted. */
#pragma once

#include "data/curves.h"
#include "data/frame.h"
#include "data/pass.h"

struct recorder;

/* Makes the folder a recording, or continues the one that is there. Fails if another stream is
 * recording there. It waits two seconds at most: a later failure becomes a notice.
 *
 * `folder` never comes from the network. `run` is the same for one run of a program on any server,
 * so that what it sends again is not written twice. It is NULL if there is no program. */
struct recorder *recorder_open(const char *folder, const char *run, struct error *error);

/* From now on `curves` are written as they grow, and gain those of the folder's other runs. The
 * waker is called on the recorder's thread after each piece of work, and twice a second if there is
 * none. Then there may be a notice or more curves, or it may have become idle. */
void recorder_attach(struct recorder *recorder, struct curves *curves, struct waker waker);

/* Returns at once, and the waker is not called again. What is reserved is still written, as are the
 * curves as they are now. Accepts NULL. The caller must not hold a lock that the waker takes. */
void recorder_close(struct recorder *recorder);

/* Before the process ends: waits for closed recorders, for as long as they make progress. */
void recorders_finish(void);

/* The step after the last one that the folder had, or 0. */
int64_t recorder_first_step(struct recorder *recorder);

/* A frame's place in the queue. */
struct reservation;

/* Reserves a place for a frame that may still be on the GPU. Gives NULL if the queue is full, or if
 * an earlier server has dealt with the frame. Takes over `settings`, which has further members
 * for the frame's line, such as "params".
 *
 * `number` counts the frames of the run, from 1. Every number that never reaches the folder counts
 * as skipped, wherever that frame was lost. */
struct reservation *recorder_reserve(struct recorder *recorder, const struct frame *frame,
                                     int64_t number, json_t *settings);

/* Must follow, even after recorder_close(). Takes a reference to that frame, now on the host, or
 * NULL if it was lost. It does nothing if `reservation` is NULL. */
void recorder_fill(struct reservation *reservation, struct frame *frame);

/* Whether all that it was given has been written or skipped. If not, it hurries. */
bool recorder_is_idle(struct recorder *recorder);

/* What has gone wrong, as a sentence with the count of skipped frames; or NULL if that is no news.
 * Unless `is_final`, a count that only grows is news once in ten seconds. The caller frees it. */
char *recorder_take_notice(struct recorder *recorder, bool is_final);

/* Of the whole run, on this server and on earlier ones. Queued frames are in neither count. */
struct recorder_counts {
    int64_t written, skipped;
};

struct recorder_counts recorder_count(struct recorder *recorder);
