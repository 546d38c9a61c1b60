/* A layer is the picture as JPEG files, at one scale, quality and cut. Viewers share it, so each
 * region is encoded once per quality step. For the render thread. */
#pragma once

#include "sinks/delivery/edition.h"
#include "sinks/delivery/ladder.h"

enum { MAX_LAYERS = 32 };

struct layer_key {
    int scale, quality;
    enum cut cut;
};

struct layer {
    struct layer_key key; /* a scale of 0 marks a free place */
    struct grid grid;
    struct blob *files[EDITION_MAX_CELLS];
    uint32_t version; /* of the picture that the files show */
    int64_t needed_at;
    bool is_needed, is_submitted;
    struct jpeg_encoder *encoder;
};

/* All zeros but for `gpu` is empty. */
struct layers {
    struct gpu *gpu;
    struct layer all[MAX_LAYERS];
    struct shrunken {
        struct image *image;
        uint64_t from; /* the picture's version */
    } shrunken[FULL_SCALE];
};

/* A side of the picture at a scale. */
int scale_side(int side, int scale);

/* Starts a round, in which no layer is needed yet. */
void layers_begin(struct layers *layers);

/* Has a layer brought up to date in this round. NULL if the round needs too many. */
struct layer *layers_need(struct layers *layers, struct layer_key key, int64_t now);

/* The picture at a scale. It is shrunk once, however many ask. */
struct image *layers_shrink(struct layers *layers, struct image *picture, int scale,
                            struct error *error);

/* `known` is the version of `picture`, or NULL if the comparison in `changes` is yet to tell. */
bool layers_submit(struct layers *layers, struct image *picture, const struct changes *changes,
                   const uint32_t *known, struct error *error);

/* After gpu_wait(). Adds the number of layers that have advanced to `*encodes`. */
bool layers_collect(struct layers *layers, uint32_t version, uint64_t *encodes,
                    struct error *error);

/* Frees the layers that have not been needed since then. */
void layers_trim(struct layers *layers, int64_t since);
