/* What one call shows, checked and described, and how to copy its arrays. */
#pragma once

#include "copy.h"
#include "farglass.h"

struct planned_copy {
    struct copy_plan plan;
    enum wire_region_index region;
    void *cuda_stream;
};

/* Start from all zeros. */
struct planned_frame {
    struct wire_frame wire;
    const int64_t *step;
    const farglass_array *arrays[WIRE_PARTS]; /* NULL where there is none */
    const char *info;                         /* JSON, of `wire.info_bytes` */

    /* Filled by plan_show(). */
    struct planned_copy copies[WIRE_PARTS];
    int copy_count;
    int device; /* -1 if all is in host memory */
    void *cuda_stream;
};

enum { SHAPE_TEXT_SIZE = WIRE_AXES * sizeof "-9223372036854775808, " };

/* As Python writes it. Returns `text`. */
const char *write_shape(char text[SHAPE_TEXT_SIZE], int rank, const int64_t *sizes);

/* Fails with a message that has the array's shape and type. `what` is such as "a mask". */
int refuse_array(const char *what, const farglass_array *array, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

int refuse_null(void);

/* Whether it has no rows, as `[]` has. */
bool array_is_empty(const farglass_array *array);
bool array_is_complex(const farglass_array *array);

/* Describes it with its first two axes as one, which fails if its strides do not allow that. */
int array_join_rows(const char *what, const farglass_array *array, farglass_array *joined);

/* Describes `array` as that part of the frame. It must last until plan_show() has returned. */
int plan_part(struct planned_frame *planned, enum wire_part part, const farglass_array *array);

/* Copies and queues the frame, if the stream is live. */
int plan_show(farglass_stream *stream, struct planned_frame *planned);

/* extras.c: checks what belongs to a picture that has been described, and shows them together. */
int plan_show_with_extras(farglass_stream *stream, struct planned_frame *planned,
                          const farglass_extras *extras);
