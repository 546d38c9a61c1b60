#include "sinks/delivery/ladder.h"

#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "base/memory.h"

/* Each takes about 0.7 of the bytes of the one above. */
static const struct rung steps[] = {
    {24, 85, 24, 32}, {24, 70, 24, 32}, {24, 50, 24, 32}, {18, 55, 24, 32},
    {12, 70, 24, 24}, {12, 45, 24, 24}, {9, 50, 24, 24},  {8, 40, 24, 22},
    {6, 45, 18, 22},  {4, 50, 12, 20},  {4, 28, 8, 18},   {3, 28, 6, 18},
};

enum {
    LAST_FULL_SIZE = 2,
    TINY_FRAME = 4 << 10, /* a viewer that cannot take these is not helped by smaller ones */
    LONGEST_TRANSFER = 100 * MILLISECOND,
    LONGEST_WHOLE_TRANSFER = 200 * MILLISECOND,
    FRAMES_TO_MOVE = 3,
    FALL_DELAY = 400 * MILLISECOND,
    CLIMB_DELAY = 500 * MILLISECOND,
    CLIMB_TRIAL = 5 * SECOND, /* falling back within this shows that the climb was a mistake */
    STEADY_TIME = 2 * SECOND,
    MOST_FAILED_CLIMBS = 6,
    MOST_FAILED_RETURNS = 3,
    VIDEO_TRIAL = SECOND,
};

#define PHOTO_DENSITY 0.25
/* JPEG that keeps the link busier than this is what sets the frame rate. */
#define BUSY_SHARE 0.9
#define FULL_FRAME_RATE 60.0

/* Shares of a step's time. The gap between them is what keeps a viewer from hunting. */
#define LOAD_TO_FALL_AT_ONCE 2.0
#define LOAD_TO_RETURN 1.15 /* a step that was held near its limit is as often judged over it */
#define LOAD_AFTER_FALL 0.95
#define LOAD_AFTER_CLIMB 0.8
#define LOAD_BEYOND_DOUBT 0.4
#define VIDEO_LOAD_TO_GROW 0.4 /* growing by half brings 2.25 times the pixels */
#define VIDEO_LOAD_TO_SHRINK 1.5

const struct rung *ladder_step(const struct ladder *ladder)
{
    return &steps[ladder->rung];
}

static int last_jpeg_rung(const struct ladder *ladder)
{
    return ladder->has_fast_video ? 0 : LAST_FULL_SIZE;
}

bool ladder_prefers_video(const struct ladder *ladder)
{
    return ladder->rung > last_jpeg_rung(ladder);
}

/* The median: the least of those that more than half do not exceed. */
int64_t ladder_frame_interval(const struct ladder *ladder)
{
    const int64_t *intervals = ladder->last_intervals;
    int64_t median = NEVER;
    for (int i = 0; i < LADDER_INTERVALS; i++) {
        int covered = 0;
        for (int j = 0; j < LADDER_INTERVALS; j++)
            covered += intervals[j] <= intervals[i];
        median = 2 * covered > LADDER_INTERVALS ? MIN(median, intervals[i]) : median;
    }
    return median;
}

int ladder_video_scale(const struct ladder *ladder)
{
    return MAX(ladder_step(ladder)->video_scale, ladder->earned_scale);
}

const struct rung *ladder_top(void)
{
    return &steps[0];
}

int ladder_full_size_quality(const struct ladder *ladder)
{
    return steps[MIN(ladder->rung, LAST_FULL_SIZE)].quality;
}

/* Bytes, relative to the top step's. Fitted to photographs: the size follows the JPEG tables' own
 * scale factor, and a shrunken picture has more detail in each pixel. */
static double weight(int scale, int quality)
{
    double coarseness = quality < 50 ? 5000.0 / quality : MAX(200.0 - 2 * quality, 2);
    return pow((double)scale / FULL_SCALE, 1.9) * pow(30 / coarseness, 0.56);
}

static double blend(double average, double sample)
{
    return average > 0 ? average + (sample - average) / 4 : sample;
}

static double density(const struct ladder *ladder)
{
    return ladder->density > 0 ? ladder->density : PHOTO_DENSITY;
}

void ladder_weigh(struct ladder *ladder, int scale, int quality, double bytes, double pixels)
{
    ladder->is_video = false;
    ladder->density = blend(ladder->density, bytes / weight(scale, quality) / pixels);
}

static double bytes_at(const struct ladder *ladder, int rung)
{
    return ladder->demand * weight(steps[rung].scale, steps[rung].quality);
}

/* The share of its time that a frame takes. Pictures that come slowly anyway get more time. */
static double load_at(const struct ladder *ladder, int rung, double rate)
{
    double time = MAX((double)SECOND / steps[rung].frame_rate,
                      MIN(0.6 * ladder->interval, (double)LONGEST_TRANSFER));
    if (rung == 0 && ladder->has_fast_video)
        time = fmin(time, BUSY_SHARE * fmax(ladder->interval, SECOND / FULL_FRAME_RATE));
    return bytes_at(ladder, rung) < TINY_FRAME ? 0 : bytes_at(ladder, rung) / rate / time;
}

static int best_rung(const struct ladder *ladder, double rate, double load)
{
    int rung = 0;
    while (rung < COUNT_OF(steps) - 1 && load_at(ladder, rung, rate) > load)
        rung++;
    return rung;
}

