/* A strict stand-in for libnvidia-encode. It ends the program at any call that breaks a rule of
 * nvEncodeAPI.h, reads the real device pointer, and returns real H.264, made by OpenH264. It shows
 * that the rules are kept as we read them, and nothing about NVENC hardware. */
#pragma once

#include <ffnvcodec/nvEncodeAPI.h>
#include <stdatomic.h>
#include <stdbool.h>

extern struct stand_in {
    /* For a test to set. */
    uint32_t driver_version; /* as NvEncodeAPIGetMaxSupportedVersion() gives it */
    int session_limit, most_side;
    bool has_fixed_bit_rate;
    int failing_call; /* the call with this number does nothing, and returns `failure` */
    NVENCSTATUS failure;
    /* For a test to read. */
    atomic_int calls, sessions, reconfigurations;
    const char *failed_function;
} stand_in;

enum { STAND_IN_LEAST_WIDTH = 145, STAND_IN_LEAST_HEIGHT = 49 };
