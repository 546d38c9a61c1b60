#include "cli/render_y4m.h"

#include <string.h>

#include "base/file.h"
#include "base/memory.h"
#include "cli/progress.h"
#include "passes/slicer/camera.h"
#include "sources/y4m_reader.h"

static const json_t *first_entry(const struct stream_plan *plan)
{
    return json_array_get(plan->entries, 0);
}

static const char *source_path(const struct stream_plan *plan)
{
    return json_string_value(json_object_get(first_entry(plan), "use"));
}

/* Y4M does not name its matrix. Fails for a setting that would need the pixels in RGB. */
static bool apply_setting(const json_t *assignment, struct h264_colour *colour)
{
    static const struct {
        const char *name;
        int number;
    } matrices[] = {{"bt601", VIDEO_MATRIX_BT601},
                    {"bt709", VIDEO_MATRIX_BT709},
                    {"bt2020", VIDEO_MATRIX_BT2020}};
    const char *name = json_string_value(json_array_get(assignment, 0));
    const char *value = json_string_value(json_array_get(assignment, 1));
    if (value && strcmp(name, "yuv.range") == 0) {
        colour->is_full_range = strcmp(value, "full") == 0;
        return colour->is_full_range || strcmp(value, "limited") == 0;
    }
    for (int i = 0; i < COUNT_OF(matrices) && value && strcmp(name, "yuv.matrix") == 0; i++)
        if (strcmp(value, matrices[i].name) == 0) {
            colour->matrix = matrices[i].number;
            return true;
        }
    return false;
}

static bool apply_settings(const struct stream_plan *plan, struct h264_colour *colour)
{
    for (size_t i = 0; i < json_array_size(plan->assignments); i++)
        if (!apply_setting(json_array_get(plan->assignments, i), colour))
            return false;
    return true;
}

bool render_y4m_applies(const struct options *options, const struct output *output)
{
    struct stream_plan plan = options_stream_plan(options, 0);
    const char *path = source_path(&plan);
    bool is_piped = strcmp(path, "-") == 0 && output->format == SNAPSHOT_CALLBACK;
    return (is_piped || path_has_extension(path, ".y4m")) &&
           !json_object_get(first_entry(&plan), "raw");
}

static bool check_options(const struct options *options, const struct stream_plan *plan,
                          const struct output *output, struct error *error)
{
    bool is_plain = output->format == SNAPSHOT_CALLBACK && json_array_size(plan->entries) == 1 &&
                    options->engine.width == 0 && options->engine.start_time == 0 &&
                    apply_settings(plan, &(struct h264_colour){0});
    return is_plain ||
           FAIL(
               error, ERROR_BAD_REQUEST,
               "Y4M goes to .mp4 or .h264 as it is, so it takes no --size, --then or --time, and "
               "--set only for yuv.matrix and yuv.range. For more, pipe raw frames: ffmpeg -i FILE "
               "-f rawvideo -pix_fmt yuv420p - | farglass render - --raw WxH:yuv420p ...");
}

static void adopt_format(struct video_output *video, const struct y4m_reader *reader,
                         const struct stream_plan *plan, bool is_fps_given)
{
    video->format.width = reader->width;
    video->format.height = reader->height;
    video->format.colour.is_full_range = reader->is_full_range;
    if (reader->height >= HD_ROWS)
        video->format.colour.matrix = VIDEO_MATRIX_BT709;
    apply_settings(plan, &video->format.colour);
    video->pixel_width = reader->pixel_width;
    video->pixel_height = reader->pixel_height;
    if (reader->frames > 0 && !is_fps_given) {
        video->frames = reader->frames;
        video->seconds = reader->seconds;
    }
}

static bool encode_frame(struct output *output, struct gpu *gpu, int index, const uint8_t *i420,
                         struct error *error)
{
    struct blob *access_unit = video_output_encode(&output->video, gpu, NULL, i420, error);
    bool ok = access_unit && output_write(output, index, access_unit, error);
    blob_unref(access_unit);
    return ok;
}

/* All of them, if `total` is 0. */
static bool encode_frames(struct y4m_reader *reader, struct output *output, struct gpu *gpu,
                          int total, struct error *error)
{
    struct blob *i420 = blob_create(y4m_i420_size(reader), error);
    struct progress progress = progress_start(total);
    bool ok = i420;
    for (int done = 0; ok && !progress_is_interrupted() &&
                       (total ? done < total : done == 0 || !y4m_is_at_end(reader));) {
        ok = y4m_read_i420(reader, i420->data, error) &&
             encode_frame(output, gpu, done, i420->data, error);
        progress_show(&progress, ++done);
    }
    progress_end(&progress);
    blob_unref(i420);
    return ok || progress_is_interrupted();
}

int render_y4m(const struct options *options, struct output *output)
{
    struct stream_plan plan = options_stream_plan(options, 0);
    struct error error;
    struct y4m_reader reader = {0};
    struct gpu *gpu = NULL;
    json_t *inputs = json_array();
    json_array_append(inputs, json_object_get(first_entry(&plan), "use"));
    bool ok = check_options(options, &plan, output, &error) &&
              y4m_open(&reader, source_path(&plan), &error);
    if (ok)
        adopt_format(&output->video, &reader, &plan, options->is_fps_given);
    ok = ok && output_protect(output, json_incref(inputs), 1, &error) &&
         (gpu = gpu_open(&options->engine.gpu, &error)) &&
         video_start(gpu, options->engine.video, &error) &&
         encode_frames(&reader, output, gpu, options->frames, &error);
    json_decref(inputs);
    y4m_close(&reader);
    video_output_close_encoder(&output->video);
    gpu_close(gpu);
    return output_close(output, ok ? NULL : &error);
}
