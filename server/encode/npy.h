#pragma once

#include "base/bitmap.h"

/* A NumPy file of shape (H, W) or (H, W, C), with the samples as they are. Any thread may call it.
 */
struct blob *encode_npy(const struct bitmap *bitmap, struct error *error);
