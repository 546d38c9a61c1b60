/* Copies device memory to ordinary host memory, off the render thread. It has a CUDA stream of its
 * own and runs no kernel, so it neither lengthens a frame's wait nor takes a time slice from
 * another process. Any thread may use it, one at a time. */
#pragma once

#include "gpu/gpu.h"

struct cuda_downloader;

struct cuda_downloader *cuda_downloader_create(struct gpu *gpu, struct error *error);

/* Accepts NULL. */
void cuda_downloader_destroy(struct cuda_downloader *downloader);

/* Blocks until the bytes are there. Whatever writes `from` must have finished. */
bool cuda_downloader_copy(struct cuda_downloader *downloader, uint8_t *to, const uint8_t *from,
                          size_t size, struct error *error);
