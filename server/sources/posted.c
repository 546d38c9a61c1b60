#include "sources/posted.h"

#include "base/memory.h"
#include "data/layout.h"
#include "sources/table.h"

struct posted {
    struct pass pass;
    struct frame *frame;
    int64_t count;
    bool is_new;
};

static bool posted_has_news(struct pass *pass)
{
    return ((struct posted *)pass)->is_new;
}

static struct frame *posted_read(struct pass *pass, const struct pass_run *run, struct error *error)
{
    struct posted *posted = (struct posted *)pass;
    posted->is_new = false;
    if (posted->frame)
        return table_choose(posted->frame,
                            table_suits_layout(posted->frame, run->values[0].text, 0));
    error_set(error, ERROR_UNAVAILABLE, "no frame has been posted");
    return NULL;
}

static void posted_fit_params(struct pass *pass, UNUSED const struct pass_run *run,
                              struct param *params)
{
    table_fit_layout(((struct posted *)pass)->frame, &params[0]);
}

static void posted_close(struct pass *pass)
{
    frame_unref(((struct posted *)pass)->frame);
}

struct pass *posted_create(void)
{
    static const struct pass_ops ops = {.read = posted_read,
                                        .fit_params = posted_fit_params,
                                        .has_news = posted_has_news,
                                        .close = posted_close};
    struct pass *pass = pass_create(&ops, sizeof(struct posted));
    pass->gives = GIVES_ARRAY | GIVES_GEOMETRY;
    param_list_update(&pass->params, &layout_param, 1);
    return pass;
}

void posted_feed(struct pass *pass, struct frame *frame)
{
    struct posted *posted = (struct posted *)pass;
    frame_unref(posted->frame);
    frame->step = posted->count++;
    posted->frame = frame;
    posted->is_new = true;
}
