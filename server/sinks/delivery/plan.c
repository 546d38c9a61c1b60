/* What each viewer should be sent next, and when. */
#include <math.h>

#include "base/memory.h"
#include "sinks/delivery/state.h"

enum {
    /* Nothing is rendered while links are full, so only some time after that is stillness real. */
    REST_MARGIN = 20 * MILLISECOND,
    LEAST_SIDE = 240, /* a picture is not shrunk below this */
    /* Pictures a second. An encoder gets no larger picture than it does this many of, */
    LEAST_VIDEO_RATE = 26,
    FAST_VIDEO_RATE = 90, /* and counts as fast if it does this many at full size. */
};

static enum frame_codec choose_codec(const struct viewer *viewer, int64_t now)
{
    unsigned codecs = viewer->codecs, video = CODEC_BIT(FRAME_H264);
    if (now < viewer->video_retry_at && codecs != video)
        codecs &= ~video;
    if (codecs & CODEC_BIT(viewer->wish.codec))
        return viewer->wish.codec;
    bool is_jpeg_enough = viewer->wish.quality || !ladder_prefers_video(&viewer->ladder);
    if (viewer_accepts(viewer, FRAME_JPEG) && (is_jpeg_enough || !(codecs & video)))
        return FRAME_JPEG;
    return codecs & video ? FRAME_H264 : FRAME_PNG;
}

static double video_speed(const struct viewer *viewer)
{
    return viewer->video_speed > 0 ? viewer->video_speed
                                   : video_next_speed(viewer->delivery->jpegs.gpu);
}

static bool has_fast_video(const struct viewer *viewer, int64_t now)
{
    struct shape shape = viewer->delivery->submitted->image->shape;
    return viewer_accepts(viewer, FRAME_H264) && viewer->wish.codec != FRAME_JPEG &&
           now >= viewer->video_retry_at && video_size_fits(shape.width, shape.height) &&
           video_speed(viewer) >= (double)FAST_VIDEO_RATE * shape.width * shape.height;
}

static int fit_video(const struct viewer *viewer, struct shape shape, int scale)
{
    bool has_choice = viewer_accepts(viewer, FRAME_JPEG) && viewer->wish.codec != FRAME_H264;
    double speed = video_speed(viewer); /* 0 if no encoder will open, which then says why */
    double most_pixels = has_choice && speed > 0 ? speed / LEAST_VIDEO_RATE : INFINITY;
    for (;; scale--) {
        int width = scale_side(shape.width, scale), height = scale_side(shape.height, scale);
        if (video_size_fits(width, height) && width * height <= most_pixels)
            return scale;
    }
}

static struct encoding choose_encoding(const struct viewer *viewer, int64_t now)
{
    enum frame_codec codec = choose_codec(viewer, now);
    if (codec == FRAME_PNG)
        return (struct encoding){codec, FULL_SCALE, 100};

    struct shape shape = viewer->delivery->submitted->image->shape;
    bool is_fixed = viewer->wish.quality || viewer->options.wants_whole_files;
    const struct rung *step = is_fixed ? ladder_top() : ladder_step(&viewer->ladder);
    int least = howmany(LEAST_SIDE * FULL_SCALE, MAX(shape.width, shape.height));
    bool is_adaptive_video = codec == FRAME_H264 && !is_fixed;
    int scale = is_adaptive_video ? ladder_video_scale(&viewer->ladder) : step->scale;
    scale = MIN(MAX(scale, least), FULL_SCALE);
    return (struct encoding){codec, codec == FRAME_H264 ? fit_video(viewer, shape, scale) : scale,
                             viewer->wish.quality ? viewer->wish.quality : step->quality};
}

int plan_best_quality(const struct viewer *viewer)
{
    return viewer->wish.quality ? viewer->wish.quality : ladder_top()->quality;
}

static enum refinement next_refinement(const struct viewer *viewer)
{
    const struct delivery_canvas *canvas = &viewer->canvas;
    struct grid cells = viewer->delivery->map.cells;
    bool takes_png = viewer_accepts(viewer, FRAME_PNG);
    if (viewer_lacks_pixels(viewer) || viewer->options.wants_whole_files ||
        !(takes_png || viewer_accepts(viewer, FRAME_JPEG)))
        return REFINE_NOTHING;
    if (canvas->width != cells.width || canvas->height != cells.height)
        return REFINE_SIZE;
    int count = grid_count(takes_png ? lossless_tiles_grid(cells.width, cells.height) : cells);
    return canvas->final_count < count ? REFINE_TILES : REFINE_NOTHING;
}

static bool refinement_takes_lossless(const struct viewer *viewer, enum refinement refinement)
{
    return refinement == REFINE_SIZE ? !viewer_accepts(viewer, FRAME_JPEG)
                                     : viewer_accepts(viewer, FRAME_PNG);
}

