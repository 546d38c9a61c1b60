#pragma once

#include "encode/regions.h"

/* A region of an rgba8 bitmap as an RGB PNG file. Any thread may call it. */
struct blob *encode_png(const struct bitmap *picture, struct region region, struct error *error);
