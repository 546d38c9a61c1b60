/* Shows a program's images, 3-D data and curves in a browser, through a Farglass server.
 *
 *     farglass_stream *view = farglass_open("sim", NULL);
 *     farglass_image image = {.data = field, .width = w, .height = h, .format = FARGLASS_R32F};
 *     farglass_show(view, &image);
 *     farglass_close(view);
 *
 * Any thread may make any call, though none beside farglass_close() on the same stream. Every call
 * accepts the NULL that a failed call returned. Losing the server is no error: the stream waits for
 * another, and sends it the last frame, the layers and the curves. In a forked child, the parent's
 * streams do nothing. */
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
    bool capture;            /* all of a viewer's input goes to the program, and none to the page */
    const char *record;      /* a folder to record the run in, or NULL */
} farglass_options;

/* The structures in this header have grown since the first release. A program that was compiled
 * before then calls the old name, which fails and says to recompile it. */
#define farglass_open farglass_open_v2

/* Joins this user's server, or starts one unless FARGLASS_SOCKET is set, and prints the page's
 * address to standard error: with its token, if that is a terminal. It waits up to 3 s for a server
 * that is absent or does not answer, and then goes on looking in the background.
 *
 * `name` is up to 64 characters of UTF-8. `options` may be NULL. Returns NULL on failure. */
farglass_stream *farglass_open(const char *name, const farglass_options *options);

/* Delivers the last frame, which stays on show, and frees the stream and its parameters. Call it
 * before cudaDeviceReset(). A program that exits without it still delivers its last frame. */
void farglass_close(farglass_stream *stream);

/* Waits until the server has the last frame, which it then keeps in its history, and all samples.
 * False if there is no server, or it is not answering. */
bool farglass_flush(farglass_stream *stream);

/* The page's address, or NULL until a server has been reached. It lasts as long as the stream. */
const char *farglass_url(farglass_stream *stream);

/* Writes the address of this user's server, ending in "#token=...", for a program that controls it
 * over HTTP. 1,024 bytes are enough. It starts no server. */
int farglass_find_server(char *url, size_t size);

/* Whether anyone is watching, or the run is being recorded. */
bool farglass_wanted(farglass_stream *stream);

/* Blocks until a signal arrives. */
void farglass_wait(farglass_stream *stream);

/* Frames
 *
 * Data may be in host or device memory, and is copied. Host memory may be overwritten as soon as
 * the call returns. Device memory is copied on `cuda_stream`, with no wait: after the work that is
 * queued there, and before what is queued next. The arrays of one call may lie on the host and on
 * one GPU. Those that name no `cuda_stream` take that of the first array on the GPU.
 *
 * A frame's step is what `step` points to, between -2^51 and 2^51. Where that is NULL, the stream
 * counts: it goes on to the next step whenever a picture, layer or curve is given a second time. */

typedef struct farglass_extras farglass_extras;

typedef enum farglass_origin { FARGLASS_ORIGIN_UPPER, FARGLASS_ORIGIN_LOWER } farglass_origin;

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
    const void *data;
    int width, height;
    size_t pitch; /* bytes from one row to the next; 0 for no padding */
    farglass_format format;
    void *cuda_stream;      /* a cudaStream_t or CUstream */
    int bits;               /* how many low bits are in use; 0 for all */
    double range[2];        /* the values of black and white; two zeros to have them found */
    farglass_origin origin; /* LOWER if the bottom row comes first, as from glReadPixels() */
    bool opaque;            /* its alpha means nothing */
    const farglass_extras *extras;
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
    FARGLASS_COMPLEX64, /* two floats: the real part, then the imaginary one */
    FARGLASS_COMPLEX128,
    /* Named as in PyTorch and ml_dtypes. */
    FARGLASS_FLOAT8_E4M3FN,
    FARGLASS_FLOAT8_E5M2,
    FARGLASS_FLOAT8_E4M3FNUZ,
    FARGLASS_FLOAT8_E5M2FNUZ,
    FARGLASS_FLOAT8_E8M0FNU,
} farglass_type;

typedef enum farglass_memory {
    FARGLASS_MEMORY_DETECT,
    FARGLASS_MEMORY_HOST,
    FARGLASS_MEMORY_DEVICE,
} farglass_memory;

enum { FARGLASS_MAX_AXES = 8 };

typedef struct farglass_array {
    const void *data; /* the element at index 0 of every axis */
    farglass_type type;
    int rank;
    int64_t shape[FARGLASS_MAX_AXES];
    int64_t strides[FARGLASS_MAX_AXES]; /* in bytes; they may be negative or zero */
    bool has_strides;                   /* if not, the array is contiguous in C order */
    bool is_swapped;                    /* big-endian */
    farglass_memory memory;
    void *cuda_stream;
} farglass_array;

