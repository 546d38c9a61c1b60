/* The order of the encoder's launches. kernels/h264/frame.h says what each does. */
#pragma once

#include "gpu/gpu.h"
#include "kernels/h264/frame.h"

/* Queues filtering the last picture of each of the batch's first `count` frames that owes it. */
bool h264_queue_references(struct gpu *gpu, struct h264_batch *batch, int count,
                           struct error *error);

/* Queues coding them. */
bool h264_queue_pictures(struct gpu *gpu, struct h264_batch *batch, int count, struct error *error);
