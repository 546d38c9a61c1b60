/* OME-TIFF, whose description is XML. Each Image in it is one of the file's arrays. */
#include <expat.h>

#include "base/memory.h"
#include "sources/tiff/metadata.h"

enum { UUID_SIZE = 64, ORDER_AXES = 3 };

/* A TiffData element: so many planes, from this one on, lie in consecutive pages. */
struct run {
    double plane, page, count;
    char uuid[UUID_SIZE]; /* of the file that has those pages, or empty for this one */
};

struct ome {
    const struct tiff_description *description;
    struct tiff_metadata *metadata;
    struct decoded *out;
    struct error *error;
    bool has_failed, is_in_chosen, is_in_uuid, has_pixels;
    char uuid[UUID_SIZE];
    char order[ORDER_AXES + 1]; /* Z, C and T, fastest first */
    double sizes[ORDER_AXES];   /* in that order */
    double samples;             /* how many channels each page holds */
    int channel_count;
    struct run run;
};

static const char *find_text(const char **attributes, const char *name, const char *otherwise)
{
    for (; *attributes; attributes += 2)
        if (strcmp(attributes[0], name) == 0)
            return attributes[1];
    return otherwise;
}

/* The attribute's name is `stem` and then `letter`, unless that is 0. */
static double find_number(const char **attributes, const char *stem, char letter, double otherwise)
{
    char name[32];
    text_print(name, sizeof name, "%s%c", stem, letter);
    const char *text = find_text(attributes, name, NULL);
    double number = text ? strtod(text, NULL) : NAN;
    return isfinite(number) ? number : otherwise;
}

static bool start_image(struct ome *ome, const char **attributes)
{
    const char *name = find_text(attributes, "Name", find_text(attributes, "ID", ""));
    if (!decoded_add_name(ome->out, name, ome->error))
        return false;
    size_t index = json_array_size(ome->out->names) - 1;
    const char *wanted = ome->description->name;
    name = json_string_value(json_array_get(ome->out->names, index));
    ome->is_in_chosen = wanted ? strcmp(wanted, name) == 0 : index == 0;
    return true;
}

static bool start_pixels(struct ome *ome, const char **attributes)
{
    const char *order = find_text(attributes, "DimensionOrder", "");
    if (ome->has_pixels || strlen(order) != 5 || !text_starts_with(order, "XY") ||
        !strchr(order, 'Z') || !strchr(order, 'C') || !strchr(order, 'T'))
        return FAIL(ome->error, ERROR_BAD_FILE, "its OME-XML has no one valid DimensionOrder");
    ome->has_pixels = true;
    strcpy(ome->order, order + 2);
    for (int i = 0; i < ORDER_AXES; i++)
        ome->sizes[i] = find_number(attributes, "Size", ome->order[i], 1);

    static const char *const units[] = {"PhysicalSizeXUnit", "PhysicalSizeYUnit",
                                        "PhysicalSizeZUnit"};
    const char *unit = find_text(attributes, units[0], "µm");
    double *spacing = ome->metadata->spacing;
    for (int i = 0; i < COUNT_OF(units); i++)
        spacing[i] = fabs(find_number(attributes, "PhysicalSize", "XYZ"[i], 0)) *
                     tiff_unit_ratio(find_text(attributes, units[i], "µm"), unit);
    if (spacing[0] > 0)
        text_print(ome->metadata->appearance.unit, UNIT_SIZE, "%s", unit);
    return true;
}

/* A colour is RGBA as a signed integer, red highest. The default, white, says nothing. */
static void start_channel(struct ome *ome, const char **attributes)
{
    ome->samples = find_number(attributes, "SamplesPerPixel", 0, ome->samples);
    if (ome->channel_count == COMPOSITE_MAX_CHANNELS)
        return;
    struct channel_style *channel = &ome->metadata->appearance.channels[ome->channel_count++];
    text_print(channel->name, sizeof channel->name, "%s",
               find_text(attributes, "Name", find_text(attributes, "Fluor", "")));
    uint32_t colour = (uint32_t)strtoll(find_text(attributes, "Color", "-1"), NULL, 10);
    channel->colour = colour == UINT32_MAX ? 0 : __builtin_bswap32(colour | 0xff);
}

/* Called once the channels are known. It makes no map for more planes than the file has pages. */
static bool add_axes(struct ome *ome)
{
    struct tiff_metadata *metadata = ome->metadata;
    if (metadata->plane_count)
        return true;
    double *channels = &ome->sizes[strchr(ome->order, 'C') - ome->order];
    *channels = ceil(*channels / fmax(ome->samples, 1));
    for (int i = ORDER_AXES - 1; i >= 0; i--)
        if (!tiff_metadata_add_axis(metadata, ome->order[i], ome->sizes[i], ome->error))
            return false;
    return true;
}

static bool start_run(struct ome *ome, const char **attributes)
{
    if (!add_axes(ome))
        return false;
    double page = find_number(attributes, "IFD", 0, -1);
    ome->run = (struct run){
        .page = fmax(page, 0),
        .count = find_number(attributes, "PlaneCount", 0, page < 0 ? INFINITY : 1),
    };
    for (int i = ORDER_AXES - 1; i >= 0; i--)
        ome->run.plane =
            ome->run.plane * ome->sizes[i] + find_number(attributes, "First", ome->order[i], 0);
    return true;
}

