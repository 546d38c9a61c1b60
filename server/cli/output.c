#include "cli/output.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "cli/commands.h"
#include "sources/series.h"

enum {
    MOST_DIGITS = 16,
    DEFAULT_FPS = 60,
    DEFAULT_QP = 23,
    FRAMES_CHECKED_AHEAD = 10000, /* later numbered files are checked when their turn comes */
};

static const struct {
    const char *extension;
    enum snapshot_format format;
} formats[] = {{".png", SNAPSHOT_PNG}, {".jpg", SNAPSHOT_JPEG},     {".jpeg", SNAPSHOT_JPEG},
               {".npy", SNAPSHOT_NPY}, {".mp4", SNAPSHOT_CALLBACK}, {".h264", SNAPSHOT_CALLBACK}};

/* The path never reaches printf(), so any other % in it is just a character. */
static void find_number(struct output *output)
{
    size_t length;
    const char *at = path_find_number(output->path, &length);
    if (!at)
        return;
    output->number_at = (int)(at - output->path);
    output->number_length = (int)length;
    output->digits = (int)MIN(strtol(at + 1, NULL, 10), MOST_DIGITS);
    output->takes_every_frame = true;
}

static bool find_format(struct output *output, struct error *error)
{
    if (strcmp(output->path, "-") == 0) {
        output->format = SNAPSHOT_Y4M;
        return !isatty(STDOUT_FILENO) ||
               FAIL(error, ERROR_BAD_REQUEST,
                    "-o - writes Y4M; pipe it to a program, or write a file such as out.mp4");
    }
    for (int i = 0; i < COUNT_OF(formats); i++) {
        output->format = formats[i].format;
        if (path_has_extension(output->path, formats[i].extension))
            return true;
    }
    return FAIL(error, ERROR_BAD_REQUEST,
                "-o %s: expected .png, .jpg, .npy, .mp4, .h264, or - for Y4M", output->path);
}

static bool init_video(struct output *output, const struct options *options, struct error *error)
{
    if (options->qp && options->bit_rate > 0)
        return FAIL(error, ERROR_BAD_REQUEST, "give --qp or --bitrate, not both");
    int qp = options->qp || options->bit_rate > 0 ? options->qp : DEFAULT_QP;
    output->video = (struct video_output){
        .path = output->path,
        .is_mp4 = path_has_extension(output->path, ".mp4"),
        .frames = (int)fmax(round(1000 * output->fps), 1),
        .seconds = 1000,
        .format = {options->engine.width, options->engine.height, VIDEO_COLOUR_SRGB, qp},
        .budget = {options->bit_rate},
    };
    return true;
}

bool output_init(struct output *output, const struct options *options, struct error *error)
{
    *output = (struct output){.path = options->output,
                              .fps = options->engine.fps > 0 ? options->engine.fps : DEFAULT_FPS};
    if (!output->path)
        return FAIL(error, ERROR_BAD_REQUEST, "render needs -o OUT, such as -o frame.png");
    if (!find_format(output, error))
        return false;
    output->takes_every_frame =
        output->format == SNAPSHOT_Y4M || output->format == SNAPSHOT_CALLBACK;
    if (output->format == SNAPSHOT_CALLBACK)
        return init_video(output, options, error);
    find_number(output);
    return !(options->qp || options->bit_rate > 0) ||
           FAIL(error, ERROR_BAD_REQUEST, "--qp and --bitrate are for .mp4 and .h264");
}

/* The caller frees it. */
static char *path_of_frame(const struct output *output, int index)
{
    if (output->number_length == 0)
        return text_format("%s", output->path);
    return text_format("%.*s%0*d%s", output->number_at, output->path, output->digits, index,
                       output->path + output->number_at + output->number_length);
}

static bool is_read_by(const char *input, const char *path)
{
    char *target = realpath(path, NULL);
    bool is_read = target && (file_is_same(strcmp(input, "-") == 0 ? "/dev/stdin" : input, path) ||
                              series_includes(input, path) || series_includes(input, target));
    free(target);
    return is_read;
}

static bool check_is_no_input(const struct output *output, const char *path, struct error *error)
{
    for (size_t i = 0; i < json_array_size(output->inputs); i++) {
        const char *input = json_string_value(json_array_get(output->inputs, i));
        if (is_read_by(input, path))
            return FAIL(error, ERROR_BAD_REQUEST,
                        "-o %s would overwrite the input %s; choose another name", path, input);
    }
    return true;
}

bool output_protect(struct output *output, json_t *inputs, int frame_count, struct error *error)
{
    output->inputs = inputs;
    int count = output->format == SNAPSHOT_Y4M ? 0
                : output->number_length > 0    ? MIN(frame_count, FRAMES_CHECKED_AHEAD)
                                               : 1;
    bool ok = true;
    for (int i = 0; i < count && ok; i++) {
        char *path = path_of_frame(output, i);
        ok = check_is_no_input(output, path, error);
        free(path);
    }
    return ok;
}

static bool write_y4m(struct output *output, int index, const struct blob *file,
                      struct error *error)
{
    const char *size = (const char *)file->data;
    int length = (int)strcspn(size, "\n");
    if (index == 0) {
        int scale = output->fps == floor(output->fps) ? 1 : 1000;
        text_print(output->y4m_size, sizeof output->y4m_size, "%.*s\n", length, size);
        printf("YUV4MPEG2 %.*s F%.0f:%d Ip A1:1 C444 XCOLORRANGE=FULL\n", length, size,
               output->fps * scale, scale);
    }
    if (!text_starts_with(size, output->y4m_size))
        return FAIL(error, ERROR_CONFLICT, "frame %d has another size; fix one with --size", index);
    size_t rest = file->size - length - 1;
    return (fwrite(size + length + 1, 1, rest, stdout) == rest && fflush(stdout) == 0) ||
           FAIL(error, ERROR_SYSTEM, "cannot write to standard output: %m");
}

bool output_write(struct output *output, int index, struct blob *file, struct error *error)
{
    if (output->format == SNAPSHOT_Y4M)
        return write_y4m(output, index, file, error);
    if (output->format == SNAPSHOT_CALLBACK)
        return video_output_write(&output->video, file, error);
    char *path = path_of_frame(output, index);
    bool ok =
        check_is_no_input(output, path, error) && file_write(path, file->data, file->size, error);
    free(path);
    return ok;
}

int output_close(struct output *output, const struct error *failure)
{
    struct error error;
    int status = failure ? command_fail(failure) : EXIT_SUCCESS;
    if ((!failure || failure->code == ERROR_UNAVAILABLE) &&
        !video_output_finish(&output->video, &error))
        status = command_fail(&error);
    video_output_abandon(&output->video);
    json_decref(output->inputs);
    return status;
}
