/* The true values behind an image, for probes and downloads. These take any image: one that was
 * sliced from an array, one that a pass made, or a stored one. For the render thread. */
#pragma once

#include <jansson.h>

#include "gpu/image.h"

struct array;

/* Sets "value" in a probe's answer, which is null outside the data. Where they apply, it also sets
 * "index", "channel", "missing" and a palette's "color". It waits for the GPU. */
bool image_probe(struct gpu *gpu, struct image *image, int x, int y, json_t *answer,
                 struct error *error);

/* A real element as a probe gives it: "nan", "inf" and integers past 2^53 are strings. Any thread
 * may call this. */
json_t *element_to_json(const uint8_t *at, enum element element);

/* Like image_probe(), for one element of a resident array: sets "value" and "index". */
bool array_probe(struct gpu *gpu, const struct array *array, const int64_t *index, json_t *answer,
                 struct error *error);

/* Queues a copy to the host, as (H, W) or (H, W, C). It is complete after gpu_wait(), and may then
 * go to any thread. */
bool image_download_values(struct image *image, struct array *values, struct error *error);

/* Describes a raster in host memory as rows, columns and channels, with a reference to `memory`. */
bool array_from_raster(struct array *array, const struct raster *raster, struct blob *memory,
                       struct error *error);

/* Queues a copy to the host of a whole array. One that is unread, or on the host and not borrowed,
 * is only referenced. */
bool array_download(struct gpu *gpu, const struct array *array, struct array *on_host,
                    struct error *error);
