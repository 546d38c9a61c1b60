/* The pass that shows an image or array file. */
#include "base/file.h"
#include "sources/format.h"
#include "sources/source.h"

struct image_file {
    struct pass pass;
    struct decoded shown;
    struct blob *file; /* kept only if it has more pages */
    int page;
};

/* On the render thread, so that the frame which answers the update shows the new page. */
static bool turn_to(struct image_file *self, int page, struct error *error)
{
    struct decoded decoded;
    if (!decode_any(self->file, page, &decoded, error)) {
        error_prefix(error, "page %d", page);
        return false;
    }
    bitmap_release(&self->shown.bitmap);
    self->shown = decoded;
    self->page = page;
    return true;
}

static bool run_file(struct pass *pass, const struct pass_run *run, struct error *error)
{
    struct image_file *self = (struct image_file *)pass;
    int page = self->file ? (int)run->values[0].number[0] : 0;
    if (page != self->page && !turn_to(self, page, error))
        return false;
    if (!image_upload(run->gpu, &run->outputs[0], &self->shown.bitmap, error))
        return false;
    run->outputs[0]->meaning = self->shown.meaning;
    return true;
}

static void close_file(struct pass *pass)
{
    struct image_file *self = (struct image_file *)pass;
    bitmap_release(&self->shown.bitmap);
    blob_unref(self->file);
}

static bool load(struct image_file *self, struct blob *file, struct error *error)
{
    if (!decode_any(file, 0, &self->shown, error))
        return false;
    self->pass.expected = self->shown.meaning;
    if (self->shown.page_count <= 1)
        return true;
    self->file = blob_ref(file);
    struct param page = {.name = "page", .type = PARAM_INT, .max = {self->shown.page_count - 1}};
    return param_list_add(&self->pass.params, &page, 1, error);
}

struct pass *source_open_file(const struct pass_spec *spec, struct error *error)
{
    static const struct pass_ops ops = {.run = run_file, .close = close_file};
    struct blob *file = file_read(spec->path, SOURCE_FILE_LIMIT, error);
    if (!file)
        return NULL;
    struct image_file *self = pass_create(&ops, sizeof *self);
    bool ok = load(self, file, error);
    blob_unref(file);
    if (!ok) {
        error_prefix(error, "%s", spec->path);
        pass_close(&self->pass);
        return NULL;
    }
    return &self->pass;
}
