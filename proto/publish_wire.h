/* The messages between a publisher and the server. PUBLISHING.md is their specification. */
#pragma once

#include <assert.h>
#include <stdint.h>

enum {
    WIRE_VERSION = 2,
    WIRE_SLOTS = 4,
    WIRE_AXES = 8,
    WIRE_MOST_PARAMS = 256,
    WIRE_NAME_BYTES = 256,
    WIRE_MOST_EVENTS = 256,  /* in one message */
    WIRE_MOST_BYTES = 32768, /* of one message's body */
};

enum wire_type {
    WIRE_HELLO = 1, /* argument: the version. JSON */
    WIRE_REFUSAL,   /* text */
    WIRE_WELCOME,   /* argument: the version */
    WIRE_MEMORY,    /* argument: the slot. Carries a descriptor */
    WIRE_FRAME,     /* argument: the slot */
    WIRE_DECLARE,   /* argument: the parameter's index. JSON */
    WIRE_SET,       /* JSON */
    WIRE_STATE,
    WIRE_EVENTS,
    WIRE_SAVED_RUN, /* JSON */
    WIRE_NOTICE,    /* argument: its kind. Text */
    WIRE_BUSY,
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
};

struct wire_memory {
    uint64_t size;
    uint64_t is_on_gpu; /* an exported CUDA allocation, or else a sealed memfd */
};

struct wire_array {
    uint32_t type; /* a farglass_type */
    uint32_t is_swapped;
    uint64_t rank;
    int64_t sizes[WIRE_AXES];
    int64_t strides[WIRE_AXES]; /* in bytes */
    uint64_t offset;            /* of the first element, in the slot's memory */
};

enum wire_frame_flag {
    WIRE_IS_POINTS = 1,
    WIRE_HAS_COLOURS = 2,
    WIRE_OBEYS_PAUSE = 4,
    WIRE_IS_RGB = 8,
    WIRE_IS_BGR = 16,
    WIRE_HAS_ALPHA = 32,
    WIRE_IS_BOTTOM_UP = 64,
};

/* Zeros and empty texts say nothing. */
struct wire_frame {
    uint64_t sequence;
    uint64_t bytes; /* of the slot's memory that are in use */
    uint32_t flags;
    uint32_t bayer; /* 1 to 4 for RGGB, BGGR, GRBG and GBRG */
    double range[2];
    double spacing[3]; /* along Z, H and W */
    char layout[16], unit[16];
    char packing[16]; /* the name of a YUV or MIPI format */
    char missing[32];
    struct wire_array samples, colours;
};

enum wire_state_flag {
    WIRE_WANTED = 1,
    WIRE_PAUSED = 2,
    WIRE_HOST_MEMORY_ONLY = 4,
    WIRE_DRAWING_FIRST_FRAME = 8, /* so notices about it may still come */
};

struct wire_state {
    uint64_t received; /* the sequence number of the last frame */
    uint32_t held;     /* a bit for each slot that the server still needs */
    uint32_t flags;
    uint32_t steps;    /* how often a viewer has asked for one step */
    uint32_t answered; /* how many DECLARE and SET messages have been dealt with */
    char problem[512]; /* why the last of them failed, or empty */
    double values[WIRE_MOST_PARAMS];
};

enum wire_event_kind { WIRE_MOVE, WIRE_DOWN, WIRE_UP };

struct wire_event {
    uint32_t kind, is_pressed;
    float x, y;
    int32_t x_axis, y_axis; /* the array's axes that they run along, or -1 */
};

struct wire_message {
    struct wire_header header;
    union {
        struct wire_welcome welcome;
        struct wire_memory memory;
        struct wire_frame frame;
        struct wire_state state;
        struct wire_event events[WIRE_MOST_EVENTS];
        char text[WIRE_MOST_BYTES + 1];
    };
    /* Not sent. */
    uint32_t size; /* of the body, which is followed by a zero byte */
    int fd;        /* the descriptor that came with it, or -1 */
};

static_assert(sizeof(struct wire_welcome) == 1820 && sizeof(struct wire_array) == 152 &&
                  sizeof(struct wire_frame) == 448 && sizeof(struct wire_state) == 2584,
              "the layouts are fixed by the specification");
