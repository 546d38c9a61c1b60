/* What belongs to a picture: its depth, labels, boxes, marks and texts. Each is checked against the
 * picture here, so that the caller hears of a mistake at once. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "../layout_guess.h"
#include "stream.h"

enum { MOST_ROWS = 100000, MOST_LABEL_NAMES = 1 << 16, MOST_TEXT_BYTES = 4096 };

struct picture {
    const struct wire_array *array;
    const char *layout; /* given or guessed; NULL for a curve, and for a packed frame */
    int64_t batch;
};

/* Boxes or marks, as one table for the whole batch. */
struct rows {
    const char *what, *counts_key, *columns;
    int width;
    const int *counts; /* or, if this is NULL and `each` is not 0, that many for each picture */
    int64_t each, total;
    farglass_array table;
};

static struct picture find_picture(const struct wire_frame *wire)
{
    struct picture picture = {&wire->parts[WIRE_VALUES], .batch = 1};
    if (picture.array->rank < 2 || wire->packing[0])
        return picture;
    picture.layout = wire->layout[0] ? wire->layout
                                     : layout_guess((int)picture.array->rank, picture.array->sizes);
    const char *batch = strchr(picture.layout, 'N');
    picture.batch = batch ? picture.array->sizes[batch - picture.layout] : 1;
    return picture;
}

struct sizes {
    int rank;
    int64_t along[WIRE_AXES];
};

/* Along all axes but the channels, or along H and W alone. */
static struct sizes pixel_sizes(const struct picture *picture, bool is_one_plane)
{
    struct sizes sizes = {0};
    for (int i = 0; picture->layout[i]; i++)
        if (is_one_plane ? strchr("HW", picture->layout[i]) != NULL : picture->layout[i] != 'C')
            sizes.along[sizes.rank++] = picture->array->sizes[i];
    return sizes;
}

/* Axes of size 1 do not count. */
static bool has_sizes(const farglass_array *array, struct sizes sizes)
{
    for (int i = 0, j = 0;; i++, j++) {
        while (i < array->rank && array->shape[i] == 1)
            i++;
        while (j < sizes.rank && sizes.along[j] == 1)
            j++;
        if (i == array->rank || j == sizes.rank)
            return i == array->rank && j == sizes.rank;
        if (array->shape[i] != sizes.along[j])
            return false;
    }
}

/* The server alone knows the size of a packed frame's picture, and tells if these do not suit it.
 */
static int plan_per_pixel(struct planned_frame *planned, const struct picture *picture,
                          enum wire_part part, const farglass_array *array)
{
    int status = array ? plan_part(planned, part, array) : FARGLASS_OK;
    if (!array || status != FARGLASS_OK || !picture->layout)
        return status;
    struct sizes plane = pixel_sizes(picture, true), all = pixel_sizes(picture, part == WIRE_DEPTH);
    if (has_sizes(array, all) || has_sizes(array, plane))
        return FARGLASS_OK;
    char whole[SHAPE_TEXT_SIZE], needed[SHAPE_TEXT_SIZE];
    return refuse_array(part == WIRE_DEPTH ? "a depth" : "labels", array,
                        "the picture has shape %s, read as %s, so the shape must be %s",
                        write_shape(whole, (int)picture->array->rank, picture->array->sizes),
                        picture->layout, write_shape(needed, all.rank, all.along));
}

static int check_counts(const struct rows *rows, int64_t *pictures)
{
    int64_t sum = 0;
    for (*pictures = 0; rows->counts[*pictures] >= 0; ++*pictures)
        sum += rows->counts[*pictures];
    if (sum != rows->total)
        return fail(FARGLASS_ERROR_ARGUMENT,
                    "there are %" PRId64 " %s, but their counts add up to %" PRId64, rows->total,
                    rows->what, sum);
    return FARGLASS_OK;
}

static int check_batch(const char *what, int64_t entries, const struct picture *picture)
{
    if (entries == picture->batch)
        return FARGLASS_OK;
    char shape[SHAPE_TEXT_SIZE];
    return fail(FARGLASS_ERROR_ARGUMENT,
                "there are %s for %" PRId64
                " pictures, but an array of shape %s, read as %s, has %" PRId64,
                what, entries, write_shape(shape, (int)picture->array->rank, picture->array->sizes),
                picture->layout ? picture->layout : "one frame", picture->batch);
}

static int plan_rows(struct planned_frame *planned, const struct picture *picture,
                     enum wire_part part, const farglass_array *array, struct rows *rows)
{
    if (!array || array_is_empty(array) || (array->rank == 3 && array->shape[1] == 0))
        return FARGLASS_OK;
    int64_t pictures = picture->batch;
    int status = FARGLASS_OK;
    rows->table = *array;
    if (array->rank == 3 && !rows->counts) {
        pictures = array->shape[0];
        rows->each = array->shape[1];
        if ((status = array_join_rows(rows->what, array, &rows->table)) != FARGLASS_OK)
            return status;
    }
    rows->total = rows->table.shape[0];
    if (rows->table.rank != 2 || rows->table.shape[1] != rows->width || rows->total > MOST_ROWS)
        return refuse_array(
            rows->what, array,
            "accepted are K x %d (%s), or such a table for each picture of a batch, "
            "up to 100,000 in all",
            rows->width, rows->columns);
    if ((rows->counts && (status = check_counts(rows, &pictures)) != FARGLASS_OK) ||
        (status = check_batch(rows->what, pictures, picture)) != FARGLASS_OK)
        return status;
    return plan_part(planned, part, &rows->table);
}

