/* The parts of a stream that deal with its curves and its recording. For the stream's own files. */
#pragma once

#include "data/array.h"
#include "graph/journal.h"
#include "sinks/recorder.h"

struct stream;

/* The stream's lock guards it. */
struct curves_state {
    int told_count;   /* to viewers */
    struct kept kept; /* those of a run that has ended */
};

/* The stream's lock guards it, and is taken before the recorder's. */
struct recording_status {
    struct recorder *recorder; /* or NULL */
    json_t *notice;            /* about the frames that it skipped, or NULL */
    bool is_awaited;           /* by the program */
    bool has_pipe;             /* which brings its frames to stream_record_piped() */
    int64_t frame_count;       /* where no program numbers them */

    /* For the render thread, where no program feeds the stream. */
    struct frame *pending; /* waits for the GPU */
    struct reservation *pending_place;
    double last_time;    /* of the source's frame that was offered last */
    uint64_t last_image; /* or else the version of the output that was */
};

/* stream_curves.c, with the lock held unless it says otherwise. */

/* For a new run. */
void stream_clear_curves(struct stream *stream);

/* On the render thread: shows the curves that the chain's passes bring. */
void stream_share_curves(struct stream *stream);

/* Tells viewers if their number has changed. */
void stream_announce_curves(struct stream *stream);

/* Without the lock, when a run ends: puts them in the journal. */
void stream_keep_curves(struct stream *stream);

/* After a crash: the reverse. `place` is [offset, size] in the journal, or NULL. */
void stream_restore_curves(struct stream *stream, const json_t *place);

/* stream_record.c, without the lock unless it says otherwise. */

/* Takes over `recorder`, which may be NULL. */
void stream_start_recording(struct stream *stream, struct recorder *recorder);
void stream_stop_recording(struct stream *stream);

/* For a resumed run, which goes on without its recording. */
void stream_note_unrecorded(struct stream *stream, const struct error *cause);

/* With the lock held: whether frames must be rendered for the recorder, watched or not. */
bool stream_records_turns(const struct stream *stream);

/* On the render thread, for a turn that has rendered: before gpu_wait(), and after it. */
void stream_queue_record(struct stream *stream);
void stream_finish_record(struct stream *stream, bool has_succeeded);

/* On the thread of a pipe that is the stream's source: a frame_listener. */
void stream_record_piped(void *stream, struct frame *frame);

/* With the lock held: adds "recording" to a `stats` message, and its notice to `notices`. */
void stream_report_recording(const struct stream *stream, json_t *stats, json_t *notices);
