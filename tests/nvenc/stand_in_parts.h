/* Between the stand-in's own files. */
#pragma once

#include <stdio.h>
#include <stdlib.h>

#include "stand_in.h"

#define REQUIRE(rule)                                                                              \
    ((rule) ? (void)0                                                                              \
            : (fprintf(stderr, "NVENC stand-in: %s requires %s\n", __func__, #rule), abort()))

#define REQUIRE_ZEROS(member) REQUIRE(is_all_zeros(&(member), sizeof(member)))

bool is_all_zeros(const void *bytes, size_t size);
bool is_same_guid(GUID a, GUID b);

/* Requires valid settings, which promise one picture out for each that goes in. */
void settings_check(const NV_ENC_INITIALIZE_PARAMS *settings);

/* The context that is current on this thread, or NULL where there is no CUDA. */
void *device_context(void);

/* Requires `size` bytes of live device memory at `address`. Without CUDA it is the host's. */
void device_read(void *to, const void *address, size_t size);

struct engine;

struct engine *engine_create(const NV_ENC_INITIALIZE_PARAMS *settings);
void engine_destroy(struct engine *engine);
void engine_set_bit_rate(struct engine *engine, uint32_t bit_rate);

/* Fills in the output members of `lock`. The caller frees its bitstreamBufferPtr. */
void engine_encode(struct engine *engine, const NV_ENC_REGISTER_RESOURCE *input, bool forces_idr,
                   NV_ENC_LOCK_BITSTREAM *lock);
