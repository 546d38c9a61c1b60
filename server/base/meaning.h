/* What an image's samples stand for, which decides how they are shown. All zeros is plain data. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Named after the top left 2x2 pixels. */
enum bayer { BAYER_NONE, BAYER_RGGB, BAYER_BGGR, BAYER_GRBG, BAYER_GBRG };

/* A composite adds up this many channels at most. */
enum { COMPOSITE_MAX_CHANNELS = 8, CHANNEL_NAME_SIZE = 48, UNIT_SIZE = 16 };

/* How a source would have one channel of a composite shown. All zeros leaves that open. */
struct channel_style {
    char name[CHANNEL_NAME_SIZE];
    uint32_t colour; /* RGBA8 with red in the low byte, or 0 */
    bool has_range;
    double range[2];
};

/* Where an image is a grid of pictures, filled row by row with no gaps. Cells past `count` hold
 * zeros, and are no data. All zeros is one picture. */
struct tiling {
    int count, columns;
    int width, height; /* of each */
};

enum { ARRAY_MAX_AXES = 8 };

/* What became of an array's axis in the image that was sliced from it. */
enum axis_role {
    ROLE_ROWS,
    ROLE_COLUMNS,
    ROLE_CHANNELS,
    ROLE_SLICED,
    ROLE_TILED,
    ROLE_MAX,
    ROLE_MIN,
    ROLE_MEAN,
};

static inline bool role_is_projection(enum axis_role role)
{
    return role >= ROLE_MAX;
}

/* Where an image's pixels lie in that array. It has no axes if the image was not sliced. */
struct slice {
    int rank;
    struct sliced_axis {
        char letter;
        bool is_reversed;
        enum axis_role role;
        int size;
        int index; /* if it is sliced */
    } axes[ARRAY_MAX_AXES];
};

struct meaning {
    bool is_colour; /* ready to be shown: 0..1 is black to white, whatever the sample type */
    bool is_opaque; /* the fourth channel is not transparency */
    bool has_range; /* the source has said which stored values are black and white */
    double range[2];
    enum bayer bayer;

    bool is_premultiplied;
    bool is_linear_light; /* it needs a transfer curve for the screen */
    bool is_min_white;
    bool is_composite; /* each channel is shown in a colour of its own, and they are added */
    bool has_missing;
    double missing;    /* the value that stands for no data. It may be NaN */
    double spacing[2]; /* a pixel's width and height, or zeros if they are not known */
    struct channel_style channels[COMPOSITE_MAX_CHANNELS];
    struct tiling tiles;
    struct slice slice;
};
