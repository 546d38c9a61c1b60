#include "stream/seek.h"

#include <math.h>

#include "base/memory.h"

/* These go to each viewer four times a second, so they must be few. */
enum { MOST_REPORTED = 48 };

static int64_t find_step(const struct stored_list *list, int64_t step)
{
    int64_t nearest = -1;
    double least = INFINITY;
    for (int64_t i = list->count - 1; i >= list->first_of_run && least > 0; i--) {
        double distance = fabs((double)list->stamp(list->frames, i).step - (double)step);
        if (distance < least) {
            least = distance;
            nearest = i;
        }
    }
    return nearest;
}

/* Moving forwards ends at the present. */
static int64_t move(const struct stored_list *list, int64_t from, int64_t by)
{
    int64_t to = MAX(from + by, 0);
    return to == list->present || to >= list->count ? -1 : to;
}

int64_t seek_find(struct seek seek, const struct stored_list *list)
{
    int64_t held = seek.kind == SEEK_BACK   ? move(list, list->present, -seek.target)
                   : seek.kind == SEEK_STEP ? find_step(list, seek.target)
                                            : list->held;
    if (seek.by == 0 || (seek.by > 0 && held < 0))
        return held;
    return move(list, held < 0 ? list->present : held, seek.by);
}

json_t *stamp_write_time(struct frame_stamp stamp)
{
    return json_integer(llround(stamp.time * 1000));
}

void stored_list_report(const struct stored_list *list, json_t *report)
{
    json_t *steps = json_array(), *times = json_array();
    int64_t count = MIN(list->count, MOST_REPORTED);
    for (int64_t i = 0; i < count; i++) {
        struct frame_stamp stamp =
            list->stamp(list->frames, i * (list->count - 1) / MAX(count - 1, 1));
        json_array_append_new(steps, json_integer(stamp.step));
        json_array_append_new(times, stamp_write_time(stamp));
    }
    json_object_set_new(report, "steps", steps);
    json_object_set_new(report, "times", times);
}
