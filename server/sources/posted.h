/* The source of a stream that is fed by POST. */
#pragma once

#include "data/pass.h"

struct pass *posted_create(void);

/* On the render thread, or before any has the pass: gives it its next frame, which it takes over
 * and numbers.
 */
void posted_feed(struct pass *pass, struct frame *frame);
