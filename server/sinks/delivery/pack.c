/* Puts frames in viewers' outboxes, and keeps track of what each viewer will then show. */
#include <string.h>

#include "base/memory.h"
#include "sinks/delivery/state.h"

enum {
    /* How long a frame may hold the link, and so delay the next movement. */
    REFINEMENT_TIME = 25 * MILLISECOND,
    TRIAL_TIME = 60 * MILLISECOND,
    MOST_REFINEMENT_BYTES = 512 << 10,
    MOST_REFINEMENT_PARTS = 64, /* each costs a browser time, however small it is */
};

/* A picture as files in one codec. */
struct tiles {
    enum frame_codec codec;
    struct grid grid;
    struct blob *const *files;
    bool are_final; /* the viewer can get nothing better */
};

static struct tiles tiles_of_layer(const struct viewer *viewer, const struct layer *layer)
{
    bool are_final = !viewer_accepts(viewer, FRAME_PNG) && layer->key.scale == FULL_SCALE &&
                     layer->key.quality == plan_best_quality(viewer);
    return (struct tiles){FRAME_JPEG, layer->grid, layer->files, are_final};
}

static struct tiles tiles_of_sheet(const struct sheet *sheet)
{
    return (struct tiles){FRAME_PNG, sheet->grid, sheet->files, true};
}

static struct parcel *parcel_create(const struct tiles *tiles, int capacity)
{
    struct parcel *parcel = memory_zeroed(1, sizeof *parcel + capacity * sizeof *parcel->parts);
    parcel->header = (struct frame_header){
        .codec = tiles->codec, .width = tiles->grid.width, .height = tiles->grid.height};
    parcel->size = FRAME_HEADER_SIZE;
    return parcel;
}

static void parcel_add(struct parcel *parcel, const struct tiles *tiles, int index)
{
    parcel->parts[parcel->header.part_count++] =
        (struct parcel_part){grid_region(tiles->grid, index), blob_ref(tiles->files[index])};
    parcel->size += FRAME_PART_HEADER_SIZE + tiles->files[index]->size;
}

void parcel_free(struct parcel *parcel)
{
    for (uint32_t i = 0; parcel && i < parcel->header.part_count; i++)
        blob_unref(parcel->parts[i].file);
    free(parcel);
}

static struct grid final_grid(const struct viewer *viewer)
{
    const struct delivery_canvas *canvas = &viewer->canvas;
    return viewer_accepts(viewer, FRAME_PNG)
               ? sheet_grid(canvas->width, canvas->height)
               : cut_picture(canvas->width, canvas->height, CUT_CELLS);
}

static void mark_pieces(struct viewer *viewer, struct region area, bool is_final)
{
    struct delivery_canvas *canvas = &viewer->canvas;
    struct grid grid = final_grid(viewer);
    struct region span = grid_span(grid, area);
    for (int row = span.y; row < span.y + span.height; row++) {
        bool *marks = &canvas->is_final[row * grid_columns(grid) + span.x];
        for (int i = 0; i < span.width; i++) {
            canvas->final_count += is_final - marks[i];
            marks[i] = is_final;
        }
    }
}

static void send_parcel(struct viewer *viewer, struct parcel *parcel, const struct stamp *stamp,
                        bool is_final)
{
    struct delivery_canvas *canvas = &viewer->canvas;
    struct frame_header *header = &parcel->header;
    if (header->flags & FRAME_IS_WHOLE && canvas->final_count > 0) {
        memset(canvas->is_final, 0, sizeof canvas->is_final);
        canvas->final_count = 0;
    }
    if (canvas->stamp.version && stamp->version > canvas->stamp.version)
        viewer->delivery->counters.skips += stamp->version - canvas->stamp.version - 1;
    canvas->stamp = *stamp;
    canvas->width = header->width;
    canvas->height = header->height;
    canvas->codec = header->codec;
    for (uint32_t i = 0; i < header->part_count && (is_final || canvas->final_count > 0); i++)
        mark_pieces(viewer, parcel->parts[i].region, is_final);

    if (viewer_accepts(viewer, FRAME_PNG) && canvas->final_count == grid_count(final_grid(viewer)))
        header->flags |= FRAME_IS_LOSSLESS;
    header->revision = stamp->revision;
    header->rendered_at = stamp->rendered_at;
    memcpy(header->shown, stamp->shown, sizeof header->shown);
    viewer->outbox = parcel;
    viewer->options.waker.wake(viewer->options.waker.context);
}

/* All that has changed since the viewer's last frame. */
static struct parcel *pack_changes(const struct viewer *viewer, const struct tiles *tiles,
                                   const struct edition *edition)
{
    const struct delivery_canvas *canvas = &viewer->canvas;
    bool is_whole = canvas->stamp.version == 0 || canvas->width != tiles->grid.width ||
                    canvas->height != tiles->grid.height;
    int count = grid_count(tiles->grid);
    struct parcel *parcel = parcel_create(tiles, count);
    parcel->header.flags = is_whole ? FRAME_IS_WHOLE : 0;
    for (int i = 0; i < count; i++)
        if (is_whole || edition_version_of(edition, tiles->grid, i) > canvas->stamp.version)
            parcel_add(parcel, tiles, i);
    return parcel;
}

/* Call before the frame is sent, while the canvas still shows the last one. */
static void note_movement(struct viewer *viewer, struct manner manner,
                          const struct edition *edition, int64_t now)
{
    ladder_note_frame(&viewer->ladder, edition_pixels_since(edition, viewer->canvas.stamp.version),
                      now);
    viewer->has_news |= memcmp(&manner, &viewer->manner, sizeof manner) != 0;
    viewer->manner = manner;
    viewer->canvas.moved_at = now;
}

