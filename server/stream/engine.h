/* The engine holds the streams, and runs the render thread and the loaders. Any thread may call it.
 */
#pragma once

#include "gpu/pass.h"
#include "stream/stream.h"

struct engine;

const struct gpu_info *engine_gpu_info(const struct engine *engine);

/* NULL if there is none. */
struct stream *engine_find(struct engine *engine, const char *name);

/* In the order of their making. NULL past the last. */
struct stream *engine_stream(struct engine *engine, int index);

/* False while one frame has been rendering for too long. */
bool engine_is_healthy(struct engine *engine);

/* Decodes an image file on a worker, and shows it on the stream `name`, which is made if need be.
 * Answers with the stream's summary once the frame is stored. Takes a reference to `file`. */
void engine_post(struct engine *engine, const char *name, struct blob *file, struct reply reply);
