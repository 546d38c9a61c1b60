/* ImageJ's hyperstacks. The description is lines of KEY=VALUE, and two private tags hold the
 * channels' ranges and colours. */
#include "base/memory.h"
#include "sources/tiff/metadata.h"

enum { TAG_PART_SIZES = 50838, TAG_PARTS = 50839, LUT_ENTRIES = 256 };

/* The tags' own four-letter codes. */
enum { PARTS_MAGIC = 0x494a494a, PART_RANGES = 0x72616e67, PART_LUTS = 0x6c757473 };

/* Where the key's value starts, or NULL. */
static const char *find_value(const char *text, const char *key)
{
    char start[32];
    text_print(start, sizeof start, "\n%s=", key);
    const char *found = strstr(text, start);
    return found ? found + strlen(start) : NULL;
}

static double find_number(const char *text, const char *key, double otherwise)
{
    const char *value = find_value(text, key);
    double number = value ? strtod(value, NULL) : NAN;
    return isfinite(number) ? number : otherwise;
}

/* ImageJ spells the micrometre in five ways. */
static bool find_unit(const char *text, const char *key, char unit[UNIT_SIZE])
{
    static const char *const micrometres[] = {"micron", "microns", "um", "\\u00B5m", "\xb5m"};
    const char *value = find_value(text, key);
    int length = value ? (int)strcspn(value, "\r\n") : 0;
    if (length == 0 || *value == ' ' || text_starts_with(value, "pixel"))
        return false;
    text_print(unit, UNIT_SIZE, "%.*s", length, value);
    for (int i = 0; i < COUNT_OF(micrometres); i++)
        if (strlen(micrometres[i]) == (size_t)length && !strncasecmp(value, micrometres[i], length))
            strcpy(unit, "µm");
    return true;
}

static void read_spacing(const struct tiff_description *description, struct tiff_metadata *metadata)
{
    const char *text = description->text;
    char *unit = metadata->appearance.unit, y_unit[UNIT_SIZE], z_unit[UNIT_SIZE];
    if (!find_unit(text, "unit", unit) && !find_value(text, "spacing"))
        return;
    for (int i = 0; i < 2; i++)
        metadata->spacing[i] = description->facts->spacing[i] ? description->facts->spacing[i] : 1;
    metadata->spacing[2] = fabs(find_number(text, "spacing", 1));
    if (find_unit(text, "yunit", y_unit))
        metadata->spacing[1] *= tiff_unit_ratio(y_unit, unit);
    if (find_unit(text, "zunit", z_unit))
        metadata->spacing[2] *= tiff_unit_ratio(z_unit, unit);
}

static bool read_axes(const char *text, struct tiff_metadata *metadata, struct error *error)
{
    double frames = find_number(text, "frames", 1), slices = find_number(text, "slices", 1);
    double channels = find_number(text, "channels", 1), product = frames * slices * channels;
    if (product == 1) {
        metadata->is_order_guessed = true;
        return !find_value(text, "images") ||
               tiff_metadata_add_axis(metadata, 'Z', find_number(text, "images", 1), error);
    }
    return tiff_metadata_add_axis(metadata, 'T', frames, error) &&
           tiff_metadata_add_axis(metadata, 'Z', slices, error) &&
           tiff_metadata_add_axis(metadata, 'C', channels, error);
}

/* Function 0 is a straight line. It is how ImageJ stores signed 16-bit samples. */
static void read_levels(const char *text, struct appearance *appearance)
{
    bool is_scaled = find_number(text, "cf", -1) == 0 && find_number(text, "c1", 0) > 0;
    appearance->scale = is_scaled ? find_number(text, "c1", 0) : 0;
    appearance->offset = is_scaled ? find_number(text, "c0", 0) : 0;
    appearance->range[0] = find_number(text, "min", 0);
    appearance->range[1] = find_number(text, "max", 0);
    appearance->has_range = !is_scaled && appearance->range[0] < appearance->range[1] &&
                            find_number(text, "channels", 1) == 1;
}

static void read_part(uint64_t type, uint64_t number, const uint8_t *part, size_t size,
                      bool is_swapped, struct channel_style *channels)
{
    for (size_t c = 0; type == PART_RANGES && c < MIN(size / 16, COMPOSITE_MAX_CHANNELS); c++) {
        double *range = channels[c].range;
        range[0] = element_value(part + 16 * c, ELEMENT_F64, is_swapped);
        range[1] = element_value(part + 16 * c + 8, ELEMENT_F64, is_swapped);
        channels[c].has_range = isfinite(range[1] - range[0]) && range[0] < range[1];
    }
    if (type != PART_LUTS || number >= COMPOSITE_MAX_CHANNELS || size != (size_t)3 * LUT_ENTRIES)
        return;
    channels[number].colour = 0xffu << 24;
    for (int c = 0; c < 3; c++) /* a table of reds, of greens and of blues; the last is brightest */
        channels[number].colour |= part[(c + 1) * LUT_ENTRIES - 1] << 8 * c;
}

/* The first part is a header: the magic number, and then pairs of a type and how many parts of that
 * type follow. */
static void read_parts(const struct blob *sizes, const struct blob *parts, bool is_swapped,
                       struct channel_style *channels)
{
    size_t count = sizes->size / 4, next = 1;
    size_t header_size = count ? element_bits(sizes->data, 4, is_swapped) : 0, at = header_size;
    if (at < 4 || at > parts->size || element_bits(parts->data, 4, is_swapped) != PARTS_MAGIC)
        return;
    for (size_t pair = 4; pair + 8 <= header_size; pair += 8) {
        uint64_t type = element_bits(parts->data + pair, 4, is_swapped);
        uint64_t of_type = element_bits(parts->data + pair + 4, 4, is_swapped);
        for (uint64_t i = 0; i < of_type && next < count; i++) {
            size_t size = element_bits(sizes->data + 4 * next++, 4, is_swapped);
            if (size > parts->size - at)
                return;
            read_part(type, i, parts->data + at, size, is_swapped, channels);
            at += size;
        }
    }
}

static bool read_channels(const struct tiff_index *index, struct channel_style *channels,
                          struct error *error)
{
    struct blob *sizes = NULL, *parts = NULL;
    bool ok = tiff_index_read_tag(index, index->pages[0], TAG_PART_SIZES, &sizes, error) &&
              tiff_index_read_tag(index, index->pages[0], TAG_PARTS, &parts, error);
    if (sizes && parts)
        read_parts(sizes, parts, index->is_swapped, channels);
    blob_unref(sizes);
    blob_unref(parts);
    return ok;
}

bool tiff_read_imagej(const struct tiff_description *description, struct tiff_metadata *metadata,
                      UNUSED struct decoded *out, struct error *error)
{
    const char *text = description->text;
    if (!text_starts_with(text, "ImageJ=") && !text_starts_with(text, "SCIFIO="))
        return true;
    read_spacing(description, metadata);
    read_levels(text, &metadata->appearance);
    return read_axes(text, metadata, error) &&
           (!strchr(metadata->letters, 'C') ||
            read_channels(description->index, metadata->appearance.channels, error));
}
