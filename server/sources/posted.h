/* The source of a stream that is fed by POST. */
#pragma once

#include "data/pass.h"

struct pass *posted_create(void);

bool posted_is(const struct pass *pass);

/* On the render thread: gives the pass its next frame, and leaves `bitmap` zeroed. */
void posted_feed(struct pass *pass, struct bitmap *bitmap, struct meaning meaning);
