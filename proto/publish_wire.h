/* The messages between a publisher and the server. PUBLISHING.md is their specification. */
#pragma once

#include <assert.h>
#include <stdint.h>

#include "publish_input.h"

enum {
    WIRE_VERSION = 2,
    WIRE_MOST_MEMORIES = 2048,
    WIRE_MOST_LAYERS = 64,
    WIRE_MOST_CURVES = 4096,
    WIRE_AXES = 8,
    WIRE_MOST_PARAMS = 256,
    WIRE_NAME_BYTES = 256,
    WIRE_MOST_EVENTS = 256, /* in one message */
    WIRE_MOST_INFO_BYTES = 16 << 20,
    WIRE_MOST_BYTES = 32768, /* of one message's body */
};

enum wire_type {
    WIRE_HELLO = 1, /* argument: the version. JSON */
    WIRE_REFUSAL,   /* text */
    WIRE_WELCOME,   /* argument: the version */
    WIRE_MEMORY,    /* argument: its index. Carries a descriptor */
    WIRE_FRAME,
    WIRE_DECLARE, /* argument: the parameter's index. JSON */
    WIRE_SET,     /* JSON */
    WIRE_STATE,
    WIRE_EVENTS,
    WIRE_SAVED_RUN, /* JSON */
    WIRE_NOTICE,    /* argument: its kind. Text */
    WIRE_BUSY,
    WIRE_RELEASE,
    WIRE_FLUSH, /* argument: 1 if the run is about to end */
    WIRE_CURVE, /* argument: its index. Text */
    WIRE_SAMPLES,
    WIRE_TEXT, /* argument: the parameter's index. Text */
    WIRE_VIEW = 20,
    WIRE_LOOK_AT,
};

enum wire_notice_kind { WIRE_SAY_ONCE, WIRE_SAY_ALWAYS };

struct wire_header {
    uint32_t type, argument;
};

struct wire_welcome {
    uint8_t gpu_uuid[16]; /* zeros if the server has none */
    uint32_t port;
    char host[256], url[1024];
    char name[WIRE_NAME_BYTES + 4];  /* the stream's, in addresses */
    char label[WIRE_NAME_BYTES + 4]; /* as it was typed, with a number if that was in use */
    uint32_t is_recorded;            /* as the hello asked, or because of the server's --record */
    int64_t first_step; /* where counting starts: above 0 if a recording is continued */
};

struct wire_memory {
    uint64_t size;      /* 0, with no descriptor, takes the memory of that index back */
    uint64_t is_on_gpu; /* an exported CUDA allocation, or else a sealed memfd */
};

/* A frame lies in two regions, which are named after what copies into them. */
enum wire_region_index { WIRE_BY_GPU, WIRE_BY_CPU, WIRE_REGIONS };

struct wire_region {
    uint64_t memory;        /* its index */
    uint64_t offset, bytes; /* no bytes for a region that is not used */
};

struct wire_array {
    uint32_t type; /* a farglass_type */
    uint32_t is_swapped;
    uint32_t rank; /* 0 if there is no such array */
    uint32_t region;
    int64_t sizes[WIRE_AXES];
    int64_t strides[WIRE_AXES]; /* in bytes */
    uint64_t offset;            /* of the first element, in its region */
};

enum wire_frame_kind {
    WIRE_PICTURE,
    WIRE_POINTS,
    WIRE_MESH,
    WIRE_LINES,
    WIRE_VOLUME,
    WIRE_REMOVAL,
};

enum wire_part {
    WIRE_VALUES, /* a picture's or a volume's samples, or positions */
    WIRE_COLOURS,
    WIRE_FACES,
    WIRE_DEPTH,
    WIRE_LABELS,
    WIRE_BOXES,
    WIRE_MARKS,
    WIRE_PARTS,
};

enum wire_frame_flag {
    WIRE_OBEYS_PAUSE = 1,
    WIRE_IS_RGB = 2,
    WIRE_IS_BGR = 4,
    WIRE_HAS_ALPHA = 8,
    WIRE_IS_BOTTOM_UP = 16,
};

/* A picture with all that belongs to it, or one layer. Zeros and empty texts say nothing. */
struct wire_frame {
    uint64_t sequence; /* counts all frames of the run from 1, sent or not */
    int64_t step;
    double time; /* in seconds since 1970 */
    uint32_t unused;
    uint32_t kind, flags;
    uint32_t bayer; /* 1 to 4 for RGGB, BGGR, GRBG and GBRG */
    char layer[72]; /* the name of the layer that it replaces; empty for the picture */
    double range[2];
    double spacing[3], origin[3]; /* along Z, H and W */
    char layout[16], unit[16];
    char packing[16]; /* the name of a YUV or MIPI format */
    char missing[32];
    uint64_t info_bytes; /* of JSON, at the end of the region that the CPU fills */
    struct wire_region regions[WIRE_REGIONS];
    struct wire_array parts[WIRE_PARTS];
    struct wire_drawn_for drawn_for; /* of a picture */
};

struct wire_release {
    uint64_t sequence;
    uint64_t was_unmapped; /* the server could not read it, so it must come through the host */
};

struct wire_sample {
    int64_t place; /* its step times WIRE_MOST_CURVES, plus its curve's index */
    double value;
};

#define WIRE_STEP_LIMIT (INT64_C(1) << 51) /* steps are nearer to zero than this */

enum wire_state_flag {
    WIRE_WANTED = 1,
    WIRE_PAUSED = 2,
    WIRE_DRAWING_FIRST_FRAME = 4, /* so notices about it may still come */
    WIRE_FINISHING_RECORDING = 8,
};

struct wire_state {
    uint64_t received; /* how many messages have been read since the hello */
    uint32_t flags;
    uint32_t steps;    /* how often a viewer has asked for one step */
    uint32_t answered; /* how many DECLARE and SET messages have been dealt with */
    uint32_t recorded; /* how many of the run's frames have been written */
    char problem[512]; /* why the last of them failed, or empty */
    double values[WIRE_MOST_PARAMS];
};

struct wire_message {
    struct wire_header header;
    union {
        struct wire_welcome welcome;
        struct wire_memory memory;
        struct wire_frame frame;
        struct wire_release releases[WIRE_MOST_BYTES / sizeof(struct wire_release)];
        struct wire_sample samples[WIRE_MOST_BYTES / sizeof(struct wire_sample)];
        struct wire_state state;
        struct wire_view view;
        struct wire_look_at look_at;
        struct wire_event events[WIRE_MOST_EVENTS];
        char text[WIRE_MOST_BYTES + 1];
    };
    /* Not sent. */
    uint32_t size; /* of the body, which is followed by a zero byte */
    int fd;        /* the descriptor that came with it, or -1 */
};

static_assert(sizeof(struct wire_welcome) == 1832 && sizeof(struct wire_array) == 152 &&
                  sizeof(struct wire_frame) == 1528 && sizeof(struct wire_state) == 2584,
              "the layouts are fixed by the specification");
