/* Puts frames in viewers' outboxes, and keeps track of what each viewer will then show. */
#include <math.h>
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

static struct tiles tiles_of_jpeg(const struct viewer *viewer, const struct jpeg_tiles *jpeg)
{
    bool are_final = !viewer_accepts(viewer, FRAME_PNG) && jpeg->key.scale == FULL_SCALE &&
                     jpeg->key.quality == plan_best_quality(viewer);
    return (struct tiles){FRAME_JPEG, jpeg->grid, jpeg->files, are_final};
}

static struct tiles tiles_of_lossless(const struct lossless_tiles *lossless)
{
    return (struct tiles){FRAME_PNG, lossless->grid, lossless->files, true};
}

static struct frame_message *message_create(const struct tiles *tiles, int capacity)
{
    struct frame_message *message =
        memory_zeroed(1, sizeof *message + capacity * sizeof *message->parts);
    message->header = (struct frame_header){
        .codec = tiles->codec, .width = tiles->grid.width, .height = tiles->grid.height};
    message->size = FRAME_HEADER_SIZE;
    return message;
}

static void message_add(struct frame_message *message, const struct tiles *tiles, int index)
{
    message->parts[message->header.part_count++] =
        (struct frame_message_part){grid_region(tiles->grid, index), blob_ref(tiles->files[index])};
    message->size += FRAME_PART_HEADER_SIZE + tiles->files[index]->size;
}

void frame_message_free(struct frame_message *message)
{
    if (!message)
        return;
    for (uint32_t i = 0; i < message->header.part_count; i++)
        blob_unref(message->parts[i].file);
    for (int i = 0; i < message->annotation_count; i++)
        blob_unref(message->annotations[i].json);
    free(message);
}

static struct grid final_grid(const struct viewer *viewer)
{
    const struct delivery_canvas *canvas = &viewer->canvas;
    return viewer_accepts(viewer, FRAME_PNG)
               ? lossless_tiles_grid(canvas->width, canvas->height)
               : cut_picture(canvas->width, canvas->height, CUT_CELLS);
}

static void mark_tiles(struct viewer *viewer, struct region area, bool is_final)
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

/* Nearby, the measured rate is mostly that of decoding pictures, which says nothing about text. */
static void add_annotations(struct viewer *viewer, struct frame_message *message)
{
    double rate = flow_is_nearby(&viewer->flow) ? INFINITY : flow_rate(&viewer->flow);
    int count = annotation_sender_take(&viewer->annotations, rate, message->annotations);
    message->annotation_count = count;
    message->header.flags |= count > 0 ? FRAME_HAS_ANNOTATIONS : 0;
    for (const struct annotation_piece *piece = message->annotations; count-- > 0; piece++)
        message->size += FRAME_ANNOTATION_HEADER_SIZE + strlen(piece->name) + piece->length;
}

static void send_message(struct viewer *viewer, struct frame_message *message,
                         const struct stamp *stamp, bool is_final)
{
    struct delivery_canvas *canvas = &viewer->canvas;
    struct frame_header *header = &message->header;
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
        mark_tiles(viewer, message->parts[i].region, is_final);

    if (viewer_accepts(viewer, FRAME_PNG) && canvas->final_count == grid_count(final_grid(viewer)))
        header->flags |= FRAME_IS_LOSSLESS;
    header->revision = stamp->revision;
    header->rendered_at = stamp->rendered_at;
    memcpy(header->shown, stamp->shown, sizeof header->shown);
    add_annotations(viewer, message);
    viewer->outbox = message;
    viewer->options.waker.wake(viewer->options.waker.context);
}

/* All that has changed since the viewer's last frame. */
static struct frame_message *pack_changes(const struct viewer *viewer, const struct tiles *tiles,
                                          const struct change_map *map)
{
    const struct delivery_canvas *canvas = &viewer->canvas;
    bool is_whole = canvas->stamp.version == 0 || canvas->width != tiles->grid.width ||
                    canvas->height != tiles->grid.height;
    int count = grid_count(tiles->grid);
    struct frame_message *message = message_create(tiles, count);
    message->header.flags = is_whole ? FRAME_IS_WHOLE : 0;
    for (int i = 0; i < count; i++)
        if (is_whole || change_map_version_of(map, tiles->grid, i) > canvas->stamp.version)
            message_add(message, tiles, i);
    return message;
}

/* Call before the frame is sent, while the canvas still shows the last one. */
static void note_movement(struct viewer *viewer, struct encoding encoding,
                          const struct change_map *map, int64_t now)
{
    ladder_note_frame(&viewer->ladder, change_map_pixels_since(map, viewer->canvas.stamp.version),
                      now);
    viewer->has_news |= memcmp(&encoding, &viewer->encoding, sizeof encoding) != 0;
    viewer->encoding = encoding;
    viewer->canvas.moved_at = now;
}

static void weigh(struct viewer *viewer, const struct frame_message *message, struct jpeg_key key)
{
    double pixels = 0, enlargement = (double)FULL_SCALE / key.scale;
    for (uint32_t i = 0; i < message->header.part_count; i++)
        pixels += message->parts[i].region.width * message->parts[i].region.height;
    ladder_weigh(&viewer->ladder, key.scale, key.quality, (double)message->size,
                 pixels * enlargement * enlargement);
}

