/* Limits how many of a program's frames history copies, since each copy costs a share of the bus
 * and of a core. It is a token bucket, in which a frame costs time. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* All zeros is one that has seen no frame. */
struct store_rate {
    int64_t now;       /* when the newest frame came */
    int64_t stored_at; /* when the last one that was admitted did */
    int64_t paid_at;   /* when all that were admitted will have been paid for */
};

/* Call it first for each frame, with clock_now(). Tells whether the frame before it stood for so
 * long that it should be stored after all. */
bool store_rate_note_frame(struct store_rate *rate, int64_t now);

/* Whether to store that frame. sinks/intake.h has the rates. */
bool store_rate_admit(struct store_rate *rate, size_t bytes, bool is_watched);
