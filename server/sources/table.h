/* A table is an array whose shape suggests a point in each row: see geometry_is_table(). It is
 * shown as points, unless data.layout says that it is a picture. */
#pragma once

#include "data/frame.h"
#include "sources/decoder.h"

/* A frame with the file's array or geometry. For a table it has both the array and its points, so
 * pass it through table_choose() before it is shown. It may block. */
struct frame *frame_from_decoded(const struct decoded *decoded, struct error *error);

/* Offers data.layout while the frame, which may be NULL, has a table. */
void table_fit_layout(const struct frame *frame, struct param *layout);

/* Whether the frame has a table, and the layout has a letter for each of its axes and for
 * `extra_axes` more. */
bool table_suits_layout(const struct frame *frame, const char *layout, int extra_axes);

/* A frame with a table's array alone, or its points alone. Of any other frame, a reference. */
struct frame *table_choose(struct frame *frame, bool is_picture);
