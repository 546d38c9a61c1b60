#include "sources/series.h"

#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "sources/file_list.h"
#include "sources/followed_file.h"
#include "sources/meshes/meshes.h"
#include "sources/stack.h"

/* A file or folder that has not changed for this long is taken to be finished. */
#define SETTLING_TIME (2 * SECOND)

enum {
    MOST_UNFINISHED = 16,  /* files at the end, as parallel writers leave them */
    REST_PER_LISTING = 20, /* listing a large folder takes at most this share of a core */
};

/* The frame that was opened last, so that stepping through a volume does not open it each time. */
struct latest {
    char *path, *name;
    struct followed_file *file; /* NULL if it could not be opened */
    struct array array;         /* zeroed if it could not be decoded */
};

struct series {
    atomic_int references;
    struct file_pattern pattern;

    /* For whoever polls. */
    int64_t listed_folder_time; /* 0 if the list may be out of date whatever the folder's time */
    int64_t next_listing_at;

    pthread_mutex_t lock; /* never held while a file is touched */
    struct file_list list;
    uint64_t revision;

    pthread_mutex_t latest_lock;
    struct latest latest;
};

bool series_is_path(const char *path)
{
    struct file_pattern pattern;
    bool is_series = file_pattern_parse(&pattern, path);
    file_pattern_release(&pattern);
    return is_series;
}

bool series_includes(const char *path, const char *file)
{
    struct file_pattern pattern;
    bool includes = file_pattern_parse(&pattern, path) && file_pattern_includes(&pattern, file);
    file_pattern_release(&pattern);
    return includes;
}

static char *path_of(const struct series *series, const char *name)
{
    const char *folder = series->pattern.folder;
    return text_format("%s%s%s", folder, path_has_extension(folder, "/") ? "" : "/", name);
}

/* NFS answers stat() from a cache, but asks its server when something is opened. */
static bool read_state(const char *path, struct file_state *state)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    bool ok = fd >= 0 && file_state_read(fd, state, &(struct error){0});
    if (fd >= 0)
        close(fd);
    return ok;
}

static bool is_young(const struct file_state *state)
{
    return imaxabs(clock_wall() - state->changed_at / 1000) < SETTLING_TIME;
}

/* Where writers cannot be seen, a file that has just come is given time. One that was there from
 * the start is not, since `render` never looks again. */
static bool is_unfinished(const struct series *series, const char *name)
{
    char *path = path_of(series, name);
    struct file_state state;
    bool is_unfinished = read_state(path, &state) && is_young(&state) &&
                         (state.writers == WRITERS_SOME || state.size == 0 ||
                          (state.writers == WRITERS_UNKNOWN && series->next_listing_at > 0));
    free(path);
    return is_unfinished;
}

static bool starts_with_list(const struct file_list *list, const struct file_list *start)
{
    for (int64_t i = 0; i < start->count; i++)
        if (i == list->count || strcmp(list->names[i], start->names[i]) != 0)
            return false;
    return true;
}

/* Files that are still being written are left for a later listing. */
static bool list_files(struct series *series, struct error *error)
{
    int64_t start = clock_now();
    struct file_state folder;
    bool is_settled = read_state(series->pattern.folder, &folder) && !is_young(&folder);
    struct file_list list, old = series->list;
    if (!file_list_read(&list, &series->pattern, error))
        return false;
    for (int i = 0; i < MOST_UNFINISHED && list.count > old.count &&
                    is_unfinished(series, list.names[list.count - 1]);
         i++) {
        free(list.names[--list.count]);
        is_settled = false;
    }
    bool has_only_grown = starts_with_list(&list, &old);
    pthread_mutex_lock(&series->lock);
    series->list = list;
    series->revision += !has_only_grown;
    pthread_mutex_unlock(&series->lock);
    file_list_release(&old);
    series->listed_folder_time = is_settled ? folder.changed_at : 0;
    series->next_listing_at = start + (clock_now() - start) * REST_PER_LISTING;
    return true;
}

struct series *series_open(const char *path, struct error *error)
{
    struct series *series = NEW(struct series);
    *series = (struct series){1, .lock = PTHREAD_MUTEX_INITIALIZER,
                              .latest_lock = PTHREAD_MUTEX_INITIALIZER};
    if (file_pattern_parse(&series->pattern, path)
            ? list_files(series, error)
            : FAIL(error, ERROR_NOT_FOUND, "%s is no folder or numbered name", path))
        return series;
    series_unref(series);
    return NULL;
}

struct series *series_ref(struct series *series)
{
    series->references++;
    return series;
}

static void latest_release(struct latest *latest)
{
    free(latest->path);
    free(latest->name);
    followed_file_close(latest->file);
    array_release(&latest->array);
    *latest = (struct latest){0};
}

void series_unref(struct series *series)
{
    if (!series || --series->references > 0)
        return;
    latest_release(&series->latest);
    file_list_release(&series->list);
    file_pattern_release(&series->pattern);
    free(series);
}

