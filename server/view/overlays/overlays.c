#include "view/overlays.h"

#include "base/memory.h"
#include "data/values.h"
#include "view/overlays/shapes.h"

enum overlay_kind { HAS_LABELS = 1, HAS_BOXES = 2, HAS_MARKS = 4, HAS_CAPTION = 8 };

struct frame_overlays {
    uint64_t version;     /* of the sliced picture; 0 if there is none */
    struct image *labels; /* a pinned frame's are its own, and the current one's are borrowed */
    struct shapes shapes;

    /* The shapes are written once, for all pictures that only zoom or pan. */
    bool is_written;
    struct shape_options written_for;
    struct blob *written; /* NULL if there are none */
};

static void destroy(struct frame_overlays **slot)
{
    struct frame_overlays *own = *slot;
    if (!own)
        return;
    for (int kind = 0; kind < SHAPE_KIND_COUNT; kind++)
        array_release(&own->shapes.arrays[kind]);
    json_decref(own->shapes.info);
    blob_unref(own->written);
    free(own);
    *slot = NULL;
}

static struct cells cells_of(const struct image *picture)
{
    int width = picture ? picture->shape.width : 1, height = picture ? picture->shape.height : 1;
    struct cells cells = {.tiles = {1, 1, width, height}, .width = width, .height = height};
    if (picture)
        cells.slice = picture->meaning.slice;
    if (picture && picture->meaning.tiles.count > 0)
        cells.tiles = picture->meaning.tiles;
    return cells;
}

static unsigned kinds_in(const struct frame *frame)
{
    return (frame_find_role(frame, ITEM_LABELS) ? HAS_LABELS : 0) |
           (frame_find_role(frame, ITEM_BOXES) ? HAS_BOXES : 0) |
           (frame_find_role(frame, ITEM_MARKS) ? HAS_MARKS : 0) |
           (frame && json_object_get(frame->info, "caption") ? HAS_CAPTION : 0);
}

static bool download(struct gpu *gpu, const struct item *item, struct array *array,
                     struct error *error)
{
    return !item || array_download(gpu, item->array, array, error);
}

bool overlays_take(struct overlays *overlays, struct gpu *gpu, struct sliced_frame sliced,
                   struct error *error)
{
    uint64_t version = sliced.picture ? sliced.picture->version : 0;
    if (version && overlays->current && overlays->current->version == version)
        return true;
    destroy(&overlays->current);
    unsigned kinds = kinds_in(sliced.frame);
    overlays->kinds |= kinds;
    if (!kinds)
        return true;
    struct frame_overlays *own = overlays->current = NEW(struct frame_overlays);
    own->version = version;
    own->labels = sliced.labels;
    own->shapes.info = json_incref(sliced.frame->info);
    own->shapes.cells = cells_of(sliced.picture);
    struct array *arrays = own->shapes.arrays;
    if (!sliced.picture ||
        (download(gpu, frame_find_role(sliced.frame, ITEM_BOXES), &arrays[SHAPE_BOXES], error) &&
         download(gpu, frame_find_role(sliced.frame, ITEM_MARKS), &arrays[SHAPE_MARKS], error)))
        return true;
    destroy(&overlays->current);
    return false;
}

void overlays_unpin(struct overlays *overlays)
{
    if (overlays->pinned)
        image_free(&overlays->pinned->labels);
    destroy(&overlays->pinned);
}

bool overlays_pin(struct overlays *overlays, struct error *error)
{
    const struct frame_overlays *current = overlays->current;
    overlays_unpin(overlays);
    if (!current)
        return true;
    struct frame_overlays *pinned = overlays->pinned = NEW(struct frame_overlays);
    pinned->shapes.cells = current->shapes.cells;
    pinned->shapes.info = json_incref(current->shapes.info);
    for (int kind = 0; kind < SHAPE_KIND_COUNT; kind++)
        pinned->shapes.arrays[kind] = array_ref(&current->shapes.arrays[kind]);
    return !current->labels || image_copy(&pinned->labels, current->labels, error);
}

