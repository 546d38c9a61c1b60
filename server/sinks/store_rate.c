#include "sinks/store_rate.h"

#include "base/clock.h"
#include "base/memory.h"

/* A frame is stored if none has been for this long, and so is one that stood for this long. No gap
 * is then longer than twice this, unless the program's own is. */
#define LONGEST_GAP (SECOND / 4)

/* How far storing may run ahead of its rate. */
#define BURST (SECOND / 2)

static int64_t cost(size_t bytes, bool is_watched)
{
    double frames_per_second = is_watched ? 120 : 30, bytes_per_second = is_watched ? 1e9 : 1e8;
    return (int64_t)(SECOND * MAX(1 / frames_per_second, (double)bytes / bytes_per_second));
}

bool store_rate_note_frame(struct store_rate *rate, int64_t now)
{
    bool has_stood = now - rate->now >= LONGEST_GAP;
    rate->now = now;
    return has_stood;
}

bool store_rate_admit(struct store_rate *rate, size_t bytes, bool is_watched)
{
    int64_t now = rate->now;
    if (rate->paid_at > now + BURST && now - rate->stored_at < LONGEST_GAP)
        return false;
    rate->stored_at = now;
    rate->paid_at =
        MIN(MAX(rate->paid_at, now) + cost(bytes, is_watched), now + BURST + LONGEST_GAP);
    return true;
}
