#include "sinks/recorder/curve_writer.h"

#include <string.h>

#include "base/memory.h"
#include "base/text_buffer.h"
#include "encode/curve_text.h"
#include "sources/recording/curve_lines.h"

enum { BYTES_AT_ONCE = 256 << 10, SAMPLES_PER_LINE = 4096 };

static void read_last_line(void *context, const struct line *line)
{
    struct curve_writer *writer = context;
    struct curve_line parsed;
    if (curve_line_parse(line, &parsed))
        writer->next_step = MIN(parsed.samples[parsed.count - 1].step, CURVE_MAX_STEP - 1) + 1;
    curve_line_release(&parsed);
}

bool curve_writer_open(struct curve_writer *writer, struct folder *folder, const char *run,
                       struct error *error)
{
    *writer =
        (struct curve_writer){folder, run, .counts = json_object(), .earlier = curves_create()};
    return line_file_resume(&folder->curves, read_last_line, writer, error);
}

void curve_writer_close(struct curve_writer *writer)
{
    json_decref(writer->counts);
    curves_unref(writer->earlier);
}

static size_t count_of(const struct curve_writer *writer, const char *name)
{
    return json_integer_value(json_object_get(writer->counts, name));
}

static void count_more(struct curve_writer *writer, const char *name, size_t count)
{
    size_t total = count_of(writer, name) + count;
    json_object_set_new(writer->counts, name, json_integer((json_int_t)total));
}

/* A line that is damaged, or past the limits, stays in the file, and replay tells of it. */
static void read_line(void *context, const struct line *line)
{
    struct curve_writer *writer = context;
    struct curve_line parsed;
    struct error error;
    bool is_whole = curve_line_parse(line, &parsed);
    if (is_whole && writer->run && strcmp(parsed.run, writer->run) == 0)
        count_more(writer, parsed.name, parsed.count);
    else if (is_whole)
        curves_append(writer->earlier, parsed.name, parsed.samples, parsed.count, &error);
    curve_line_release(&parsed);
}

bool curve_writer_read_earlier(struct curve_writer *writer, bool *is_done, struct error *error)
{
    const struct line_file *file = &writer->folder->curves;
    int64_t taken =
        lines_read(file->path, writer->bytes_read, BYTES_AT_ONCE, read_line, writer, error);
    writer->bytes_read += MAX(taken, 0);
    *is_done = taken == 0 || writer->bytes_read >= file->size;
    return taken >= 0;
}

static void print_line(FILE *out, const char *run, const struct curve_view *curve, size_t first,
                       size_t count)
{
    json_t *head = json_pack("{ss ss*}", "name", curve->name, "run", run);
    fputc('{', out);
    json_dumpf(head, out, JSON_COMPACT | JSON_EMBED);
    json_decref(head);
    struct curve_cursor steps = curve_seek(curve, (int64_t)first), values = steps;
    fputs(",\"step\":[", out);
    curve_write_json_list(out, &steps, FIELD_STEP, count);
    fputs("],\"value\":[", out);
    curve_write_json_list(out, &values, FIELD_VALUE, count);
    fputs("]}\n", out);
}

struct pending_line {
    const char *name;
    size_t count, end; /* of its samples, and of its text in the batch */
};

/* Prints a line for each curve that has news, until the batch is full. Returns how many. */
static int print_batch(const struct curve_writer *writer, const struct curves_view *view, FILE *out,
                       struct pending_line *lines)
{
    int line_count = 0;
    for (int i = 0; i < view->count && ftell(out) < BYTES_AT_ONCE; i++) {
        const struct curve_view *curve = &view->curves[i];
        size_t first = count_of(writer, curve->name), all = summary_count(&curve->whole);
        if (all <= first)
            continue;
        size_t count = MIN(all - first, SAMPLES_PER_LINE);
        print_line(out, writer->run, curve, first, count);
        lines[line_count++] = (struct pending_line){curve->name, count, ftell(out)};
    }
    return line_count;
}

bool curve_writer_write(struct curve_writer *writer, const struct curves_view *view, bool *is_done,
                        struct error *error)
{
    struct line_file *file = &writer->folder->curves;
    struct pending_line *lines = memory_zeroed(view->count + 1, sizeof *lines);
    struct text_buffer buffer;
    int line_count = print_batch(writer, view, text_buffer_open(&buffer), lines);
    struct blob *batch = text_buffer_close(&buffer, error);
    uint64_t start = file->size;
    bool ok = batch && (line_count == 0 || line_file_append(file, batch->data, batch->size, error));
    for (int i = 0; i < line_count && start + lines[i].end <= file->size; i++)
        count_more(writer, lines[i].name, lines[i].count);
    *is_done = ok && line_count == 0;
    blob_unref(batch);
    free(lines);
    return ok;
}
