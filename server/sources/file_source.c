/* The pass that brings an image or array file, or a series of them. */
#include <inttypes.h>

#include "base/memory.h"
#include "data/layout.h"
#include "sources/file_load.h"
#include "sources/followed_file.h"
#include "sources/recording/format.h"
#include "sources/source.h"
#include "sources/table.h"

/* What a load is for. */
struct choice {
    int array; /* among the names */
    /* In a series of geometry or curves. The slicer steps through one of pictures by itself. */
    int64_t index;
    uint64_t revision;
};

struct file_source {
    struct pass pass;
    char *path;
    struct waker waker;
    bool is_offline;
    bool has_layers; /* other files join it in a 3-D world, so a table stays points */
    json_t *names;   /* of its arrays, or NULL */
    int array_param, time_param, layout_param; /* their indices, or -1 */

    /* For a file. The input is kept only if there are more arrays in it. */
    struct followed_file *file;
    struct input *input;

    /* For a series. */
    struct series *series;
    struct series_state first_state;
    atomic_bool has_news;
    uint64_t stack_version, stack_revision; /* of the array that was last made; 0 for none */

    /* For the render thread. In a series of arrays, this has the first frame. */
    struct file_load *load;
    struct choice loaded;
};

static const char *name_of(const struct file_source *self, int array)
{
    return json_string_value(json_array_get(self->names, array));
}

static void start_load(struct file_source *self, struct choice choice, const struct waker *waker)
{
    struct file_load_request request = {self->input, self->series, choice.index, self->path,
                                        name_of(self, choice.array)};
    file_load_drop(self->load);
    self->load = file_load_start(&request, waker);
    self->loaded = choice;
    self->stack_version = 0;
}

static struct choice read_choice(const struct file_source *self, const struct pass_run *run)
{
    struct choice choice = {0};
    if (self->array_param >= 0)
        choice.array = (int)run->values[self->array_param].number[0];
    if (self->time_param >= 0) {
        struct series_state state = series_state(self->series);
        choice.index =
            (int64_t)fmin(run->values[self->time_param].number[0], (double)MAX(state.count - 1, 0));
        choice.revision = state.revision;
    }
    return choice;
}

/* One load runs at a time, so that dragging a slider queues no work. */
static bool is_ready(struct pass *pass, const struct pass_run *run)
{
    struct file_source *self = (struct file_source *)pass;
    if (!self->load)
        return true;
    struct choice wanted = read_choice(self, run), loaded = self->loaded;
    if (file_load_is_done(self->load) &&
        (wanted.array != loaded.array || wanted.index != loaded.index ||
         wanted.revision != loaded.revision))
        start_load(self, wanted, self->is_offline ? NULL : &self->waker);
    return file_load_is_done(self->load);
}

static void fit_params(struct pass *pass, const struct pass_run *run, struct param *params)
{
    struct file_source *self = (struct file_source *)pass;
    if (self->layout_param >= 0 && file_load_is_done(self->load)) {
        const struct file_load_result *result = file_load_result(self->load, &(struct error){0});
        table_fit_layout(result ? result->frame : NULL, &params[self->layout_param]);
    }
    if (self->time_param < 0)
        return;
    int64_t count = series_state(self->series).count;
    params[self->time_param].is_hidden = count <= 1;
    if (count > 1)
        params[self->time_param].max[0] = (double)count - 1;
    if (self->is_offline)
        params[self->time_param].initial.number[0] = (double)MIN(run->moment->index, count - 1);
}

static void give_notices(struct file_source *self, const struct decoded *decoded)
{
    json_array_clear(self->pass.notices);
    if (decoded->notice[0])
        pass_add_notice(&self->pass, "%s: %s.", self->path, decoded->notice);
    if (self->first_state.left_out)
        pass_add_notice(&self->pass,
                        "%s: its %s files are the frames, and %" PRId64
                        " of other formats are left "
                        "out. A name such as frame_%%04d.png chooses others.",
                        self->path, self->first_state.extension, self->first_state.left_out);
}

/* While the series only grows, its array keeps its version, and nothing is read again. */
static struct frame *stack_frames(struct file_source *self, const struct array *first,
                                  struct error *error)
{
    struct series_state state = series_state(self->series);
    struct array stack;
    if (!series_stack(self->series, name_of(self, self->loaded.array), first, MAX(state.count, 1),
                      &stack, error))
        return NULL;
    if (self->stack_version && self->stack_revision == state.revision)
        stack.version = self->stack_version;
    self->stack_version = stack.version;
    self->stack_revision = state.revision;
    struct frame *frame = frame_create(0);
    frame_add_array(frame, "image", &stack);
    return frame;
}

static bool explain_empty(const struct file_source *self, enum error_code code, struct error *error)
{
    int64_t unfit = series_state(self->series).unfit;
    error_set(error, code, "%s has no frames%s", self->path, self->is_offline ? "" : " yet");
    if (unfit)
        error_set(error, code,
                  "%s. The folder has %" PRId64 " other files; open one by itself to see whether "
                  "its format is read",
                  error->message, unfit);
    return false;
}

/* A series of tables takes a layout with or without its T. */
static bool shows_table_as_picture(const struct file_source *self, const struct frame *frame,
                                   const struct pass_run *run)
{
    const char *layout = self->layout_param < 0 ? "" : run->values[self->layout_param].text;
    return table_suits_layout(frame, layout, 0) ||
           (self->series && table_suits_layout(frame, layout, 1));
}

