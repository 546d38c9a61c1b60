#include "sources/file_load.h"

#include "base/memory.h"
#include "data/job.h"
#include "sources/table.h"

struct file_load {
    struct job job;
    struct input *input;
    struct series *series;
    int64_t index;
    char *path, *name;

    struct file_load_result result;
    struct error error;
};

static void destroy(struct job *job)
{
    struct file_load *load = (struct file_load *)job;
    input_unref(load->input);
    series_unref(load->series);
    free(load->path);
    free(load->name);
    decoded_release(&load->result.decoded);
    frame_unref(load->result.frame);
    free(load);
}

static void decode(struct job *job)
{
    struct file_load *load = (struct file_load *)job;
    struct decoded *decoded = &load->result.decoded;
    if (load->series ? series_decode(load->series, load->index, load->name, decoded, &load->error)
                     : decode_any(load->input, load->path, load->name, decoded, &load->error))
        load->result.frame = frame_from_decoded(decoded, &load->error);
    input_unref(load->input);
    load->input = NULL;
}

struct file_load *file_load_start(const struct file_load_request *request,
                                  const struct waker *waker)
{
    struct file_load *load = NEW(struct file_load);
    *load = (struct file_load){
        .input = request->input ? input_ref(request->input) : NULL,
        .series = request->series ? series_ref(request->series) : NULL,
        .index = request->index,
        .path = text_format("%s", request->path),
        .name = request->name ? text_format("%s", request->name) : NULL,
    };
    static const struct job_ops ops = {decode, destroy};
    job_start(&load->job, &ops, waker);
    return load;
}

bool file_load_is_done(struct file_load *load)
{
    return job_is_done(&load->job);
}

const struct file_load_result *file_load_result(const struct file_load *load, struct error *error)
{
    if (load->result.frame)
        return &load->result;
    *error = load->error;
    return NULL;
}

void file_load_drop(struct file_load *load)
{
    job_drop((struct job *)load);
}
