/* An array's layout, spacing and appearance as JSON. What has its default is left out. */
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "sources/recording/format.h"
#include "sources/recording/packing.h"

static const struct {
    const char *key;
    size_t offset; /* of a bool in the array */
} flags[] = {
    {"rgb", offsetof(struct array, appearance.is_rgb)},
    {"bgr", offsetof(struct array, appearance.is_bgr)},
    {"linear_light", offsetof(struct array, appearance.is_linear_light)},
    {"min_is_white", offsetof(struct array, appearance.is_min_white)},
    {"starts_at_first_page", offsetof(struct array, starts_at_first_page)},
};

static const struct {
    const char *key;
    size_t offset, size; /* of a string in the array */
} texts[] = {
    {"missing", offsetof(struct array, appearance.missing), MISSING_TEXT_SIZE},
    {"unit", offsetof(struct array, appearance.unit), UNIT_SIZE},
    {"source_file", offsetof(struct array, appearance.file), FILE_NAME_SIZE},
};

static const char *const alpha_names[] = {
    [ALPHA_NONE] = "none",
    [ALPHA_STRAIGHT] = "straight",
    [ALPHA_PREMULTIPLIED] = "premultiplied",
};

static const char *const bayer_names[] = {
    [BAYER_RGGB] = "rggb",
    [BAYER_BGGR] = "bggr",
    [BAYER_GRBG] = "grbg",
    [BAYER_GBRG] = "gbrg",
};

static json_t *write_range(bool has_range, const double range[2])
{
    return has_range ? json_pack("[ff]", range[0], range[1]) : NULL;
}

static bool read_range(const json_t *object, double range[2])
{
    return json_unpack((json_t *)object, "{s[FF]}", "range", &range[0], &range[1]) == 0;
}

/* Colours are "#rrggbbaa". */
static json_t *write_colour(const uint8_t *rgba)
{
    return json_sprintf("#%02x%02x%02x%02x", rgba[0], rgba[1], rgba[2], rgba[3]);
}

static void read_colour(const json_t *json, uint8_t *rgba)
{
    unsigned long bits =
        json_string_length(json) ? strtoul(json_string_value(json) + 1, NULL, 16) : 0;
    for (int i = 0; i < 4; i++)
        rgba[i] = (uint8_t)(bits >> (24 - 8 * i));
}

static json_t *write_palette(const struct blob *palette)
{
    json_t *colours = palette ? json_array() : NULL;
    for (size_t at = 0; palette && at < palette->size; at += 4)
        json_array_append_new(colours, write_colour(palette->data + at));
    return colours;
}

static bool read_palette(struct appearance *appearance, const json_t *colours, struct error *error)
{
    size_t count = json_array_size(colours);
    if (count > 0 && !(appearance->palette = blob_create(4 * count, error)))
        return false;
    for (size_t i = 0; i < count; i++)
        read_colour(json_array_get(colours, i), appearance->palette->data + 4 * i);
    return true;
}

static json_t *write_channels(const struct channel_style *channels)
{
    json_t *list = json_array();
    int count = COMPOSITE_MAX_CHANNELS;
    while (count > 0 && !channels[count - 1].name[0] && !channels[count - 1].colour &&
           !channels[count - 1].has_range)
        count--;
    for (const struct channel_style *style = channels; style < channels + count; style++)
        json_array_append_new(
            list, json_pack("{ss so* so*}", "name", style->name, "color",
                            style->colour ? write_colour((const uint8_t *)&style->colour) : NULL,
                            "range", write_range(style->has_range, style->range)));
    if (count > 0)
        return list;
    json_decref(list);
    return NULL;
}

static void read_channels(struct channel_style *channels, const json_t *list)
{
    for (size_t i = 0; i < MIN(json_array_size(list), COMPOSITE_MAX_CHANNELS); i++) {
        const json_t *entry = json_array_get(list, i);
        const char *name = json_string_value(json_object_get(entry, "name"));
        text_print(channels[i].name, sizeof channels[i].name, "%s", name ? name : "");
        read_colour(json_object_get(entry, "color"), (uint8_t *)&channels[i].colour);
        channels[i].has_range = read_range(entry, channels[i].range);
    }
}

