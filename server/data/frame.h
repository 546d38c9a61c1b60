/* A frame is everything that a source has at one step: named items, each kept as it came, and a
 * little JSON. It is filled once, and then shared between threads by reference counting. */
#pragma once

#include "data/item.h"
#include "data/kind.h"

struct frame {
    int64_t step;
    double time;     /* when it was made, in seconds since 1970 */
    bool is_flushed; /* its program waits for it, so history must not skip it */
    struct item **items;
    int count;
    /* An object, or NULL, which the frame owns. It is only read once the frame is shared. It may
     * have "names" (of the labels' classes), "box_names", "caption" and "camera" (the one that the
     * picture answers). History and recordings keep it whole, whatever it has. */
    json_t *info;
    /* Private. */
    atomic_int references;
};

/* With no items, and the present time. */
struct frame *frame_create(int64_t step);

/* A frame to fill further, which shares the items and the info of `frame`, and has its step, time
 * and flag. */
struct frame *frame_copy(const struct frame *frame);

/* Takes over the caller's reference. It takes the place of the layer of the same name, or, if it is
 * no layer, of the item in the same role. */
void frame_add(struct frame *frame, struct item *item);

/* Shorthands for a picture, and for points or a mesh. `*array` is left zeroed. */
void frame_add_array(struct frame *frame, const char *name, struct array *array);
void frame_add_geometry(struct frame *frame, const char *name, struct geometry *geometry);

/* Accepts NULL for `item`. */
void frame_remove(struct frame *frame, const struct item *item);

/* Each gives NULL if there is none, or if `frame` is NULL. */
const struct item *frame_find_role(const struct frame *frame, enum item_role role); /* the first */
const struct item *frame_find_layer(const struct frame *frame, const char *name);
/* The picture for DATA_ARRAY, and the first geometry for DATA_GEOMETRY. */
const struct item *frame_find(const struct frame *frame, enum data_kind kind);

/* Both accept NULL. */
struct frame *frame_ref(struct frame *frame);
void frame_unref(struct frame *frame);