static struct frame *read_frame(struct pass *pass, const struct pass_run *run, struct error *error)
{
    struct file_source *self = (struct file_source *)pass;
    self->has_news = false;
    if (!self->load) {
        explain_empty(self, ERROR_UNAVAILABLE, error);
        return NULL;
    }
    const struct file_load_result *result = file_load_result(self->load, error);
    if (!result) {
        if (self->file)
            followed_file_blame(self->file, error);
        return NULL;
    }
    give_notices(self, &result->decoded);
    bool is_picture = shows_table_as_picture(self, result->frame, run);
    if (self->series && (self->time_param < 0 || is_picture))
        return stack_frames(self, &result->decoded.array, error);
    return table_choose(result->frame, is_picture);
}

static bool has_news(struct pass *pass)
{
    return ((struct file_source *)pass)->has_news;
}

static bool poll_files(struct pass *pass)
{
    struct file_source *self = (struct file_source *)pass;
    if (!self->series)
        return followed_file_has_changed(self->file);
    if (recording_exists(self->path)) /* the job has started since */
        return true;
    if (!series_poll(self->series))
        return false;
    struct series_state state = series_state(self->series);
    if (state.extension != self->first_state.extension || !state.count != !self->first_state.count)
        return true;
    self->has_news = true;
    waker_wake(self->waker);
    return false;
}

static void close_source(struct pass *pass)
{
    struct file_source *self = (struct file_source *)pass;
    file_load_drop(self->load);
    followed_file_close(self->file);
    input_unref(self->input);
    series_unref(self->series);
    json_decref(self->names);
    free(self->path);
}

static bool declare_array_param(struct file_source *self, struct error *error)
{
    size_t count = json_array_size(self->names);
    const char **options = memory_zeroed(count + 1, sizeof *options);
    for (size_t i = 0; i < count; i++)
        options[i] = name_of(self, (int)i);
    struct param param = {"data.array", "Array", PARAM_ENUM, .initial.number = {self->loaded.array},
                          .options = options};
    self->array_param = self->pass.params.count;
    bool ok = param_list_add(&self->pass.params, &param, 1, error);
    free(options);
    return ok;
}

static bool declare_time_param(struct file_source *self, struct error *error)
{
    struct param param = {"axis.t", "Time", PARAM_INT, .max = {INFINITY}, .follows_max = true};
    self->time_param = self->pass.params.count;
    return param_list_add(&self->pass.params, &param, 1, error);
}

static bool declare_layout_param(struct file_source *self, struct error *error)
{
    self->layout_param = self->pass.params.count;
    return param_list_add(&self->pass.params, &layout_param, 1, error);
}

/* The main array, or the first frame's, settles what the pass offers. */
static bool load_first(struct file_source *self, struct error *error)
{
    start_load(self, (struct choice){0}, NULL);
    const struct file_load_result *result = file_load_result(self->load, error);
    if (!result)
        return false;
    self->names = json_incref(result->decoded.names);
    self->loaded.array = result->decoded.chosen;
    give_notices(self, &result->decoded);
    bool has_points = frame_find(result->frame, DATA_GEOMETRY);
    bool may_have_points = has_points || (json_array_size(self->names) > 1 && !self->series);
    bool has_array = !result->decoded.geometry && !(has_points && self->has_layers);
    self->pass.gives = (has_array ? GIVES_ARRAY : 0) | (may_have_points ? GIVES_GEOMETRY : 0);
    bool is_stacked = !has_points && result->decoded.array.rank > 1;
    return (!self->names || declare_array_param(self, error)) &&
           (!has_array || !may_have_points || declare_layout_param(self, error)) &&
           (!self->series || is_stacked || declare_time_param(self, error));
}

static bool open_file(struct file_source *self, struct error *error)
{
    self->file = followed_file_open(self->path, &self->input, error);
    if (!self->file)
        return false;
    if (!load_first(self, error)) {
        followed_file_blame(self->file, error);
        return false;
    }
    if (json_array_size(self->names) <= 1) {
        input_unref(self->input);
        self->input = NULL;
    }
    return true;
}

static bool open_series(struct file_source *self, struct error *error)
{
    self->series = series_open(self->path, error);
    if (!self->series)
        return false;
    self->first_state = series_state(self->series);
    self->pass.is_live = true;
    if (self->first_state.count > 0)
        return load_first(self, error);
    self->pass.gives = GIVES_ARRAY;
    return !self->is_offline || explain_empty(self, ERROR_NOT_FOUND, error);
}

struct pass *source_open_file(const struct pass_spec *spec, struct error *error)
{
    static const struct pass_ops ops = {.read = read_frame,
                                        .fit_params = fit_params,
                                        .is_ready = is_ready,
                                        .has_news = has_news,
                                        .poll = poll_files,
                                        .close = close_source};
    if (recording_exists(spec->path))
        return source_open_recording(spec, error);
    bool is_series = series_is_path(spec->path);
    if (is_series && format_is_foreign(spec->path)) {
        source_refuse(spec->path, error);
        return NULL;
    }
    struct file_source *self = pass_create(&ops, sizeof *self);
    self->path = text_format("%s", spec->path);
    self->waker = spec->waker;
    self->is_offline = spec->is_offline;
    self->has_layers = json_object_get(spec->entry, "with");
    self->array_param = self->time_param = self->layout_param = -1;
    if (is_series ? open_series(self, error) : open_file(self, error))
        return &self->pass;
    pass_close(&self->pass);
    return NULL;
}
