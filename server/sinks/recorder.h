/* Writes a stream's frames and curves to a folder, in the format of docs/runs.md. It has a thread
 * of its own, so any thread may call these, and only recorder_open() waits for the disk. When the
 * disk is full or too slow, frames are skipped and counted. */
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

/* Returns at once, and the waker is not called again. What is queued is still written, as are the
 * curves as they are now. Accepts NULL. The caller must not hold a lock that the waker takes. */
void recorder_close(struct recorder *recorder);

/* Before the process ends: waits for closed recorders, for as long as they make progress. */
void recorders_finish(void);

/* The step after the last one that the folder had, or 0. */
int64_t recorder_first_step(struct recorder *recorder);

/* Asks for room in the queue for a frame that may still be on the GPU. If there is none, the frame
 * counts as skipped. Otherwise recorder_add() must follow, in the same order. Takes over
 * `settings`, which is {"params": {...}, "view": {...}}. */
bool recorder_reserve(struct recorder *recorder, const struct frame *frame, json_t *settings);

/* Takes a reference to that frame, now on the host. NULL says that it was lost. */
void recorder_add(struct recorder *recorder, struct frame *frame);

/* For frames that were lost on their way here. */
void recorder_note_skipped(struct recorder *recorder, int64_t count);

/* Whether all that it was given has been written or skipped. If not, it hurries. */
bool recorder_is_idle(struct recorder *recorder);

/* What has gone wrong, as a sentence with the count of skipped frames; or NULL if that is no news.
 * Unless `is_final`, a count that only grows is news once in ten seconds. The caller frees it. */
char *recorder_take_notice(struct recorder *recorder, bool is_final);

/* {"frames": how many it has written, "skipped": how many it has not} */
json_t *recorder_report(struct recorder *recorder);
