/* What the readers of metadata share, and the simplest of them. */
#include "sources/tiff/metadata.h"

#include "base/memory.h"

bool tiff_metadata_add_axis(struct tiff_metadata *metadata, char letter, double size,
                            struct error *error)
{
    double count = (double)MAX(metadata->plane_count, 1) * size;
    size_t rank = strlen(metadata->letters);
    if (!(size >= 1) || size != floor(size))
        return FAIL(error, ERROR_BAD_FILE, "its description gives axis %c a size of %g", letter,
                    size);
    if (count > INT32_MAX || rank == ARRAY_MAX_AXES)
        return FAIL(error, ERROR_LIMIT, "its description is past the limit of %d axes and %d pages",
                    ARRAY_MAX_AXES, INT32_MAX);
    metadata->plane_count = (int64_t)count;
    if (size > 1) {
        metadata->letters[rank] = letter;
        metadata->sizes[rank] = (int64_t)size;
    }
    return true;
}

static double metres_in(const char *unit)
{
    static const struct {
        const char *name;
        double metres;
    } units[] = {{"m", 1},     {"cm", 1e-2}, {"mm", 1e-3}, {"µm", 1e-6},
                 {"nm", 1e-9}, {"Å", 1e-10}, {"pm", 1e-12}};
    for (int i = 0; i < COUNT_OF(units); i++)
        if (strcmp(unit, units[i].name) == 0)
            return units[i].metres;
    return 0;
}

double tiff_unit_ratio(const char *from, const char *to)
{
    return strcmp(from, to) == 0 ? 1 : metres_in(to) ? metres_in(from) / metres_in(to) : 0;
}

/* How many of the shape's axes come before those of a page, or -1 if it does not end in a page. */
static int count_leading(const json_t *shape, const struct array *page)
{
    int leading = (int)json_array_size(shape);
    double product = 1;
    while (leading > 0 && product < (double)array_count(page))
        product *= json_number_value(json_array_get(shape, --leading));
    return product == (double)array_count(page) ? leading : -1;
}

/* Whether the first `count` letters are all different, and have a meaning here. */
static bool are_known_letters(const char *letters, int count)
{
    for (int i = 0; i < count; i++)
        if (!letters[i] || !strchr("TZC", letters[i]) || strchr(letters, letters[i]) != letters + i)
            return false;
    return true;
}

static bool add_shaped_axes(const json_t *json, const struct tiff_description *description,
                            struct tiff_metadata *metadata, struct error *error)
{
    static const char guesses[] = "BANTZ";
    const json_t *shape = json_object_get(json, "shape");
    const char *letters = json_string_value(json_object_get(json, "axes"));
    int leading = count_leading(shape, description->first_page);
    if (leading < 1 || leading > (int)strlen(guesses))
        return true;
    struct tiff_metadata found = {.is_order_guessed =
                                      !letters || !are_known_letters(letters, leading)};
    letters = found.is_order_guessed ? strchr(guesses, '\0') - leading : letters;
    for (int i = 0; i < leading; i++)
        if (!tiff_metadata_add_axis(&found, letters[i], json_number_value(json_array_get(shape, i)),
                                    error))
            return false;
    /* More pages than that are further arrays, which were appended later. */
    if (found.plane_count >= description->index->count)
        *metadata = found;
    return true;
}

/* Python's tifffile describes an array as {"shape": [2, 3, 48, 64], "axes": "TZYX"}. */
bool tiff_read_shaped(const struct tiff_description *description, struct tiff_metadata *metadata,
                      UNUSED struct decoded *out, struct error *error)
{
    json_t *json = description->text[0] == '{' ? json_loads(description->text, 0, NULL) : NULL;
    bool ok = add_shaped_axes(json, description, metadata, error);
    json_decref(json);
    return ok;
}

/* 0 for a name with no well-known dye in it. */
static uint32_t find_dye_colour(const char *name)
{
    /* RGBA8, with red in the low byte. Pure blue is too dark to see. */
    static const uint32_t red = 0xff0000ff, green = 0xff00ff00, blue = 0xffff6600,
                          cyan = 0xffffff00, magenta = 0xffff00ff, yellow = 0xff00ffff;
    const struct {
        const char *name;
        uint32_t colour;
    } dyes[] = {
        {"DAPI", blue},  {"Hoechst", blue}, {"BFP", blue},  {"CFP", cyan},   {"GFP", green},
        {"FITC", green}, {"YFP", yellow},   {"RFP", red},   {"Cherry", red}, {"Tomato", red},
        {"TRITC", red},  {"Texas", red},    {"DsRed", red}, {"Cy3", red},    {"Cy5", magenta},
    };
    for (int i = 0; i < COUNT_OF(dyes); i++)
        if (strcasestr(name, dyes[i].name))
            return dyes[i].colour;
    return 0;
}

void tiff_colour_by_dyes(struct channel_style *channels, int count)
{
    uint32_t colours[COMPOSITE_MAX_CHANNELS];
    for (int c = 0; c < count; c++) {
        colours[c] = channels[c].colour ? channels[c].colour : find_dye_colour(channels[c].name);
        for (int other = 0; other < c; other++)
            if (colours[other] == colours[c])
                return;
        if (!colours[c])
            return;
    }
    for (int c = 0; c < count; c++)
        channels[c].colour = colours[c];
}
