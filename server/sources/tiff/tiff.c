/* TIFF and BigTIFF. One page is a picture. Several are a stack, whose pages are decoded when they
 * are wanted, and whose axes the description may name. */
#include <inttypes.h>
#include <tiff.h>

#include "base/memory.h"
#include "sources/stack.h"
#include "sources/tiff/metadata.h"

/* A finer resolution than this is a microscope's, and a coarser one is meant for printing. */
#define COARSEST_MEASURED_CENTIMETRES 1e-3

struct tiff {
    struct tiff_index index;
    struct tiff_metadata metadata;
    struct tiff_facts facts;
    /* Past 4 GB, ImageJ writes one directory, and then all planes in a row. This describes each. */
    struct array raw_plane;
};

static void release(void *context)
{
    struct tiff *tiff = context;
    tiff_index_close(&tiff->index);
    free(tiff->metadata.pages);
    array_release(&tiff->raw_plane);
    free(tiff);
}

static bool open_raw_plane(const struct tiff *tiff, int64_t plane, struct array *frame,
                           struct error *error)
{
    *frame = array_ref(&tiff->raw_plane);
    uint64_t offset = tiff->facts.raw_offset + plane * array_bytes(frame);
    return stored_array_attach(frame, tiff->index.input, offset, error);
}

static bool open_plane(void *context, int64_t plane, struct array *frame, struct error *error)
{
    const struct tiff *tiff = context;
    int64_t page = tiff->metadata.pages ? tiff->metadata.pages[plane] : plane;
    if (tiff->raw_plane.rank ? open_raw_plane(tiff, plane, frame, error)
                             : tiff_page_decode(&tiff->index, page, frame, NULL, error))
        return true;
    error_prefix(error, "page %" PRId64, page);
    return false;
}

static bool read_metadata(struct tiff *tiff, const struct array *first, const char *name,
                          struct decoded *out, struct error *error)
{
    static tiff_metadata_reader *const readers[] = {tiff_read_imagej, tiff_read_ome,
                                                    tiff_read_shaped};
    struct blob *text;
    if (!tiff_index_read_tag(&tiff->index, tiff->index.pages[0], TIFFTAG_IMAGEDESCRIPTION, &text,
                             error))
        return false;
    struct tiff_description description = {text ? (const char *)text->data : "", &tiff->index,
                                           first, &tiff->facts, name};
    bool ok = true;
    for (int i = 0; ok && i < COUNT_OF(readers) && !tiff->metadata.plane_count; i++)
        ok = readers[i](&description, &tiff->metadata, out, error);
    blob_unref(text);
    return ok;
}

/* Settles which planes there are, where the description and the file disagree. */
static bool find_planes(struct tiff *tiff, const struct array *first, struct decoded *out,
                        struct error *error)
{
    struct tiff_metadata *metadata = &tiff->metadata;
    const struct tiff_index *index = &tiff->index;
    int64_t described = metadata->plane_count;
    if (described > 1 && index->count == 1 && tiff->facts.raw_offset) {
        double bytes = (double)described * (double)array_bytes(first);
        if (check_claim((double)tiff->facts.raw_offset + bytes, index->input->size, 1, error)) {
            tiff->raw_plane = *first;
            tiff->raw_plane.memory = NULL;
            tiff->raw_plane.is_swapped = index->is_swapped;
            blob_ref(first->appearance.palette);
            return true;
        }
    }
    if (described == index->count || (described && metadata->pages))
        return true;
    if (described > index->count || index->is_cut)
        text_print(out->notice, sizeof out->notice,
                   "it is truncated, or its description is wrong: only %" PRId64 " page%s there",
                   index->count, index->count == 1 ? " is" : "s are");
    memset(metadata->letters, 0, sizeof metadata->letters);
    metadata->plane_count = 0;
    metadata->is_order_guessed = true;
    return tiff_metadata_add_axis(metadata, 'Z', (double)index->count, error);
}

