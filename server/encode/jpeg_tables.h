/* What the JPEG kernel needs to know of a quality. The header and the standard's tables come from
 * libjpeg, so a quality means the same on both back ends. */
#pragma once

#include <stddef.h>

#include "kernels/jpeg.h"

/* How many pixels wide and high an MCU is, and how many 8x8 blocks it has. */
int jpeg_mcu_side(bool full_chroma);
int jpeg_mcu_blocks(bool full_chroma);

/* Returns a little more than the bytes that an MCU of uniform noise takes. */
size_t jpeg_tables_build(struct jpeg_tables *tables, int quality, bool full_chroma);
