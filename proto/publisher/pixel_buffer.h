/* The GL buffers that a stream reads textures into, one for each context. The context must be
 * current. These change its GL_PIXEL_PACK_BUFFER binding, and set farglass_error() on failure. */
#pragma once

#include <limits.h>

#include "farglass.h"
#include "gl.h"

enum { PIXEL_BUFFER_MOST_BYTES = INT_MAX - 4096 };

struct pixel_buffer;

/* Binds the current context's buffer, with room for `bytes`. It lasts as long as the stream. */
struct pixel_buffer *pixel_buffer_bind(farglass_stream *stream, const struct gl *gl, int bytes);

/* Sets the array's `data`, `memory` and `cuda_stream` to those of the bound buffer: on the GPU if
 * CUDA can share it, and otherwise on the host. */
bool pixel_buffer_map(farglass_stream *stream, const struct gl *gl, struct pixel_buffer *buffer,
                      farglass_array *array);
int pixel_buffer_unmap(const struct gl *gl, struct pixel_buffer *buffer);
