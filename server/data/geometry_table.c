/* Points from a table with a row for each: x, y and z, and perhaps more columns. */
#include <math.h>

#include "base/memory.h"
#include "data/geometry.h"
#include "kernels/vertex_array.h"

/* With fewer rows, a table of four or six columns is more likely a matrix. */
enum { LEAST_ROWS_WITH_EXTRAS = 64, SAMPLED_ROWS = 1024 };

bool geometry_is_table(const struct array *array)
{
    bool is_float = array->element >= ELEMENT_F16 && array->element <= ELEMENT_F64;
    if (!is_float || (array->rank != 2 && !(array->rank == 3 && array->axes[0].size == 1)))
        return false;
    int64_t rows = array->axes[array->rank - 2].size, columns = array->axes[array->rank - 1].size;
    return columns == 3 ? rows > 4
                        : (columns == 4 || columns == 6) && rows >= LEAST_ROWS_WITH_EXTRAS;
}

/* It has two axes. */
static struct array take_columns(const struct array *table, int first, int count)
{
    struct array part = array_ref(table);
    struct box box = array_whole_box(&part);
    box.start[part.rank - 1] = first;
    box.count[part.rank - 1] = count;
    array_crop(&part, &box);
    if (part.rank == 3) {
        part.axes[0] = part.axes[1];
        part.axes[1] = part.axes[2];
        part.rank = 2;
    }
    return part;
}

/* Negative numbers are taken for normals, and numbers past 1 for colours that end at 255. */
static bool add_last_three(struct geometry *geometry, struct array *columns, struct error *error)
{
    struct vertex_array view = geometry_view(columns);
    double least = 0, most = 0;
    int step = MAX(geometry->count / SAMPLED_ROWS, 1);
    for (int row = 0; columns->residence == ARRAY_ON_HOST && row < geometry->count; row += step)
        for (int i = 0; i < 3; i++) {
            least = fmin(least, vertex_array_at(&view, row, i));
            most = fmax(most, vertex_array_at(&view, row, i));
        }
    if (least < 0)
        return geometry_add_attribute(geometry, ATTRIBUTE_NORMAL, columns, error);
    columns->appearance.has_range = true;
    columns->appearance.range[1] = most > 256 ? 65535 : most > 1.5 ? 255 : 1;
    return geometry_add_attribute(geometry, ATTRIBUTE_COLOUR, columns, error);
}

struct geometry *geometry_from_table(const struct array *table, struct error *error)
{
    int extra_count = (int)table->axes[table->rank - 1].size - 3;
    struct array positions = take_columns(table, 0, 3);
    struct geometry *geometry = geometry_create(&positions, NULL, error);
    array_release(&positions);
    if (!geometry || extra_count == 0)
        return geometry;
    struct array extras = take_columns(table, 3, extra_count);
    bool ok = extra_count == 1 ? geometry_add_attribute(geometry, ATTRIBUTE_VALUE, &extras, error)
                               : add_last_three(geometry, &extras, error);
    array_release(&extras);
    if (ok)
        return geometry;
    geometry_unref(geometry);
    return NULL;
}
