/* The SPS and PPS that go before a key frame. */
#pragma once

#include "encode/h264/encoder.h"

struct h264_parameter_sets {
    uint8_t bytes[96]; /* Annex B */
    size_t size;
};

struct h264_parameter_sets h264_parameter_sets(int width, int height, struct h264_colour colour);

enum { H264_START_CODE_SIZE = 4 };

/* Writes a start code, and returns its end. */
uint8_t *h264_put_start_code(uint8_t *to);
