/* The way of one frame: clock, passes, history, display. For the render thread. */
#pragma once

#include "graph/chain.h"
#include "sinks/delivery.h"
#include "stream/frame_clock.h"
#include "stream/history.h"
#include "stream/inspection.h"
#include "view/overlays.h"

struct renderer {
    struct gpu *gpu;
    struct chain *chain; /* NULL until a load has succeeded */
    struct settings settings;
    struct frame_clock clock;
    struct chain_job job; /* of the frame in the making */
    struct history history;
    struct image *pinned;
    struct overlays overlays;
    struct display *display;
    struct param_list display_params; /* as they suit `data` */
    struct value display_values[DISPLAY_PARAM_COUNT];
    bool has_new_display_params;
    /* What those were fitted to: the settings, and a description that holds no references. */
    uint64_t fitted_version;
    unsigned fitted_overlays;
    struct image fitted_data;
    struct stopwatch display_stopwatch;

    struct wire viewed;
    struct image *live;     /* the viewed pass's output */
    struct image *data;     /* what is displayed; NULL unless the last frame succeeded */
    struct picture picture; /* its image is NULL while the display holds no live picture */
    uint64_t picture_version;
    double seen_at; /* see struct moment */
};

struct render_options {
    bool takes_news; /* from sources whose data arrives by itself */
    bool repeats;    /* the frame before was given up, so this one stands in for it */
    bool may_draft;  /* passes may draw coarsely */
    bool reports;    /* stages are timed, and there is a histogram */
};

/* Gives it another chain, and learns what it can of that one's parameters. Set `settings` for it
 * first. Returns the old one. */
struct chain *renderer_replace_chain(struct renderer *renderer, struct chain *chain);

/* Moves the clock on, for a frame with `settings`. */
void renderer_start(struct renderer *renderer, struct render_options options);

/* Queues the passes, and sets `live`. After CHAIN_WAITING, call it again. */
enum readiness renderer_run(struct renderer *renderer, struct error *error);

/* Adds that to the history, and sets `data`. */
bool renderer_store(struct renderer *renderer, struct error *error);

/* Queues the live picture of `data`, and sets `picture`. */
bool renderer_display(struct renderer *renderer, struct render_options options,
                      struct error *error);

/* After gpu_wait(): describes that picture for its viewers. */
void renderer_annotate(struct renderer *renderer);

/* Has the chain produce this output from now on. Returns false if it did so already, or has none of
 * that name. */
bool renderer_ask_for(struct renderer *renderer, const char *output);

/* Finds that output, or with "" what is displayed, in the last frame, which must have succeeded. */
bool renderer_inspect(struct renderer *renderer, const char *output, struct inspected *inspected,
                      struct error *error);

bool renderer_has_new_params(const struct renderer *renderer);

/* Replaces `params` with the chain's and the display's, as they suit the data. */
void renderer_list_params(struct renderer *renderer, struct param_list *params);

/* Drops `live`, `data` and `picture`, whose images may be about to go. */
void renderer_forget(struct renderer *renderer);

/* Moves all images off the GPU. They come back when they are read. */
bool renderer_park(struct renderer *renderer, struct error *error);

/* Frees the stored frames, and all that another frame can make again. */
void renderer_trim(struct renderer *renderer);

/* After gpu_wait(): sets the frame's members of a `stats` message. */
void renderer_report(struct renderer *renderer, json_t *stats);

/* The part of those that tells of history, which changes between frames too. */
void renderer_report_history(struct renderer *renderer, json_t *stats);

void renderer_release(struct renderer *renderer);

/* For the renderer's own files: how `data` is displayed with the present settings. */
struct display_job renderer_display_job(const struct renderer *renderer, struct image *data);