static void apply_spacing(const struct tiff *tiff, struct array *array)
{
    const struct tiff_facts *facts = &tiff->facts;
    double spacing[3];
    memcpy(spacing, tiff->metadata.spacing, sizeof spacing);
    strcpy(array->appearance.unit, tiff->metadata.appearance.unit);
    if (!spacing[0] && facts->spacing[0]) {
        bool is_measured =
            facts->is_per_centimetre && facts->spacing[0] < COARSEST_MEASURED_CENTIMETRES;
        double scale = is_measured ? tiff_unit_ratio("cm", "µm") : 1 / facts->spacing[0];
        if (!is_measured && facts->spacing[0] == facts->spacing[1])
            return;
        spacing[0] = facts->spacing[0] * scale;
        spacing[1] = facts->spacing[1] * scale;
        strcpy(array->appearance.unit, is_measured ? "µm" : "");
    }
    for (int i = 0; i < COUNT_OF(spacing); i++) {
        int axis = array_find_axis(array, "WHZ"[i]);
        if (axis >= 0 && isfinite(spacing[i]))
            array->axes[axis].spacing = spacing[i];
    }
}

/* A microscope's channels are a composite, whether or not it has named them. */
static void apply_appearance(const struct tiff_metadata *metadata, struct array *array)
{
    const struct appearance *described = &metadata->appearance;
    struct appearance *appearance = &array->appearance;
    appearance->scale = described->scale;
    appearance->offset = described->offset;
    if (described->has_range && !appearance->is_rgb && !appearance->palette) {
        appearance->has_range = true;
        memcpy(appearance->range, described->range, sizeof appearance->range);
    }
    int axis = array_find_axis(array, 'C');
    if (axis < 0 || axis >= array->page_rank)
        return;
    blob_unref(appearance->palette); /* the first channel's */
    appearance->palette = NULL;
    int count = (int)MIN(array->axes[axis].size, COMPOSITE_MAX_CHANNELS);
    for (int c = 0; c < count; c++) {
        appearance->channels[c] = described->channels[c];
        if (!described->channels[c].name[0])
            text_print(appearance->channels[c].name, CHANNEL_NAME_SIZE, "Channel %d", c);
    }
    tiff_colour_by_dyes(appearance->channels, count);
}

static bool read_first_plane(struct tiff *tiff, const char *name, struct array *first,
                             struct decoded *out, struct error *error)
{
    if (!tiff_page_decode(&tiff->index, 0, first, &tiff->facts, error) ||
        !read_metadata(tiff, first, name, out, error) || !find_planes(tiff, first, out, error))
        return false;
    if (!tiff->metadata.pages || tiff->metadata.pages[0] == 0)
        return true;
    array_release(first);
    return open_plane(tiff, 0, first, error);
}

bool decode_tiff(struct input *input, const char *name, struct decoded *out, struct error *error)
{
    struct tiff *tiff = NEW(struct tiff);
    const struct tiff_metadata *metadata = &tiff->metadata;
    struct array first = {0}, *array = &out->array;
    bool ok = tiff_index_open(&tiff->index, input, error) &&
              read_first_plane(tiff, name, &first, out, error);
    bool is_stack = ok && metadata->plane_count > 1;
    if (is_stack)
        ok = stack_create(array, &first, metadata->letters, metadata->sizes,
                          (struct stack_frames){"page", open_plane, release, tiff}, error);
    else
        *array = array_ref(&first);
    if (ok && tiff->facts.is_converted && !out->notice[0])
        strcpy(out->notice, "it leaves out tiles and names no value for no data, so its integers "
                            "are read as floats, with NaN there");
    if (ok) {
        array->page_rank = (int)strlen(metadata->letters);
        array->starts_at_first_page = is_stack && metadata->is_order_guessed;
        apply_spacing(tiff, array);
        apply_appearance(metadata, array);
    }
    if (!is_stack)
        release(tiff);
    array_release(&first);
    return ok;
}
