/* An array is data as it came: elements of one type, along up to eight axes. What its source says
 * about showing it travels beside the values, and never changes them.
 *
 * A `struct array` is a value that holds references. Copy it with array_ref(), and end each copy
 * with array_release(). Its elements never change once it is shared, so any thread may read those
 * on the host. Flips, turns and channel orders are all a matter of strides. */
#pragma once

#include "base/blob.h"
#include "base/meaning.h"
#include "kernels/element.h"

enum { ARRAY_MAX_AXIS_SIZE = INT32_MAX, MISSING_TEXT_SIZE = 32, FILE_NAME_SIZE = 128 };

struct axis {
    int64_t size;
    int64_t stride;   /* in bytes. It may be negative or zero */
    double spacing;   /* of a spatial axis: the size of a sample, or 0 if that is not known */
    bool is_reversed; /* of a spatial axis: drawn from its last index to its first */
    /* Of a spatial axis: how far one index leads along the world's x, y and z. Zeros unless the
     * source places the array, in which case its first element lies at appearance.position. */
    double step[3];
};

enum alpha {
    ALPHA_UNKNOWN, /* a fourth channel is alpha only if it plainly looks so */
    ALPHA_NONE,
    ALPHA_STRAIGHT, /* the last channel, of two or of four */
    ALPHA_PREMULTIPLIED,
};

/* What the source says about showing the values. All zeros says nothing. */
struct appearance {
    bool is_rgb;          /* the first three channels are red, green and blue */
    bool is_bgr;          /* they are, but blue is first */
    bool is_linear_light; /* they need a transfer curve for the screen */
    bool is_min_white;
    enum alpha alpha;
    enum bayer bayer;
    bool has_range; /* the values of black and white are known */
    double range[2];
    double scale, offset; /* a true value is scale * element + offset. A scale of 0 is none */
    char missing[MISSING_TEXT_SIZE]; /* the true value that stands for no data, as text */
    char file[FILE_NAME_SIZE];       /* the name of a series' frame */
    char unit[UNIT_SIZE];            /* of the spacing */
    double position[3];              /* see axis.step */
    struct blob *palette;            /* RGBA8 for each index, red first; or NULL */
    /* If the first has a name, they start as a composite. */
    struct channel_style channels[COMPOSITE_MAX_CHANNELS];
};

/* Takes what each frame of a stack may have of its own: a palette, no data, and a file's name. */
void appearance_take_own(struct appearance *appearance, const struct appearance *frame);

enum packing_kind { PACKING_NONE, PACKING_YUV, PACKING_MIPI };

/* Where one of Y, U and V lies, in bytes from the array's `data`. */
struct packed_plane {
    int64_t offset, pitch, step;
};

/* A camera's frame whose elements are not yet pixels. The array describes the bytes as they came,
 * and this says how to read them. Whoever fills it checks that it stays within the memory. */
struct packing {
    enum packing_kind kind;
    int width, height;                  /* in pixels */
    int bits;                           /* YUV: 8, or 10 in the high bits of 16. MIPI: 10 or 12 */
    struct packed_plane planes[3];      /* MIPI has only the first, and no step */
    int chroma_shift_x, chroma_shift_y; /* 1 where two pixels share their U and V */
};

/* Who chose a layout. */
enum layout_source { LAYOUT_GUESSED, LAYOUT_FROM_FILE, LAYOUT_FROM_PROGRAM, LAYOUT_FROM_USER };

/* Part of an array: `count` indices from `start`, along each axis. */
struct box {
    int64_t start[ARRAY_MAX_AXES], count[ARRAY_MAX_AXES];
};

struct array;

/* Reads `box` into `part`: an array in host memory whose sizes are the box's counts, with any
 * strides and byte order. It may block. It is called off the render thread, by several threads at
 * once. `context` is the data of the array's `memory`.
 *
 * A series whose frames differ may answer a box that is one whole frame with that frame as it is,
 * under its own shape, type, layout and appearance. */
typedef bool array_reader(void *context, const struct box *box, struct array *part,
                          struct error *error);

enum residence {
    ARRAY_ON_HOST,
    ARRAY_ON_DEVICE, /* CUDA's memory: elements are aligned to their parts, and not swapped */
    ARRAY_UNREAD,    /* too large or costly to read at once, so `read` gives what is wanted */
};

