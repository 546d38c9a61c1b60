/* The engine holds the streams, and runs the render thread and the loaders. Any thread may call it.
 */
#pragma once

#include "gpu/pass.h"
#include "stream/stream.h"

struct engine;

const struct gpu_info *engine_gpu_info(const struct engine *engine);

size_t engine_gpu_memory_used(const struct engine *engine);

/* Tells the render thread that a pass has news. */
struct waker engine_waker(struct engine *engine);

/* Makes a stream that starts with `source`, which it owns from now on, even if this fails: with
 * ERROR_CONFLICT, when the name is taken. `passes` is as for stream_set_passes(), or NULL. */
struct stream *engine_publish(struct engine *engine, const char *name, struct pass *source,
                              const json_t *passes, struct error *error);

/* NULL if there is none. */
struct stream *engine_find(struct engine *engine, const char *name);

/* In the order of their making. NULL past the last. */
struct stream *engine_stream(struct engine *engine, int index);

/* False while one frame has been rendering for too long. */
bool engine_is_healthy(struct engine *engine);

/* Decodes an image file on a worker, and shows it on the stream `name`, which is made if need be.
 * Answers with the stream's summary once the frame is stored. Takes a reference to `file`. */
void engine_post(struct engine *engine, const char *name, struct blob *file, struct reply reply);
