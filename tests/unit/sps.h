#pragma once

#include "base/blob.h"

/* An access unit must hold an SPS, a PPS and an IDR slice. Its SPS must tag limited-range BT.601,
 * and promise no reordering: without that, hardware decoders hold pictures back. */
void assert_key_frame_suits_browsers(const struct blob *unit);
