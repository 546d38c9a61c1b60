#include "sources/recording/recording.h"

#include <inttypes.h>
#include <pthread.h>
#include <string.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/memory.h"
#include "sources/recording/curve_lines.h"
#include "sources/recording/format.h"

enum { BYTES_AT_ONCE = 1 << 20, MOST_HEAD_BYTES = 128 };

struct entry {
    struct frame_stamp stamp;
    uint64_t offset;
    size_t length;
};

struct head {
    json_int_t step, skipped;
    double time;
    int amends;
};

/* One of the files of lines. */
struct followed_lines {
    char *path;
    uint64_t offset; /* of the first line that has not been read */
};

struct recording {
    atomic_int references;
    char *folder;
    int64_t identity;
    enum recording_parts parts;
    struct curves *curves;
    struct followed_lines frame_lines, curve_lines, skip_lines;

    pthread_mutex_t lock; /* guards the rest */
    struct recording_state state;
    struct entry *entries;
    int64_t room;
};

static void note_damage(struct recording *recording)
{
    pthread_mutex_lock(&recording->lock);
    recording->state.damaged_lines++;
    pthread_mutex_unlock(&recording->lock);
}

/* A recorder puts these members first, so that a long run opens without parsing every line whole.
 */
static bool read_head(const struct line *line, struct head *head)
{
    char text[MOST_HEAD_BYTES] = "";
    memcpy(text, line->text, MIN(line->length, sizeof text - 1));
    char *end = strstr(text, ",\"params\":");
    if (end)
        strcpy(end, "}");
    json_t *members = end ? json_loads(text, 0, NULL) : NULL;
    if (json_object_size(members) < 3) {
        json_decref(members);
        members = json_loadb(line->text, line->length, 0, NULL);
    }
    bool ok = json_unpack(members, "{sI sF s?I s?b}", "step", &head->step, "time", &head->time,
                          "skipped", &head->skipped, "amends", &head->amends) == 0;
    json_decref(members);
    return ok && head->step >= -CURVE_MAX_STEP && head->step <= CURVE_MAX_STEP;
}

static void index_frame(void *context, const struct line *line)
{
    struct recording *recording = context;
    struct head head = {0};
    if (!read_head(line, &head)) {
        note_damage(recording);
        return;
    }
    struct entry entry = {{head.step, head.time}, line->offset, line->length};
    pthread_mutex_lock(&recording->lock);
    if (head.amends && recording->state.frame_count > 0)
        recording->state.frame_count--;
    if (recording->state.frame_count == recording->room) {
        recording->room = 2 * recording->room + 64;
        recording->entries = memory_resize(recording->entries, recording->room, sizeof entry);
    }
    recording->entries[recording->state.frame_count++] = entry;
    recording->state.skipped_frames += MAX(MIN(head.skipped, INT32_MAX), 0);
    pthread_mutex_unlock(&recording->lock);
}

static void count_skips(void *context, const struct line *line)
{
    struct recording *recording = context;
    json_t *members = json_loadb(line->text, line->length, 0, NULL);
    json_int_t skipped = json_integer_value(json_object_get(members, "skipped"));
    json_decref(members);
    pthread_mutex_lock(&recording->lock);
    recording->state.skipped_frames += MAX(MIN(skipped, INT32_MAX), 0);
    recording->state.damaged_lines += skipped <= 0;
    pthread_mutex_unlock(&recording->lock);
}

static void add_samples(void *context, const struct line *line)
{
    struct recording *recording = context;
    struct curve_line parsed;
    struct error error;
    if (!curve_line_parse(line, &parsed) ||
        !curves_append(recording->curves, parsed.name, parsed.samples, parsed.count, &error))
        note_damage(recording);
    curve_line_release(&parsed);
}

static bool catch_up(struct recording *recording, struct followed_lines *lines, line_reader *read,
                     struct error *error)
{
    int64_t taken;
    while ((taken = lines_read(lines->path, lines->offset, BYTES_AT_ONCE, read, recording, error)) >
           0)
        lines->offset += taken;
    return taken == 0;
}

