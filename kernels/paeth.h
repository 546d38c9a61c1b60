/* PNG's Paeth filter, for the CPU. */
#pragma once

/* Writes three bytes for each rgba8 pixel of `row`, and may spoil the byte after them. `above` is
 * the row before. */
void paeth_filter_row(unsigned char *to, const unsigned char *row, const unsigned char *above,
                      int width);
