/* YUV4MPEG2, which FFmpeg reads from a pipe: 4:4:4 BT.601 at full range. */
#pragma once

#include "base/bitmap.h"

/* An rgba8 picture as "W<width> H<height>\n" and then one FRAME. A file's writer puts the first
 * line into its header, and checks it against each later frame's. Any thread may call it. */
struct blob *encode_y4m_frame(const struct bitmap *picture, struct error *error);