/* How to read an array as a picture. Zeros ask for the defaults. */
typedef struct farglass_look {
    /* A letter for each axis, such as "CHW" or "TZHW": H and W, C for channels, N for a batch, Z
     * or D for depth, T for time, and any other for a plain axis. By default it is guessed. */
    const char *layout;
    /* As for --raw, such as "bgr24" or "bayer_rggb16le". A YUV or MIPI frame is an array of its
     * rows, with the planes one under the other: "nv12" is H * 3 / 2 by W bytes. */
    const char *format;
    int bits;        /* how many low bits are in use */
    double range[2]; /* the values of black and white */
    /* The size of a sample: one number for all spatial axes, two for H and W, or three for Z, H and
     * W. They come in the order of the array's axes. */
    double spacing[3];
    const char *unit;       /* of the spacing; up to 15 bytes of UTF-8 */
    farglass_origin origin; /* where row 0 is drawn */
    const char *missing;    /* the value that stands for no data, as text, such as "-9999" */
    const farglass_extras *extras;
} farglass_look;

/* `look` may be NULL. An array of one axis is shown as a curve. */
int farglass_show_array(farglass_stream *stream, const farglass_array *array,
                        const farglass_look *look);

typedef struct farglass_pose farglass_pose;

typedef struct farglass_label_name {
    int64_t label;
    const char *name;
} farglass_label_name;

/* What belongs to one picture. Any member may be NULL. Texts are UTF-8, of up to 4,096 bytes. */
struct farglass_extras {
    const int64_t *step;

    const farglass_pose *camera; /* that it was rendered with */
    const farglass_array *depth; /* H x W, along that camera's z axis */

    /* A class for each pixel, in the picture's shape without its channels; or H x W, for every
     * picture of a batch. */
    const farglass_array *labels;
    const farglass_label_name *names; /* up to 65,536, ending in one whose name is NULL */

    /* Up to 100,000 of each, in pixels of the data. */
    const farglass_array *boxes;  /* K x 4: left, top, right and bottom */
    const char *const *box_names; /* K, ending in NULL */
    const farglass_array *marks;  /* K x 2: x and y */
    /* For a batch: how many of them each picture has, ending in -1. Without these, every picture
     * gets them all. */
    const int *box_counts, *mark_counts;

    const char *caption;
    const char *const *captions; /* or one for each picture of a batch, ending in NULL */
};

/* Layers
 *
 * A stream's layers lie in one 3-D world, under one camera. Each call replaces the layer of its
 * name, and leaves the others and the picture. An empty array removes it. A stream has up to 64. */

/* Zeros ask for the defaults, and so does NULL in place of the whole. */
typedef struct farglass_layer {
    /* Up to 64 of A-Z a-z 0-9 _ -. By default it is "points", "mesh", "lines" or "volume". */
    const char *name;
    const int64_t *step;

    /* For N vertices: N values, or N x 3 or N x 4 colours, or a single colour. Colours are 0..1 as
     * floats, 0..65535 as uint16, else 0..255. Lines take them for each segment or for each end. */
    const farglass_array *colour;

    /* For a volume, in the order of its axes: Z, Y, X. */
    double spacing[3];
    double origin[3]; /* the centre of the first voxel */
    double range[2];  /* of its values */
} farglass_layer;

/* `xyz` and `vertices` are N x 3, `faces` is M x 3 indices, `segments` is N x 2 x 3, and `density`
 * is Z x Y x X. */
int farglass_show_points(farglass_stream *stream, const farglass_array *xyz,
                         const farglass_layer *layer);
int farglass_show_mesh(farglass_stream *stream, const farglass_array *vertices,
                       const farglass_array *faces, const farglass_layer *layer);
int farglass_show_lines(farglass_stream *stream, const farglass_array *segments,
                        const farglass_layer *layer);
int farglass_show_volume(farglass_stream *stream, const farglass_array *density,
                         const farglass_layer *layer);

/* Short for farglass_show_points() with only a colour, which may be NULL. */
int farglass_points(farglass_stream *stream, const farglass_array *xyz,
                    const farglass_array *colour);

/* Does nothing if there is no such layer. */
int farglass_remove(farglass_stream *stream, const char *name);

/* Curves */

typedef struct farglass_sample {
    const char *name; /* of its curve: 1 to 255 bytes of UTF-8. A stream has up to 4,096 */
    double value;
    /* Or, if `data` is not NULL, one real element in host memory or on any GPU. */
    const void *data;
    farglass_type type;
    void *cuda_stream;
} farglass_sample;

/* Adds each sample to its curve, or none if it fails. It never waits for the GPU. */
int farglass_plot(farglass_stream *stream, const farglass_sample *samples, int count,
                  const int64_t *step);

