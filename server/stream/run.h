/* A run is one program's use of a stream, from when it connects until it leaves. The stream and
 * its last frame outlast it. Any thread may call these. */
#pragma once

#include "data/frame.h"
#include "stream/engine.h"

struct wire_event;

/* What the pointer's coordinates refer to. All zeros before the first frame. */
struct pointer_space {
    struct shape shown; /* the image under the pointer */
    /* The image that was sliced from the program's array, before any pass. Zeros if there is none.
     */
    struct shape sliced;
    struct slice slice;
    struct tiling tiles;
};

/* Called on any thread with the stream locked, so they only take note, and call no stream. */
struct run_listener {
    void (*values_changed)(void *context);
    /* For each update of the pointer, which is in pixels of the shown image. */
    void (*pointer_moved)(void *context, const double at[2], bool is_pressed,
                          const struct pointer_space *space);
    /* NULL unless the program captures all input: see run_capture(). */
    void (*captured)(void *context, const struct wire_event *event,
                     const struct pointer_space *space);
    /* A notice or an error that the stream has logged. */
    void (*notice)(void *context, const char *text);
    void *context;
};

struct run_plan {
    const char *name;     /* as typed */
    const json_t *passes; /* an array of what --then takes, or NULL */
    const json_t *saved;  /* run_save() of this run on an earlier server; NULL for a new run */
    const char *record;   /* the folder to record to, or NULL */
    const char *id;       /* that the program gives this run on every server; or NULL */
    struct pass *(*create_source)(void);
    struct run_listener listener;
};

/* Takes over the stream of that name if its program has ended, and otherwise makes one. The passes
 * open in the background: see stream_await_load(). A new run starts unpaused, with nothing that an
 * earlier program declared or set, and with what viewers changed. */
struct stream *run_begin(struct engine *engine, const struct run_plan *plan, struct error *error);

/* The listener is not called after this, and the caller may no longer use the stream. */
void run_end(struct stream *stream);

/* What `create_source` made, for this run or an earlier one. */
struct pass *run_source(struct stream *stream);

/* Adds or replaces a parameter, described as in the `stream` message. A value from an earlier run
 * stays only if a viewer set it and the default is the same; `*is_inherited` then tells so. */
bool run_declare(struct stream *stream, const json_t *description, bool *is_inherited,
                 struct error *error);

/* The same rule for what a program gives with its first frame, such as display.range. `given` is
 * JSON's null if it gave none. Returns whether a viewer's value from an earlier run stays. */
bool run_inherit(struct stream *stream, const char *name, const json_t *given);

/* Call it just before the source gets this run's first frame. Until then the stream is waiting. */
void run_note_first_frame(struct stream *stream);

/* As stream_set(), but the values end with the run. */
bool run_set(struct stream *stream, const json_t *params, struct error *error);

/* From now on the program pauses by itself, so every frame that it sends is shown. */
void run_obey_pause(struct stream *stream);

struct run_state {
    bool is_paused;
    uint32_t steps; /* how often time.step was pressed in this run */
    uint32_t revision;
};

struct run_state run_state(struct stream *stream);

/* A parameter's number, 0 or 1 for a switch, the index of a choice, or how often a button was
 * pressed in this run. 0 for an unknown name. */
double run_number(struct stream *stream, const char *name);

/* A parameter's value as viewers have it, which the caller owns. NULL for an unknown name. */
json_t *run_value(struct stream *stream, const char *name);

/* What was set, for run_begin() on another server. The caller owns it. */
json_t *run_save(struct stream *stream);

/* Copies the last frame, which is in host memory, to where it outlasts a crash. Call it before
 * run_end(). Returns that copy of `packed`, which can take its place, or NULL after logging why
 * not.
 */
struct blob *run_keep_frame(struct stream *stream, const struct blob *packed);

/* Makes a source that holds a kept frame, or returns NULL. It takes its own reference to `packed`.
 * That is NULL for a run that had curves and no frame, whose source then has none. */
typedef struct pass *run_restorer(struct blob *packed);

/* After a crash, brings back the streams that were POSTed, and those of runs that had ended. */
void engine_restore(struct engine *engine, run_restorer *restore);
