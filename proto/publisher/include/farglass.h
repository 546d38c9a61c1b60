/* Shows a program's images and points in a browser, through a Farglass server.
 *
 *     farglass_stream *view = farglass_open("sim", NULL);
 *     farglass_image image = {.data = field, .width = w, .height = h, .format = FARGLASS_R32F};
 *     farglass_show(view, &image);
 *     farglass_close(view);
 *
 * Any thread may make any call, though none beside farglass_close() on the same stream. Every call
 * accepts the NULL that a failed call returned. Losing the server is no error: the stream waits for
 * another, and sends it the last frame. In a forked child, the parent's streams do nothing. */
#ifndef FARGLASS_H
#define FARGLASS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef enum farglass_status {
    FARGLASS_OK,
    FARGLASS_ERROR_ARGUMENT,
    FARGLASS_ERROR_MEMORY,
    FARGLASS_ERROR_CUDA,
    FARGLASS_ERROR_SERVER, /* it could not be started, or it refused */
} farglass_status;

/* Why this thread's last failed call failed, as a sentence. */
const char *farglass_error(void);

/* Streams */

typedef struct farglass_stream farglass_stream;

typedef struct farglass_options {
    const char *const *then; /* passes, as for --then, ending in NULL */
    bool all_ranks;          /* every rank publishes, as NAME-RANK; otherwise only the first does */
    bool quiet;              /* print no address */
} farglass_options;

/* Joins this user's server, or starts one, and prints the page's address to standard error. With
 * FARGLASS_SOCKET set it starts none: it waits 3 s for that server, then goes on looking in the
 * background. `options` may be NULL. Returns NULL on failure. */
farglass_stream *farglass_open(const char *name, const farglass_options *options);

/* Delivers the last frame, which stays on show, and frees the stream and its parameters. Call it
 * before cudaDeviceReset(). A program that exits without it still delivers its last frame. */
void farglass_close(farglass_stream *stream);

/* Waits until the server has the last frame. False if there is no server, or it is not answering.
 */
bool farglass_flush(farglass_stream *stream);

/* The page's address, or NULL until a server has been reached. It lasts as long as the stream. */
const char *farglass_url(farglass_stream *stream);

/* Whether anyone is watching. */
bool farglass_wanted(farglass_stream *stream);

/* Blocks until a signal arrives. */
void farglass_wait(farglass_stream *stream);

/* Frames
 *
 * Data may be in host or device memory, and is copied. Host memory may be overwritten as soon as
 * the call returns. Device memory is copied on `cuda_stream`, with no wait: after the work that is
 * queued there, and before what is queued next. */

typedef enum farglass_format {
    FARGLASS_R8 = 1,
    FARGLASS_RG8,
    FARGLASS_RGB8,
    FARGLASS_RGBA8,
    FARGLASS_R16,
    FARGLASS_RG16,
    FARGLASS_RGB16,
    FARGLASS_RGBA16,
    FARGLASS_R16F,
    FARGLASS_RG16F,
    FARGLASS_RGB16F,
    FARGLASS_RGBA16F,
    FARGLASS_R32F,
    FARGLASS_RG32F,
    FARGLASS_RGB32F,
    FARGLASS_RGBA32F,
    FARGLASS_BGR8,
    FARGLASS_BGRA8,
    /* Named after the top left 2x2 pixels. */
    FARGLASS_BAYER_RGGB8,
    FARGLASS_BAYER_BGGR8,
    FARGLASS_BAYER_GRBG8,
    FARGLASS_BAYER_GBRG8,
    FARGLASS_BAYER_RGGB16,
    FARGLASS_BAYER_BGGR16,
    FARGLASS_BAYER_GRBG16,
    FARGLASS_BAYER_GBRG16,
} farglass_format;

typedef struct farglass_image {
    const void *data; /* the top row first */
    int width, height;
    size_t pitch; /* bytes from one row to the next; 0 for no padding */
    farglass_format format;
    void *cuda_stream; /* a cudaStream_t or CUstream */
    int bits;          /* how many low bits are in use; 0 for all */
    double range[2];   /* the values of black and white; two zeros to have them found */
} farglass_image;

/* Returns 0, or a farglass_status. */
int farglass_show(farglass_stream *stream, const farglass_image *image);