static void write_axes(const struct array *array, json_t *description)
{
    json_t *spacing = json_array(), *reversed = json_array();
    for (int i = 0; i < array->rank; i++) {
        json_array_append_new(spacing, json_real(array->axes[i].spacing));
        json_array_append_new(reversed, json_boolean(array->axes[i].is_reversed));
        if (array->axes[i].spacing != 0)
            json_object_set(description, "spacing", spacing);
        if (array->axes[i].is_reversed)
            json_object_set(description, "reversed", reversed);
    }
    json_decref(spacing);
    json_decref(reversed);
    if (array->layout_source != LAYOUT_GUESSED)
        json_object_set_new(description, "layout", json_string(array->layout));
    if (array->page_rank > 0)
        json_object_set_new(description, "page_axes", json_integer(array->page_rank));
}

static bool read_axes(struct array *array, const json_t *description, struct error *error)
{
    const json_t *spacing = json_object_get(description, "spacing");
    const json_t *reversed = json_object_get(description, "reversed");
    for (int i = 0; i < array->rank; i++) {
        array->axes[i].spacing = fmax(json_number_value(json_array_get(spacing, i)), 0);
        array->axes[i].is_reversed = json_is_true(json_array_get(reversed, i));
    }
    json_int_t page_rank = json_integer_value(json_object_get(description, "page_axes"));
    array->page_rank = (int)MAX(MIN(page_rank, array->rank - 2), 0);
    const char *layout = json_string_value(json_object_get(description, "layout"));
    return !layout || array_set_layout(array, layout, LAYOUT_FROM_FILE, error);
}

json_t *recording_describe_array(const struct array *array)
{
    const struct appearance *appearance = &array->appearance;
    json_t *description =
        json_pack("{ss ss* ss* so* so* so* so*}", "dtype", element_name(array->element), "alpha",
                  alpha_names[appearance->alpha], "bayer", bayer_names[appearance->bayer], "range",
                  write_range(appearance->has_range, appearance->range), "palette",
                  write_palette(appearance->palette), "channels",
                  write_channels(appearance->channels), "packing", packing_write(&array->packing));
    write_axes(array, description);
    for (int i = 0; i < COUNT_OF(flags); i++)
        if (*((const bool *)array + flags[i].offset))
            json_object_set_new(description, flags[i].key, json_true());
    for (int i = 0; i < COUNT_OF(texts); i++) {
        const char *text = (const char *)array + texts[i].offset;
        if (text[0])
            json_object_set_new(description, texts[i].key, json_string(text));
    }
    return description;
}

/* 0 if it is absent or unknown. */
static int read_choice(const json_t *object, const char *key, const char *const *names, int count)
{
    const char *name = json_string_value(json_object_get(object, key));
    for (int i = 1; name && i < count; i++)
        if (strcmp(name, names[i]) == 0)
            return i;
    return 0;
}

bool recording_apply_description(struct array *array, const json_t *description,
                                 struct error *error)
{
    struct appearance *appearance = &array->appearance;
    for (int i = 0; i < COUNT_OF(flags); i++)
        *((bool *)array + flags[i].offset) =
            json_is_true(json_object_get(description, flags[i].key));
    for (int i = 0; i < COUNT_OF(texts); i++) {
        const char *text = json_string_value(json_object_get(description, texts[i].key));
        text_print((char *)array + texts[i].offset, texts[i].size, "%s", text ? text : "");
    }
    appearance->alpha = read_choice(description, "alpha", alpha_names, COUNT_OF(alpha_names));
    appearance->bayer = read_choice(description, "bayer", bayer_names, COUNT_OF(bayer_names));
    appearance->has_range = read_range(description, appearance->range);
    read_channels(appearance->channels, json_object_get(description, "channels"));
    return read_palette(appearance, json_object_get(description, "palette"), error) &&
           read_axes(array, description, error) &&
           packing_read(array, json_object_get(description, "packing"), error);
}