struct series_state series_state(struct series *series)
{
    pthread_mutex_lock(&series->lock);
    const struct file_list *list = &series->list;
    struct series_state state = {list->count, list->unfit, list->left_out,
                                 list->count ? file_list_format(list->names[0]) : NULL,
                                 series->revision};
    pthread_mutex_unlock(&series->lock);
    return state;
}

static bool forget_latest_if_changed(struct series *series)
{
    pthread_mutex_lock(&series->latest_lock);
    struct latest *latest = &series->latest;
    bool has_changed =
        latest->file ? followed_file_has_changed(latest->file) : latest->path != NULL;
    if (has_changed)
        latest_release(latest);
    pthread_mutex_unlock(&series->latest_lock);
    return has_changed;
}

bool series_poll(struct series *series)
{
    struct series_state before = series_state(series);
    struct file_state folder;
    /* A folder that cannot be listed keeps its frames, and showing one then names the cause. */
    if (clock_now() >= series->next_listing_at && read_state(series->pattern.folder, &folder) &&
        folder.changed_at != series->listed_folder_time)
        list_files(series, &(struct error){0});
    if (forget_latest_if_changed(series)) {
        pthread_mutex_lock(&series->lock);
        series->revision++;
        pthread_mutex_unlock(&series->lock);
    }
    struct series_state after = series_state(series);
    return after.count != before.count || after.revision != before.revision;
}

static char *find_path(struct series *series, int64_t index, struct error *error)
{
    pthread_mutex_lock(&series->lock);
    char *path = index < series->list.count ? path_of(series, series->list.names[index]) : NULL;
    pthread_mutex_unlock(&series->lock);
    if (!path)
        error_set(error, ERROR_UNAVAILABLE, "frame %" PRId64 " has been removed", index);
    return path;
}

static bool read_mesh(struct input *input, const char *path, struct decoded *out,
                      struct error *error)
{
    struct blob *bytes =
        input->size <= SOURCE_FILE_LIMIT ? input_take(input, 0, input->size, error) : NULL;
    if (input->size > SOURCE_FILE_LIMIT)
        error_set(error, ERROR_LIMIT, "it is past the limit of %zu GiB", SOURCE_FILE_LIMIT >> 30);
    bool ok = bytes && mesh_decode(bytes, path, out, error);
    blob_unref(bytes);
    return ok;
}

/* A file that will never open is not worth another try at each poll, so it is not remembered. */
static bool decode_path(struct series *series, const char *path, const char *name,
                        struct decoded *out, struct error *error)
{
    *out = (struct decoded){0};
    struct input *input;
    struct followed_file *file = followed_file_open(path, &input, error);
    bool ok = file && (mesh_extension(path) ? read_mesh(input, path, out, error)
                                            : decode_any(input, path, name, out, error));
    if (file && !ok)
        followed_file_blame(file, error);
    if (ok)
        text_print(out->array.appearance.file, FILE_NAME_SIZE, "%s", basename(path));
    input_unref(input);
    if (!file && error->code != ERROR_UNAVAILABLE)
        return false;
    struct latest latest = {text_format("%s", path), text_format("%s", name ? name : ""), file,
                            array_ref(&out->array)};
    pthread_mutex_lock(&series->latest_lock);
    struct latest old = series->latest;
    series->latest = latest;
    pthread_mutex_unlock(&series->latest_lock);
    latest_release(&old);
    return ok;
}

bool series_decode(struct series *series, int64_t index, const char *name, struct decoded *out,
                   struct error *error)
{
    char *path = find_path(series, index, error);
    bool ok = path && decode_path(series, path, name, out, error);
    free(path);
    return ok;
}

struct frames {
    struct series *series;
    char *name; /* empty for each file's main array */
};

static bool open_frame(void *context, int64_t index, struct array *frame, struct error *error)
{
    const struct frames *frames = context;
    struct series *series = frames->series;
    char *path = find_path(series, index, error);
    if (!path)
        return false;
    pthread_mutex_lock(&series->latest_lock);
    const struct latest *latest = &series->latest;
    bool ok = latest->array.memory && strcmp(latest->path, path) == 0 &&
              strcmp(latest->name, frames->name) == 0;
    if (ok)
        *frame = array_ref(&latest->array);
    pthread_mutex_unlock(&series->latest_lock);
    struct decoded decoded = {0};
    if (!ok &&
        (ok = decode_path(series, path, frames->name[0] ? frames->name : NULL, &decoded, error)))
        *frame = array_ref(&decoded.array);
    decoded_release(&decoded);
    free(path);
    return ok;
}

static void release_frames(void *context)
{
    struct frames *frames = context;
    series_unref(frames->series);
    free(frames->name);
    free(frames);
}

bool series_stack(struct series *series, const char *name, const struct array *first, int64_t count,
                  struct array *stack, struct error *error)
{
    struct frames *frames = NEW(struct frames);
    *frames = (struct frames){series_ref(series), text_format("%s", name ? name : "")};
    return stack_create(stack, first, "T", &count,
                        (struct stack_frames){"frame", open_frame, release_frames, frames}, error);
}