static void pack_jpeg(struct viewer *viewer, int64_t now)
{
    const struct plan *plan = &viewer->plan;
    const struct change_map *map = &viewer->delivery->map;
    struct tiles tiles = tiles_of_jpeg(viewer, plan->jpeg);
    struct frame_message *message = pack_changes(viewer, &tiles, map);
    weigh(viewer, message, plan->jpeg->key);
    if (plan->is_trial && (double)message->size > flow_rate(&viewer->flow) * TRIAL_TIME) {
        viewer->canvas.has_rested = false;
        frame_message_free(message);
        return;
    }
    viewer->canvas.has_rested &= plan->is_trial;
    note_movement(viewer, plan->encoding, map, now);
    send_message(viewer, message, &map->stamp, tiles.are_final);
}

void pack_video(struct viewer *viewer, struct blob *access_unit, bool is_key_frame)
{
    const struct video_sender *sender = viewer->sender;
    struct tiles tiles = {FRAME_H264, grid_whole(sender->width, sender->height), &access_unit,
                          false};
    struct frame_message *message = message_create(&tiles, 1);
    message->header.flags = is_key_frame ? FRAME_IS_WHOLE : 0;
    message_add(message, &tiles, 0);
    note_movement(viewer, sender->encoding, &sender->map, clock_now());
    send_message(viewer, message, &sender->map.stamp, false);
}

void pack_lossless(struct viewer *viewer, const struct lossless_tiles *lossless)
{
    struct tiles tiles = tiles_of_lossless(lossless);
    struct frame_message *message = pack_changes(viewer, &tiles, &lossless->map);
    viewer->awaits_lossless = false;
    if (viewer->awaited.version != viewer->canvas.stamp.version)
        note_movement(viewer, (struct encoding){FRAME_PNG, FULL_SCALE, 100}, &lossless->map,
                      clock_now());
    send_message(viewer, message, &viewer->awaited, true);
}

static void pack_or_await_lossless(struct viewer *viewer)
{
    const struct delivery *delivery = viewer->delivery;
    viewer->awaited = delivery->map.stamp;
    if (lossless_is_current(delivery, delivery->lossless))
        pack_lossless(viewer, delivery->lossless);
    else if (lossless_is_current(delivery, delivery->draft) && !delivery->draft->is_abandoned)
        viewer->awaits_lossless = true;
}

static void pack_tiles(struct viewer *viewer, const struct tiles *tiles)
{
    double budget = MIN(flow_rate(&viewer->flow) * REFINEMENT_TIME, MOST_REFINEMENT_BYTES);
    struct frame_message *message = message_create(tiles, MOST_REFINEMENT_PARTS);
    int count = grid_count(tiles->grid);
    for (int i = 0; i < count && message->header.part_count < MOST_REFINEMENT_PARTS; i++) {
        if (viewer->canvas.is_final[i])
            continue;
        if (message->header.part_count > 0 &&
            (double)(message->size + tiles->files[i]->size) > budget)
            break;
        message_add(message, tiles, i);
    }
    send_message(viewer, message, &viewer->delivery->map.stamp, true);
}

static void pack_refinement(struct viewer *viewer)
{
    const struct plan *plan = &viewer->plan;
    const struct delivery *delivery = viewer->delivery;
    viewer->canvas.has_rested = true;
    if (plan->refined_jpeg) {
        struct tiles tiles = tiles_of_jpeg(viewer, plan->refined_jpeg);
        if (plan->refinement == REFINE_TILES)
            pack_tiles(viewer, &tiles);
        else
            send_message(viewer, pack_changes(viewer, &tiles, &delivery->map), &delivery->map.stamp,
                         tiles.are_final);
    } else if (plan->refinement == REFINE_SIZE) {
        pack_or_await_lossless(viewer);
    } else if (lossless_is_current(delivery, delivery->lossless)) {
        struct tiles tiles = tiles_of_lossless(delivery->lossless);
        pack_tiles(viewer, &tiles);
    }
}

static void pack_metadata(struct viewer *viewer)
{
    const struct delivery_canvas *canvas = &viewer->canvas;
    struct tiles none = {.codec = canvas->codec, .grid = grid_whole(canvas->width, canvas->height)};
    send_message(viewer, message_create(&none, 0), &viewer->delivery->map.stamp, false);
}

void pack_round(struct viewer *viewer, int64_t now)
{
    const struct plan *plan = &viewer->plan;
    if (!plan->has_room)
        return;
    /* It has no room again until this round's frame is packed, however long that is encoded. */
    if (viewer->reads_annotations)
        annotation_sender_offer(&viewer->annotations, &viewer->delivery->annotations);
    if (!viewer_lacks_pixels(viewer)) {
        if (viewer_lacks_metadata(viewer))
            pack_metadata(viewer);
        else if (plan->refinement)
            pack_refinement(viewer);
    } else if (plan->encoding.codec == FRAME_JPEG) {
        pack_jpeg(viewer, now);
    } else if (plan->encoding.codec == FRAME_PNG) {
        pack_or_await_lossless(viewer);
    } else if (plan->encoding.codec == FRAME_H264) {
        video_sender_commit(viewer->sender);
    }
}
