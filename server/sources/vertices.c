#include "sources/vertices.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

bool vertices_shape(int64_t count, struct shape *shape, struct error *error)
{
    const int64_t most = (int64_t)VERTICES_PER_ROW * SHAPE_MAX_SIDE;
    if (count < 1)
        return FAIL(error, ERROR_BAD_FILE, "there are no vertices");
    if (count > most)
        return FAIL(error, ERROR_LIMIT, "%" PRId64 " vertices are past the limit of %" PRId64,
                    count, most);
    int rows = (int)((count + VERTICES_PER_ROW - 1) / VERTICES_PER_ROW);
    *shape = (struct shape){VERTICES_PER_ROW, rows, 4, SAMPLE_F32};
    return true;
}

bool vertices_start(struct vertex_writer *writer, struct bitmap *bitmap, int64_t count,
                    struct error *error)
{
    struct shape shape;
    if (!vertices_shape(count, &shape, error) || !bitmap_create(bitmap, shape, error))
        return false;
    memset(bitmap_row(bitmap, shape.height - 1), 0, bitmap->pitch);
    *writer = (struct vertex_writer){.next = (float *)bitmap->bytes->data};
    return true;
}

void vertices_add(struct vertex_writer *writer, const double position[3], uint32_t colour)
{
    if (!writer->has_origin && isfinite(position[0] + position[1] + position[2])) {
        memcpy(writer->origin, position, sizeof writer->origin);
        writer->has_origin = true;
    }
    for (int axis = 0; axis < 3; axis++)
        *writer->next++ = (float)(position[axis] - writer->origin[axis]);
    memcpy(writer->next++, &colour, sizeof colour);
}
