/* farglass render */
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "cli/awaited.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/supervisor.h"

enum { FRAMES_IN_FLIGHT = 4, BAR_WIDTH = 30 };

struct job {
    struct options *options;
    struct output output;
    struct stream *stream;
    struct awaited frames[FRAMES_IN_FLIGHT]; /* workers encode these while the next is rendered */
    int64_t started_at, next_progress_at;
};

static void show_progress(struct job *job, int done)
{
    int total = job->options->frames;
    int64_t now = clock_now();
    if (total == 1 || (done < total && now < job->next_progress_at) || !isatty(STDERR_FILENO))
        return;
    job->next_progress_at = now + SECOND / 10;
    char bar[BAR_WIDTH + 1] = "";
    for (int i = 0; i < BAR_WIDTH; i++)
        bar[i] = (int64_t)i * total < (int64_t)done * BAR_WIDTH ? '#' : '.';
    double rate = (double)done * SECOND / (double)(now - job->started_at);
    fprintf(stderr, "\033[K[%s] %d/%d frames, %.0f fps, %.0f s left%c", bar, done, total, rate,
            (total - done) / rate, done == total ? '\n' : '\r');
}

static void ask_for_frame(struct job *job, int index)
{
    struct reply reply = awaited_reply(&job->frames[index % FRAMES_IN_FLIGHT]);
    if (job->output.takes_every_frame || index == job->options->frames - 1)
        stream_snapshot(job->stream, &(struct snapshot_options){.format = job->output.format},
                        reply);
    else
        stream_await_frame(job->stream, reply);
}

static bool take_frame(struct job *job, int index, struct error *error)
{
    struct awaited *frame = &job->frames[index % FRAMES_IN_FLIGHT];
    if (!awaited_wait(frame)) {
        *error = frame->error;
        return false;
    }
    bool ok = !frame->file || output_write(&job->output, index, frame->file, error);
    blob_unref(frame->file);
    frame->file = NULL;
    return ok;
}

static int render_frames(struct job *job)
{
    struct error error;
    int total = job->options->frames, asked = 0;
    job->started_at = clock_now();
    for (int done = 0; done < total; show_progress(job, ++done)) {
        while (asked < total && asked < done + FRAMES_IN_FLIGHT)
            ask_for_frame(job, asked++);
        if (!take_frame(job, done, &error))
            return command_fail(&error);
    }
    return EXIT_SUCCESS;
}

static int run_job(void *context, UNUSED bool is_restart)
{
    struct job *job = context;
    struct error error;
    struct engine *engine = engine_create(&job->options->engine, &error);
    if (!engine)
        return command_fail(&error);
    char name[NAME_SIZE];
    struct stream_plan plan = options_plan(job->options, 0, name);
    job->stream = engine_add(engine, &plan, &error);
    int status = !job->stream                      ? command_fail(&error)
                 : await_load(job->stream, &error) ? render_frames(job)
                                                   : command_status(&error);
    engine_destroy(engine);
    for (int i = 0; i < FRAMES_IN_FLIGHT; i++)
        blob_unref(job->frames[i].file);
    return status;
}

int command_render(struct options *options)
{
    struct job job = {.options = options};
    struct error error;
    options->frames = MAX(options->frames, 1);
    options->engine.is_offline = true;
    options->engine.max_streams = 1;
    double fps = options->engine.fps > 0 ? options->engine.fps : 60;
    if (!output_init(&job.output, options->output, fps, &error))
        return command_fail(&error);
    if (job.output.format == SNAPSHOT_Y4M && isatty(STDOUT_FILENO)) {
        log_error("-o - writes video; pipe it to a program, such as ffmpeg -i - out.mp4");
        return EXIT_USAGE;
    }
    return supervise(&(struct supervision){.run = run_job, .context = &job, .max_streams = 1});
}
