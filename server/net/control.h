/* Control messages from clients, checked and taken apart. */
#pragma once

#include <jansson.h>

#include "proto/publish_input.h"
#include "sinks/viewer.h"
#include "snapshots/measure.h"

enum { NO_ID = -1 };

enum control_type {
    CONTROL_HELLO,
    CONTROL_SET,
    CONTROL_ACK,
    CONTROL_PROBE,
    CONTROL_MEASURE,
    CONTROL_QUALITY,
    CONTROL_VISIBILITY,
    CONTROL_PING,
    CONTROL_INPUT,
};

struct control {
    enum control_type type;
    int64_t id; /* or NO_ID */
    union {
        struct viewer_abilities abilities;
        const json_t *params; /* part of the message */
        uint32_t frame;
        struct {
            int x, y;
        };
        struct measurement measurement;
        struct viewer_wish wish;
        bool is_hidden;
        struct wire_event event;
    };
};

/* A JSON object that nests no deeper than `max_depth`. */
json_t *control_parse(const void *text, size_t size, int max_depth, struct error *error);

/* Sets `id` even when it fails, so that the error can repeat it. */
bool control_read(const json_t *message, struct control *control, struct error *error);

/* The part of that for an `input` message. */
bool control_read_input(const json_t *message, struct control *control, struct error *error);

bool message_has_type(const json_t *message, const char *type);
