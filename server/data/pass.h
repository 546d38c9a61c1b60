/* A pass is one step from data to picture: a file, a camera, the slicer, a shader, a kernel, a
 * filter. A stream runs a chain of them.
 *
 * A source brings frames with read(), and the others fill images with run(). For each picture the
 * chain first goes through all passes with fit_params(), is_ready() and read(), which queue no work
 * and are cheap. It then knows what each pass will get, and calls run() where anything has changed.
 *
 * An implementation puts a `struct pass` first in its own struct. It is opened on a loader thread,
 * which may read files and compile but touches no image; the rest is on the render thread. */
#pragma once

#include "base/param.h"
#include "data/kind.h"
#include "gpu/image.h"

enum { PASS_MAX_INPUTS = 16, PASS_MAX_OUTPUTS = 8, KEY_COUNT = 256 };

/* Wakes the render thread, from any thread. */
struct waker {
    void (*wake)(void *context);
    void *context;
};

static inline void waker_wake(struct waker waker)
{
    waker.wake(waker.context);
}

/* Hears of the files that a pass is made from, so that it is opened anew when one changes. */
struct watcher {
    void (*watch)(void *context, const char *path); /* may be NULL */
    void *context;
};

/* Call it before reading any file but spec->path, whether or not that file exists. */
static inline void watcher_add(struct watcher watcher, const char *path)
{
    if (watcher.watch)
        watcher.watch(watcher.context, path);
}

struct frame;

/* Gets every frame of a live pipe, on the pipe's thread, before read() can. It may change the
 * frame's step, and take a reference. */
struct frame_listener {
    void (*take)(void *context, struct frame *frame); /* may be NULL */
    void *context;
};

/* What to open. The pass copies what it keeps. */
struct pass_spec {
    struct gpu *gpu;
    const char *path;   /* a file, or a built-in's name */
    const char *code;   /* if not NULL, the text to use; `path` then only names it in errors */
    const char *common; /* text that goes before a shader's own, or NULL */
    const char *common_path;
    const json_t *entry; /* the pass's object in its scene, or NULL */
    const char *raw;     /* WxH:FORMAT, for raw frames */
    int stride, bits;    /* of raw frames; 0 if not given */
    bool is_offline;     /* no frame may be dropped: run() waits for the next one */
    struct waker waker;  /* for a pass whose data arrives by itself */
    struct watcher watcher;
    struct frame_listener listener;
};

/* What a pass depends on, beside its inputs and parameters. It runs only when one has changed. */
enum pass_uses {
    USES_TIME = 1, /* or anything else that moves with each frame, such as its own last output */
    USES_POINTER = 2,
    USES_KEYS = 4,
    USES_VIEW = 8, /* the view's size, other than through `shape` */
};

/* The clock and the viewers' input, the same for all passes of a frame. */
struct moment {
    double time, delta; /* seconds */
    int index;          /* counts frames; 0 means that passes with a memory start afresh */
    double seen_at;     /* when a picture last went to a viewer or a snapshot, since 1970; or 0 */
    bool is_advancing;  /* false when a paused frame is drawn again */
    /* In pixels of the data, from its top left. The drag is the current one, or else the last. */
    float pointer[2], drag_start[2], drag_end[2];
    bool has_pointer, has_pressed, is_pressed, was_just_pressed;
    /* By JavaScript key code. */
    bool key_down[KEY_COUNT], key_just_pressed[KEY_COUNT], key_toggled[KEY_COUNT];
};

struct annotations;
struct array;
struct curves;

/* When a stored frame was made. */
struct frame_stamp {
    int64_t step;
    double time; /* in seconds since 1970 */
};

struct pass_run {
    struct gpu *gpu;
    const struct moment *moment;
    const struct value *values; /* in the order of the pass's params */
    /* In the order of the pass's inputs. NULL where nothing is bound. Feedback reads as
     * zeros at first. */
    struct image *inputs[PASS_MAX_INPUTS];
    /* What the first output should be, unless the pass knows better: four channels with the size
     * and type of the first input, or else rgba8 at the view's size; then `format` is applied. */
    struct shape shape;
    int view_width, view_height;
    /* Slots for image_reserve(), in the order of the pass's outputs. */
    struct image **outputs;
    unsigned wanted_outputs; /* a bit for each that anything reads; the first always is */
    /* For a pass that takes an array or geometry, and for one that has read() as well as run(). It
     * stays valid until finish(). */
    struct frame *frame;
    int64_t stored_index; /* for a source with count_stored(): the frame to bring, or -1 for the
                             newest */
    /* For parameters that come and go with the data: the values that were set, by their full names,
     * and what the chain puts before those of this pass's names that have no dot. */
    const json_t *named;
    const char *prefix;
    bool may_draft; /* see `is_draft` */
};

struct pass;

/* What a pass may bring. The chain puts the built-ins that make a picture of each after it. */
enum pass_gives {
    GIVES_ARRAY = 1,
    GIVES_GEOMETRY = 2,
    GIVES_BAYER = 4,  /* an array that may be a mosaic, or an image that is one */
    GIVES_LAYERS = 8, /* nothing but layers, so the pass that draws them takes the source's name */
};