/* For bindings whose allocator knows nothing of `cuda_stream`: device memory must stay allocated
 * until `copied` has reached what `shown` was after the call that gave it. */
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

/* Adds a control to the page; a stream has up to 256. A value that a viewer set in an earlier run
 * stays if `initial` is as it was then, and a line on standard error says so. `options` may be
 * NULL. Returns NULL on failure. */
farglass_parameter *farglass_param(farglass_stream *stream, const char *name, double initial,
                                   const farglass_param_options *options);

/* A number; 0 or 1 for a switch; the index of a choice. A button gives 1 once for each press. */
double farglass_value(farglass_parameter *parameter);

/* Adds a text field, for up to 8,192 bytes of UTF-8. `label` may be NULL. */
farglass_parameter *farglass_text_param(farglass_stream *stream, const char *name,
                                        const char *initial, const char *label);

/* Copies a text field's value, and returns its length, as snprintf() does. */
size_t farglass_text(farglass_parameter *parameter, char *text, size_t size);

/* Sets any parameters, all or nothing, from a JSON object: "{\"display.colormap\": \"magma\"}". */
int farglass_set(farglass_stream *stream, const char *json);

/* Whether a viewer has paused this run. For a program that never asks, pausing holds the picture. A
 * pause outlasts its server by a minute, in which another may take over. */
bool farglass_paused(farglass_stream *stream);

/* Blocks while the viewer has paused, but returns once for each single step asked for. */
void farglass_step(farglass_stream *stream);

/* The same, but returns false after `milliseconds`. */
bool farglass_step_within(farglass_stream *stream, int milliseconds);

/* The viewer's input */

/* All but the first three come only to a stream that was opened with `capture`. */
typedef enum farglass_event_type {
    FARGLASS_MOVE,
    FARGLASS_DOWN,
    FARGLASS_UP,
    FARGLASS_WHEEL,
    FARGLASS_KEYDOWN,
    FARGLASS_KEYUP,
    FARGLASS_RESIZE, /* `x` and `y` are the viewer's width and height. It is the first event */
} farglass_event_type;

typedef enum farglass_modifier {
    FARGLASS_SHIFT = 1,
    FARGLASS_CTRL = 2,
    FARGLASS_ALT = 4,
    FARGLASS_META = 8,
} farglass_modifier;

typedef struct farglass_event {
    farglass_event_type type;
    bool pressed; /* any button is down */
    float x, y; /* column and row of the array, and always inside it; of the grid, if it is tiled */
    /* These are zeros without `capture`. */
    int button;         /* 0 left, 1 middle, 2 right */
    float delta;        /* of the wheel, in pixels; positive for scrolling down */
    float dx, dy;       /* how far the pointer has moved, or the wheel scrolled, in CSS pixels */
    unsigned modifiers; /* farglass_modifier bits */
    char key[32];       /* as a browser's `code`, such as "KeyW"; empty but for key events */
} farglass_event;

/* Takes up to `capacity` events, oldest first, and returns how many. A stream keeps the newest
 * 4,096. Every press of a button or a key is followed by its release. */
int farglass_events(farglass_stream *stream, farglass_event *events, int capacity);

/* Waits up to `milliseconds` for there to be an event to take, and says whether there is. */
bool farglass_await_events(farglass_stream *stream, int milliseconds);

/* The viewer's size in pixels: 1280 x 720 while there is none. */
void farglass_size(farglass_stream *stream, int *width, int *height);

/* The viewer's camera, for a program that renders for itself */

/* In OpenCV's axes (x right, y down, z forward), with pixel centres at +0.5. */
struct farglass_pose {
    double c2w[4][4]; /* from the camera to the world, as [row][column] */
    double K[3][3];
    int width, height;
    double fov; /* vertical, in radians */
    double aspect;
    bool moving;       /* when that ends, the pose changes once more */
    bool changed;      /* since the last call. The first pose counts as changed */
    unsigned revision; /* for the library */
};

/* Waits up to `milliseconds` for the camera to change, gives the newest pose, and returns its
 * `changed`. A picture whose extras name no camera is taken to be drawn with that pose. */
bool farglass_camera(farglass_stream *stream, farglass_pose *pose, int milliseconds);

/* Moves the camera, which then orbits `target`, and which a viewer's reset brings back here. */
int farglass_look_at(farglass_stream *stream, const double eye[3], const double target[3],
                     const double up[3]);

/* OpenGL */

/* Shows a GL_TEXTURE_2D of the calling thread's context, upright and without its alpha. It stays on
 * the GPU where CUDA can share with GL, which starts CUDA. GL's state is left as it was, and the
 * texture may be changed as soon as this returns. */
int farglass_show_texture(farglass_stream *stream, unsigned texture);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
