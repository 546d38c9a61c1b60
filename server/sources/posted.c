#include "sources/posted.h"

struct posted {
    struct pass pass;
    struct bitmap next;
    struct meaning meaning;
};

static bool posted_has_news(struct pass *pass)
{
    return ((struct posted *)pass)->next.bytes;
}

static bool posted_run(struct pass *pass, const struct pass_run *run, struct error *error)
{
    struct posted *posted = (struct posted *)pass;
    if (!posted_has_news(pass))
        return run->outputs[0] || FAIL(error, ERROR_UNAVAILABLE, "no frame has been posted");
    bool ok = image_upload(run->gpu, run->outputs, &posted->next, error);
    bitmap_release(&posted->next);
    if (ok)
        run->outputs[0]->meaning = posted->meaning;
    else
        image_free(run->outputs);
    return ok;
}

static void posted_close(struct pass *pass)
{
    bitmap_release(&((struct posted *)pass)->next);
}

static const struct pass_ops ops = {
    .run = posted_run, .has_news = posted_has_news, .close = posted_close};

struct pass *posted_create(void)
{
    return pass_create(&ops, sizeof(struct posted));
}

bool posted_is(const struct pass *pass)
{
    return pass->ops == &ops;
}

void posted_feed(struct pass *pass, struct bitmap *bitmap, struct meaning meaning)
{
    struct posted *posted = (struct posted *)pass;
    bitmap_release(&posted->next);
    posted->next = *bitmap;
    posted->meaning = meaning;
    *bitmap = (struct bitmap){0};
}