struct pass_ops {
    /* Queues the work, and sets each output's meaning. Failing with ERROR_UNAVAILABLE says that no
     * data has come yet. */
    bool (*run)(struct pass *pass, const struct pass_run *run, struct error *error);
    /* Optional: whether data has arrived that read() or run() has not taken. */
    bool (*has_news)(struct pass *pass);
    /* Optional: called after the gpu_wait() that follows a run(). */
    void (*finish)(struct pass *pass);
    /* Frees the implementation's own members. */
    void (*close)(struct pass *pass);

    /* For a source: returns a reference to its newest frame. It is called at first, when there is
     * news, and when a value or anything that the pass uses has changed. It fails as run() does. */
    struct frame *(*read)(struct pass *pass, const struct pass_run *run, struct error *error);
    /* Optional: suits `params`, a fresh copy of the pass's own, to run->frame: their limits,
     * defaults and options, and which are hidden. Here alone run->values are as they were set, and
     * not yet clamped to those limits. Options are copied. */
    void (*fit_params)(struct pass *pass, const struct pass_run *run, struct param *params);
    /* Optional: false while a worker fetches what read() or run() needs. The stream keeps its last
     * picture and these values, and asks again after the waker. If the worker failed, it is true,
     * and read() or run() tells why. */
    bool (*is_ready)(struct pass *pass, const struct pass_run *run);
    /* Optional, on a loader ten times a second, perhaps during run(), and never offline: looks at
     * the files that the pass follows. True means that it must be opened anew. */
    bool (*poll)(struct pass *pass);
    /* Optional, after run(): queues a copy to the host of the data that it computed and drew. */
    bool (*download)(struct pass *pass, struct array *array, struct error *error);
    /* Optional, after run(): adds what it drew at that pixel to a probe's answer. */
    bool (*probe)(struct pass *pass, const struct frame *frame, int x, int y, json_t *answer,
                  struct error *error);
    /* Optional: frees the memory on the GPU that the next run() can do without. */
    void (*trim)(struct pass *pass);
    /* Optional, for an adapter: the frame that later adapters get in place of the source's, or
     * NULL. */
    struct frame *(*derive)(struct pass *pass);
    /* For a pass with layers, on any thread: whether a name could be that of one's parameter. */
    bool (*find_layer_param)(const char *name, struct param *param);
    /* Optional: adds to a `stats` message, after gpu_wait(). */
    void (*report)(struct pass *pass, json_t *stats);
    /* Optional: adds what viewers must get together with each picture, after gpu_wait(). */
    void (*annotate)(struct pass *pass, struct annotations *annotations);

    /* For a source that has stored frames of its own, which then take the place of history's. The
     * count may grow. Both are quick. */
    int64_t (*count_stored)(struct pass *pass);
    struct frame_stamp (*stamp)(struct pass *pass, int64_t index);
};

struct pass {
    const struct pass_ops *ops;
    /* A name with a dot, such as "camera.yaw", belongs to the stream and is shared between passes.
     */
    struct param_list params;
    /* Those of the present data's layers, under their full names. For the render thread. */
    struct param_list layer_params;
    bool has_new_params;  /* those or its defaults have changed. After run(), it is fitted again */
    enum data_kind takes; /* unless it is DATA_IMAGE, the pass gets run->frame, and has no inputs */
    unsigned gives;
    /* In a chain, the first input is the previous pass. */
    char inputs[PASS_MAX_INPUTS][NAME_SIZE];
    int input_count;
    /* Names of the second and later outputs, ending in NULL. A scene says "mesh.depth". */
    const char *const *extra_outputs;
    struct shape format; /* the channels and type that it declares; no channels for none */
    unsigned uses;
    bool is_live;      /* its data arrives by itself, as a pipe's does, so a viewer may pause it */
    bool has_feedback; /* of its own, apart from its inputs */
    bool is_gl;        /* its work is GL's, not a kernel's */
    /* Where `may_draft`, run() may save time by drawing coarsely, and then sets this. Once the
     * picture has rested, the pass is run again and again until it has refined it. */
    bool is_draft;
    /* For its stream to show, or NULL: a recording's curves, and that of the 1-D array in run(). */
    struct curves *recorded_curves, *array_curve;
    /* Defaults for any of the stream's parameters, by name; or NULL. The unfit are ignored. */
    json_t *suggested_values;
    json_t *notices; /* array of sentences for the user: fallbacks, and things ignored */
};

/* Every kind of pass has a function of this type. */
typedef struct pass *pass_opener(const struct pass_spec *spec, struct error *error);

/* Allocates an implementation's zeroed struct of `size` bytes. */
void *pass_create(const struct pass_ops *ops, size_t size);

/* Accepts NULL, and a pass that is half opened. May run on the loader thread if it never ran. */
void pass_close(struct pass *pass);

bool pass_add_input(struct pass *pass, const char *name, struct error *error);

bool notices_contain(const json_t *notices, const json_t *notice);

/* While opening, or on the render thread, where a pass may also clear its notices. A stream logs
 * the notices, and shows them in the page. One that the pass has already is not added again. */
void pass_add_notice(struct pass *pass, const char *format, ...) PRINTF_LIKE(2);

/* For a pass that reads `input` as a plane or a texture: adds a notice of what that loses. Accepts
 * NULL. */
void pass_note_narrowing(struct pass *pass, const char *name, const struct image *input);