void overlays_fit_params(const struct overlays *overlays, const struct value *values,
                         struct param *params)
{
    for (int i = DISPLAY_LABELS_VISIBLE; i <= DISPLAY_LABELS_ZERO; i++)
        params[i].is_hidden = !(overlays->kinds & HAS_LABELS);
    params[DISPLAY_LABELS_OPACITY].is_hidden |= values[DISPLAY_LABELS_OUTLINE].number[0] != 0;
    params[DISPLAY_BOXES_VISIBLE].is_hidden = !(overlays->kinds & HAS_BOXES);
    params[DISPLAY_BOXES_NAMES].is_hidden = !(overlays->kinds & HAS_BOXES);
    params[DISPLAY_MARKS_VISIBLE].is_hidden = !(overlays->kinds & HAS_MARKS);
    params[DISPLAY_CAPTION_VISIBLE].is_hidden = !(overlays->kinds & HAS_CAPTION);
}

static struct mask mask_of(const struct frame_overlays *own)
{
    return own ? (struct mask){own->labels, json_object_get(own->shapes.info, "names")}
               : (struct mask){0};
}

void overlays_add_masks(const struct overlays *overlays, struct display_job *job)
{
    job->mask = mask_of(overlays->current);
    job->pinned_mask = mask_of(job->pinned ? overlays->pinned : NULL);
}

static bool options_equal(const struct shape_options *a, const struct shape_options *b)
{
    return a->width == b->width && a->height == b->height && a->shows_names == b->shows_names &&
           memcmp(a->shows, b->shows, sizeof a->shows) == 0;
}

static void write_shapes(struct frame_overlays *own, const struct shape_options *options)
{
    json_t *shapes = shapes_write(&own->shapes, options);
    char *text = shapes ? json_dumps(shapes, JSON_COMPACT) : NULL;
    json_decref(shapes);
    blob_unref(own->written);
    own->written = text ? blob_wrap(text, strlen(text), free, text) : NULL;
    own->written_for = *options;
    own->is_written = true;
}

static void add_shapes(struct frame_overlays *own, const struct display_job *job, bool is_pinned,
                       struct annotations *annotations)
{
    const struct value *values = job->values;
    struct shape_options options = {
        .width = job->data->shape.width,
        .height = job->data->shape.height,
        .shows = {[SHAPE_BOXES] = values[DISPLAY_BOXES_VISIBLE].number[0],
                  [SHAPE_MARKS] = values[DISPLAY_MARKS_VISIBLE].number[0]},
        .shows_names = values[DISPLAY_BOXES_NAMES].number[0],
    };
    if (!own->is_written || !options_equal(&own->written_for, &options))
        write_shapes(own, &options);
    if (own->written)
        annotations_add_text(annotations, is_pinned ? "pinned_shapes" : "shapes", own->written);
}

static json_t *write_captions(const struct frame_overlays *own, const struct display_job *job)
{
    struct shape_options size = {job->data->shape.width, job->data->shape.height};
    bool is_visible = own && job->values[DISPLAY_CAPTION_VISIBLE].number[0];
    return is_visible ? shapes_write_captions(&own->shapes, &size) : NULL;
}

void overlays_annotate(struct overlays *overlays, const struct display_job *job,
                       struct annotations *annotations)
{
    bool is_wipe = job->pinned && job->comparison == COMPARE_WIPE;
    struct frame_overlays *pinned = is_wipe ? overlays->pinned : NULL;
    if (!overlays->current && !pinned)
        return;
    if (overlays->current)
        add_shapes(overlays->current, job, false, annotations);
    if (pinned)
        add_shapes(pinned, job, true, annotations);
    annotations_add(
        annotations, "overlays",
        json_pack("{s[ii] so* so* so*}", "size", job->data->shape.width, job->data->shape.height,
                  "captions", write_captions(overlays->current, job), "pinned_captions",
                  write_captions(pinned, job), "wipe", is_wipe ? json_real(job->wipe) : NULL));
}

void overlays_report(const struct overlays *overlays, json_t *stats)
{
    struct error error;
    if (overlays->current && !shapes_check(&overlays->current->shapes, &error))
        json_object_set_new(stats, "overlays", json_pack("{ss}", "warning", error.message));
}

bool overlays_park(struct overlays *overlays, struct error *error)
{
    struct image *labels = overlays->pinned ? overlays->pinned->labels : NULL;
    return !labels || image_park(labels, error);
}

void overlays_release(struct overlays *overlays)
{
    overlays_unpin(overlays);
    destroy(&overlays->current);
    overlays->kinds = 0;
}
