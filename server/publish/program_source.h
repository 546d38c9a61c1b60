/* The source of a stream that programs publish to. It holds the newest frame, and outlasts their
 * runs. The stream owns it, and any thread may call these. */
#pragma once

#include "data/pass.h"

struct pass *program_source_create(void);

/* Takes the caller's reference over. A frame that has not been read yet is skipped. */
void program_source_offer(struct pass *source, struct frame *frame);