static int64_t refinement_due(const struct viewer *viewer, int64_t ready_at)
{
    const struct delivery *delivery = viewer->delivery;
    enum refinement refinement = next_refinement(viewer);
    if (ready_at == NEVER || !refinement ||
        (delivery->draft && refinement_takes_lossless(viewer, refinement)))
        return NEVER;
    int64_t rests_at = MAX(delivery->changed_at, viewer->canvas.moved_at) + REST_DELAY;
    if (refinement == REFINE_SIZE)
        ready_at = MAX(ready_at, viewer->flow.acknowledged_at) + REST_MARGIN;
    return MAX(rests_at, ready_at);
}

int64_t plan_ready_at(const struct viewer *viewer, int64_t now)
{
    if (!viewer->codecs || viewer->is_hidden || viewer->outbox || viewer->awaits_lossless ||
        (viewer->sender && viewer->sender->is_busy) ||
        (viewer->delivery->draft && choose_codec(viewer, now) == FRAME_PNG))
        return NEVER;
    int64_t ready_at = flow_ready_at(&viewer->flow, now);
    return MAX(ready_at, viewer->retry_at);
}

int64_t plan_due(const struct viewer *viewer, int64_t ready_at)
{
    if (viewer->delivery->has_skipped || viewer_lacks_pixels(viewer) ||
        viewer_lacks_metadata(viewer))
        return ready_at;
    return refinement_due(viewer, ready_at);
}

/* A small change to a picture at rest should not cost it its resolution, or its exactness. */
static bool deserves_trial(const struct viewer *viewer, struct encoding encoding)
{
    return viewer->canvas.has_rested && viewer_accepts(viewer, FRAME_JPEG) &&
           viewer->wish.codec != FRAME_H264 &&
           (encoding.codec == FRAME_H264 || encoding.scale != FULL_SCALE);
}

static enum cut choose_cut(const struct viewer *viewer, int64_t now)
{
    const struct delivery *delivery = viewer->delivery;
    if (viewer->options.wants_whole_files)
        return CUT_WHOLE;
    bool is_busy = delivery->busy_streak >= BUSY_STREAK && now < delivery->changed_at + REST_DELAY;
    return is_busy && !viewer->plan.is_trial ? CUT_BANDS : CUT_CELLS;
}

static void plan_movement(struct viewer *viewer, int64_t now)
{
    struct plan *plan = &viewer->plan;
    viewer->ladder.has_fast_video = has_fast_video(viewer, now);
    struct encoding encoding = choose_encoding(viewer, now);
    plan->is_trial = deserves_trial(viewer, encoding);
    if (plan->is_trial)
        encoding =
            (struct encoding){FRAME_JPEG, FULL_SCALE, ladder_full_size_quality(&viewer->ladder)};
    else if (encoding.codec != FRAME_H264)
        video_sender_release(viewer);

    if (encoding.codec == FRAME_JPEG) {
        struct jpeg_key key = {encoding.scale, encoding.quality, choose_cut(viewer, now)};
        plan->jpeg = jpeg_cache_need(&viewer->delivery->jpegs, key, now);
        plan->has_room = plan->jpeg;
    } else if (encoding.codec == FRAME_H264) {
        video_sender_need(viewer, encoding);
    }
    plan->encoding = encoding;
}

/* Returns whether it takes lossless tiles. */
static bool plan_refinement(struct viewer *viewer, int64_t now)
{
    struct plan *plan = &viewer->plan;
    plan->refinement = next_refinement(viewer);
    if (refinement_takes_lossless(viewer, plan->refinement))
        return true;
    struct jpeg_key key = {FULL_SCALE, plan_best_quality(viewer), CUT_CELLS};
    if (plan->refinement == REFINE_SIZE) {
        struct grid cells = viewer->delivery->map.cells;
        key.cut = CUT_BANDS;
        key.quality = ladder_affordable_quality(&viewer->ladder, cells.width * cells.height,
                                                flow_rate(&viewer->flow));
    }
    plan->refined_jpeg = jpeg_cache_need(&viewer->delivery->jpegs, key, now);
    if (!plan->refined_jpeg)
        plan->refinement = REFINE_NOTHING;
    return false;
}

bool plan_round(struct viewer *viewer, int64_t now)
{
    const struct delivery *delivery = viewer->delivery;
    int64_t ready_at = plan_ready_at(viewer, now);
    viewer->plan = (struct plan){.has_room = ready_at <= now};
    if (!viewer->plan.has_room)
        return false;
    bool takes_lossless = refinement_due(viewer, ready_at) <= now && plan_refinement(viewer, now);
    if (delivery->is_new || viewer_lacks_pixels(viewer))
        plan_movement(viewer, now);
    if (viewer->plan.encoding.codec == FRAME_PNG)
        return delivery->is_new || !lossless_is_current(delivery, delivery->lossless);
    return takes_lossless && !lossless_is_current(delivery, delivery->lossless);
}
