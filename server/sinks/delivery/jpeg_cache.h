/* The picture as JPEG files, with an entry for each scale, quality and cut that is in use. Viewers
 * share the entries, so each region is encoded once per quality step. For the render thread. */
#pragma once

#include "sinks/delivery/change_map.h"
#include "sinks/delivery/ladder.h"

enum { JPEG_CACHE_SIZE = 32 };

struct jpeg_key {
    int scale, quality;
    enum cut cut;
};

struct jpeg_tiles {
    struct jpeg_key key; /* a scale of 0 marks a free place */
    struct grid grid;
    struct blob *files[CHANGE_MAP_MAX_CELLS];
    uint32_t version; /* of the picture that the files show */
    int64_t needed_at;
    bool is_needed, is_submitted;
    struct jpeg_encoder *encoder;
};

/* All zeros but for `gpu` is empty. */
struct jpeg_cache {
    struct gpu *gpu;
    struct jpeg_tiles all[JPEG_CACHE_SIZE];
    struct shrunken {
        struct image *image;
        uint64_t from; /* the picture's version */
    } shrunken[FULL_SCALE];
};

/* A side of the picture at a scale. */
int scale_side(int side, int scale);

/* Starts a round, in which no entry is needed yet. */
void jpeg_cache_begin(struct jpeg_cache *cache);

/* Has an entry brought up to date in this round. NULL if the round needs too many. */
struct jpeg_tiles *jpeg_cache_need(struct jpeg_cache *cache, struct jpeg_key key, int64_t now);

/* The picture at a scale. It is shrunk once, however many ask. */
struct image *jpeg_cache_shrink(struct jpeg_cache *cache, struct image *picture, int scale,
                                struct error *error);

/* `known` is the version of `picture`, or NULL if the comparison in `changes` is yet to tell. */
bool jpeg_cache_submit(struct jpeg_cache *cache, struct image *picture,
                       const struct changes *changes, const uint32_t *known, struct error *error);

/* After gpu_wait(). Adds the number of entries that have advanced to `*encodes`. */
bool jpeg_cache_collect(struct jpeg_cache *cache, uint32_t version, uint64_t *encodes,
                        struct error *error);

/* Frees the entries that have not been needed since then. */
void jpeg_cache_trim(struct jpeg_cache *cache, int64_t since);
