/* NVIDIA's JPEG encoder, as a peer: 4:2:0 with the standard's tables, from packed RGB in device
 * memory to pinned host memory. */
#pragma once

#include "base/bitmap.h"
#include "gpu/gpu.h"

struct nvjpeg_peer;

/* Fails where the library is missing. Later failures end the program. */
struct nvjpeg_peer *nvjpeg_peer_create(struct gpu *gpu, const struct bitmap *picture, int quality,
                                       struct error *error);
void nvjpeg_peer_destroy(struct nvjpeg_peer *peer);

/* Returns the file, which lasts until the next call. */
const uint8_t *nvjpeg_peer_encode(struct nvjpeg_peer *peer, size_t *size);