typedef enum farglass_type {
    FARGLASS_UINT8,
    FARGLASS_UINT16,
    FARGLASS_UINT32,
    FARGLASS_UINT64,
    FARGLASS_INT8,
    FARGLASS_INT16,
    FARGLASS_INT32,
    FARGLASS_INT64,
    FARGLASS_FLOAT16,
    FARGLASS_BFLOAT16,
    FARGLASS_FLOAT32,
    FARGLASS_FLOAT64,
    FARGLASS_BOOL,
} farglass_type;

typedef enum farglass_memory {
    FARGLASS_MEMORY_DETECT,
    FARGLASS_MEMORY_HOST,
    FARGLASS_MEMORY_DEVICE,
} farglass_memory;

typedef struct farglass_array {
    const void *data; /* the element at index 0 of every axis */
    farglass_type type;
    int rank;
    int64_t shape[4];
    int64_t strides[4]; /* in bytes; they may be negative or zero */
    bool has_strides;   /* if not, the array is contiguous in C order */
    bool is_swapped;    /* big-endian */
    farglass_memory memory;
    void *cuda_stream;
} farglass_array;

/* How to read an array as an image. Zeros ask for the defaults. */
typedef struct farglass_look {
    /* A letter for each axis, such as "CHW" or "NHWC". By default three axes are HWC if the last is
     * at most 4, else CHW if the first is, else a batch. Batches are tiled into a grid. */
    const char *layout;
    const char *format; /* as for --raw, such as "bgr24" or "bayer_rggb16le" */
    int bits;
    double range[2];
} farglass_look;

/* `look` may be NULL. */
int farglass_show_array(farglass_stream *stream, const farglass_array *array,
                        const farglass_look *look);

/* `xyz` is N x 3. `colour` is NULL, N values, or N x 3 or N x 4 colours: 0..1 as floats, 0..65535
 * as uint16, else 0..255. Both are in the same kind of memory, and `xyz` gives the CUDA stream. */
int farglass_points(farglass_stream *stream, const farglass_array *xyz,
                    const farglass_array *colour);

/* For bindings whose allocator knows nothing of `cuda_stream`: frames count from 1, and device
 * memory must stay allocated until `copied` has reached its frame's number. */
typedef struct farglass_progress {
    uint64_t shown, copied;
} farglass_progress;

farglass_progress farglass_get_progress(farglass_stream *stream);

/* Controls */

typedef enum farglass_control {
    FARGLASS_SLIDER,
    FARGLASS_INTEGER,
    FARGLASS_SWITCH,
    FARGLASS_CHOICE,
    FARGLASS_BUTTON,
} farglass_control;

typedef struct farglass_param_options {
    farglass_control control;
    double min, max;            /* infinite ones, or two zeros, limit nothing */
    const char *const *options; /* a choice's names, ending in NULL */
    const char *label;
} farglass_param_options;

typedef struct farglass_parameter farglass_parameter;

/* Adds a control to the page; a stream has up to 256. If the server knows the name from an earlier
 * run, the value is as it was left. `options` may be NULL. Returns NULL on failure. */
farglass_parameter *farglass_param(farglass_stream *stream, const char *name, double initial,
                                   const farglass_param_options *options);

/* A number; 0 or 1 for a switch; the index of a choice. A button gives 1 once for each press. */
double farglass_value(farglass_parameter *parameter);

/* Sets any parameters, all or nothing, from a JSON object: "{\"display.colormap\": \"magma\"}". */
int farglass_set(farglass_stream *stream, const char *json);

typedef enum farglass_event_type { FARGLASS_MOVE, FARGLASS_DOWN, FARGLASS_UP } farglass_event_type;

typedef struct farglass_event {
    farglass_event_type type;
    bool pressed;
    float x, y; /* in pixels of the data, from its top left */
} farglass_event;

/* Takes up to `capacity` pointer events, oldest first, and returns how many. A stream keeps the
 * newest 4,096. */
int farglass_events(farglass_stream *stream, farglass_event *events, int capacity);

/* Whether the viewer has paused. For a program that never asks, pausing holds the picture. */
bool farglass_paused(farglass_stream *stream);

/* Blocks while the viewer has paused, but returns once for each single step asked for. */
void farglass_step(farglass_stream *stream);

/* The same, but returns false after `milliseconds`. */
bool farglass_step_within(farglass_stream *stream, int milliseconds);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
