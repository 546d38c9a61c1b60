/* The engine holds the streams, and runs the render thread and the loaders. Any thread may call it.
 */
#pragma once

#include "data/pass.h"
#include "encode/video.h"
#include "stream/stream.h"

enum { ENGINE_DEFAULT_MAX_STREAMS = 256, ENGINE_DEFAULT_MAX_PASSES = 64 };

struct engine_options {
    struct gpu_options gpu;
    struct video_options video;
    double fps;                   /* the frame cap; 0 for none */
    int width, height;            /* fix the picture's size, unless 0 */
    size_t history_memory;        /* bytes per stream; 0 for the back end's default */
    const char *record;           /* a folder for the first stream that is published or POSTed */
    int max_streams, max_passes;  /* 0 for the defaults */
    int64_t longest_healthy_turn; /* 0 for any */
    /* Each request for a frame renders exactly the next one, 1/fps after the last. */
    bool is_offline;
    double start_time;    /* in seconds */
    struct waker on_stop; /* if set, called on the render thread just before the GPU is closed */
};

struct stream_plan {
    const char *name;
    const json_t *entries;     /* its passes, as in a scene */
    const json_t *assignments; /* first values, as for controls_assign(); may be NULL */
    const char *record;        /* the folder to record to, or NULL */
    bool is_lazy;              /* not even a first frame is rendered until someone asks */
};

struct engine;

/* Opens the GPU, and starts the threads. */
struct engine *engine_create(const struct engine_options *options, struct error *error);

/* Requests that are outstanding are answered first. */
void engine_destroy(struct engine *engine);

/* The stream's passes are opened in the background, and failures are logged. A name that is taken
 * gets a number. The result is no reference, so it is good only until the stream can be removed. */
struct stream *engine_add(struct engine *engine, const struct stream_plan *plan,
                          struct error *error);

/* For the calls of gpu.h that any thread may make. */
struct gpu *engine_gpu(const struct engine *engine);

/* Tells the render thread that a pass has news. */
struct waker engine_waker(struct engine *engine);

/* A reference to the stream of that name, or else of that label. NULL if there is none. */
struct stream *engine_open(struct engine *engine, const char *name);

/* References to all, in the order of their making, and then NULL. */
struct stream **engine_list(struct engine *engine);
void stream_list_free(struct stream **streams);

/* Fails with ERROR_CONFLICT while a program is connected to it. */
bool engine_remove(struct engine *engine, const char *name, struct error *error);

/* Calls `run` on the render thread, between two frames, and waits for it. False, with no call, once
 * the engine has stopped. Workers are served until they have all finished. */
bool engine_call(struct engine *engine, void (*run)(void *context), void *context);

/* False while one frame has been rendering for too long. */
bool engine_is_healthy(struct engine *engine);

/* Decodes an image file on a worker, and shows it on the stream `name`, which is made if need be.
 * Answers with the stream's summary once the frame is stored. Takes a reference to `file`. */
void engine_post(struct engine *engine, const char *name, struct blob *file, struct reply reply);
