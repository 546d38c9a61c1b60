/* The way of one frame: clock, passes, history, display. For the render thread. */
#pragma once

#include "sinks/delivery.h"
#include "sinks/history.h"
#include "stream/timeline.h"

struct frame {
    struct gpu *gpu;
    size_t history_memory;
    struct chain *chain; /* NULL until a load has succeeded */
    struct settings settings;
    struct timeline timeline;
    struct history history;
    struct display *display;
    struct stopwatch display_stopwatch;

    struct image *live;     /* the viewed pass's output */
    struct image *data;     /* what is displayed; NULL unless the last frame succeeded */
    struct picture picture; /* its image is NULL while the display holds no live picture */
    uint64_t picture_version;
};

struct frame_options {
    bool takes_news; /* from sources whose data arrives by itself */
    bool is_timed;
    bool wants_histogram;
};

/* Queues the passes with `settings`, and sets `live`. */
bool frame_run(struct frame *frame, struct frame_options options, struct error *error);

/* Adds that to the history, and sets `data`. */
bool frame_store(struct frame *frame, struct error *error);

/* Queues the live picture of `data`, and sets `picture`. */
bool frame_display(struct frame *frame, struct frame_options options, struct error *error);

/* Queues a picture of any size. It takes the live picture's place in the display. */
struct image *frame_display_at(struct frame *frame, struct display *display, struct image *data,
                               int width, int height, struct error *error);

/* Has the chain produce this output from now on. Returns false if it did so already. */
bool frame_ask_for(struct frame *frame, struct wire output);

/* Drops `live`, `data` and `picture`, whose images may be about to go. */
void frame_forget(struct frame *frame);

/* After gpu_wait(): sets the frame's members of a `stats` message. */
void frame_report(struct frame *frame, json_t *stats);

void frame_release(struct frame *frame);
