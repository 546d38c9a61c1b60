/* The source of a stream that programs publish to. It holds the newest frame, and outlasts their
 * runs. The stream owns it, and any thread may call these. */
#pragma once

#include "data/pass.h"

struct pass *program_source_create(void);

/* The step for a new frame. Steps go on counting from one run to the next. */
int64_t program_source_next_step(struct pass *source);

/* Takes the caller's reference over. A frame that has not been read yet is skipped. */
void program_source_offer(struct pass *source, struct frame *frame);