static void end_run(struct ome *ome)
{
    struct tiff_metadata *metadata = ome->metadata;
    const struct run *run = &ome->run;
    int64_t planes = metadata->plane_count, pages = ome->description->index->count;
    if (planes > pages)
        return;
    if (!metadata->pages)
        metadata->pages =
            memset(memory_zeroed(planes, sizeof(int32_t)), 0xff, planes * sizeof(int32_t));
    if (!(run->plane >= 0) || (run->uuid[0] && ome->uuid[0] && strcmp(run->uuid, ome->uuid) != 0))
        return;
    double count = fmin(run->count, fmin((double)planes - run->plane, (double)pages - run->page));
    for (int32_t i = 0; i + 1 <= count && metadata->pages[(int64_t)run->plane + i] < 0; i++)
        metadata->pages[(int64_t)run->plane + i] = (int32_t)run->page + i;
}

static bool is_named(const char *element, const char *name)
{
    const char *colon = strrchr(element, ':');
    return strcmp(colon ? colon + 1 : element, name) == 0;
}

static void start_element(void *context, const char *element, const char **attributes)
{
    struct ome *ome = context;
    if (ome->has_failed)
        return;
    if (is_named(element, "OME"))
        text_print(ome->uuid, UUID_SIZE, "%s", find_text(attributes, "UUID", ""));
    else if (is_named(element, "Image"))
        ome->has_failed = !start_image(ome, attributes);
    else if (ome->is_in_chosen && is_named(element, "Pixels"))
        ome->has_failed = !start_pixels(ome, attributes);
    else if (ome->is_in_chosen && is_named(element, "Channel"))
        start_channel(ome, attributes);
    else if (ome->is_in_chosen && ome->has_pixels && is_named(element, "TiffData"))
        ome->has_failed = !start_run(ome, attributes);
    ome->is_in_uuid = is_named(element, "UUID");
}

static void take_text(void *context, const char *text, int length)
{
    struct ome *ome = context;
    size_t used = strlen(ome->run.uuid);
    for (int i = 0; ome->is_in_uuid && i < length && used < UUID_SIZE - 1; i++)
        if (text[i] > ' ')
            ome->run.uuid[used++] = text[i];
}

static void end_element(void *context, const char *element)
{
    struct ome *ome = context;
    ome->is_in_uuid = false;
    if (!ome->has_failed && ome->is_in_chosen && ome->metadata->plane_count &&
        is_named(element, "TiffData"))
        end_run(ome);
}

static bool parse(struct ome *ome)
{
    XML_Parser parser = XML_ParserCreate(NULL);
    if (!parser)
        return FAIL(ome->error, ERROR_OUT_OF_MEMORY, "no memory for an XML parser");
    XML_SetUserData(parser, ome);
    XML_SetElementHandler(parser, start_element, end_element);
    XML_SetCharacterDataHandler(parser, take_text);
    const char *text = ome->description->text;
    bool is_xml = XML_Parse(parser, text, (int)strlen(text), true) == XML_STATUS_OK;
    if (!is_xml && !ome->has_failed)
        error_set(ome->error, ERROR_BAD_FILE, "its OME-XML is malformed (%s)",
                  XML_ErrorString(XML_GetErrorCode(parser)));
    XML_ParserFree(parser);
    return is_xml && !ome->has_failed &&
           (ome->has_pixels ? add_axes(ome)
                            : FAIL(ome->error, ERROR_BAD_FILE, "its OME-XML describes no image"));
}

static bool check_planes(const struct ome *ome)
{
    const struct tiff_metadata *metadata = ome->metadata;
    bool are_here = metadata->plane_count <= ome->description->index->count;
    for (int64_t i = 0; are_here && metadata->pages && i < metadata->plane_count; i++)
        are_here = metadata->pages[i] >= 0;
    return are_here || FAIL(ome->error, ERROR_BAD_FILE,
                            "some planes that its OME-XML describes are missing or in other files");
}

/* Where the XML cannot be followed, the pages are still worth seeing. */
bool tiff_read_ome(const struct tiff_description *description, struct tiff_metadata *metadata,
                   struct decoded *out, struct error *error)
{
    const char *text = description->text;
    if (!strchr(text, '<') || !(strstr(text, "<OME") || strstr(text, ":OME ")))
        return true;
    const struct array *page = description->first_page;
    struct ome ome = {description, metadata, out, error,
                      .samples = page->rank == 3 ? (double)page->axes[2].size : 1};
    bool is_followed = parse(&ome) && check_planes(&ome);
    if (json_array_size(out->names) > 1 && !decoded_choose(out, description->name, 0, error))
        return false;
    if (json_array_size(out->names) == 1) {
        json_decref(out->names);
        out->names = NULL;
    }
    if (!is_followed) {
        text_print(out->notice, sizeof out->notice, "%s, so its pages are shown in a row",
                   error->message);
        free(metadata->pages);
        *metadata = (struct tiff_metadata){0};
    }
    return true;
}
