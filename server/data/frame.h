/* A frame is what a source brings at one step: named items, each kept as it came. It is filled
 * once, and then shared between threads by reference counting. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

#include "base/text.h"
#include "data/kind.h"

struct array;
struct geometry;

struct item {
    char name[NAME_SIZE];
    enum data_kind kind;
    union {
        struct array *array;
        struct geometry *geometry;
    };
};

struct frame {
    int64_t step;
    struct item *items;
    int count;
    /* Private. */
    atomic_int references;
};

struct frame *frame_create(int64_t step);

/* Each takes over the caller's reference. `*array` is left zeroed. */
void frame_add_array(struct frame *frame, const char *name, struct array *array);
void frame_add_geometry(struct frame *frame, const char *name, struct geometry *geometry);

/* The first item of that kind. NULL if there is none, or if `frame` is NULL. */
const struct item *frame_find(const struct frame *frame, enum data_kind kind);

/* Both accept NULL. */
struct frame *frame_ref(struct frame *frame);
void frame_unref(struct frame *frame);