/* Whether frames have leaned this way, 1 for down or -1 for up, for that long. */
static bool has_leaned(struct ladder *ladder, int direction, int64_t delay, int64_t now)
{
    if (ladder->leaning * direction <= 0) {
        ladder->leaning = 0;
        ladder->leaning_since = now;
    }
    ladder->leaning += direction;
    return abs(ladder->leaning) >= FRAMES_TO_MOVE && now - ladder->leaning_since >= delay;
}

static void move(struct ladder *ladder, int rung, int64_t now)
{
    ladder->rung = rung;
    ladder->moved_at = now;
    ladder->leaning = 0;
    ladder->proven = rung < ladder->proven ? 0 : ladder->proven;
}

static void judge_climb(struct ladder *ladder, int64_t lasted)
{
    if (lasted >= CLIMB_TRIAL) {
        ladder->failed_climbs = ladder->failed_returns = 0;
        return;
    }
    ladder->failed_climbs = MIN(ladder->failed_climbs + 1, MOST_FAILED_CLIMBS);
    ladder->failed_returns =
        MIN(ladder->failed_returns + ladder->has_left_video, MOST_FAILED_RETURNS);
}

static void fall(struct ladder *ladder, double rate, int64_t now)
{
    bool is_urgent = load_at(ladder, ladder->rung, rate) > LOAD_TO_FALL_AT_ONCE;
    if (!has_leaned(ladder, 1, FALL_DELAY, now) && !is_urgent)
        return;
    if (ladder->climbed_at)
        judge_climb(ladder, now - ladder->climbed_at);
    int rung = best_rung(ladder, rate, LOAD_AFTER_FALL);
    if (is_urgent && ladder->moved_at && now - ladder->moved_at > STEADY_TIME)
        ladder->proven = ladder->proven ? MIN(ladder->proven, ladder->rung + 1) : ladder->rung + 1;
    ladder->climbed_at = 0;
    move(ladder, rung, now);
}

/* A link that comes back after a collapse need not prove again what it carried before. */
static int rung_to_climb_to(const struct ladder *ladder, double rate)
{
    int rung = best_rung(ladder, rate, LOAD_AFTER_CLIMB);
    bool is_back = ladder->proven && load_at(ladder, ladder->proven - 1, rate) < LOAD_TO_RETURN;
    return is_back ? MIN(rung, ladder->proven - 1) : rung;
}

static void climb(struct ladder *ladder, double rate, int64_t now)
{
    bool is_sure = load_at(ladder, ladder->rung - 1, rate) < LOAD_BEYOND_DOUBT;
    int doublings = is_sure ? ladder->failed_climbs / 2 : ladder->failed_climbs + 1;
    int rung = rung_to_climb_to(ladder, rate);
    bool leaves_video = ladder->is_video && rung <= last_jpeg_rung(ladder);
    /* However fast the link, video cannot show that the viewer decodes JPEG fast enough. */
    if (leaves_video)
        doublings = MAX(doublings, 3 * ladder->failed_returns);
    if (!has_leaned(ladder, -1, (int64_t)CLIMB_DELAY << doublings, now))
        return;
    ladder->climbed_at = now;
    ladder->has_left_video = leaves_video;
    move(ladder, rung, now);
}

void ladder_note_frame(struct ladder *ladder, double pixels, int64_t now)
{
    ladder->demand = blend(ladder->demand, density(ladder) * pixels);
    /* A pause is not a slow source, and a slow link must not pass for one for long. */
    int64_t interval = MIN(now - ladder->noted_at, 2 * LONGEST_TRANSFER);
    ladder->interval = blend(ladder->interval, (double)interval);
    memmove(ladder->last_intervals + 1, ladder->last_intervals,
            (LADDER_INTERVALS - 1) * sizeof interval);
    ladder->last_intervals[0] = interval;
    ladder->noted_at = now;
}

/* Video keeps its size for as long as it fits its bit rate, whatever the step does: tiny frames
 * cannot show that a link has come back, and each new size costs a key frame. */
void ladder_note_video(struct ladder *ladder, double load, int64_t now)
{
    ladder->is_video = true;
    ladder->video_load = ladder->video_load > 0 ? 0.9 * ladder->video_load + 0.1 * load : 1;
    if (now - MAX(ladder->judged_at, ladder->moved_at) < VIDEO_TRIAL)
        return;
    ladder->judged_at = now;
    if (ladder->video_load < VIDEO_LOAD_TO_GROW)
        ladder->earned_scale = MIN(ladder_video_scale(ladder) * 3 / 2, FULL_SCALE);
    else if (ladder->video_load > VIDEO_LOAD_TO_SHRINK)
        ladder->earned_scale = ladder->earned_scale * 2 / 3;
}

void ladder_adapt(struct ladder *ladder, double rate, int64_t now)
{
    bool can_fall = ladder->rung < COUNT_OF(steps) - 1;
    if (can_fall && load_at(ladder, ladder->rung, rate) > 1)
        fall(ladder, rate, now);
    else if (rung_to_climb_to(ladder, rate) < ladder->rung)
        climb(ladder, rate, now);
    else
        ladder->leaning = 0;
}

int ladder_affordable_quality(const struct ladder *ladder, double pixels, double rate)
{
    static const int qualities[] = {85, 50, 25, 12};
    double affordable = rate * LONGEST_WHOLE_TRANSFER / (density(ladder) * pixels);
    int i = 0;
    while (i < COUNT_OF(qualities) - 1 && weight(FULL_SCALE, qualities[i]) > affordable)
        i++;
    return qualities[i];
}