static int check_text(const char *what, const char *text)
{
    if (strlen(text) > MOST_TEXT_BYTES || !is_utf8(text))
        return fail(FARGLASS_ERROR_ARGUMENT, "%s has up to %d bytes of UTF-8", what,
                    MOST_TEXT_BYTES);
    return FARGLASS_OK;
}

static int check_list(const char *what, const char *const *texts, int64_t *count)
{
    int status = FARGLASS_OK;
    for (*count = 0; status == FARGLASS_OK && texts[*count]; ++*count)
        status = check_text(what, texts[*count]);
    return status;
}

static int check_label_names(const farglass_label_name *names)
{
    int status = FARGLASS_OK;
    for (int i = 0; status == FARGLASS_OK && names[i].name; i++)
        status = i < MOST_LABEL_NAMES ? check_text("a label's name", names[i].name)
                                      : fail(FARGLASS_ERROR_ARGUMENT,
                                             "at most %d labels have names", MOST_LABEL_NAMES);
    return status;
}

static int check_texts(const farglass_extras *extras, const struct picture *picture, int64_t boxes)
{
    int64_t count;
    int status = extras->names ? check_label_names(extras->names) : FARGLASS_OK;
    if (status == FARGLASS_OK && extras->caption)
        status = check_text("a caption", extras->caption);
    if (status == FARGLASS_OK && extras->captions &&
        (status = check_list("a caption", extras->captions, &count)) == FARGLASS_OK)
        status = check_batch("captions", count, picture);
    if (status == FARGLASS_OK && extras->box_names &&
        (status = check_list("a box's name", extras->box_names, &count)) == FARGLASS_OK &&
        count != boxes)
        status = fail(FARGLASS_ERROR_ARGUMENT,
                      "there are %" PRId64 " boxes, and %" PRId64 " box names", boxes, count);
    return status;
}

/* The object's brace, or else the comma, and then the key. */
static void write_key(FILE *out, const char *key)
{
    fprintf(out, "%c\"%s\":", ftell(out) ? ',' : '{', key);
}

static void write_counts(FILE *out, const struct rows *rows, int64_t batch)
{
    if (!rows->total || (!rows->counts && !rows->each))
        return;
    write_key(out, rows->counts_key);
    for (int64_t i = 0; i < batch; i++)
        fprintf(out, "%c%" PRId64, i ? ',' : '[', rows->counts ? rows->counts[i] : rows->each);
    fputc(']', out);
}

static void write_texts(FILE *out, const farglass_extras *extras)
{
    if (extras->names && extras->names[0].name) {
        write_key(out, "names");
        for (int i = 0; extras->names[i].name; i++) {
            fprintf(out, "%c\"%" PRId64 "\":", i ? ',' : '{', extras->names[i].label);
            write_json_string(out, extras->names[i].name);
        }
        fputc('}', out);
    }
    if (extras->box_names && extras->box_names[0]) {
        write_key(out, "box_names");
        write_json_strings(out, extras->box_names);
    }
    if (extras->captions) {
        write_key(out, "caption");
        write_json_strings(out, extras->captions);
    } else if (extras->caption) {
        write_key(out, "caption");
        write_json_string(out, extras->caption);
    }
}

static int show_with_info(farglass_stream *stream, struct planned_frame *planned,
                          const farglass_extras *extras, const struct rows rows[2], int64_t batch)
{
    char *info = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&info, &size);
    if (!out)
        return fail_for_memory();
    write_texts(out, extras);
    write_counts(out, &rows[0], batch);
    write_counts(out, &rows[1], batch);
    if (ftell(out))
        fputc('}', out);
    int status = fclose(out) == 0 ? FARGLASS_OK : fail_for_memory();
    if (status == FARGLASS_OK && size > WIRE_MOST_INFO_BYTES)
        status = fail(FARGLASS_ERROR_ARGUMENT, "a picture's texts have at most %d bytes in all",
                      WIRE_MOST_INFO_BYTES);
    planned->info = info;
    planned->wire.info_bytes = size;
    if (status == FARGLASS_OK)
        status = plan_show(stream, planned);
    free(info);
    return status;
}

int plan_show_with_extras(farglass_stream *stream, struct planned_frame *planned,
                          const farglass_extras *extras)
{
    if (stream_is_live(stream))
        camera_describe_drawing(stream, extras ? extras->camera : NULL, &planned->wire.drawn_for);
    if (!extras)
        return plan_show(stream, planned);
    struct picture picture = find_picture(&planned->wire);
    if (picture.array->rank == 1 &&
        (extras->depth || extras->labels || extras->boxes || extras->marks))
        return fail(FARGLASS_ERROR_ARGUMENT,
                    "an array of one axis is shown as a curve, which takes "
                    "no depth, labels, boxes or marks");
    struct rows rows[] = {
        {"boxes", "box_counts", "left, top, right, bottom", 4, extras->box_counts},
        {"marks", "mark_counts", "x, y", 2, extras->mark_counts}};
    planned->step = extras->step;
    int status;
    if ((status = plan_per_pixel(planned, &picture, WIRE_DEPTH, extras->depth)) ||
        (status = plan_per_pixel(planned, &picture, WIRE_LABELS, extras->labels)) ||
        (status = plan_rows(planned, &picture, WIRE_BOXES, extras->boxes, &rows[0])) ||
        (status = plan_rows(planned, &picture, WIRE_MARKS, extras->marks, &rows[1])) ||
        (status = check_texts(extras, &picture, rows[0].total)))
        return status;
    return show_with_info(stream, planned, extras, rows, picture.batch);
}