struct array {
    enum element element;
    bool is_swapped; /* not in this machine's byte order */
    int rank;
    struct axis axes[ARRAY_MAX_AXES];

    /* A letter for each axis: H and W, C for channels, N for a batch, Z for depth, T for time, and
     * A and B for any others. Empty if the source does not say. */
    char layout[ARRAY_MAX_AXES + 1];
    enum layout_source layout_source;
    /* A TIFF's first `page_rank` axes number its pages, the last of them fastest. */
    int page_rank;
    bool starts_at_first_page; /* they are not known to be a depth, which starts halfway */

    enum residence residence;
    struct blob *memory; /* holds the elements, or the reader's context. NULL for no array */
    const uint8_t *data; /* the element whose indices are all 0; NULL if unread */
    array_reader *read;
    bool is_borrowed; /* `memory` is a publisher's slot, which nothing may hold for long */
    uint64_t version; /* unique in the process, and the same in copies: a key for caches */

    struct packing packing;
    struct appearance appearance;
};

/* Describes elements in C order with no gaps, and gives the array a new version but no memory yet.
 * Refuses an empty array, and one that is past the limits. */
bool array_describe(struct array *array, enum element element, int rank, const int64_t *sizes,
                    struct error *error);

/* The same, with uninitialised host memory. Write through `memory->data` before sharing it. */
bool array_create(struct array *array, enum element element, int rank, const int64_t *sizes,
                  struct error *error);

/* Gives a described array its elements, the first of which is `offset` bytes into `memory`, and
 * takes a reference. Set any other strides first: it refuses those that reach outside. */
bool array_attach(struct array *array, struct blob *memory, size_t offset, enum residence residence,
                  struct error *error);

/* Makes a described array an unread one. `release` frees `context` when the last copy has gone, on
 * any thread. */
void array_attach_reader(struct array *array, array_reader *read, void *context,
                         void (*release)(void *context));

/* Takes either case, D for Z, and Y and X for H and W. Refuses a layout that does not suit the
 * array. */
bool array_set_layout(struct array *array, const char *layout, enum layout_source source,
                      struct error *error);

/* Gives it the usual layout for its shape, if it has none. Refuses fewer than two axes. */
bool array_guess_layout(struct array *array, struct error *error);

/* The axis that the layout names so, or -1. */
int array_find_axis(const struct array *array, char letter);

struct array array_ref(const struct array *array);

/* Leaves it zeroed, and accepts a zeroed one. */
void array_release(struct array *array);

int64_t array_count(const struct array *array);

/* Of its elements, were there no gaps between them. */
size_t array_bytes(const struct array *array);

/* These three change which elements a resident array has, and give it a new version. */
void array_crop(struct array *array, const struct box *box);
void array_flip(struct array *array, int axis);
void array_swap_axes(struct array *array, int first, int second);

struct box array_whole_box(const struct array *array);

/* The bytes from its lowest element to the end of its highest. It is resident. */
struct extent {
    const uint8_t *first;
    size_t size;
};

struct extent array_extent(const struct array *array);

/* Gives `part` a box of a host or unread array, as array_reader does. Of an unread one it blocks,
 * and may give a frame of another shape: array_fills_box() tells. */
bool array_read(const struct array *array, const struct box *box, struct array *part,
                struct error *error);
bool array_fills_box(const struct array *part, const struct array *whole, const struct box *box);

/* Copies the true values, with any scale applied, between host arrays of one shape. `to` is not
 * shared yet, and not swapped. Its type is that of `from`, or is made of floats or doubles. */
void array_copy_elements(const struct array *to, const struct array *from);

/* Replaces a host array with such a copy, in C order, with no layout or appearance. */
bool array_convert(struct array *array, enum element element, struct error *error);

/* Whether its true values are other than its elements. */
bool array_has_scale(const struct array *array);

/* The type that holds its true values: its own, unless it has a scale. */
enum element array_true_element(const struct array *array);

/* As NumPy or ml_dtypes names it, such as "uint16" or "float8_e5m2". */
const char *element_name(enum element element);

/* False if the integer type has no such value. A long double holds every 64-bit integer. */
bool element_encode_integer(enum element element, long double number, uint64_t *bits);