static void weigh(struct viewer *viewer, const struct parcel *parcel, struct layer_key key)
{
    double pixels = 0, enlargement = (double)FULL_SCALE / key.scale;
    for (uint32_t i = 0; i < parcel->header.part_count; i++)
        pixels += parcel->parts[i].region.width * parcel->parts[i].region.height;
    ladder_weigh(&viewer->ladder, key.scale, key.quality, (double)parcel->size,
                 pixels * enlargement * enlargement);
}

static void pack_jpeg(struct viewer *viewer, int64_t now)
{
    const struct plan *plan = &viewer->plan;
    const struct edition *edition = &viewer->delivery->edition;
    struct tiles tiles = tiles_of_layer(viewer, plan->layer);
    struct parcel *parcel = pack_changes(viewer, &tiles, edition);
    weigh(viewer, parcel, plan->layer->key);
    if (plan->is_trial && (double)parcel->size > flow_rate(&viewer->flow) * TRIAL_TIME) {
        viewer->canvas.has_rested = false;
        parcel_free(parcel);
        return;
    }
    viewer->canvas.has_rested &= plan->is_trial;
    note_movement(viewer, plan->manner, edition, now);
    send_parcel(viewer, parcel, &edition->stamp, tiles.are_final);
}

void pack_video(struct viewer *viewer, struct blob *unit, bool is_key_frame)
{
    const struct lane *lane = viewer->lane;
    struct tiles tiles = {FRAME_H264, grid_whole(lane->width, lane->height), &unit, false};
    struct parcel *parcel = parcel_create(&tiles, 1);
    parcel->header.flags = is_key_frame ? FRAME_IS_WHOLE : 0;
    parcel_add(parcel, &tiles, 0);
    note_movement(viewer, lane->manner, &lane->edition, clock_now());
    send_parcel(viewer, parcel, &lane->edition.stamp, false);
}

void pack_sheet(struct viewer *viewer, const struct sheet *sheet)
{
    struct tiles tiles = tiles_of_sheet(sheet);
    struct parcel *parcel = pack_changes(viewer, &tiles, &sheet->edition);
    viewer->awaits_sheet = false;
    if (viewer->awaited.version != viewer->canvas.stamp.version)
        note_movement(viewer, (struct manner){FRAME_PNG, FULL_SCALE, 100}, &sheet->edition,
                      clock_now());
    send_parcel(viewer, parcel, &viewer->awaited, true);
}

static void pack_or_await_sheet(struct viewer *viewer)
{
    const struct delivery *delivery = viewer->delivery;
    viewer->awaited = delivery->edition.stamp;
    if (sheet_is_current(delivery, delivery->sheet))
        pack_sheet(viewer, delivery->sheet);
    else if (sheet_is_current(delivery, delivery->draft) && !delivery->draft->is_abandoned)
        viewer->awaits_sheet = true;
}

static void pack_pieces(struct viewer *viewer, const struct tiles *tiles)
{
    double budget = MIN(flow_rate(&viewer->flow) * REFINEMENT_TIME, MOST_REFINEMENT_BYTES);
    struct parcel *parcel = parcel_create(tiles, MOST_REFINEMENT_PARTS);
    int count = grid_count(tiles->grid);
    for (int i = 0; i < count && parcel->header.part_count < MOST_REFINEMENT_PARTS; i++) {
        if (viewer->canvas.is_final[i])
            continue;
        if (parcel->header.part_count > 0 &&
            (double)(parcel->size + tiles->files[i]->size) > budget)
            break;
        parcel_add(parcel, tiles, i);
    }
    send_parcel(viewer, parcel, &viewer->delivery->edition.stamp, true);
}

static void pack_refinement(struct viewer *viewer)
{
    const struct plan *plan = &viewer->plan;
    const struct delivery *delivery = viewer->delivery;
    viewer->canvas.has_rested = true;
    if (plan->refined_layer) {
        struct tiles tiles = tiles_of_layer(viewer, plan->refined_layer);
        if (plan->refinement == REFINE_PIECES)
            pack_pieces(viewer, &tiles);
        else
            send_parcel(viewer, pack_changes(viewer, &tiles, &delivery->edition),
                        &delivery->edition.stamp, tiles.are_final);
    } else if (plan->refinement == REFINE_SIZE) {
        pack_or_await_sheet(viewer);
    } else if (sheet_is_current(delivery, delivery->sheet)) {
        struct tiles tiles = tiles_of_sheet(delivery->sheet);
        pack_pieces(viewer, &tiles);
    }
}

static void pack_revision(struct viewer *viewer)
{
    const struct delivery_canvas *canvas = &viewer->canvas;
    struct tiles none = {.codec = canvas->codec, .grid = grid_whole(canvas->width, canvas->height)};
    send_parcel(viewer, parcel_create(&none, 0), &viewer->delivery->edition.stamp, false);
}

void pack_round(struct viewer *viewer, int64_t now)
{
    const struct plan *plan = &viewer->plan;
    if (!plan->has_room)
        return;
    if (!viewer_lacks_pixels(viewer)) {
        if (viewer_lacks_revision(viewer))
            pack_revision(viewer);
        else if (plan->refinement)
            pack_refinement(viewer);
    } else if (plan->manner.codec == FRAME_JPEG) {
        pack_jpeg(viewer, now);
    } else if (plan->manner.codec == FRAME_PNG) {
        pack_or_await_sheet(viewer);
    } else if (plan->manner.codec == FRAME_H264) {
        lane_finish(viewer->lane);
    }
}
