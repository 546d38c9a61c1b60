#include "view/still.h"

#include <string.h>

#include "base/memory.h"

struct still {
    struct display *display;
    struct display_job job;
    struct value values[DISPLAY_PARAM_COUNT];
};

static bool share_if_any(struct image **slot, struct image *from, struct error *error)
{
    return !from || image_share(slot, from, error);
}

struct still *still_create(struct gpu *gpu, const struct display *live,
                           const struct display_job *job, struct error *error)
{
    struct still *still = NEW(struct still);
    still->display = display_create(gpu);
    memcpy(still->values, job->values, sizeof still->values);
    still->job = (struct display_job){.values = still->values,
                                      .width = job->width,
                                      .height = job->height,
                                      .comparison = job->comparison,
                                      .wipe = job->wipe};
    if (image_share(&still->job.data, job->data, error) &&
        share_if_any(&still->job.pinned, job->pinned, error) &&
        share_if_any(&still->job.mask.labels, job->mask.labels, error) &&
        share_if_any(&still->job.pinned_mask.labels, job->pinned_mask.labels, error) &&
        (!live || display_inherit(still->display, live, error)))
        return still;
    still_destroy(still);
    return NULL;
}

struct image *still_paint(struct still *still, int first_row, int row_count, struct error *error)
{
    struct display_result result;
    still->job.first_row = first_row;
    still->job.row_count = row_count;
    return display_submit(still->display, &still->job, &result, error) ? result.picture : NULL;
}

void still_destroy(struct still *still)
{
    if (!still)
        return;
    display_destroy(still->display);
    image_free(&still->job.data);
    image_free(&still->job.pinned);
    image_free(&still->job.mask.labels);
    image_free(&still->job.pinned_mask.labels);
    free(still);
}
