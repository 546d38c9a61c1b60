/* The order of the encoder's launches. kernels/h264/frame.h says what each does. */
#pragma once

#include "gpu/gpu.h"
#include "kernels/h264/frame.h"

/* For each of the batch's first `count` frames, queues clearing its counts, making its reference if
 * it owes that, and taking in its picture if that is new. */
bool h264_queue_preparing(struct gpu *gpu, struct h264_batch *batch, int count,
                          struct error *error);

/* Queues coding them, once for each preparing. */
bool h264_queue_coding(struct gpu *gpu, struct h264_batch *batch, int count, struct error *error);