static bool read_news(struct recording *recording, struct error *error)
{
    return catch_up(recording, &recording->frame_lines, index_frame, error) &&
           catch_up(recording, &recording->skip_lines, count_skips, error) &&
           (recording->parts == FRAMES_ALONE ||
            catch_up(recording, &recording->curve_lines, add_samples, error));
}

/* The header is written once, so its time tells a recording from the next one in that place. */
static int64_t read_identity(const char *folder)
{
    char *path = text_format("%s/" RECORDING_HEADER, folder);
    struct stat status;
    bool ok = stat(path, &status) == 0;
    free(path);
    return ok ? status.st_mtim.tv_sec * SECOND + status.st_mtim.tv_nsec / 1000 : -1;
}

struct recording *recording_open(const char *folder, enum recording_parts parts,
                                 struct error *error)
{
    if (!recording_check_header(folder, error))
        return NULL;
    struct recording *recording = NEW(struct recording);
    *recording = (struct recording){
        .references = 1,
        .folder = text_format("%s", folder),
        .identity = read_identity(folder),
        .parts = parts,
        .curves = curves_create(),
        .frame_lines.path = text_format("%s/" RECORDING_FRAMES, folder),
        .curve_lines.path = text_format("%s/" RECORDING_CURVES, folder),
        .skip_lines.path = text_format("%s/" RECORDING_SKIPS, folder),
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    if (read_news(recording, error))
        return recording;
    recording_unref(recording);
    return NULL;
}

struct recording *recording_ref(struct recording *recording)
{
    recording->references++;
    return recording;
}

void recording_unref(struct recording *recording)
{
    if (!recording || --recording->references > 0)
        return;
    curves_unref(recording->curves);
    free(recording->frame_lines.path);
    free(recording->curve_lines.path);
    free(recording->skip_lines.path);
    free(recording->entries);
    free(recording->folder);
    free(recording);
}

static uint64_t bytes_read(const struct recording *recording)
{
    return recording->frame_lines.offset + recording->curve_lines.offset +
           recording->skip_lines.offset;
}

enum recording_news recording_poll(struct recording *recording)
{
    if (read_identity(recording->folder) != recording->identity)
        return RECORDING_REPLACED;
    uint64_t before = bytes_read(recording);
    struct error error; /* the next poll tries again */
    read_news(recording, &error);
    return bytes_read(recording) > before ? RECORDING_GREW : RECORDING_SAME;
}

const char *recording_folder(const struct recording *recording)
{
    return recording->folder;
}

struct curves *recording_curves(const struct recording *recording)
{
    return recording->curves;
}

struct recording_state recording_state(struct recording *recording)
{
    pthread_mutex_lock(&recording->lock);
    struct recording_state state = recording->state;
    pthread_mutex_unlock(&recording->lock);
    return state;
}

static struct entry entry_at(struct recording *recording, int64_t index)
{
    pthread_mutex_lock(&recording->lock);
    struct entry entry = recording->entries[index];
    pthread_mutex_unlock(&recording->lock);
    return entry;
}

struct frame_stamp recording_stamp(struct recording *recording, int64_t index)
{
    return entry_at(recording, index).stamp;
}

static void parse_line(void *context, const struct line *line)
{
    json_t **parsed = context;
    if (!*parsed)
        *parsed = json_loadb(line->text, line->length, 0, NULL);
}

json_t *recording_read_line(struct recording *recording, int64_t index, struct error *error)
{
    struct entry entry = entry_at(recording, index);
    const char *path = recording->frame_lines.path;
    json_t *line = NULL;
    if (lines_read(path, entry.offset, entry.length + 1, parse_line, &line, error) >= 0 && !line)
        error_set(error, ERROR_BAD_FILE, "%s: the line of step %" PRId64 " is damaged", path,
                  entry.stamp.step);
    return line;
}
