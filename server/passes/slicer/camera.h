/* Makes the picture of an array that holds a camera's packed bytes: YUV, or MIPI's raw rows. */
#pragma once

#include "gpu/image.h"
#include "passes/slicer/slicing.h"

/* Video of this many rows is BT.709, unless it says otherwise. */
enum { HD_ROWS = 720 };

/* The matrix that `chosen` stands for. It is never YUV_AUTO. */
enum yuv_matrix camera_matrix(const struct packing *packing, enum yuv_matrix chosen);

/* Reserves `*slot`, and queues filling it. Bytes on the host reach a GPU through `staging`. */
bool camera_unpack(struct gpu *gpu, const struct array *array, const struct choices *choices,
                   struct gpu_buffer *staging, struct image **slot, struct error *error);
