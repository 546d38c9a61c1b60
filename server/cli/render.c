/* farglass render */
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "cli/awaited.h"
#include "cli/commands.h"
#include "cli/progress.h"
#include "cli/render_recording.h"
#include "cli/render_y4m.h"
#include "cli/supervisor.h"
#include "snapshots/snapshot.h"

enum { FRAMES_IN_FLIGHT = 4, INTERRUPTION_POLL = 50 * MILLISECOND };

struct job {
    struct options *options;
    struct output output;
    struct engine *engine;
    struct stream *stream;
    int total;
    struct awaited frames[FRAMES_IN_FLIGHT]; /* workers encode these while the next is rendered */
};

/* On the render thread, as the next is. */
static struct blob *encode_video(void *context, struct image *picture, struct error *error)
{
    struct job *job = context;
    return video_output_encode(&job->output.video, engine_gpu(job->engine), picture, NULL, error);
}

static void close_encoder(void *video)
{
    video_output_close_encoder(video);
}

static void ask_for_frame(struct job *job, int index)
{
    struct reply reply = awaited_reply(&job->frames[index % FRAMES_IN_FLIGHT]);
    struct snapshot_options options = {job->output.format, .encode = encode_video, .context = job};
    if (job->output.takes_every_frame || index == job->total - 1)
        snapshot_take(job->stream, &options, reply);
    else
        stream_await_frame(job->stream, reply);
}

/* A frame may never come, as from a pipe that is silent. So an interruption completes the output,
 * and ends the process without waiting for the engine. */
static void await_or_exit(struct job *job, struct awaited *frame, struct progress *progress)
{
    while (!progress_is_interrupted())
        if (!bell_wait(&frame->answered, clock_now() + INTERRUPTION_POLL))
            return;
    progress_end(progress);
    _exit(output_close(&job->output, NULL));
}

static bool write_frame(struct job *job, struct awaited *frame, int index, struct error *error)
{
    *error = frame->error;
    bool ok =
        !error->code && (!frame->file || output_write(&job->output, index, frame->file, error));
    blob_unref(frame->file);
    frame->file = NULL;
    return ok;
}

static bool render_frames(struct job *job, struct error *error)
{
    struct progress progress = progress_start(job->total);
    bool ok = true;
    for (int done = 0, asked = 0; ok && done < job->total; done++) {
        while (asked < job->total && asked < done + FRAMES_IN_FLIGHT)
            ask_for_frame(job, asked++);
        struct awaited *frame = &job->frames[done % FRAMES_IN_FLIGHT];
        await_or_exit(job, frame, &progress);
        ok = write_frame(job, frame, done, error);
        progress_show(&progress, done + ok);
    }
    progress_end(&progress);
    return ok || progress_is_interrupted(); /* which makes a read or a write fail */
}

static int render_stream(struct job *job)
{
    struct error error;
    struct stream_plan plan = options_stream_plan(job->options, 0);
    int recorded = render_recording_choose_frames(job->options, &job->output);
    job->total = recorded > 0 ? recorded : MAX(job->options->frames, 1);
    if (!(job->stream = engine_add(job->engine, &plan, &error)))
        return command_fail(&error);
    if (!await_load(job->stream, &error))
        return command_status(&error);
    json_t *inputs = stream_files(job->stream);
    json_array_append(inputs,
                      json_object_get(json_array_get(plan.entries, 0), "use")); /* - or a series */
    bool ok =
        output_protect(&job->output, inputs, job->total, &error) && render_frames(job, &error);
    return output_close(&job->output, ok ? NULL : &error);
}

static int run_job(void *context, UNUSED bool is_restart)
{
    struct job *job = context;
    if (render_y4m_applies(job->options, &job->output))
        return render_y4m(job->options, &job->output);
    struct error error;
    if (!(job->engine = engine_create(&job->options->engine, &error)))
        return command_fail(&error);
    int status = render_stream(job);
    engine_destroy(job->engine);
    for (int i = 0; i < FRAMES_IN_FLIGHT; i++)
        blob_unref(job->frames[i].file);
    return status;
}

int command_render(struct options *options)
{
    struct job job = {.options = options};
    struct error error;
    options->engine.is_offline = true;
    options->engine.max_streams = 1;
    options->engine.on_stop = (struct waker){close_encoder, &job.output.video};
    if (!output_init(&job.output, options, &error))
        return command_fail(&error);
    return supervise(&(struct supervision){.run = run_job, .context = &job, .max_streams = 1});
}
