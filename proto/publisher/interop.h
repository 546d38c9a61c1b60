/* A GL buffer that CUDA can read. Its GL context must be current for every call. Those that fail
 * set farglass_error(). */
#pragma once

#include <stdbool.h>

/* All zeros shares nothing. */
struct interop {
    void *context, *cuda_stream, *resource;
    void *previous; /* the caller's CUDA context, while the buffer is mapped */
};

/* Starts CUDA if the program has not. */
bool interop_register(struct interop *interop, unsigned buffer);

/* Accepts one that shares nothing. */
void interop_unregister(struct interop *interop);

/* The buffer's device address, or NULL. Work that is queued on `cuda_stream` until interop_unmap()
 * follows all earlier GL commands, and goes before all later ones. */
const void *interop_map(struct interop *interop);
bool interop_unmap(struct interop *interop);
